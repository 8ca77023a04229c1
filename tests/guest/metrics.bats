# SPDX-License-Identifier: BSD-2-Clause
# --topdown and -M against the rig's known answers. The CPUs change speed every 20 ms, so a ratio
# of multiplexed events is right only if they were one group.
# shellcheck disable=SC2016,SC2154 # jq's variables; bats's run sets stderr

load ../lib/guest
load ../lib/laws

setup_file() {
	cat >"$BATS_FILE_TMPDIR/both" <<-'END'
		#!/bin/sh
		spin='i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done'
		taskset 1 sh -c "$spin"
		taskset 4 sh -c "$spin"
	END
	cat >"$BATS_FILE_TMPDIR/mine.json" <<-'END'
		{"metrics": [
		  {"name": "wasted", "expr": "tma_bad_speculation + tma_frontend_bound", "groups": ["Mine"]},
		  {"name": "loads_per_branch", "expr": "L1-dcache-loads / branches", "groups": ["Mine"]},
		  {"name": "slots_per_cycle", "expr": "slots / cycles", "groups": ["Mine"]},
		  {"name": "work", "expr": "'work' / 7"}]}
	END
	guest_boot --wave 20 --copy "$BATS_FILE_TMPDIR/both=/both" --copy "$BATS_FILE_TMPDIR/mine.json=/mine.json"
}

# assert_metrics PMU NAME=VALUE...: each is exact, and within 2% of its value.
assert_metrics() {
	assert_json '($pairs | splits(" ") | split("=")) as [$name, $want] |
		[metric($name; $pmu) | .exact and (.value | near($want | tonumber; 2))] == [true]' \
		--arg pmu "$1" --arg pairs "${*:2}"
}

assert_level1() {
	assert_metrics "$1" tma_retiring="$2" tma_bad_speculation="$3" tma_frontend_bound="$4" \
		tma_backend_bound="$5"
}

assert_level2() {
	assert_metrics "$1" tma_heavy_operations=12 tma_light_operations=28 \
		tma_branch_mispredicts=8 tma_machine_clears=2 tma_fetch_latency=15 \
		tma_fetch_bandwidth=5 tma_memory_bound=18 tma_core_bound=12
}

@test "--topdown is right for each core type, system-wide and for a command, plain and BPF" {
	for backend in "${BACKENDS[@]}"; do
		for target in -a --; do
			count "$backend" --topdown $target sh /both
			assert_backend "$backend"
			assert_level1 cpu_core 40 10 20 30
			assert_level1 cpu_atom 15 5 25 55
		done
	done
	assert_json '.metrics[] | select(.name | startswith("tma_")) | .unit == "%"'
	assert_schema
}

@test "level 2 is right on the big cores, and the small ones say why they have none" {
	for backend in "${BACKENDS[@]}"; do
		count "$backend" --td-level 2 sh /both
		assert_backend "$backend"
		assert_level1 cpu_core 40 10 20 30
		assert_level2 cpu_core
		assert_json 'metric("tma_memory_bound"; "cpu_atom") |
			.value == null and .why_not == "no formula for Gracemont"'
	done
}

@test "text has the core types side by side" {
	run -0 --separate-stderr guest hstat --topdown -a sh /both
	assert_matches "$stderr" 'cpu_atom +cpu_core'
	assert_matches "$stderr" 'tma_backend_bound +55\.0 % +30\.0 %'
}

@test "a core type that the command never ran on has no shares" {
	run -0 --separate-stderr guest taskset 1 hstat --format=json --topdown sleep 0.1
	assert_level1 cpu_core 40 10 20 30
	assert_json 'metric("tma_retiring"; "cpu_atom").value == null'
}

@test "each CPU gets the formulas of its own core type" {
	count --topdown -a -A sh /both
	assert_json '[.metrics[] | select(.name == "tma_retiring") | [.cpu, (.value | round)]] ==
		[[0, 40], [1, 40], [2, 15], [3, 15]]'
}

@test "-M metrics stay right when their events outnumber the counters" {
	for backend in "${BACKENDS[@]}"; do
		for target in -a --; do
			count "$backend" -M IPC,Branch,cache_miss_rate,cache_mpki,l1d_miss_rate $target sh /both
			assert_backend "$backend"
			assert_metrics cpu_core ipc=2 branch_miss_rate=1 branch_mpki=2 \
				cache_miss_rate=25 cache_mpki=2.5 l1d_miss_rate=10
			assert_metrics cpu_atom ipc=0.5 branch_miss_rate=5 branch_mpki=10 \
				cache_miss_rate=25 cache_mpki=2.5
			assert_json 'metric("l1d_miss_rate"; "cpu_atom").value == null'
			assert_json '[.counters[] | select(.status == "counted").coverage] | min < 1'
		done
	done
}

@test "metrics share the counters that they have in common" {
	run -0 guest_sh <<-'END'
		hstat -C 0 -M ipc,cpi,ghz,branch_mpki -o /dev/null sh -c 'grep open /proc/simpmu-stats'
	END
	assert_equal "$output" 'open 3'
}

@test "a metric file's formulas are evaluated for each core type" {
	count --metric-file /mine.json -M mine -a sh /both
	assert_metrics cpu_core wasted=30 loads_per_branch=1.25 slots_per_cycle=6
	assert_metrics cpu_atom wasted=30 loads_per_branch=1.25
	assert_json 'metric("slots_per_cycle"; "cpu_atom").why_not == "cpu_atom has no event slots"'

	count --metric-file /mine.json -M work taskset 4 sh -c 'echo 700 >/proc/simpmu-work'
	assert_json 'metric("work"; "cpu_atom").value == 100'
}

@test "energy per instruction is refused where the instructions are not the whole machine's" {
	count -M energy_per_instruction,power sh /both
	assert_json 'metric("energy_per_instruction"; null).value == null'
	assert_json 'metric("power"; null).value > 0'
}

# The rest replace the guest by one of steady speed.

@test "frequency, bandwidth, power and energy, beside top-down" {
	guest_boot
	for backend in "${BACKENDS[@]}"; do
		count "$backend" -M ghz,Memory,Energy,TopdownL1 -a sleep 1
		assert_backend "$backend"
		assert_level1 cpu_core 40 10 20 30
		assert_level1 cpu_atom 15 5 25 55
		assert_metrics cpu_core ghz=4
		# The small cores multiplex cycles with top-down, and no scaling cancels in a frequency.
		assert_json 'metric("ghz"; "cpu_atom") | .quality == "estimated", (.value | near(2; 2))'
		# The packages' counters are read a moment apart from the clock.
		assert_json '(metric("memory_bandwidth_read"; null).value | near(2000; 15)),
			(metric("memory_bandwidth_write"; null).value | near(500; 15)),
			(metric("memory_bandwidth"; null).value | near(2500; 15)),
			(metric("power"; null).value | near(15; 15))'
		# 15 W for 2 x 8 + 2 x 1 instructions in each nanosecond.
		assert_json 'metric("energy_per_instruction"; null).value | near(15 / 18; 15)'
	done
}

@test "top-down on a machine with one core type" {
	guest_boot --model 143 --pmus cpu:0-3:3000:1500:4
	count --td-level 2 sleep 0.1
	assert_level1 cpu 40 10 20 30
	assert_level2 cpu
}
