# SPDX-License-Identifier: BSD-2-Clause
# The plain back end on this kernel: refusals, and the events that hstat measures itself.
# shellcheck disable=SC2016,SC2154 # jq's variables; bats sets stderr

load ../lib/common

@test "a seccomp filter is named as the cause, and the command does not run" {
	run -125 no-perf-events hstat -e task-clock touch "$BATS_TEST_TMPDIR/ran"
	assert_contains "${lines[0]}" 'cannot count task-clock'
	assert_contains "${lines[1]}" 'seccomp filter'
	[[ ! -e $BATS_TEST_TMPDIR/ran ]]
}

@test "too few descriptors is an error that names the limit" {
	run -125 bash -c 'ulimit -n 30; exec hstat -e "$(printf "cs,%.0s" {1..40})" true'
	assert_contains "$output" 'the limit is 30 (ulimit -Hn)'
}

@test "without a core PMU, software events count and the rest say why not" {
	[[ $(hstat --topology --format=json | jq '.pmus | length') == 0 ]] ||
		skip 'this machine has a core PMU'
	run -0 --separate-stderr hstat --format=json -e page-faults,cycles true
	assert_json '[.counters[] | [.status, .reason]] == [["counted", null], ["not-supported", "no-pmu"]]'
	assert_contains "$stderr" 'no core PMU'
}

@test "user_time and system_time are the command's own" {
	run -0 --separate-stderr hstat --format=json -e user_time,system_time,duration_time act burn 50
	assert_json '[.counters[0, 1].value] == [.user_ns, .system_ns] and .user_ns + .system_ns > 0'
	assert_json '.counters[2] | .value == .enabled_ns and .value >= 50e6 and .unit == "ns"'
}

@test "user_time says that it lacks a child that is still running" {
	[[ -e /proc/$$/task/$$/children ]] || skip 'this kernel does not list children'
	cd "$BATS_TEST_TMPDIR"
	run -0 hstat -I 10 --format=json -o report -e user_time \
		sh -c 'timeout 60 sh -c "until grep -q \"child process\" report; do sleep 0.01; done"; exit'
	run -0 --separate-stderr hstat --format=json -e user_time sh -c 'true & wait'
	assert_json '.warnings == []'
}

@test "a hundred software events on CPUs each count, in packs" {
	need_root
	events=$(printf 'page-faults,dummy,%.0s' {1..50})
	run -0 hstat -a -e "$events" --explain
	assert_contains "$output" 'start sooner together'
	run -0 --separate-stderr hstat --format=json -a -e "$events" true
	assert_json '[.counters[] | [.status, .value > 0]] == [range(50) | ["counted", true], ["counted", false]]'
}

@test "--metric-only says when the events give no ratio" {
	run -0 hstat --metric-only -e page-faults true
	assert_contains "$output" 'nothing to show'
}

@test "a cgroup pattern that would take long to compile is refused" {
	need_root
	run -125 hstat -a -e cs --for-each-cgroup 'a\{999\}\{999\}\{999\}' true
	assert_contains "$output" 'past the limit'
	run -125 hstat -a -e cs --for-each-cgroup '[a' true
	assert_contains "$output" 'bad cgroup pattern'
}

@test "max-rss is the peak of the command's largest process, or is marked" {
	need_plain_build
	local hold='dd if=/dev/zero of=/dev/null status=none count=1' peak='total("max-rss")'
	# dd fills its buffer, and needs less than 4 MiB besides.
	run -0 --separate-stderr hstat --format=json -e max-rss -r 2 sh -c "$hold bs=40M; $hold bs=20M; :"
	assert_json "$peak"' | .unit == "KiB", .quality == "exact", (.value / 1024 - 40 | 0 <= . and . < 4)'
	run -0 --separate-stderr hstat --format=json -e max-rss true
	assert_json "$peak"'.quality == "estimated", any(.notices[]; .code == "rss-floor")'
	# The command goes on until an interval has ended after its child.
	local log=$BATS_TEST_TMPDIR/log
	run -0 hstat --format=json -e max-rss -I 10 -o "$log" \
		sh -c "$hold bs=40M; until grep -q rss-pending $log; do :; done"
	output=$(<"$log")
	assert_json "map($peak) | any(.quality == \"incomplete\"), last.value > 40 * 1024" -s
	run -125 hstat -e max-rss -p $$ --timeout 100
	assert_contains "$output" 'a command that hstat starts'
}
