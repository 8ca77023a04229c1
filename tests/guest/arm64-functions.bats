#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# --function on arm64. It has no `work` event, so a tracepoint counts the same amounts. The newest
# kernel has the links for many probes that 6.1 lacks. HSTAT_KERNEL picks another.

load ../lib/guest
load ../lib/functions

WORK=syscalls:sys_enter_getppid

setup_file() {
	local sysroot kernel
	sysroot=$("$TOP/tests/rig/arm64/prepare")
	kernel=${HSTAT_KERNEL:-$("$TOP/tests/kernels/choose" newest)} || kernel=6.1
	build_programs "$BATS_FILE_TMPDIR/programs" clang --target=aarch64-linux-gnu \
		--sysroot="$sysroot" -fuse-ld=lld -mbranch-protection=standard
	guest_boot --arch arm64 --kernel "$kernel" \
		--copy "$BATS_FILE_TMPDIR/programs=/p" --copy "$BATS_FILE_TMPDIR/programs/throws"
}

# count LIST COMMAND...: core types are named so that the first has CPUs 0 and 1, as on x86.
count() {
	guest hstat --format=json --core-types 'P=0-1;E=2-3' --per-core-type -e "$WORK" --function "$@"
}

@test "recursion, nesting, tail calls, sleeping, migration, forks and threads are exact" {
	# shellcheck disable=SC2086 # several words
	run -0 --separate-stderr count "$EXACT_FUNCTIONS" /p/calls $EXACT_SCENES
	assert_exact_scenes $WORK
}

@test "threads that are preempted all the time lose nothing" {
	run -0 --separate-stderr count hot /p/calls crowd
	assert_equal "$(calls $WORK)" 'hot 6000/6000 0/0'
}

@test "C++ exceptions work, and only the calls that they leave are marked" {
	run -42 --separate-stderr count geo::solve,geo::twice /p/throws
	assert_exceptions $WORK
}

@test "a call has the same instructions on both core types, and the probes add the kernel's" {
	run -0 --separate-stderr guest hstat --format=json -e instructions:u,instructions:k \
		--function f_busy,f_loop /p/calls busy odd
	# The loop has 4,000,000 rounds of a few instructions.
	assert_json '[.counters[] | select(.function == "f_busy" and .id == 0) | .value / .runs / 4e6]
		| length == 2 and (.[0] as $first | all(near($first | round; 2)) and $first > 3)'
	assert_json '[.counters[] | select(.function == "f_loop" and .id == 1 and .runs > 0)]
		| length == 1 and .[0].overhead > 0.5 and .[0].quality == "incomplete"'
	assert_json '[.notices[] | select(.code == "probe-overhead").subjects[]] | any(. == "f_loop")'
	assert_json '.counters[] | select(.function == "f_busy" and .id == 0) | .quality == "exact"'
}
