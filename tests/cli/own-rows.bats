#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# --per-thread and --per-process on this kernel. Each task calls prctl() once, to take its name.

load ../lib/common

NAMINGS=(-e syscalls:sys_enter_prctl --filter 'option == 15') # PR_SET_NAME

setup() {
	need_tracepoints
	cd "$BATS_TEST_TMPDIR" || return
}

need_task_bpf() {
	need_bpf
	run bpf-probe tasks
	((status != 1)) || skip "$output"
	assert_equal "$status" 0
}

# There are so many that the map of sums must be emptied on the way.
@test "a storm of short processes loses none without a mark" {
	need_task_bpf
	need_plain_build
	hstat --per-process "${NAMINGS[@]}" --format=csv -o rows \
		act repeat 2 [ fork [ repeat 10000 [ vfork [ name kid ] wait ] ] ] wait
	run -0 awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		$1 == "counter" && $at["process"] == "kid" {
			rows++
			if ($at["quality"] == "exact") { exact++; wrong += $at["value"] != 1 }
		}
		END { print rows, wrong, (exact > 19000) }' rows
	assert_equal "$output" '20000 0 1'
}

# A kernel gives the totals of all tasks that end, or of none. docs/tasks.md says which do.
@test "without BPF, a task that ends has its own row, or else its ancestor's is marked" {
	local without_bpf=(setpriv --bounding-set '-bpf,-sys_admin')
	need_root
	need setpriv
	[ -r /sys/kernel/tracing/events ] || skip "tracefs is not mounted"
	run -0 --separate-stderr "${without_bpf[@]}" hstat --per-thread "${NAMINGS[@]}" --format=json \
		act name main thread [ name a name b ] wait fork [ name c fork [ name d name e name f ] wait ] wait
	assert_json '.backend == "perf" and ([.totals[] | select(.value > 0) | [.thread, .value, .quality]]
		| . == [["main", 1, "exact"], ["b", 2, "exact"], ["c", 1, "exact"], ["f", 3, "exact"]]
		  or . == [["main", 7, "incomplete"]])'

	# A child that outlives the command cannot be told apart.
	run -0 --separate-stderr "${without_bpf[@]}" hstat --per-process "${NAMINGS[@]}" --format=json \
		act name main fork [ name late say up await over ] await up
	touch over
	assert_json '[.totals[] | select(.value > 0) | [.process, .value, .quality]] == [["main", 2, "incomplete"]]'
}

@test "--sort and --limit are checked before the command runs" {
	run -125 hstat --per-thread -e cs,faults --sort nothing touch ran
	assert_contains "$output" 'the columns are thread, tid, cpu-ms, cs'
	run -125 hstat --per-thread -e cs,faults --sort t touch ran
	assert_contains "$output" "'t' names several columns"
	run -125 hstat --per-thread --format=json --limit 3 touch ran
	run -125 hstat --limit 3 touch ran
	[ ! -e ran ]
}
