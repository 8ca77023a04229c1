# SPDX-License-Identifier: BSD-2-Clause
# BPF counting on this machine's own kernel, with software events.
# shellcheck disable=SC2154 # bats's run sets stderr
load ../lib/common

setup() {
	need_bpf
	run bpf-probe tasks
	((status != 1)) || skip "$output"
	assert_equal "$status" 0
}

teardown() {
	[[ -z ${cgroup-} ]] || rmdir "$cgroup"
}

# cpu-clock on so many CPUs counts about the command's sleep or more, and no more than hstat's life.
assert_clock_of() {
	local cpus=$1 start=${EPOCHREALTIME/[.,]/}
	shift
	run -0 --separate-stderr hstat --format=json --bpf-counters -e cpu-clock "$@" sleep 0.2
	assert_json '.backend == "bpf" and .warnings == [] and .counters[0].coverage == 1'
	assert_json '.counters[0].value / $cpus | . >= 150 and . <= $life / 1000' \
		--argjson cpus "$cpus" --argjson life $((${EPOCHREALTIME/[.,]/} - start))
}

@test "-a, with and without the root cgroup, counts on every CPU" {
	assert_clock_of "$(getconf _NPROCESSORS_ONLN)" -a
	assert_clock_of "$(getconf _NPROCESSORS_ONLN)" -a --for-each-cgroup /
	assert_json '.counters[0].cgroup == "/"'
}

@test "-C 1 counts the root cgroup on that CPU alone" {
	(($(getconf _NPROCESSORS_ONLN) > 1)) || skip "needs two CPUs"
	assert_clock_of 1 -C 1 --for-each-cgroup /
}

@test "a pattern that matches nothing yet warns, and goes on" {
	run -0 --separate-stderr hstat --bpf-counters -a -e cs --for-each-cgroup '^no-such-cgroup$' echo ran
	assert_equal "$output" ran
	assert_contains "$stderr" 'no cgroup matches'
}

@test "-a loads no kernel BTF, and hooks no context switch" {
	need strace
	run -0 strace -e trace=openat,bpf hstat --bpf-counters -a -e cpu-clock true
	refute_contains "$output" /sys/kernel/btf
	assert_contains "$output" BPF_PROG_TEST_RUN
	refute_contains "$output" sched_switch
}

@test "a command's sleep is off-CPU time, in every format" {
	run -0 --separate-stderr hstat --format=json --off-cpu --off-cpu-thresh 250 -e task-clock sleep 0.3
	assert_json 'total("off-cpu-sleep").value >= 290 and total("off-cpu").value <= .elapsed_ns / 1e6'
	assert_json '.off_cpu_waits | map(select(.kind == "sleep") | .comm) == ["sleep"]'
	assert_schema
	for format in --format={text,csv,prometheus} '-x,' -j; do
		run -0 hstat "$format" --off-cpu -e task-clock true
		assert_contains "$output" off-cpu-runqueue
	done
}

# Some kernels keep a few switches from the tracepoint, and a busy task meets one within seconds.
@test "a busy cgroup has all its faults, or a mark" {
	local root faults=50000
	root=$(findmnt -nfo TARGET -t cgroup -O perf_event || findmnt -nfo TARGET -t cgroup2)
	[[ -w $root ]] || skip "cannot make a cgroup"
	cgroup=$(mktemp -d "$root/hstat-test-XXXXXX")
	for _ in {1..10}; do
		run -0 --separate-stderr hstat --format=json --bpf-counters -a -e page-faults \
			-G "${cgroup##*/}" act join "$cgroup" repeat 50 [ fault $((faults / 50)) ]
		assert_json ".counters[0] | .value >= $faults or .quality == \"incomplete\""
	done
}

# The two clocks are read at different moments of each switch, which the 5 ms allow for.
# The leak check would be a second task.
@test "a busy task's time on a CPU is not also off-CPU time, or is marked" {
	for _ in {1..10}; do
		run -0 --separate-stderr hstat --format=json --off-cpu -e task-clock \
			env ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0" act repeat 50 [ fault 1000 ]
		assert_json 'total("off-cpu").quality == "incomplete" or
			total("off-cpu").value + total("task-clock").value <= .elapsed_ns / 1e6 + 5'
	done
}

@test "-b counts, or says that the kernel refuses fentry" {
	unshare -m mount -t bpf bpf "$BATS_TEST_TMPDIR" || skip "cannot mount a BPF file system"
	# shellcheck disable=SC2016 # for the inner shell
	run --separate-stderr unshare -m sh -ec 'mount -t bpf bpf "$1"; bpf-subject load "$1"
		hstat --format=json -b "$1/quick" -e cpu-clock bpf-subject run "$1/quick" 0 100' \
		sh "$BATS_TEST_TMPDIR"
	if ((status)); then
		assert_equal "$status" 125
		assert_contains "$stderr" 'cannot put fentry and fexit on quick'
	else
		assert_json '.counters[0].runs == 100'
	fi
}
