# SPDX-License-Identifier: BSD-2-Clause
# Two core types under one PMU, with their CPUs interleaved, as on AMD's hybrids.
load ../lib/bpf
load ../lib/laws

TYPES='--core-types=fast=0,2;slow=1,3'
# 1,200 on the fast cores and 34 on the slow, in a process, a child and a thread.
JOB=(act on 0 work 1000 burn 5 fork '[' on 1 work 30 burn 5 ']' wait
	thread '[' on 3 work 4 on 2 work 200 ']' wait)

setup_file() {
	bpf_boot --vendor amd --with idle,tsc --pmus 'cpu:0,2:4000:2000:6;cpu:1,3:2000:500:6'
	guest bpf-subject load /sys/fs/bpf
}

# "fast=1200 slow=34", of an event in each report of $output.
by_type() {
	json "[.counters[] | select(.event == \"$1\") | \"\(.core_type)=\(.value)\"] | join(\" \")"
}

@test "a task's work, software events and time divide by core type" {
	local backend
	for backend in "${BACKENDS[@]}"; do
		count "$backend" "$TYPES" --per-core-type --pin fast --strict -e work act work 7
		assert_equal "$(by_type work)" 'fast=7 slow=0'
		count "$backend" "$TYPES" --per-core-type \
			-e work,syscalls:sys_enter_write,cycles,instructions,task-clock "${JOB[@]}"
		assert_backend "$backend"
		assert_schema
		assert_equal "$(by_type work)" 'fast=1200 slow=34'
		assert_equal "$(by_type syscalls:sys_enter_write)" 'fast=2 slow=2'
		assert_json '.notices == [], (.counters[].quality == "exact")'
		assert_json '[metric("ipc"; "cpu").value] | (.[0] | near(2; 1)) and (.[1] | near(0.5; 1))'
		assert_json '[.residency[].core_type] == ["fast", "slow"], ([.residency[].share] | add | near(1; 0.01))'
		count "$backend" "$TYPES" -e work "${JOB[@]}"
		assert_equal "$(by_type work)" null=1234
		count "$backend" "$TYPES" --cputype slow -e work "${JOB[@]}"
		assert_json '[.counters[] | .value, .quality] == [34, "exact"]'
	done
}

@test "BPF counts the moves between core types, and not those within one" {
	run -0 --separate-stderr guest taskset -c 0 hstat --format=json --bpf-counters "$TYPES" \
		--per-core-type -e work act on 2 on 1 on 3 on 0 on 3 fork [ on 1 on 2 ] wait
	assert_json '[.residency[].moves] == [2, 2]'
	assert_schema
}

@test "CPUs, cgroups, threads and programs divide too" {
	local backend
	for backend in "${BACKENDS[@]}"; do
		run -0 --separate-stderr scene "$backend" "$TYPES" <<-'END'
			mkdir -p $cgroups/job
			launch cpus "$@" --per-core-type -a -e work
			launch some "$@" --per-core-type -C slow,2 -e work
			launch cgroup "$@" --per-core-type -a -e work -G job
			ready cpus some cgroup
			act on 0 work 1 on 1 work 20 join $cgroups/job on 2 work 300 on 3 work 4000
			finish cpus some cgroup
		END
		assert_equal "$(by_type work)" $'fast=301 slow=4020\nfast=300 slow=4020\nfast=300 slow=4000'
	done
	count "$TYPES" --per-core-type --per-process -e work "${JOB[@]}"
	assert_equal "$(by_type work)" 'fast=1200 fast=0 slow=4 slow=30'
	count "$TYPES" --per-core-type -b /sys/fs/bpf/quick -e cycles \
		sh -c 'bpf-subject run /sys/fs/bpf/quick 2 5; bpf-subject run /sys/fs/bpf/quick 1 60'
	assert_json '[.counters[].runs] == [5, 60]'
}

@test "intervals add up, and repeats give means" {
	count "$TYPES" --per-core-type -I 20 -e work act on 0 work 5 sleep 50 on 1 work 6 sleep 50 work 7
	assert_equal "$(jq -sc '[.[].counters[]] | group_by(.core_type) | map(map(.value) | add)' <<<"$output")" '[5,13]'
	count "$TYPES" --per-core-type -r 3 -e work "${JOB[@]}"
	assert_equal "$(by_type work)" 'fast=1200 slow=34'
}

@test "each core type is scaled by its own time when events take turns" {
	count "$TYPES" --per-core-type -e r1,r2,r3,r4,r5,r6,r7,r8,cycles act on 0 burn 200 on 1 burn 200
	assert_json '.counters[] | select(.event == "r8") | .quality == "estimated", (.value / .enabled_ns | near(0.008; 2))'
	assert_json '[metric("ghz"; "cpu").value] | (.[0] | near(4; 2)) and (.[1] | near(2; 2))'
}

@test "text keeps its rows, and adds each core type's time and ratios" {
	run -0 guest hstat "$TYPES" -e work,cycles,instructions "${JOB[@]}"
	assert_matches "$output" ' 1234 +work'
	assert_matches "$output" $'fast +slow\n +time \\(%\\) +[0-9.]+ +[0-9.]+\n'
	assert_matches "$output" 'ipc [^0-9]* 2.00 +0.50'
	run -0 guest hstat "$TYPES" --format=table --pin slow -e work act work 3
	assert_matches "$output" $'\nwork +- +3 +3\n'
}

@test "with too few descriptors, a count is whole and says so" {
	run -0 --separate-stderr guest sh -c 'ulimit -n 28; exec "$@"' - hstat --format=json "$TYPES" \
		--per-core-type -e work,r1,r2,r3,r4 "${JOB[@]}"
	assert_equal "$(by_type work)" null=1234
	assert_json '[.notices[].code] == ["types-undivided"]'
}

@test "one command is compared on each core type, and gates name them" {
	run -123 --separate-stderr guest hstat --format=json "$TYPES" -r 2 -e cycles,instructions \
		--fail-if 'FAST/ipc < 1' --fail-if 'little/ipc < 1' --compare 'act burn 2'
	assert_json '[.sides[].name] == ["slow", "fast"]'
	assert_json '[.gates[] | [.side, .outcome]] == [["fast", "passed"], ["slow", "failed"]]'
	run -123 guest hstat "$TYPES" --per-core-type -e work --fail-if 'fast/work < 1200' \
		--fail-if 'slow/work > 33' "${JOB[@]}"
	assert_contains "$output" "--fail-if 'slow/work > 33'"
	refute_contains "$output" 'more failed'
	run -0 --separate-stderr guest hstat --format=json --core-types 'a=0;b=1;c=2-3' --pin a,c -r 2 \
		-e work --compare true
	assert_json '[.sides[].name] == ["c", "a"]'
}

@test "the exporter labels its series with the core type" {
	run -0 scene "$TYPES" <<-'END'
		background exporter hstat-exporter "$1" --per-core-type -e work
		wait_until grep -q serving exporter.err
		act on 0 work 5 on 3 work 60
		has_both() { wget -q -O page http://127.0.0.1:9747/metrics && grep -q 'slow"} 60$' page; }
		wait_until has_both
		grep ^hstat_events_total page
	END
	assert_equal "$output" 'hstat_events_total{event="work",pmu="cpu",core_type="fast"} 5
hstat_events_total{event="work",pmu="cpu",core_type="slow"} 60'
}

@test "a core type that is offline at the start joins a task's rows" {
	run -0 --separate-stderr scene "$TYPES" <<-'END'
		cpu=/sys/devices/system/cpu/cpu
		echo 0 | tee ${cpu}1/online >${cpu}3/online
		hstat --format=json "$1" --per-core-type -e work \
			sh -c "act on 0 work 5; echo 1 >${cpu}3/online; act on 3 work 60"
	END
	assert_equal "$(by_type work)" 'fast=5 slow=60'
	assert_json '.counters[].quality == "exact"'
}
