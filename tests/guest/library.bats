#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# libhstat and --regions on simulated PMUs, where `work` has a right answer to the unit.

load ../lib/guest

WORK=cpu_core/work/,cpu_atom/work/
MANY=r1,r2,r3,r4,r5,r6

setup_file() {
	guest_boot
	guest sh -c 'sysctl kernel.perf_event_paranoid=2; chmod 666 /proc/simpmu-work'
}

# regions [OPTION]... -- STEP...
regions() {
	local options=()
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	run -0 --separate-stderr guest --user hstat --regions --format=json "${options[@]}" -- act "${@:2}"
}

@test "a call belongs where it began, and its counts where they happened" {
	regions -e work -- on 0 work 1 begin a work 20 on 2 work 300 on 1 work 4000 end a work 1 \
		on 3 repeat 2 [ begin a work 50000 end a ]
	assert_schema
	assert_json '[.counters[] | [.pmu, .runs, .value, .quality]] | sort ==
		[["cpu_atom", 2, 100300, "exact"], ["cpu_core", 1, 4020, "exact"]]'
}

@test "each core type has its own ratios, and the default output shows them" {
	run -0 guest --user hstat --regions -e cycles,instructions -- \
		act on 0 begin a burn 20 end a on 2 begin a burn 20 end a
	assert_matches "$output" $'a +P +1 [^\n]* 2\\.00'
	assert_matches "$output" $'E +1 [^\n]* 0\\.50'
}

@test "an event of one core type is not scaled for the time on the other" {
	regions -e cpu_core/work/ -- on 0 begin a work 7 on 2 burn 20 work 100 on 0 end a
	assert_json '.counters[] | .value == 7 and .quality == "exact"'
}

@test "core types that share a PMU are told apart, for software events too" {
	regions --core-types 'x=0;y=1;z=2-3' --per-core-type -e work,page-faults -- \
		on 0 begin a work 1 fault 100 on 1 work 20 fault 200 on 3 work 300 fault 300 end a
	assert_json '[.totals[] | select(.event == "work:u") | [.core_type, .value, .runs, .quality]] | sort ==
		[["x", 1, 1, "exact"], ["y", 20, 0, "exact"], ["z", 300, 0, "exact"]]'
	assert_json '[.totals[] | select(.event == "page-faults:u") | [.core_type, (.value / 100 | floor)]] |
		sort == [["x", 1], ["y", 2], ["z", 3]]'
}

# Raw code N counts N a microsecond, of which three quarters are in user mode.
@test "multiplexed counts are scaled by the time on their own core type, and marked" {
	regions -e "$MANY" -- on 0 begin a burn 200 end a on 2 begin a burn 200 end a
	assert_json '.counters | length == 12, (.[] | .quality == "estimated" and
		((.event[1:2] | tonumber) as $rate | .value / .enabled_ns * 1000 | near($rate * 0.75; 2)))'
	assert_json 'all(.notices[]; .code != "no-clock")'
	regions -e "$MANY" -- on 0 begin a burn 100 on 2 burn 100 end a
	assert_json 'any(.notices[]; .code == "no-clock"), .counters[].quality == "estimated"'
}

@test "a core type whose counters are all taken is not counted, and is no zero" {
	run -0 --separate-stderr guest_sh <<-'END'
		hstat -C 2 -e '{r1,r2,r3}:D' -o /dev/null -- hstat --regions --format=json -e work -- \
			act on 0 begin a work 5 burn 10 on 2 work 60 burn 10 end a
	END
	assert_json 'counter("work"; "cpu_core").value == 5, counter("work"; "cpu_atom").status == "not-counted",
		total("work").quality == "incomplete"'
}

@test "a handle gives each core type's value and the total, under the name that was asked for" {
	run -0 guest --user act open 'work,L1-dcache-load-misses;ipc' \
		pin little count [ work 30 ] work 1 pin P count [ work 400 pin E work 5000 ] print
	assert_json 'def of($name): [.values[] | select(.name == $name) | [.core_type, .value, .status, .quality]];
		.core_types == ["P", "E"],
		of("work") == [[null, 5430, 0, 0], ["P", 400, 0, 0], ["E", 5030, 0, 0]],
		(of("L1-dcache-load-misses") | map(.[2:]) == [[0, 2], [0, 0], [3, 2]] and .[2][1] == null),
		(of("ipc") | length == 3 and (.[1][1] | near(2; 1)) and (.[2][1] | near(0.5; 1))),
		all(.values[] | select(.is_metric == 0); .user_only == 1)'
}

@test "a handle has top-down metrics, and a true zero where it did not run" {
	run -0 guest act open 'work;TopdownL1' pin P count [ burn 20 ] print
	assert_json '.values[] | select(.name == "tma_retiring") |
		if .core_type == "P" then .value | near(40; 2) else .status == 1 and .value == null end'
	assert_json '.values[] | select(.name == "work" and .core_type == "E") | [.value, .status] == [0, 1]'
}

@test "a package's event is refused, and so is a user who may count nothing" {
	run -1 guest act open power/energy-pkg/
	assert_contains "$output" 'not an event of one thread'
	guest sysctl kernel.perf_event_paranoid=3
	run -1 guest --user act open cycles
	assert_contains "$output" "sysctl kernel.perf_event_paranoid="
	assert_equal "$(guest simpmu open)" 0
}
