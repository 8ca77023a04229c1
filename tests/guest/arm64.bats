#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# The cross-built hstat on the kernel's own big.LITTLE driver, where nothing is our model.
# QEMU counts one instruction and one cycle a nanosecond, for whichever CPU is running.

load ../lib/guest

LITTLE=armv8_cortex_a53
BIG=armv8_cortex_a72

# on_kernel SERIES: tests for one kernel stand together, so that each boots once.
on_kernel() {
	[[ $(cat "$BATS_FILE_TMPDIR/series" 2>/dev/null) != "$1" ]] || return 0
	guest_boot --arch arm64 --kernel "$1"
	echo "$1" >"$BATS_FILE_TMPDIR/series"
}

# count_loop CPU ROUNDS HSTAT_ARG...: count while one CPU runs a loop.
count_loop() {
	run -0 --separate-stderr guest hstat --format=json "${@:3}" -- \
		taskset -c "$1" awk "BEGIN { while (i++ < $2); }"
}

# main_job BACKEND
main_job() {
	count_loop 2 50000 -a -e cycles,instructions --bpf-counters
	assert_schema
	assert_json ".backend == \"$1\""
	assert_json '[.counters[] | [.event, .pmu, .status, .value > 0]] | sort ==
		[("cycles", "instructions") as $event | ($little, $big) | [$event, ., "counted", true]]' \
		--arg little $LITTLE --arg big $BIG
	assert_json "metric(\"ipc\"; \"$BIG\").exact"
}

# A loop that is twice as long takes twice the instructions, all on the core type that it ran on.
command_is_counted_where_it_ran() {
	local once
	count_loop 0 100000 --pin little -e instructions "$@"
	assert_json "counter(\"instructions\"; \"$BIG\").reason == \"did-not-run\""
	once=$(json "counter(\"instructions\"; \"$LITTLE\").value")
	count_loop 3 200000 --pin big -e instructions "$@"
	assert_json "counter(\"instructions\"; \"$LITTLE\").reason == \"did-not-run\""
	near "$(json "counter(\"instructions\"; \"$BIG\").value")" $((2 * once)) 10
}

@test "6.1: both core types are found, and libpfm4's table" {
	on_kernel 6.1
	run -0 --separate-stderr guest hstat --topology --format=json
	assert_json "[.pmus[] | [.name, .cpus]] | sort == [[\"$LITTLE\", \"0-1\"], [\"$BIG\", \"2-3\"]]"
	assert_json '.hybrid, .bpf.available'
	run -0 guest hstat --topology
	assert_matches "$output" "$LITTLE +0-1 [^"$'\n'"]* arm_ac53"
}

@test "6.1: the main job counts with BPF, through the sysfs aliases" {
	on_kernel 6.1
	main_job bpf
	run -0 --separate-stderr guest hstat --explain --format=json -a -e cycles,instructions
	assert_json '[.counters[].attr | select(.type > 5).config] == ["0x11", "0x11", "0x8", "0x8"]'
}

@test "6.1: a command is counted where it ran, with and without BPF" {
	on_kernel 6.1
	command_is_counted_where_it_ran
	command_is_counted_where_it_ran --bpf-counters
	assert_json '.backend == "bpf"'
}

@test "6.1: an offline CPU that the driver still lists has no row" {
	on_kernel 6.1
	run -0 --separate-stderr guest_sh <<-'END'
		echo 0 >/sys/devices/system/cpu/cpu1/online
		trap 'echo 1 >/sys/devices/system/cpu/cpu1/online' EXIT
		hstat --format=json -a -A -e cycles --bpf-counters true
	END
	assert_json '[.counters[] | select(.status == "counted").cpu] | sort == [0, 2, 3]'
}

# Some of Debian's builds of 6.12 refuse BPF reads of counters, and the mirror decides which this is.
@test "6.12: the main job counts with BPF, or says why not" {
	on_kernel 6.12
	if guest bpf-probe counters; then
		main_job bpf
	else
		main_job perf
		assert_json 'any(.notices[]; .code == "bpf-fallback")'
	fi
}

@test "6.12: a command is counted where it ran" {
	on_kernel 6.12
	command_is_counted_where_it_ran
}

@test "6.12: a libpfm4 name counts on its own core type, and the same as the generic event" {
	on_kernel 6.12
	count_loop 0 50000 -a -e arm_ac53::INST_RETIRED,instructions
	assert_json "[.counters[] | select(.id == 0 and .status == \"counted\").pmu] == [\"$LITTLE\"]"
	near "$(json "counter(\"arm_ac53::INST_RETIRED\"; \"$LITTLE\").value")" \
		"$(json "counter(\"instructions\"; \"$LITTLE\").value")" 5
}
