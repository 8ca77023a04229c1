# SPDX-License-Identifier: BSD-2-Clause
# --per-thread and --per-process. Each number of work is a different digit of the sums.
load ../lib/bpf

setup_file() {
	bpf_boot
}

count() {
	run -0 --separate-stderr guest hstat --format=json "$@"
}

# "NAME BIG SMALL" for each task that did work, in the order of the rows.
rows() {
	json '[.counters[] | select(.event == "work")] | . as $all | range(0; length; 2)
		| $all[.:. + 2] | select(any(.value > 0)) | sort_by(.pmu) | reverse
		| [.[0].thread // .[0].process, .[].value] | join(" ")'
}

# assert_rows LINE...
assert_rows() {
	assert_equal "$(rows)" "$(printf '%s\n' "$@")"
	assert_json '.counters[] | .backend == "bpf" and .quality == "exact"'
}

# family OPTION...
family() {
	count "$@" -e work act name main on 0 work 1 \
		thread [ name first on 2 work 20 name renamed ] wait \
		fork [ name child on 1 work 300 thread [ name helper on 3 work 4000 ] wait ] wait \
		on 3 work 50000
}

@test "each thread and process of a command has its own work, under its last name" {
	family --per-thread
	assert_rows 'main 1 50000' 'renamed 0 20' 'child 300 0' 'helper 0 4000'
	assert_schema
	family --per-process
	assert_rows 'main 1 50020' 'child 300 4000'
	assert_schema
}

@test "a thread that calls exec goes on in its process's first row" {
	count --per-thread -e work act name main on 0 work 1 \
		thread [ name second work 20 exec [ name third work 300 ] ] wait
	assert_rows 'third 301 0' 'second 20 0'
}

@test "-p and -a give rows to what is born later, and a reused pid gets another" {
	run -0 --separate-stderr scene <<-'END'
		actor job name job say job.up await go on 0 work 1 fork [ name late on 2 work 20 ] wait say did
		start process --per-process -e work -p "$(cat job.pid)"
		start all --per-process -e work -a
		act say go await did
		act name twin say first on 1 work 300
		echo $(($(cat first) - 1)) >/proc/sys/kernel/ns_last_pid
		act name twin say second on 3 work 4000
		same "$(cat first)" "$(cat second)"
		finish process all job
	END
	assert_rows 'job 1 0' 'late 0 20' 'job 1 0' 'late 0 20' 'twin 300 0' 'twin 0 4000'
	assert_json 'last | [.totals[] | select(.process == "twin")]
		| .[0].pid == .[1].pid and map(.reuse) == [null, 1]' -s
	assert_schema
}

@test "the rows of -a add up to what the CPUs counted" {
	run -0 --separate-stderr scene <<-'END'
		start all --per-process -e work -a
		act fork [ on 0 repeat 100 [ vfork [ work 3 ] wait ] ] \
			fork [ on 2 repeat 100 [ thread [ work 5 ] wait ] ] wait
		finish all
	END
	assert_json '[.totals[].value | select(. > 0)] | sort == [range(100) | 3] + [500]'
}

@test "ids are those of hstat's PID namespace" {
	run -0 --separate-stderr scene <<-'END'
		unshare -pf --mount-proc hstat --format=json --per-process -e work \
			act on 0 work 1 fork [ name child work 20 ] wait
	END
	assert_json '[.totals[] | [.process, .pid, .value]] == [["act", 2, 1], ["child", 3, 20]]'
}

@test "-r and gates match a command's tasks by name" {
	local twins=(act name main on 0 repeat 2 '[' thread '[' name twin work 1% ']' wait ']')

	count -r 3 --per-thread -e work "${twins[@]}"
	assert_rows 'twin 10 0' 'twin 11 0'
	assert_json '.totals | length == 3 and all(.noise_percent == 0)'

	guest hstat --quiet --per-thread -e work -r 2 --save twins.json "${twins[@]}"
	run -0 guest hstat --per-thread -e work -r 2 --baseline twins.json --fail-if 'work > +1%' "${twins[@]}"
	run -123 guest hstat --per-thread -e work -r 2 --baseline twins.json --fail-if 'work > +1%' \
		act name main on 0 thread [ name twin work 10 ] wait thread [ name twin work 22 ] wait
	assert_matches "$output" 'work of twin#2'
}

@test "ratios, residency and off-CPU time are each task's own" {
	count --per-thread --off-cpu -e cycles,instructions act name main \
		thread [ on 0 name big burn 60 ] thread [ on 2 name small burn 60 sleep 200 ] wait
	assert_json '. as $report | .metrics[] | select(.name == "ipc" and .pmu) | . as $ipc
		| [$report.counters[] | select(.tid == $ipc.tid and .pmu == $ipc.pmu and .raw > 0)
			| {(.event): (.value / .enabled_ns)}]
		| add | .instructions / .cycles | near($ipc.value; 1e-6)'
	assert_json '[.metrics[] | select(.name == "ipc") | [.thread, .pmu]]
		| contains([["big", "cpu_core"], ["small", "cpu_atom"]])'
	assert_json '[.totals[] | select(.event == "off-cpu-sleep") | {(.thread): .value}] | add
		| keys == ["big", "main", "small"] and .small > .big'
	assert_json '[.residency[] | select(.share > 0) | [.thread, .pmu]]
		| contains([["big", "cpu_core"], ["small", "cpu_atom"]])'
}

@test "with -p, --per-thread keeps its rows, and marks those that hold others' work" {
	run -0 --separate-stderr scene <<-'END'
		actor job name main thread [ name alone say job.up await go on 2 work 1 ] \
			await go on 0 work 20 fork [ work 300 ] wait say did await job.end
		start plain --per-thread -e work -p "$(cat job.pid)"
		start shared --per-thread -e work -p "$(cat job.pid)" --bpf-counters
		act say go await did
		finish plain shared job
	END
	assert_json '[.totals[] | [.thread, .value, .quality]]
		== [["main", 320, "incomplete"], ["alone", 1, "exact"]]'
	assert_json '[.notices[] | [.code, .subjects]] == [["shared-row", [.totals[0].tid | tostring]]]'
	assert_json 'map(.backend) == ["perf", "bpf"]' -s
}

@test "without BPF, this kernel leaves all work in the first task's row, which is marked" {
	guest sysctl -q kernel.perf_event_paranoid=1
	run -0 --separate-stderr guest --user hstat --format=json --per-thread -e work \
		act name main on 0 work 1 thread [ on 2 work 20 ] wait
	assert_json '[.totals[] | [.thread, .value, .quality]] == [["main", 21, "incomplete"]]'
	assert_json '[.notices[].code] == ["shared-row"]'
	# A process's own threads belong in its row.
	run -0 --separate-stderr guest --user hstat --format=json --per-process --strict -e work \
		act name main on 0 work 1 thread [ on 2 work 20 ] wait
	assert_json '.backend == "perf" and [.totals[] | [.process, .value]] == [["main", 21]]'
}

# The fields of $output's table, without the ids and the times, which vary.
counts_in_table() {
	awk 'NR > 2 && /[0-9-]$/ { print $1, $(NF - 3), $(NF - 2), $(NF - 1), $NF }' <<<"$output"
}

@test "the table has a line for each task, and sums those that it cuts" {
	run -0 guest taskset 1 hstat --per-thread -e work --sort work --limit 2 act name main work 1 \
		thread [ name one work 300 on 2 work 4000 ] thread [ name two work 20 ] \
		thread [ name three work 50000 ] wait
	assert_matches "${lines[1]}" '^THREAD +TID +CPU ms +on P +on E +moves +work +work P +work E$'
	assert_equal "$(counts_in_table)" 'three 0 50000 50000 -
one 1 4300 300 4000
2 0 21 21 -
total 1 54321 50321 4000'

	run -0 guest hstat --per-process act
	assert_matches "${lines[1]}" '^PROCESS +PID +CPU ms +on P +on E +IPC P +IPC E +moves$'
}

@test "--format=table gives the later threads of -p their own lines" {
	run -0 --separate-stderr scene <<-'END'
		actor job name main on 0 say job.up await go work 1 thread [ name late work 20 ] wait say did await job.end
		hstat --per-thread --format=table --sort +work -e work -p "$(cat job.pid)" act say go await did 2>&1
		finish job
	END
	assert_equal "$(counts_in_table)" $'main 0 1 1 -\nlate 0 20 20 -\ntotal 0 21 21 -'
}
