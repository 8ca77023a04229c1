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
	assert_matches "$output" 'insn per cycle +2.00 +0.50'
	run -0 guest hstat "$TYPES" --format=table --pin slow -e work act work 3
	assert_matches "$output" $'\nwork +- +3 +3\n'
}

@test "with too few descriptors, a count is whole and says so" {
	run -0 --separate-stderr guest sh -c 'ulimit -n 38; exec "$@"' - hstat --format=json "$TYPES" \
		--per-core-type -e work,r1,r2,r3,r4 "${JOB[@]}"
	assert_equal "$(by_type work)" null=1234
	assert_json '[.notices[].code] == ["types-undivided"]'
}

# This kernel has two contexts, so a stall between them cannot be told from multiplexing.
@test "with no descriptor for the hardware's clock, a count is right or names that cause" {
	local limit_and_events
	for limit_and_events in '28 work,r1,r2,r3,r4' '30 work,r1,r2,r3,r4,r5,r6'; do
		run -0 --separate-stderr guest sh -c "ulimit -n ${limit_and_events% *}; exec \"\$@\"" - hstat \
			--format=json "$TYPES" --per-core-type -e "${limit_and_events#* }" "${JOB[@]}"
		assert_json '(total("work") | .value == 1234 and .quality == "exact") or
			total("work").quality == "estimated" and any(.notices[]; .code == "no-clock")'
	done
	assert_json 'any(.notices[]; .code == "no-clock")'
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

@test "time on another core type of the same PMU spoils a pin, and shows between sides" {
	count "$TYPES" --pin fast -e work act on 1 work 3
	assert_json 'total("work").quality == "incomplete", [.notices[].code] == ["wrong-core-type"]'
	run -123 --separate-stderr guest hstat --format=json "$TYPES" -r 2 -e work \
		--fail-if 'slow/residency > 50' --compare 'act on 0 burn 60' 'act on 1 burn 60'
	assert_json '.pairs[0].core_types_differ, [.gates[].outcome] == ["passed", "failed"]'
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

@test "Utilization tells how busy a core type is from how fast it runs" {
	count "$TYPES" --per-core-type -a -M Utilization act on 1 burn 600
	# This PMU has no reference cycles, so the scheduler's ticks give the busy time.
	assert_json '.metrics[] | select(.name == "busy" and .core_type == "slow") | .quality == "estimated", (.value | near(50; 30))'
	assert_json '[metric("core_watts"; null).value] | (.[0] | near(1 + 3; 5)) and (.[1] | near(2 + 4; 5))'
	assert_json 'metric("package_watts"; null) | .core_type == null, (.value | near(15; 5))'
	assert_json '(metric("package_joules_per_ginsn"; null).value) as $got | ([total("instructions").value] | add) as $n
		| total("energy-pkg").value * 1e9 / $n | near($got; 0.1)'
}

@test "a metric can have a formula for each core type of one PMU" {
	guest_sh <<-'END'
		echo '{"metrics": [{"name": "w", "pmu": "slow", "expr": "work * 10"},
			{"name": "w", "expr": "work"}]}' >/w.json
	END
	count "$TYPES" --metric-file /w.json -M w --per-core-type "${JOB[@]}"
	assert_json '[metric("w"; "cpu") | .core_type, .value] == ["fast", 1200, "slow", 340]'
	count "$TYPES" --metric-file /w.json -M w --cputype slow "${JOB[@]}"
	assert_json '[metric("w"; "cpu").value] == [340]'
	count "$TYPES" --metric-file /w.json -M w "${JOB[@]}"
	assert_json '[metric("w"; "cpu") | .value, (.why_not | test("--per-core-type"))] == [null, true]'
}

# The rest is on Intel's kind of hybrid, with a PMU for the big cores and one for the small.

@test "a whole PMU that is offline at the start joins in" {
	bpf_boot --with idle,tsc,cstate --pmus 'cpu_core:0-1:4000:2000:8;cpu_atom:2-3:2000:500:8'
	run -0 --separate-stderr scene <<-'END'
		cpu=/sys/devices/system/cpu/cpu
		echo 0 | tee ${cpu}2/online >${cpu}3/online
		mkdir -p $cgroups/job
		actor job join $cgroups/job on 0 say job.up await go work 5 on 3 work 60 say did await job.end
		for backend in bpf no-bpf; do
			launch $backend-cpus --$backend-counters -a -e work,cycles,instructions
			launch $backend-cgroup --$backend-counters -a -e work -G job
			launch $backend-task --$backend-counters -p "$(cat job.up)" -e work
		done
		set -- bpf-cpus bpf-cgroup bpf-task no-bpf-cpus no-bpf-cgroup no-bpf-task
		ready "$@"
		bring_back 3 "$@"
		act say go await did
		finish "$@"
	END
	assert_equal "$(works | tr '\n' ,)" '5 60,job 5 60,5 60,5 60,job 5 60,5 60,'
	assert_json 'all(.notices[]; .code != "core-type-missed")'
}

@test "a child that was born before its PMU came online is missed, and the count says so" {
	run -0 --separate-stderr scene <<-'END'
		cpu=/sys/devices/system/cpu/cpu
		echo 0 | tee ${cpu}2/online >${cpu}3/online
		hstat --format=json -e work sh -c "sh -c 'echo 1 >${cpu}3/online; act on 3 work 60'; :"
	END
	assert_json 'total("work").quality == "incomplete", any(.notices[]; .code == "core-type-missed")'
}

@test "the frequency while busy does not fall with idle time" {
	count -a -M Utilization,ghz act on 0 burn 300 on 2 burn 100
	assert_json '(metric("busy_ghz"; "cpu_core").value | near(4; 2)), (metric("busy_ghz"; "cpu_atom").value | near(2; 2))'
	assert_json 'metric("busy"; "cpu_core").value as $busy | $busy < 75, (metric("ghz"; "cpu_core").value | near(4 * $busy / 100; 2))'
	count --per-core-type -a -M Utilization sleep 0.2
	assert_json '[metric("core_c6"; null).value] | (.[0] | near(15; 2)) and (.[1] | near(35; 2))'
}

@test "three sides also set the biggest against the smallest, and the default table is short" {
	run -0 --separate-stderr guest hstat --format=json --core-types lp-e=3 --per-core-type -r 2 \
		-e work --compare 'act work 3'
	assert_json '[.pairs[] | "\(.before) \(.after)"] == ["E lp-e", "E P", "lp-e P"]'
	run -0 guest hstat --core-types lp-e=3 --format=table act on 0 burn 20 on 2 burn 20
	assert_matches "$output" $' P +E +lp-e +total\ntime '
	((${#lines[@]} <= 20))
}
