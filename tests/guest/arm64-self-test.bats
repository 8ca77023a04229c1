#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# --self-test on the kernel's own big.LITTLE driver, where instructions are really counted.
# self-test.bats shows it failing.

load ../lib/guest

setup_file() {
	guest_boot --arch arm64
	guest sysctl kernel.perf_user_access=1
}

# The lines with a verdict, as "check pmu expected" with the counts in millions.
lines_that_are() {
	json ".checks[] | select(.verdict == \"$1\" and .check != \"user-read\") |
		[.check, (.pmu // \"-\" | ltrimstr(\"armv8_cortex_\")), (.expected // empty) / 1e6] |
		join(\" \")" | paste -sd,
}

PLAIN='pinned a53 100,pinned a72 100,migration a53 200,migration a72 100,migration - 300'
PLAIN+=',child a53 100,child a72 100,child - 200,thread a53 100,thread a72 100,thread - 200'
PLAIN+=',multiplexing a53 200,multiplexing a72 200'

@test "it passes as root, with BPF too" {
	run -0 --separate-stderr guest hstat --self-test --format=json
	assert_equal "$stderr" ''
	assert_schema "$output" hstat-self-test
	assert_equal "$(lines_that_are ok)" "$PLAIN,bpf a53 200,bpf a72 100,bpf - 300"
	assert_json '.result == "passed", .notices == [], [.topology.pmus[].cpus] == ["0-1", "2-3"]'
	assert_json '[.checks[] | select(.verdict == "skipped").event] == ["branches", "branches"]'
	assert_json '[.checks[] | select(.check == "user-read") | .verdict == "ok" and .counted > 1e7] == [true, true]'
	assert_equal "$(json .kernel.release)" "$(guest uname -r)"
}

@test "a user who may count nothing gets advice, and no pass" {
	run -125 --separate-stderr guest --user hstat --self-test
	assert_contains "$output" 'inconclusive (0 ok'
	assert_contains "$stderr" 'sysctl kernel.perf_event_paranoid=2'
}

@test "it passes for a user who took that advice, and says why BPF was left out" {
	guest sysctl kernel.perf_event_paranoid=2 kernel.perf_user_access=0
	run -0 --separate-stderr guest --user hstat --self-test --format=json
	assert_equal "$(lines_that_are ok)" "$PLAIN"
	assert_json '.checks[] | select(.check == "bpf").why_skipped | test("CAP_BPF")'
	assert_json '.checks[] | select(.check == "user-read").why_skipped | test("uses read")'
}

@test "it keeps to its affinity, and says what that left out" {
	run -0 --separate-stderr guest --user taskset -c 2,3 hstat --self-test
	assert_matches "$output" 'pinned +armv8_cortex_a53 [- ]+skipped \[1\]'
	assert_contains "$output" "[1] hstat's CPU affinity"
	assert_contains "$output" 'may use only one core type'
	assert_matches "$output" 'migration +armv8_cortex_a72 +instructions +300000000 [^a-z]+ok'
	assert_contains "$output" 'Self-test:  passed (5 ok, 0 mismatched'
}

# QEMU adds the instructions of the other CPUs to a count. With none left, the loop is seen alone.
@test "on a single CPU the loop is counted to within a thousand instructions" {
	guest sh -c 'for cpu in 1 2 3; do echo 0 >/sys/devices/system/cpu/cpu$cpu/online; done'
	run -0 --separate-stderr guest hstat --self-test --format=json
	assert_equal "$(lines_that_are ok)" \
		'pinned a53 100,child a53 100,thread a53 100,multiplexing a53 200,bpf a53 100'
	assert_json '.checks[] | select(.tolerance == 0.01) | .counted - .expected | fabs < 1000'
	assert_json '[.checks[].why_skipped] | contains(["offline", "only one CPU"])'
}
