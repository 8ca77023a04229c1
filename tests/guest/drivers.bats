#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# What Intel's and AMD's drivers do beyond counting. tests/rig/README.md has the right answers.

load ../lib/guest
load ../lib/laws

CPUS=/sys/devices/system/cpu

# on_machine RIG_OPTION...: tests for one machine stand together, so that each boots once.
on_machine() {
	[[ $(cat "$BATS_FILE_TMPDIR/machine" 2>/dev/null) != "$*" ]] || return 0
	guest_boot "$@"
	echo "$*" >"$BATS_FILE_TMPDIR/machine"
}

# Two packages of one core type each, with as many counters as Golden Cove has.
on_intel() {
	on_machine --with constraints,cstate,fractions,offcore --uncore 0,2 \
		--pmus 'cpu_core:0-1:4000:2000:8;cpu_atom:2-3:2000:500:3'
}

on_kvm_host() {
	on_machine --with idle,cstate --guest-share 40 --threads 2
}

on_amd() {
	on_machine --vendor amd --with watchdog
}

teardown() {
	guest_sh <<<"for file in $CPUS/cpu*/online; do echo 1 >\$file; done"
}

# assert_rate COUNTERS PER_NS: each of these rows has that rate.
assert_rate() {
	assert_json "$1 | .value / .enabled_ns | near($2; 5)"
}

# assert_watts EVENT PMU WATTS N: the row is of N stand-ins, which drew that much each on average.
assert_watts() {
	assert_rate "counter(\"$1\"; \"$2\")" "$3 / 1e9"
	assert_json "counter(\"$1\"; \"$2\").enabled_ns / .elapsed_ns | round == $4"
}

@test "top-down members keep their share when a CPU goes offline" {
	on_intel
	for backend in "${BACKENDS[@]}"; do
		count "$backend" -a -e cpu_core/slots/,cpu_core/topdown-retiring/ \
			sh -c "sleep 0.5; echo 0 >$CPUS/cpu1/online"
		assert_backend "$backend"
		assert_json 'total("topdown-retiring").value / total("slots").value | near(0.4; 2)'
		# The kernel keeps a member's last count from read(), so only BPF can have all of it.
		assert_json '.backend as $backend | counter("topdown-retiring"; "cpu_core") |
			.quality == if $backend == "bpf" then "exact" else "incomplete" end'
		guest_sh <<<"echo 1 >$CPUS/cpu1/online"
	done
}

@test "top-down's 8-bit fractions give the shares to within a 255th, and add up" {
	on_intel
	for backend in "${BACKENDS[@]}"; do
		for target in -a --; do
			count --strict "$backend" --cputype big --topdown $target act on 0 burn 100 nap on 1 burn 100
			assert_backend "$backend"
			assert_json '[metric("tma_retiring", "tma_bad_speculation", "tma_frontend_bound",
				"tma_backend_bound"; "cpu_core").value] as $got | ($got | add | near(100; 0.5)),
				([40, 10, 20, 30] | to_entries[] | $got[.key] - .value | fabs <= 100 / 255)'
		done
	done
}

@test "a long stall in one interval does not round away the shares of the next" {
	on_intel
	for backend in "${BACKENDS[@]}"; do
		run -0 --separate-stderr guest_sh "$backend" <<-'END'
			cd "$(mktemp -d)"
			hstat "$1" --format=json -o intervals -I 200 -C 0 --topdown taskset 1 sh -c '
				. /prelude.sh
				echo stall 10000000000000000 >/proc/simpmu-work
				enough=$(($(wc -l <intervals) + 4))
				has_enough() { [ "$(wc -l <intervals)" -ge $enough ]; }
				wait_until has_enough'
			cat intervals
		END
		assert_json 'any(metric("tma_backend_bound"; "cpu_core").value > 99)' -s
		assert_json '.[-2] | metric("tma_retiring"; "cpu_core").value | near(40; 2)' -s
	done
}

@test "a precise event is not supported, and :P takes the level that is" {
	on_intel
	count -C 0 -e work:p,work:P act on 0 work 100
	assert_json '[.counters[] | [.status, .value]] == [["not-supported", null], ["counted", 100]]'
}

@test "events that need the same counter take turns, though others are free" {
	on_intel
	for backend in "${BACKENDS[@]}"; do
		count "$backend" -C 0 -e r4a4,r8a4 sleep 1
		assert_backend "$backend"
		assert_json '.counters[] | .quality == "estimated" and .coverage < 0.9'
		assert_rate 'counter("r4a4"; "cpu_core")' $((0x4a4))/1000
		assert_rate 'counter("r8a4"; "cpu_core")' $((0x8a4))/1000
	done
	count -C 0 -e r4a4,r1cd true
	assert_json '[.counters[].quality] == ["exact", "exact"]'
}

@test "a metric whose events need the same counter is split, and marked" {
	on_intel
	run -0 --separate-stderr guest_sh <<-'END'
		echo '{"metrics": [{"name": "m", "expr": "r8a4 / r4a4"}]}' >m.json
		hstat --format=json -C 0 --metric-file m.json -M m sleep 1
	END
	assert_json "metric(\"m\"; \"cpu_core\") | .quality == \"estimated\", (.value | near($((0x8a4)) / $((0x4a4)); 5))"
	assert_json 'any(.notices[]; .code == "metric-split")'
}

# offcore VALUE...: the arguments for one event with each value.
offcore() {
	local value
	for value; do
		echo "-e cpu_core/event=0x2a,umask=1,offcore_rsp=$value,name=rsp$value/"
	done
}

@test "two off-core events count at once, and three take turns" {
	on_intel
	for backend in "${BACKENDS[@]}"; do
		# shellcheck disable=SC2046 # several arguments
		count "$backend" -C 0 $(offcore 1000 2000) sleep 0.3
		assert_backend "$backend"
		assert_json '[.counters[] | [.quality, (.value / .enabled_ns | round)]] == [["exact", 1], ["exact", 2]]'
		# shellcheck disable=SC2046
		count "$backend" -C 0 $(offcore 1000 2000 3000) sleep 1
		assert_json '[.counters[] | [.quality, (.value / .enabled_ns | round)]] ==
			[["estimated", 1], ["estimated", 2], ["estimated", 3]]'
	done
}

@test "-C opens the stand-ins of its own packages and cores alone" {
	on_intel
	count -C 2 -e power/energy-pkg/ sleep 1
	assert_watts energy-pkg power 15 1
	count -C 1,3 -e power/energy-pkg/ sleep 1
	assert_watts energy-pkg power 15 2
	count -C 1 -A -e cstate_core/c6-residency/ sleep 1
	assert_json '[.counters[].cpu] == [1]'
	assert_rate '.counters[]' 0.2
	count -a -A -e cstate_core/c6-residency/ sleep 1
	assert_json '[.counters[] | [.cpu, (.value / .enabled_ns * 10 | round)]] == [[0, 1], [1, 2], [2, 1], [3, 2]]'
}

@test "a package is counted once, while its stand-in leaves and returns" {
	on_intel
	count -a -e power/energy-pkg/ sh -c \
		"echo 0 >$CPUS/cpu2/online; sleep 1.5; echo 1 >$CPUS/cpu2/online; sleep 1.5"
	assert_watts energy-pkg power 15 2
	assert_json '.counters[0].enabled_ns / .elapsed_ns | near(2; 10)'
	assert_equal "$(guest cat /sys/devices/power/cpumask)" 0,3
	count -C 2 -e power/energy-pkg/ sleep 1
	assert_watts energy-pkg power 15 1
}

@test "every CPU counts again after a suspend" {
	on_intel
	for backend in "${BACKENDS[@]}"; do
		run -0 --separate-stderr guest_sh "$backend" <<-'END'
			hstat "$1" --format=json -a -A -e work sh -ec '
				. /prelude.sh
				asleep() { grep -qE "poll|select" /proc/$PPID/wchan; }
				act repeat 4 [ on % work 1 ]
				suspend_for 2
				wait_until asleep
				act repeat 4 [ on % work 20 ]'
		END
		assert_backend "$backend"
		assert_json '[.counters[].value] == [21, 21, 21, 21]'
		assert_json 'total("work") | select(.cpu > 0).quality == "incomplete"'
	done
}

@test "cycles that stop in idle are not taken for multiplexing" {
	on_kvm_host
	for backend in "${BACKENDS[@]}"; do
		run -0 --separate-stderr guest taskset 1 hstat --format=json --strict "$backend" -C 3 \
			-e cycles,instructions,ref-cycles act on 3 burn 200 on 0 sleep 1000
		assert_backend "$backend"
		assert_json '.counters[] | .quality == "exact" and .value == .raw'
		assert_json 'counter("ref-cycles"; "cpu_atom") | .value > 0 and .value < .enabled_ns - 0.9e9'
		assert_json 'metric("ipc"; "cpu_atom").value | near(0.5; 1)'
	done
}

@test "time in guests is counted, and :H and :G divide it" {
	on_kvm_host
	for backend in "${BACKENDS[@]}"; do
		for target in '-C 0' --inherit; do
			# shellcheck disable=SC2086 # an option and its value
			count --strict "$backend" $target -e work,work:H \
				taskset 1 sh -c 'exec >/proc/simpmu-work; echo 100; echo guest 20'
			assert_backend "$backend"
			assert_json '[total("work", "work:H").value] == [120, 100]'
		done
		count "$backend" -C 0 -e '{cycles,cycles:H,cycles:G}' act on 0 burn 300
		assert_json 'total("cycles:H").value / total("cycles").value | near(0.6; 1)'
		assert_json 'total("cycles:G").value / total("cycles").value | near(0.4; 1)'
	done
}

@test "a core's stand-in counts for either of its threads, and once for both" {
	on_kvm_host
	for cpus in 3 2,3; do
		count -C $cpus -e cstate_core/c6-residency/ sleep 1
		assert_rate '.counters[]' 0.2
		assert_json '[.counters[].enabled_ns / .elapsed_ns | round] == [1]'
	done
}

SIX=cycles,instructions,branches,branch-misses,cache-references,cache-misses

@test "AMD: six events fit without the watchdog, and take turns with it" {
	on_amd
	for backend in "${BACKENDS[@]}"; do
		guest sysctl -q kernel.nmi_watchdog=0
		count "$backend" -a -e $SIX sleep 0.3
		assert_backend "$backend"
		assert_json '.counters | length == 6 and all(.quality == "exact")'
		guest sysctl -q kernel.nmi_watchdog=1
		count "$backend" -a -e $SIX sleep 1
		assert_json '.counters | length == 6 and all(.status == "counted") and any(.quality == "estimated")'
		assert_json 'metric("ipc"; "cpu") | .quality == "exact" and (.value | near(2; 1))'
		assert_json 'metric("branch_miss_rate"; "cpu").value | near(1; 1)'
		assert_rate 'counter("cycles"; "cpu")' 4
	done
}

@test "AMD: the watchdog is blamed for a starved group only while it is on" {
	on_amd
	guest sysctl -q kernel.nmi_watchdog=1
	count -C 0 -e "{$SIX}" true
	assert_json '.counters[].reason == "no-free-counter"'
	assert_json 'any(.notices[]; .code == "no-free-counter" and (.message | test("nmi_watchdog=0")))'
	guest sysctl -q kernel.nmi_watchdog=0
	count -C 0 -e "{$SIX}" true
	assert_json '.counters[].quality == "exact"'
	count -C 0 -e "r1:D,{$SIX}" true
	assert_json '[.notices[] | select(.code == "no-free-counter").message | test("watchdog")] | unique == [false]'
}

@test "AMD: a command's default events are right, and a precise one is not supported" {
	on_amd
	guest sysctl -q kernel.nmi_watchdog=1
	count --strict act on 0 burn 300 on 3 burn 300
	assert_json 'metric("ipc"; "cpu").value | near(2; 1)'
	assert_json 'metric("branch_miss_rate"; "cpu").value | near(1; 1)'
	count -e work:p,work:P act work 100
	assert_json '[.counters[] | [.status, .value]] == [["not-supported", null], ["counted", 100]]'
}

@test "AMD: each core's energy is its own" {
	on_amd
	count -C 3 -e power_core/energy-core/ sleep 1
	assert_watts energy-core power_core 4 1
	count -a -e power_core/energy-core/ sleep 1
	assert_watts energy-core power_core 2.5 4
}
