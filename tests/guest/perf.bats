#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# hstat under the name perf on a hybrid machine, and perf's own tests of its output.

load ../lib/guest

setup_file() {
	guest_boot --threads 2
	guest_sh <<<'ln -s "$(which hstat)" /tmp/perf'
}

# perfs_tests_pass VERSION PROGRAM: with that program as perf. The first check of a test is enough
# to tell the dialects apart, which shows that the tests can fail.
perfs_tests_pass() {
	local source name
	run --separate-stderr "$TOP/tests/rig/get-perf-source" "$1"
	((status != 3)) || skip "Debian no longer has the source of Linux $1"
	assert_equal "$status" 0
	source=$output
	ln -s "$2" "$BATS_TEST_TMPDIR/perf"
	export PATH=$BATS_TEST_TMPDIR:$PATH GUEST=$BATS_FILE_TMPDIR/guest PYTHON=/usr/bin/python3
	for name in csv_output json_output std_output csv_summary; do
		HSTAT_OPTIONS=--perf-dialect=$1 run -0 bash "$source/tests/shell/stat+$name.sh"
		((EUID)) || refute_contains "$output" '[Skip]'
	done
	HSTAT_OPTIONS=--perf-dialect=$([[ $1 == 7.3 ]] && echo 6.12 || echo 7.3) \
		run -1 bash "$source/tests/shell/stat+std_output.sh"
	assert_contains "$output" 'wrong event metric'
}

@test "perf 6.12's tests of its output pass on the host" {
	perfs_tests_pass 6.12 "$HSTAT_BUILD/src/hstat"
}

@test "perf 7.3's tests of its output pass on the host" {
	perfs_tests_pass 7.3 "$HSTAT_BUILD/src/hstat"
}

@test "perf 6.12's tests of its output pass on a hybrid machine" {
	perfs_tests_pass 6.12 "$TOP/tests/lib/perf-in-guest"
}

@test "perf 7.3's tests of its output pass on a hybrid machine" {
	perfs_tests_pass 7.3 "$TOP/tests/lib/perf-in-guest"
}

@test "the rows of text that match a name add up to the true count" {
	run -0 guest_sh <<-'END'
		job='taskset -c 0 echo 1000 >/proc/simpmu-work; taskset -c 2 echo 50 >/proc/simpmu-work'
		./perf stat -o rows -e work sh -c "$job"
		awk '/work/ && !/Performance/ { sum += $1 } END { print sum }' rows
		grep -c 'core type' rows || true
	END
	assert_equal "$output" $'1050\n0'
	run -0 guest ./perf stat -I 100000 -e cycles true
	assert_equal "$(grep -c '#' <<<"$output")" 1
}

@test "a sum of rows that lacks a core type brings a warning, in place of the footer's mark" {
	run -0 guest hstat -a -e slots true
	assert_matches "$output" ' slots +\(incomplete\)'
	run -0 guest ./perf stat -a -e slots true
	assert_contains "$output" 'warning: the sum of the rows of slots is incomplete'
	refute_contains "$output" Totals
	run -0 guest ./perf stat -a -e cycles true
	refute_contains "$output" warning
}

@test "the dialect 7.3 has that release's rows, with the true ratios" {
	run -0 guest ./perf stat --perf-dialect=7.3 -a -x, sleep 0.1
	assert_equal "$(head -n 12 <<<"$output" | cut -d, -f3,7)" "$(
		cat <<-'END'
			context-switches,cs/sec  cs_per_second
			cpu-clock,CPUs  CPUs_utilized
			cpu-migrations,migrations/sec  migrations_per_second
			page-faults,faults/sec  page_faults_per_second
			cpu_core/branch-misses/,%  branch_miss_rate
			cpu_core/branches/,M/sec  branch_frequency
			cpu_core/cpu-cycles/,GHz  cycles_frequency
			cpu_core/instructions/,instructions  insn_per_cycle
			cpu_atom/branch-misses/,%  branch_miss_rate
			cpu_atom/branches/,M/sec  branch_frequency
			cpu_atom/cpu-cycles/,GHz  cycles_frequency
			cpu_atom/instructions/,instructions  insn_per_cycle
		END
	)"
	run -0 guest ./perf stat --perf-dialect=7.3 -a -j --per-socket sleep 0.1
	assert_json 'map({key: (.event // "-"), value: .}) | from_entries |
		(.["cpu_atom/instructions/"] | .counters == 2 and .["metric-threshold"] == "bad" and
			(.["metric-value"] | tonumber | near(0.5; 1))),
		(.["cpu_core/branches/"]["metric-value"] | tonumber | near(1600; 1))' -s
	run -0 guest ./perf stat --perf-dialect=7.3 -a -j -e cpu-clock,cycles,instructions true
	assert_json 'has("metric-value") | not'
}

@test "perf 7.3's metrics have the true values on each core type" {
	run -0 --separate-stderr guest hstat --format=json -a -M insn_per_cycle,cycles_frequency,branch_frequency sleep 0.1
	assert_json '(metric("insn_per_cycle"; "cpu_atom").value | near(0.5; 1)),
		(metric("cycles_frequency"; "cpu_core").value | near(4; 1)),
		(metric("branch_frequency"; "cpu_atom").value | near(200; 1))'
}

@test "cpu= counts on those CPUs alone, and --percore-show-thread gives a core's sum to each" {
	local job='for cpu in 0 1 2; do taskset -c $cpu echo $((1 << cpu)) >/proc/simpmu-work; done'
	run -0 guest ./perf stat -a -x@ -e cpu_core/work,cpu=1/,cpu_atom/work,cpu=2-3/ sh -c "$job"
	assert_equal "$(cut -d@ -f1 <<<"$output" | xargs)" '2 4'
	local bpf
	for bpf in --no-bpf-counters --bpf-counters; do
		run -0 --separate-stderr guest hstat $bpf --format=json \
			-e task-clock/cpu=cpu_atom/,task-clock/cpu=0-1/,task-clock,work/cpu=2-3/,work sh -c "$job"
		assert_json '[.totals[].value] as [$small, $big, $all, $small_work, $work] |
			$small > 0, $big > 0, ($small + $big | near($all; 5)), $small_work == 4, $work == 7'
		assert_json '.notices == [] and all(.counters[]; .quality == "exact")'
	done
	run -0 guest ./perf stat -a -A -x@ --percore-show-thread -e cpu_core/work,percore/,cpu_core/work/ sh -c "$job"
	assert_equal "$(cut -d@ -f1,2 <<<"$output" | xargs)" 'CPU0@3 CPU1@3 CPU0@1 CPU1@2'
}
