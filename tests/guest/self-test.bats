#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# --self-test can fail. simpmu counts by the clock, whatever runs, so it is a PMU that is wrong.

load ../lib/guest

setup_file() {
	# At 1 MHz the loop would have to take a minute and more for its count to be right.
	guest_boot --pmus 'cpu_core:0-1:1:1000:4;cpu_atom:2-3:1:500:3'
}

@test "wrong counts are a mismatch on each core type, and give 123" {
	run -123 --separate-stderr guest hstat --self-test --format=json
	assert_schema "$output" hstat-self-test
	assert_json '.result == "failed", (.checks[] | .verdict == if .check == "user-read" then "skipped" else "mismatch" end)'
	assert_json '[.checks[] | select(.check == "pinned") | [.pmu, .event, .expected]] | sort == ([
		["cpu_core", "instructions", 100e6], ["cpu_core", "branches", 25e6],
		["cpu_atom", "instructions", 100e6], ["cpu_atom", "branches", 25e6]] | sort)'
	assert_contains "$stderr" 'some counts are wrong'
}
