# SPDX-License-Identifier: BSD-2-Clause
# Values that are estimated or incomplete say so, in each format, in saved runs and to gates.
load ../lib/guest
load ../lib/laws

setup_file() {
	guest_boot
	guest_sh <<-'END'
		cat >/m.json <<'JSON'
		{"metrics": [
			{"name": "w", "expr": "work"},
			{"name": "sw", "expr": "cs / duration"},
			{"name": "khz", "expr": "cycles / task-clock"}
		]}
		JSON
		# rising STEP: does STEP of work more than the last time.
		cat >/usr/local/bin/rising <<'SH'
		#!/bin/sh
		n=$(($(cat n) + $1))
		echo $n >n
		exec act work $n
		SH
		chmod +x /usr/local/bin/rising
		sysctl -qw kernel.perf_event_paranoid=2
	END
}

# More raw events than the big cores have counters.
CROWD=r1,r2,r3,r4,r5,r6,r7,r8,r9

@test "an ordinary run has no mark and no notice" {
	local backend
	for backend in "${BACKENDS[@]}"; do
		count "$backend" --strict -e work,cycles,instructions,task-clock \
			act on 0 work 100 fork [ on 2 work 50 ] wait
		assert_schema
		assert_json 'total("work").value == 150, .notices == [], (.residency | length) == 2'
		assert_json '(.counters, .totals, .metrics, .residency)[].quality == "exact"'
	done
}

@test "user_time of a process that has children is incomplete, and task-clock is not" {
	run -123 --separate-stderr guest_sh <<-'END'
		act fork [ say child spin over ] wait >/dev/null 2>&1 &
		trap 'touch over; wait' EXIT
		wait_until test -e child
		hstat --format=json --strict -p $! -e user_time,task-clock sleep 0.2
	END
	assert_schema
	assert_json '[.totals[] | .quality, .complete] == ["incomplete", false, "exact", true]'
	assert_json '[.notices[] | .code, .effect, .counters[].event] == ["child-time", "incomplete", "user_time"]'
}

@test "the time of a command's child marks its intervals, and not their sum" {
	count -I 50 --summary -e user_time act fork [ burn 300 ] wait
	assert_contains "$output" '"code":"child-time-pending"'
	assert_contains "$output" '"code":"child-time-arrived"'
	output=${lines[-1]}
	assert_json '.kind == "summary", .notices == [], total("user_time").quality == "exact"'
}

@test "a metric of a multiplexed event is estimated, and a ratio within a group is exact" {
	local options=(--metric-file /m.json -M w -C 0 -e "$CROWD")
	local job=(act on 0 repeat 40 '[' work 100 sleep 7 ']')
	count --strict "${options[@]}" -M branch_miss_rate "${job[@]}"
	assert_json '.metrics[] | select(.name == "w") | .quality == "estimated", .exact == false'
	assert_json 'counter("branches"; "cpu_core").quality == "estimated"'
	assert_json 'metric("branch_miss_rate"; "cpu_core") | .quality == "exact", (.value | near(1; 1))'
	run -0 guest hstat "${options[@]}" --metric-only -x, "${job[@]}"
	assert_matches "$output" $'^w,\n[0-9.]+\\(estimated\\),$'
	run -0 guest hstat "${options[@]}" --metric-only "${job[@]}"
	assert_matches "$output" '\(estimated\) [0-9]'
}

@test "without privilege a metric has :u, and is incomplete unless the kernel's share cancels" {
	local options=(--metric-file /m.json -M "sw,ghz,ipc" --pin big)
	local job=(act sleep 10 sleep 10 sleep 10)
	run -0 --separate-stderr guest --user hstat "${options[@]}" --metric-only -x, "${job[@]}"
	assert_matches "$stderr" $'(^|\n)sw:u,'
	assert_matches "$stderr" $'\n0\\.00\\(incomplete\\),'
	run -123 --separate-stderr guest --user hstat --format=json --strict "${options[@]}" "${job[@]}"
	assert_schema
	assert_json 'metric("sw"; null), metric("ghz"; "cpu_core") | .user_only, .quality == "incomplete"'
	assert_json 'metric("ipc"; "cpu_core") | .user_only, .quality == "exact", (.value | near(2; 1))'
	assert_json '.notices[].code == "user-mode-only"'
	count --strict "${options[@]}" "${job[@]}"
	assert_json 'metric("sw"; null) | .value > 0, .quality == "exact", .user_only == null'
}

@test "a command that leaves its core type spoils that side of a comparison" {
	run -123 guest hstat --compare -r 2 -e work --strict 'act on 0 work 100'
	assert_matches "$output" ' work +!100 +0.0% +100 '
	assert_contains "$output" 'ran on cpu_core though it was pinned elsewhere'
	run -0 --separate-stderr guest hstat --format=json --compare -r 2 -e work 'act on 0 work 100'
	assert_schema "$output" hstat-compare
	assert_json '[.sides[] | .pin, [.notices[].code]] == ["cpu_atom", ["wrong-core-type"], "cpu_core", []]'
	assert_json '[.sides[].series[] | select(.pmu == null) | .quality]
		== ["incomplete", "incomplete", "exact", "exact"]'
}

@test "saved runs keep such a loss, and no gate passes on either side of it" {
	guest hstat --pin big -r 2 -e work --quiet --save strayed.json act on 2 work 100
	run -0 guest cat strayed.json
	assert_json '.sides[0] | .notices[0].code == "wrong-core-type", .series[1].quality == "incomplete"'
	run -123 guest hstat --pin big -e work --baseline strayed.json --fail-if 'work > +5%' act work 100
	assert_contains "$output" 'warning: in the baseline, the command changed its own affinity'
	assert_contains "$output" 'work has only an incomplete count to be compared with'
	run -123 guest hstat --pin big -e work --quiet --fail-if 'work > 500' act on 2 work 100
	assert_contains "$output" 'work is incomplete'
	assert_contains "$output" 'pinned elsewhere'
}

@test "an event that is named once for each core type has one total" {
	local events=cpu_core/work/,cpu_atom/work/
	run -123 guest hstat -e $events --fail-if 'work > 150' act on 0 work 100 on 2 work 100
	assert_contains "$output" 'work is 200'
	run -0 guest hstat -e $events --fail-if 'work < 150' --fail-if 'cpu_atom/work > 150' \
		act on 0 work 100 on 2 work 100
	run -0 guest hstat -e $events -r 1 --compare 'act on 0 work 100 on 2 work 20' 'act on 0 work 100 on 2 work 80'
	assert_matches "$output" $'\n work +120 +180 +\\+50.0%\n   cpu_core +100 +100 [^\n]*\n   cpu_atom +20 +80 '
	refute_contains "$output" 'work#2'
}

@test "no gate passes on a total of unlike events, however they were named" {
	local events
	for events in r02c2 cpu_core/r02c2/,cpu_atom/r02c2/; do
		run -123 guest hstat --quiet -e $events --fail-if 'r02c2 < 1' act on 0 burn 5 on 2 burn 5
		assert_contains "$output" 'adds up unlike events'
		run -0 guest hstat --quiet -e $events --fail-if 'core/r02c2 < 1' act on 0 burn 5 on 2 burn 5
	done
	run -0 guest hstat -e cpu_core/r00c0/,cpu_atom/r00c0/ --fail-if 'r00c0 < 1' act on 0 burn 5 on 2 burn 5
}

@test "a metric does not divide one core type's cycles by the time on all" {
	local options=(--metric-file /m.json -M khz)
	count "${options[@]}" --cputype atom act on 0 burn 60 on 2 burn 20
	assert_json '.metrics[] | select(.name == "khz") | .value == null, .quality == "incomplete"'
	count "${options[@]}" --cputype atom --pin atom act burn 200
	assert_json 'metric("khz"; null) | (.value | near(2e6; 5)), .quality == "exact"'
	# Over both types it is neither one's, so it stands on the row of the event that has no type.
	run -0 guest hstat "${options[@]}" -x, act on 0 burn 60 on 2 burn 20
	assert_matches "$(grep khz <<<"$output")" '^[0-9.]+,msec,task-clock,'
}

@test "three runs that are all past the limit fail a gate" {
	guest hstat --pin big -r 3 -e work --quiet --save g.json act work 100
	guest sh -c 'echo 0 >n'
	run -123 guest hstat --pin big -r 3 -e work --baseline g.json --fail-if 'work > +2%' rising 1000
	assert_matches "$output" 'work changed by \+1900.0% .*every run is past the limit'
	refute_contains "$(grep ' work ' <<<"$output")" 'within noise'
}

@test "an unsure gate says so even under --quiet, and fails with --fail-unsure" {
	local gate=(--quiet --pin big -r 2 -e work --baseline two.json --fail-if 'work > +2%')
	guest hstat --pin big -r 2 -e work --quiet --save two.json act work 100
	guest sh -c 'echo 0 >n'
	run -0 --separate-stderr guest hstat "${gate[@]}" rising 1000
	assert_equal "$output" ''
	assert_matches "$stderr" "^hstat: warning: --fail-if 'work > \+2%' is unsure: .*too few runs"
	guest sh -c 'echo 0 >n'
	run -123 guest hstat "${gate[@]}" --fail-unsure rising 1000
	run -0 guest hstat "${gate[@]}" --fail-unsure act work 100
	assert_equal "$output" ''
}

@test "a gate on an estimate is judged, and names the coverage" {
	run -123 guest hstat --quiet -C 0 -e $CROWD --fail-if 'r9 > 1' sleep 0.3
	assert_matches "$output" 'r9 is [0-9]+ \(estimated from a coverage of [0-9]{1,2}\.[0-9]%\)'
	run -0 guest hstat --quiet -C 0 -e $CROWD --fail-unsure --fail-if 'r9 < 1' sleep 0.3
}

@test "a gate is unsure if one CPU never had a counter" {
	local gated=(hstat --quiet -C 0-1 -e r9 --fail-if 'r9 < 1')
	run -0 guest hstat --quiet -C 0 -e r1:D,r2:D,r3:D,r4:D "${gated[@]}" sleep 0.1
	assert_matches "$output" 'is unsure: r9 is [0-9]+ \(.*some CPU never had a counter\)'
	run -123 guest hstat --quiet -C 0 -e r1:D,r2:D,r3:D,r4:D "${gated[@]}" --fail-unsure sleep 0.1
}

@test "user_time is on the CPU that had it" {
	count -a -A -e user_time act on 3 burn 500
	assert_json '[.counters[].cpu] == [0, 1, 2, 3], (.counters | max_by(.value).cpu) == 3'
}

@test "with -i, user_time leaves out children" {
	local job=(act fork '[' burn 1000 ']' wait)
	count -i -e user_time,system_time "${job[@]}"
	assert_json '([.totals[].value] | add) < (.user_ns + .system_ns) / 2'
	count -e user_time,system_time "${job[@]}"
	assert_json '([.totals[].value] | add) > (.user_ns + .system_ns) / 2'
}

@test "the mean number of a program's runs is not rounded" {
	guest bpf-subject load /sys/fs/bpf
	count -b /sys/fs/bpf/slow -r 2 -e cycles \
		sh -c '[ -e once ] || { touch once; bpf-subject run /sys/fs/bpf/slow 1 3 5000000; }'
	assert_schema
	assert_json 'counter("cycles"; "cpu_core").runs == 1.5'
	assert_json '(counter("cycles"; "cpu_core").value / 1.5) as $want
		| metric("per_run"; "cpu_core").value | near($want; 0.001)'
}

@test "a baseline that counted another part of each run is called out" {
	guest hstat -e work -D 10 --quiet --save delayed.json sleep 0.1
	run -0 guest hstat -e work --baseline delayed.json sleep 0.1
	assert_contains "$output" 'counted in another way: delay was "10 ms" and is "none"'
	run -0 guest hstat -e work -D 10 --timeout 60000 --baseline delayed.json sleep 0.1
	assert_contains "$output" 'counted in another way: time_limit was "none" and is "60000 ms"'
	run -0 guest hstat -e work -D 10 --baseline delayed.json sleep 0.1
	refute_contains "$output" 'another way'
	# The first release did not note a delay.
	guest sed -i /delay/d delayed.json
	run -0 guest hstat -e work -D 10 --baseline delayed.json sleep 0.1
	assert_contains "$output" 'delay was not noted and is "10 ms"'
}

@test "a metric file cannot name a core type that is not there" {
	guest_sh <<-'END'
		echo '{"metrics": [{"name": "x", "pmu": "bgi", "expr": "2 * work"}, {"name": "x", "expr": "work"}]}' >typo.json
	END
	run -125 guest hstat --metric-file typo.json -M x act on 0 work 100
	assert_contains "$output" bgi
}
