# SPDX-License-Identifier: BSD-2-Clause
# A task's time on each core type, and the marks for a task that the kernel stops counting.
# shellcheck disable=SC2016 # the quotes hold jq's and the guest's variables

load ../lib/guest
load ../lib/laws

# More than either PMU has counters for. Each counts about 4,100 in a microsecond.
CROWD=r1001,r1002,r1003,r1004,r1005

setup_file() {
	guest_boot
	guest_sh <<-'END'
		echo 2 >/proc/sys/kernel/perf_event_paranoid
		for mode in 4755 2755 711; do
			cp "$(which act)" /usr/bin/act$mode
			chmod $mode /usr/bin/act$mode
		done
	END
}

switches_are_not_multiplexing() {
	for events in work cpu_core/work/ cpu_atom/work/ work:D work:De; do
		count --strict -e "$events" act repeat 10 [ \
			fork [ on 0 repeat 20 [ nap work 1 ] ] wait fork [ on 2 repeat 20 [ nap work 1 ] ] wait ]
		assert_json '.counters[] | [.value, .coverage, .quality] == [200, 1, "exact"]'
		assert_json '.notices == []'
	done
}

# one_type_is_not_scaled TRIES: only a count that is whole, but marked as an estimate, is tried again.
one_type_is_not_scaled() {
	for _ in $(seq "$1"); do
		count -e "work,$(sed -E 's|r[0-9]+|cpu_atom/&/|g' <<<"$CROWD")" \
			act repeat 10 [ fork [ on 0 work 10 burn 10 ] wait fork [ on 3 burn 10 ] wait ]
		assert_json 'counter("work"; "cpu_core").raw == 100'
		assert_json '.counters[] | select(.pmu == "cpu_atom").quality == "estimated"'
		assert_json 'counter("work"; "cpu_core").quality == "estimated"' &>/dev/null || break
	done
	assert_json 'counter("work"; "cpu_core") | [.value, .quality] == [100, "exact"]'
}

children_are_scaled_to_their_time() {
	count -e "task-clock,$CROWD" act repeat 10 [ fork [ on 0 burn 20 ] wait fork [ on 3 burn 20 ] wait ]
	assert_json '[.counters[1:][] | .quality] | unique == ["estimated"]'
	assert_json '.counters[0].raw as $ns | .counters[1:] | group_by(.id)[] | map(.enabled_ns) | add | near($ns; 2)'
	assert_json '.counters[0].raw as $ns | .totals[1:][] | .value / $ns | near(4.1; 3)'
}

@test "switches and migrations are not taken for multiplexing" {
	switches_are_not_multiplexing
}

@test "multiplexed counts take in the whole time of short children" {
	children_are_scaled_to_their_time
}

# Where contexts are split, a virtual CPU that is stopped between them looks like multiplexing, and
# the count is rightly marked. That is rare, so it does not happen in each of three runs.
@test "multiplexing on one core type does not scale the other" {
	one_type_is_not_scaled 3
}

# few_descriptors EVENTS EACH: count 40 threads, with EACH descriptors for every one and 12 more.
few_descriptors() {
	run -0 --separate-stderr guest_sh "$@" <<-'END'
		cd "$(mktemp -d)"
		act repeat 38 [ thread [ sleep 100000 ] ] thread [ say up await go on 0 work 100 burn 50 on 2 work 50 burn 50 say did ] await end &
		act await up
		(ulimit -n $((40 * $2 + 12)); hstat --format=json -e $1 -p $! act say go await did)
		kill -9 $!
	END
}

few_descriptors_still_count_exactly() {
	few_descriptors work 3
	assert_json '[.counters[] | .value, .quality] == [50, "exact", 100, "exact"]'
	assert_json '[.residency[].share > 0.2] == [true, true] and .notices == []'
	few_descriptors cpu_core/work/ 3
	assert_json '[.counters[] | .value, .quality] == [100, "exact"]'
}

# With no descriptor to time it, a stall between this kernel's two contexts looks like multiplexing.
@test "with few descriptors, counts that were not multiplexed are exact, or say why not" {
	few_descriptors work 3
	assert_json '[.counters[].raw] == [50, 100]'
	assert_json '[.notices[].code] as $codes | .counters[] |
		[.value, .quality] == [.raw, "exact"] or [.quality, $codes] == ["estimated", ["no-clock"]]'
}

@test "with few descriptors, time that no counter saw is marked as an estimate" {
	guest_sh <<-END
		hstat -C 2 -e '{r1,r2,r3}:D' act say held await release >/dev/null 2>&1 &
		act await held
	END
	few_descriptors work 3
	guest_sh <<<'touch release; none() { [ $(simpmu open) = 0 ]; }; wait_until none'
	assert_json '[.notices[].code] == ["no-clock"]'
	assert_json '.counters[], .residency[] | .quality == "estimated"'
}

@test "a command that execs a setuid, setgid or unreadable program is marked" {
	for command in act4755 act2755 act711 'env act4755'; do
		# shellcheck disable=SC2086
		run -123 --separate-stderr guest --user hstat --strict --format=json \
			-e work,task-clock,duration_time $command work 300 sleep 500
		assert_json '[.totals[].quality] == ["incomplete", "incomplete", "exact"]'
		assert_json '.notices[0].code == "detached"'
	done
}

@test "such a program in a child is found by the time that it used" {
	run -123 --separate-stderr guest --user hstat --strict --format=json -e work \
		sh -c 'act4755 work 300 loop 1 burn 2000; true'
	assert_json '[.totals[].quality, .notices[].code] == ["incomplete", "time-mismatch"]'
}

@test "a process that -p watches is marked from its exec of such a program on" {
	run -0 --separate-stderr guest_sh --user <<-'END'
		cd "$(mktemp -d)"
		sh -c 'act say up await go; exec act4755 say did await end' &
		act await up
		hstat --format=json -e work -p $! act say go await did
		touch end
	END
	assert_json '[.totals[].quality, .notices[].code] == ["incomplete", "detached"]'
}

@test "root loses nothing to a program that is setuid root" {
	count --strict -e work act4755 work 300
	assert_json 'total("work").value == 300 and .notices == []'
}

@test "-t follows a thread through its exec" {
	run -0 --separate-stderr guest_sh <<-'END'
		cd "$(mktemp -d)"
		mkfifo ctl ack
		act thread [ say up await go work 1 exec [ sleep 300 work 20 ] ] wait &
		act await up
		hstat --strict --format=json -e work --control fifo:ctl,ack -t "$(cat up)" &
		echo ping >ctl
		head -c 5 ack >/dev/null
		touch go
		wait $!
	END
	assert_json 'total("work").value == 21'
}

@test "all this holds where a task's events share one context" {
	guest_boot --kernel 6.12
	few_descriptors_still_count_exactly
	switches_are_not_multiplexing
	one_type_is_not_scaled 1
	children_are_scaled_to_their_time
}

@test "on a machine with one core type, a child that exits without a counter keeps its time" {
	guest_boot --kernel 6.12 --pmus cpu:0-3:4000:2000:4
	children_are_scaled_to_their_time
}
