#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# --self-test where it needs no PMU. tests/guest/arm64-self-test.bats has the rest.

load ../lib/common
load ../lib/background
load ../machines/machines

@test "with no core PMU, every check says so and the test does not pass" {
	use_machine vm
	run -125 --separate-stderr hstat --self-test --format=json
	assert_schema "$output" hstat-self-test
	assert_json '.result == "inconclusive", (.checks[].why_skipped | test("no core PMU"))'
	assert_contains "$stderr" 'no core PMU'
	run -125 --separate-stderr hstat --self-test --quiet
	assert_equal "$output" ''
}

@test "it takes no command, events or format that it would have to ignore" {
	refused 'a loop of its own' --self-test true
	refused 'its own events' --self-test -e cycles
	refused 'text or JSON' --self-test --format=csv
	refused 'exclude each other' --self-test --topology
}

@test "the loop's hidden option refuses what hstat would not give it" {
	local spec
	for spec in '' 0,1 3,1,0 0,0,0 0,1,-1 0,1,65536 0,1,x; do
		refused "hstat's own use" --known-loop="$spec"
	done
	for spec in {0,1,2},1,65535; do
		run -125 hstat --known-loop="$spec"
		assert_contains "$output" 'cannot move to CPU 65535'
	done
}
