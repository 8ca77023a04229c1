#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# The core cases, on the kernel's own big.LITTLE driver and on the kernel that $HSTAT_KERNEL names.
# `act loop N` runs N million instructions, and QEMU runs one a nanosecond. Its counters see every
# CPU's instructions, so only one task is busy at a time.

load ../lib/guest
load ../lib/laws

LITTLE=armv8_cortex_a53
BIG=armv8_cortex_a72
# Starting a program and the timer's ticks add to a loop's count, by less than this many percent.
SLACK=3

setup_file() {
	guest_boot --arch arm64 --kernel "${HSTAT_KERNEL:?names a kernel, such as bullseye/5.10}"
	echo "# Linux $(guest uname -rv)" >&3
}

teardown() {
	guest_sh <<<'for file in /sys/devices/system/cpu/cpu*/online; do echo 1 >$file; done'
}

# assert_millions FILTER N...: the filter gives these values, in millions.
assert_millions() {
	local want=${*:2}
	assert_json "[$1] | length == (\$want | length),
		(to_entries[] | .key as \$i | .value | near(\$want[\$i] * 1e6; $SLACK))" \
		--argjson want "[${want// /,}]" || fail "expected $want million, got $(json "[$1]" -c)"
}

# assert_split EVENT ON_LITTLE ON_BIG: it was counted in full on each core type, and is not marked.
assert_split() {
	assert_millions "counter(\"$1\"; \"$LITTLE\", \"$BIG\").value" "$2" "$3"
	assert_millions "total(\"$1\").value" $(($2 + $3))
	assert_json "counter(\"$1\"; \"$LITTLE\", \"$BIG\") | .value == .raw and .quality == \"exact\""
}

# assert_back_end OPTION counters|tasks: BPF counted if it was asked for and the kernel offers it.
assert_back_end() {
	if [[ $1 != --bpf-counters ]]; then
		assert_json '.backend == "perf"'
	elif guest bpf-probe "$2"; then
		assert_json '.backend == "bpf"'
	else
		assert_json '.backend == "bpf" or any(.notices[]; .code == "bpf-fallback")'
	fi
}

@test "the main job" {
	count -a -e cycles,instructions --bpf-counters act on 2 loop 1000
	assert_schema
	assert_back_end --bpf-counters counters
	assert_json '.counters | length == 4 and all(.quality == "exact" and .value == .raw)'
	# Each of a core type's two CPUs sees the whole machine's instructions.
	assert_millions "counter(\"instructions\"; \"$LITTLE\", \"$BIG\").value" 2000 2000
	assert_json "counter(\"cycles\"; \"$LITTLE\", \"$BIG\") | .value / .enabled_ns | near(1; 1)"
}

@test "each CPU has its own count" {
	for backend in "${BACKENDS[@]}"; do
		count -a -A -e instructions:u "$backend" \
			act on 0 loop 100 on 1 loop 200 on 2 loop 300 on 3 loop 400
		assert_back_end "$backend" counters
		assert_millions '.counters | sort_by(.cpu)[].value' 100 200 300 400
	done
}

@test "a task that migrates" {
	count --strict -e instructions act on 0 loop 200 on 3 loop 300 on 1 loop 200
	assert_split instructions 400 300
}

@test "a shell's children are counted once, each on its core type" {
	count --strict -e instructions,task-clock sh -c 'act on 1 loop 300; act on 3 loop 500; true'
	assert_split instructions 300 500
	assert_millions 'counter("task-clock"; "software").raw' 800
	assert_json "[.residency[] | select(.pmu == \"$BIG\").share | near(5 / 8; $SLACK)] == [true]"
}

@test "threads and grandchildren, with and without BPF" {
	for backend in "${BACKENDS[@]}"; do
		count -e instructions:u "$backend" act on 0 loop 100 \
			thread [ on 2 loop 200 ] wait thread [ on 1 loop 300 ] wait \
			fork [ on 3 fork [ loop 400 ] wait ] wait
		assert_back_end "$backend" tasks
		assert_split instructions:u 400 600
	done
}

@test "many short children are not taken for multiplexing" {
	count --strict -e instructions:u act repeat 15 [ fork [ on 0 loop 10 ] wait fork [ on 2 loop 20 ] wait ]
	assert_split instructions:u 150 300
}

@test "a command can fork, whatever is counted" {
	for events in task-clock instructions '{cycles,instructions}' '{cs,instructions}'; do
		run -0 --separate-stderr guest hstat -e "$events" sh -c '/bin/true; /bin/true; echo forked'
		assert_equal "$output" forked
	done
}

@test "a process that -p watches can fork, and its children are counted" {
	run -0 --separate-stderr guest_sh <<-'END'
		cd "$(mktemp -d)"
		mkfifo go done
		sh -ec 'act say up; read x <go; act on 0 loop 200; act on 2 loop 300; echo >done' &
		act await up
		hstat --format=json -e instructions:u -p $! sh -c 'echo >go; read x <done'
		wait $!
	END
	assert_split instructions:u 200 300
}

@test "pinned and exclusive events count" {
	for event in instructions:D instructions:De; do
		count --strict -e $event act on 0 loop 300 fork [ on 3 loop 500 ] wait
		assert_split $event 300 500
	done
}

@test "multiplexed counts are scaled to the time on their core type" {
	# The PMUs have six counters.
	local events
	events=$(printf 'instructions,%.0s' {1..9})
	count --strict -e "${events%,}" sh -c 'act on 0 loop 600; act on 3 loop 1200; true'
	assert_json '.counters | length == 18 and all(.quality == "estimated")'
	assert_json '.counters | group_by(.pmu)[] | map(.coverage) | add | near(6; 3)'
	assert_json ".counters[] | select(.pmu == \"$LITTLE\").value | near(600e6; $SLACK)"
	assert_json ".counters[] | select(.pmu == \"$BIG\").value | near(1200e6; $SLACK)"
}

@test "a group's members keep their own counts when their CPU goes offline" {
	for backend in "${BACKENDS[@]}"; do
		count -C 3 -A "$backend" -e '{instructions:k,instructions:u}' \
			sh -c 'act on 3 loop 2000; echo 0 >/sys/devices/system/cpu/cpu3/online'
		assert_millions "counter(\"instructions:u\"; \"$BIG\").value" 2000
		assert_json "counter(\"instructions:k\"; \"$BIG\").value < 1000e6"
		guest_sh <<<'echo 1 >/sys/devices/system/cpu/cpu3/online'
	done
}

@test "a CPU that returns counts again, and so does a task on it" {
	for target in '-C 3' '-C 3 --bpf-counters' --inherit; do
		run -0 --separate-stderr guest_sh "$target" <<-'END'
			cd "$(mktemp -d)"
			mkfifo ctl ack
			hstat $1 --format=json --control fifo:ctl,ack -e '{cycles:u,instructions:u}' sh -ec '
				act on 3 loop 200
				echo 0 >/sys/devices/system/cpu/cpu3/online
				echo 1 >/sys/devices/system/cpu/cpu3/online
				echo enable >ctl; head -c 5 ack >/dev/null
				act on 3 loop 300'
		END
		assert_millions "counter(\"instructions:u\"; \"$BIG\").value" 500
	done
}

@test "cgroups count their own work and their descendants'" {
	local cgroups=/sys/fs/cgroup
	guest mkdir -p $cgroups/a/inner $cgroups/b
	for backend in "${BACKENDS[@]}"; do
		count -a -e instructions:u "$backend" --for-each-cgroup a,a/inner,b act \
			on 0 join $cgroups/a loop 100 join $cgroups/a/inner loop 200 on 3 loop 300 \
			join $cgroups/b loop 400 on 1 loop 500 join $cgroups loop 600
		assert_back_end "$backend" tasks
		assert_millions '.counters | sort_by(.cgroup, .pmu)[].value' 300 300 200 300 500 400
		assert_json '.counters[] | .value == .raw and .quality == "exact"'
	done
}

@test "a cgroup that was on a CPU when its last event closed is not scaled afterwards" {
	run -0 --separate-stderr guest_sh <<-'END'
		cd "$(mktemp -d)"
		cgroup=/sys/fs/cgroup/stale
		mkdir $cgroup
		act join $cgroup on 3 say up loop 1000000 &
		act await up
		taskset 1 hstat -a -e instructions:u -G stale -o /dev/null true
		kill $!
		wait
		taskset 8 hstat --strict --format=json -a -e instructions:u -G stale \
			act on 2 join $cgroup loop 200 sleep 500
	END
	assert_millions 'total("instructions:u").value' 200
	assert_json 'total("instructions:u").quality == "exact"'
}

@test "each task has its own row, with BPF or without, or else the row that holds it is marked" {
	local user
	guest sysctl -q kernel.perf_event_paranoid=2
	for user in '' --user; do
		run -0 --separate-stderr guest $user hstat --format=json --per-thread -e instructions:u \
			act name main on 0 loop 100 thread [ name a loop 200 on 2 loop 300 ] wait \
			fork [ name b on 3 loop 400 ] wait
		if [[ $(json '.totals | length') == 1 ]]; then
			assert_json '.backend == "perf" and .totals[0].quality == "incomplete"'
			assert_millions '.totals[].value' 1000
		else
			assert_json '[.totals[] | .thread, .quality] == ["main", "exact", "a", "exact", "b", "exact"]'
			assert_millions '.counters[].value | select(. > 1e7)' 100 200 300 400
		fi
		echo "# $(json '"\(.backend) gave \(.totals | length) of 3 rows"')" >&3
	done
}

# From here on user space may read counters, if the kernel has that: Linux 5.17 brought it.
@test "a region is counted where it ran, and is not scaled for its time elsewhere" {
	guest sh -c 'sysctl kernel.perf_user_access=1 || true'
	run -0 --separate-stderr guest hstat --regions --format=json -e instructions -- \
		act on 0 loop 10 begin a loop 10 on 2 loop 20 on 1 loop 10 end a on 3 begin a loop 20 end a
	assert_split instructions 20 40
}

@test "the self-test passes" {
	run -0 guest hstat --self-test
}
