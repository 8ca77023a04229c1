# SPDX-License-Identifier: BSD-2-Clause
# Counting on CPUs, with both back ends: where events open, statuses, ratios and hotplug.
# shellcheck disable=SC2016 # the quotes hold jq's and the guest's variables

load ../lib/guest
load ../lib/laws

setup_file() {
	guest_boot
}

teardown() {
	guest_sh <<<'for cpu in /sys/devices/system/cpu/cpu[1-9]; do echo 1 >$cpu/online; done'
}

@test "the main job counts four rows, with each core type's own ratio" {
	for backend in "${BACKENDS[@]}"; do
		run -0 guest hstat -a -x, -e cycles,instructions "$backend" sleep 1
		assert_equal "$(cut -d, -f3,5- <<<"$output")" "cpu_atom/cycles/,100.00,,
cpu_core/cycles/,100.00,,
cpu_atom/instructions/,100.00,0.50,insn per cycle
cpu_core/instructions/,100.00,2.00,insn per cycle"
		count -a -e cycles,instructions "$backend" sleep 0.3
		assert_backend "$backend"
		assert_schema
		assert_json '[.counters[].status] == ["counted", "counted", "counted", "counted"]'
		assert_json 'total("cycles").value == ([counter("cycles"; "cpu_core", "cpu_atom").value] | add)'
	done
}

@test "GHz is each core type's own under -a" {
	for backend in "${BACKENDS[@]}"; do
		count -a -e cpu-clock,cycles "$backend" sleep 0.5
		assert_json 'metric("ghz"; "cpu_core").value | near(4; 5)'
		assert_json 'metric("ghz"; "cpu_atom").value | near(2; 5)'
	done
}

@test "-C reads the CPUs that it names" {
	assert_tags 'cpu_core:1 cpu_atom:2' -C 1-2
	assert_tags 'cpu_atom:3' -C 3
}

@test "an offline CPU has no row, and shifts no other" {
	guest_sh <<<'echo 0 >/sys/devices/system/cpu/cpu2/online'
	assert_tags 'cpu_core:0 cpu_core:1 cpu_atom:3' -a
	run -125 guest hstat -C 2 -e cycles true
	assert_contains "$output" 'CPU 2 is offline'
}

@test "counted, zero and not supported stand side by side" {
	for backend in "${BACKENDS[@]}"; do
		count -a -e L1-dcache-load-misses,never "$backend" sleep 0.1
		assert_backend "$backend"
		assert_json 'counter("L1-dcache-load-misses"; "cpu_core") | .status == "counted" and .value > 0'
		assert_json 'counter("L1-dcache-load-misses"; "cpu_atom") |
			[.status, .reason, .value] == ["not-supported", "no-such-event", null]'
		assert_json 'counter("never"; "cpu_core", "cpu_atom") | [.status, .value] == ["counted", 0]'
		assert_json 'total("L1-dcache-load-misses").complete == false and total("never").complete'
		run -123 guest hstat -a -e L1-dcache-load-misses --strict "$backend" true
	done
}

@test "instances that start together agree on statuses" {
	for backend in "${BACKENDS[@]}"; do
		run -0 guest_sh "$backend" <<-'END'
			for i in 1 2 3 4; do
				hstat -a "$1" --format=json -o "together$i" -e L1-dcache-load-misses,never \
					sleep 1 2>/dev/null &
			done
			wait
			cat together?
		END
		assert_equal "${#lines[@]}" 4
		assert_json '[.counters[].status] == ["not-supported", "counted", "counted", "counted"]'
	done
}

@test "core and uncore events count together, each on its own CPUs" {
	for backend in "${BACKENDS[@]}"; do
		count -C 2-3 -A -e cycles,uncore_imc_0/cas_count_read/ "$backend" sleep 0.5
		assert_equal "$(json '[.counters[] | "\(.pmu):\(.cpu)"] | join(" ")')" \
			'uncore_imc_0:0 cpu_atom:2 cpu_atom:3'
		assert_json 'counter("cycles"; "cpu_atom") | .value / .enabled_ns | near(2; 5)'
		assert_json 'counter("cas_count_read"; "uncore_imc_0") |
			.unit == "MiB" and (.value / .enabled_ns * 1e9 | near(1000; 5))'
	done
}

@test "a raw code opens on every core type as it was written" {
	count -a -e r7d0,cpu_atom/event=0xb8,umask=0xb/ sleep 0.5
	assert_json 'counter("r7d0"; "cpu_core", "cpu_atom") | .value / .enabled_ns | near(2; 5)'
	assert_json '.counters[2] | .value / .enabled_ns | near(3; 5)'
}

@test "a CPU that leaves keeps its counts, and counts again when it returns" {
	for backend in "${BACKENDS[@]}"; do
		run -0 --separate-stderr guest_sh "$backend" <<-'END'
			rm -f ctl ack; mkfifo ctl ack
			hstat -a -A "$1" --format=json --control fifo:ctl,ack -e '{cycles,work}' sh -ec '
				cpu=/sys/devices/system/cpu/cpu3/online
				act on 3 work 100 on 0
				for amount in 20 3; do
					echo 0 >$cpu
					act on 2 work 1
					echo 1 >$cpu
					echo enable >ctl; head -c 5 ack >/dev/null
					act on 3 work $amount on 0
				done'
		END
		assert_backend "$backend"
		assert_json '[counter("work"; "cpu_atom").value] == [2, 123]'
		assert_json '.warnings | any(test("CPU 3 went offline"))'
	done
}

@test "counting resumes by itself, between reports" {
	for backend in "${BACKENDS[@]}"; do
		run -0 --separate-stderr guest_sh "$backend" <<-'END'
			echo 0 >/sys/devices/system/cpu/cpu3/online
			hstat -a -A "$1" --format=json -e work sh -ec '
				. /prelude.sh
				before=$(simpmu open)
				opened() { [ "$(simpmu open)" -gt "$before" ]; }
				asleep() { grep -q "^State:.S" /proc/$PPID/status; }
				echo 1 >/sys/devices/system/cpu/cpu3/online
				wait_until opened
				wait_until asleep
				act sleep 200 on 3 work 7'
		END
		assert_json '[counter("work"; "cpu_atom") | [.cpu, .value]] == [[2, 0], [3, 7]]'
	done
}

@test "a core type that comes online late joins in, and the moment before is marked" {
	for target in -a --inherit '-a --bpf-counters' --bpf-counters; do
		run -123 --separate-stderr guest_sh "$target" <<-'END'
			cpus=/sys/devices/system/cpu
			echo 0 >$cpus/cpu2/online
			echo 0 >$cpus/cpu3/online
			hstat $1 --strict --format=json -e work,cpu_core/work/ \
				sh -c "act on 0 work 5; kill -STOP \$PPID; echo 1 >$cpus/cpu2/online
					act on 2 work 1000; kill -CONT \$PPID"
		END
		assert_json '.totals[0].complete == false, .totals[1].value == 5'
		assert_json '[.counters[].pmu] == ["cpu_atom", "cpu_core", "cpu_core"]'
	done
}

@test "an interval in which a CPU was offline says so" {
	for backend in "${BACKENDS[@]}"; do
		run -0 --separate-stderr guest_sh "$backend" <<-'END'
			echo 1 >/sys/devices/system/cpu/cpu3/online
			hstat -C 3 -I 50 "$1" --format=json -o intervals -e cycles sh -c '
				. /prelude.sh
				echo 0 >/sys/devices/system/cpu/cpu3/online
				wait_until grep -q "\"reason\": *\"offline\"" intervals'
			tail -n 1 intervals
		END
		assert_json '.counters[] | [.status, .reason, .value] == ["not-counted", "offline", null]'
	done
}

@test "a user is told which sysctl refuses, and counts once it allows" {
	run -125 guest --user hstat -a -e cycles true
	assert_contains "$output" 'kernel.perf_event_paranoid is 3'
	guest sysctl -q kernel.perf_event_paranoid=2
	run -125 guest --user hstat -a -e cycles --bpf-counters true
	assert_contains "$output" 'kernel.perf_event_paranoid=0'
	run -125 guest --user hstat -e cycles:k true
	assert_contains "$output" 'kernel.perf_event_paranoid=1'
	run -125 guest --user hstat -e cycles -p 1 true
	assert_contains "$output" "another user's task"
	run -0 --separate-stderr guest --user hstat --format=json -e cs,work act on 0 work 9 on 3 work 4
	assert_json '[.counters[].event] == ["cs:u", "work:u", "work:u"] and total("work:u").value == 13'
	assert_json '.residency | length == 2'

	guest sysctl -q kernel.perf_event_paranoid=0
	run -0 --separate-stderr guest --user hstat --format=json -a -e work --bpf-counters act on 2 work 5
	guest sysctl -q kernel.perf_event_paranoid=3
	assert_json '.backend == "perf" and total("work").value == 5'
	assert_json '.warnings | any(test("BPF counters are not used"))'
}

@test "bad requests are refused with their cause" {
	refuses() {
		run -125 guest hstat "$backend" "${@:2}" true
		assert_contains "${lines[0]}" "$1"
		((${#lines[@]} == 2 && ${#output} < 400))
	}
	for backend in "${BACKENDS[@]}"; do
		refuses cyclez -a -e cyclez
		refuses 'no CPU 99' -C 99 -e cycles
		refuses 99999999 -C 0-99999999 -e cycles
		refuses 1024 -a -e "$(printf 'e%.0s' {1..5000})"
		refuses 'cpu_atom/r4/ opens alone but cannot join its group on CPU 2' -a -e '{r1,r2,r3,r4}'
	done
	count -a -e '{r1,r2,r3,r4}:W' sleep 0.5
	assert_json '.counters[] | .status == "counted"'
}
