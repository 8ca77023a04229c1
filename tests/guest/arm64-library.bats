#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# libhstat on the kernel's own big.LITTLE driver, which lets user space read counters.

load ../lib/guest

setup_file() {
	guest_boot --arch arm64 ${HSTAT_KERNEL:+--kernel "$HSTAT_KERNEL"}
	guest sysctl kernel.perf_event_paranoid=2
}

# regions USER_ACCESS COMMAND...
regions() {
	guest sysctl "kernel.perf_user_access=$1"
	run -0 --separate-stderr guest --user hstat --regions --format=json -e cycles,instructions -- "${@:2}"
}

@test "both ways of reading give the loop's count on each core type" {
	for access in 0 1; do
		regions "$access" act on 0 begin a loop 10 on 2 loop 30 end a loop 10 begin a loop 5 end a
		assert_json '(counter("instructions:u"; "armv8_cortex_a53").value | near(10e6; 3)),
			(counter("instructions:u"; "armv8_cortex_a72").value | near(35e6; 3)),
			(.counters[] | .runs == 1 and .quality == "exact")'
	done
}

@test "from user space a call makes no system call, and otherwise two" {
	local access calls=()
	for access in 0 1; do
		guest sysctl "kernel.perf_user_access=$access"
		run -0 --separate-stderr guest hstat --format=json -e syscalls:sys_enter_read -- \
			hstat --regions -o /dev/null -e cycles,instructions -- act on 2 repeat 1000 [ begin a end a ]
		calls+=("$(json '.totals[0].value / 1000 | floor')")
	done
	assert_equal "${calls[*]}" '2 0'
}

@test "a count runs on past the 32 bits of its counter" {
	regions 1 act on 2 repeat 5 [ begin a loop 1000 end a ]
	assert_json 'total("instructions:u").value | near(5e9; 1)'
}

@test "a thread that is moved in the middle of its reads survives, and loses no call" {
	regions 1 lib-manners migration instructions
	# The handle counted all of the loop, and the region is a part of that.
	assert_json 'total("instructions:u") | .runs == $loop.calls, .value < $loop.value,
		.value > $loop.value / 10' --argjson loop "${stderr_lines[0]}"
	assert_json '.counters[] | .runs > 0 and .quality == "exact"'
}

@test "the pages and counters of a parent do not harm its child" {
	regions 1 lib-manners fork instructions
	assert_json '[.totals[] | select(.event == "cycles:u") | [.region, .runs]] | sort ==
		[["parent", 3], ["thread", 30]]'
}

# To libpfm4, all of QEMU's CPUs are A72s.
@test "libpfm4 encodes for a core that it did not detect, in any thread, without setenv()" {
	run -0 guest taskset -c 0 lib-manners fork arm_ac53::INST_RETIRED
}
