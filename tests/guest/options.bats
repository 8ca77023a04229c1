#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# The options whose effect shows only on a hybrid machine, or without privilege.

load ../lib/guest

setup_file() {
	guest_boot
}

@test "--pin runs the command, and not its hooks, on one core type" {
	run -0 guest_sh <<-'END'
		cpus='grep Cpus_allowed_list /proc/self/status'
		for type in cpu_core big atom little; do hstat --quiet -e cs --pin $type $cpus; done
		hstat --quiet -e cs --pin atom --pre "$cpus" true
	END
	assert_equal "$(cut -f2 <<<"$output" | paste -sd' ')" '0-1 0-1 2-3 2-3 0-3'
}

@test "a pinned command has no count on the other core type, which --strict allows" {
	run -0 --separate-stderr guest hstat --format=json --strict --pin atom -e work \
		sh -c 'echo 50 >/proc/simpmu-work'
	assert_json 'counter("work"; "cpu_atom").value == 50, counter("work"; "cpu_core").reason == "did-not-run"'
	run -123 guest hstat --strict -a -e L1-dcache-load-misses true
	assert_contains "${lines[-1]}${lines[-2]}" cpu_atom
}

@test "--pin to a core type that is offline fails, and runs nothing" {
	run -0 guest_sh <<-'END'
		for cpu in 2 3; do echo 0 >/sys/devices/system/cpu/cpu$cpu/online; done
		hstat -e cs --pin cpu_atom echo ran || echo "status $?"
		for cpu in 2 3; do echo 1 >/sys/devices/system/cpu/cpu$cpu/online; done
	END
	assert_contains "$output" cpu_atom
	assert_contains "$output" 'status 125'
	refute_contains "$output" ran
}

@test "--cputype holds after -e, and for the default events" {
	run -0 --separate-stderr guest hstat --format=json -a -e cycles --cputype atom true
	assert_json '[.counters[].pmu] == ["cpu_atom"]'
	run -0 --separate-stderr guest hstat --format=json -a --cputype big true
	assert_json '[.counters[].pmu] | unique == ["cpu_core", "software"]'
}

@test "--all-user and --all-kernel divide a count, and keep its name" {
	local load=(taskset -c 0 sh -c 'exec >/proc/simpmu-work; echo user 750; echo kernel 250')
	run -0 --separate-stderr guest hstat --format=json -C 0 -e work "${load[@]}"
	assert_json 'counter("work"; "cpu_core").value == 1000'
	run -0 --separate-stderr guest hstat --format=json -C 0 --all-user -e work "${load[@]}"
	assert_json 'counter("work"; "cpu_core").value == 750'
	run -0 --separate-stderr guest hstat --format=json -C 0 --all-kernel -e work "${load[@]}"
	assert_json 'counter("work"; "cpu_core").value == 250'
}

@test "--no-scale prints multiplexed counts as they were read" {
	local crowd=(hstat --format=json -C 2 -e 'r1,r2,r3,r4,r5,r6')
	run -0 --separate-stderr guest "${crowd[@]}" --no-scale sleep 0.3
	assert_json '.counters | map(select(.status == "counted")) | any(.coverage < 1), all(.value == .raw)'
	run -0 --separate-stderr guest "${crowd[@]}" --no-scale --scale sleep 0.3
	assert_json '.counters | any(.value > .raw)'
}

@test "--topdown and --td-level print only metrics, unless told otherwise" {
	run -0 guest hstat -x, -C 0 --topdown true
	assert_contains "$output" tma_retiring
	refute_contains "$output" topdown-retiring
	refute_contains "$output" tma_memory_bound
	run -0 guest hstat -x, -C 0 --td-level 2 --topdown --no-metric-only true
	assert_contains "$output" topdown-retiring
	assert_contains "$output" tma_memory_bound
}

@test "--control switches hardware counters exactly, for each target and back end" {
	run -0 --separate-stderr guest_sh <<-'END'
		mkfifo ctl ack
		for options in '' -a --bpf-counters '-a --bpf-counters'; do
			hstat --format=json $options -D -1 --control fifo:ctl,ack -e work sh -c '
				tell() { echo $1 >ctl; head -c 5 ack >/dev/null; }
				work() { taskset -c $1 sh -c "echo $2 >/proc/simpmu-work"; }
				work 0 1; tell enable; work 0 20; work 3 300; tell disable; work 3 4000'
		done
	END
	assert_json '[.[].backend] == ["perf", "perf", "bpf", "bpf"]' -s
	assert_json 'counter("work"; "cpu_core").value == 20, counter("work"; "cpu_atom").value == 300'
}

@test "--explain and --strict show that BPF cannot load for a user" {
	guest sysctl -w kernel.perf_event_paranoid=0
	run -0 guest hstat --explain -a -e cycles --bpf-counters
	assert_contains "$output" bpf-cpus
	run -0 guest --user hstat --explain -a -e cycles --bpf-counters
	refute_contains "$output" bpf-cpus
	assert_contains "$output" CAP_
	run -125 guest --user hstat --explain --off-cpu true
	assert_contains "$output" CAP_
	run -0 guest --user hstat -a -e cycles --bpf-counters true
	run -123 guest --user hstat --strict -a -e cycles --bpf-counters true
}
