# SPDX-License-Identifier: BSD-2-Clause
# BPF counters for a command, -p and -t. Each number of work is a different digit of the sums.
load ../lib/bpf

setup_file() {
	bpf_boot
}

count() {
	run -0 --separate-stderr guest hstat --format=json --bpf-counters "$@"
}

@test "a command's children, threads, orphans and last slice are counted" {
	count -e work act on 0 work 1 \
		fork [ on 2 work 20 thread [ on 1 work 300 ] wait ] \
		thread [ on 3 work 4000 fork [ on 0 work 50000 ] wait ] wait \
		fork [ fork [ await parent-gone on 3 work 600000 say orphan-done ] ] wait \
		say parent-gone await orphan-done on 1 work 7000000
	assert_works '7050301 604020'
	assert_schema
}

@test "a thread that calls exec, and so takes its process's number, stays counted" {
	run -0 --separate-stderr scene <<-'END'
		actor job thread [ say job.up await go on 0 work 1 exec [ on 2 work 20 \
			fork [ on 1 work 300 ] wait ] ] await go on 3 work 4000 wait
		start thread --bpf-counters -e work -t "$(cat job.up)"
		touch go
		finish job thread
	END
	assert_works '301 20'
}

@test "a target that never leaves its CPU is counted in each interval" {
	run -0 --separate-stderr scene <<-'END'
		# Real-time priority keeps it there, and hstat does not run there.
		taskset -p 7 $$ >/dev/null
		actor job on 3 realtime say job.up spin go work 50 say did spin job.end
		start task --bpf-counters -e work -I 200 -p "$(cat job.up)"
		act say go await did
		reports=$(wc -l <task.out)
		has_more() { [ "$(wc -l <task.out)" -gt $((reports + 1)) ]; }
		wait_until has_more
		crash task
		cat task.out
		finish job
	END
	assert_json 'map(counter("work"; "cpu_atom").raw) | add == 50' -s
	assert_json 'counter("work"; "cpu_atom") | .backend == "bpf" and .status == "counted"'
}

@test "-p and -t follow what is born later, and --per-thread gives it to its ancestor's row" {
	run -0 --separate-stderr scene <<-'END'
		actor job name main thread [ name second say job.up await go on 2 work 1 \
				thread [ on 0 work 20 ] fork [ on 3 work 300 ] wait ] \
			await go on 1 work 4000 thread [ on 2 work 50000 ] wait say did await job.end
		pid=$(cat job.pid)
		launch process --bpf-counters -e work -p "$pid"
		launch thread --bpf-counters -e work -t "$(cat job.up)"
		launch rows --bpf-counters -e work --per-thread -p "$pid"
		launch alone --bpf-counters -e work --no-inherit -p "$pid"
		ready process thread rows alone
		act on 0 work 999 say go await did
		finish process thread rows alone job >reports
		sed -E 's/"(main|second)-[0-9]+"/"\1"/g' reports
	END
	assert_works '4020 50301' '20 301' 'main 4000 50000' 'second 20 301' '4000 1'
}

@test "PID namespaces: a target inside one, and hstat inside one" {
	run -0 --separate-stderr scene <<-'END'
		background box unshare -pf act say box.in await go on 0 work 1 fork [ on 2 work 20 ] wait
		wait_until test -e box.in
		same "$(cat box.in)" 1
		start outside --bpf-counters -e work -p "$(pidof act)"
		touch go
		finish box outside

		# Inside, the target's number is 2, which outside is another task's.
		unshare -pf --mount-proc sh -c '
			act await go2 on 1 work 300 fork [ on 3 work 4000 ] wait say did &
			hstat --format=json --bpf-counters -e work -p $! act say go2 await did on 0 work 9
			hstat --format=json --bpf-counters -e work unshare -pf act on 0 work 5 on 2 work 6'
	END
	assert_works '1 20' '300 4000' '5 6'
}

@test "5,000 short-lived children" {
	GUEST_TIMEOUT=600 count -e work act \
		fork [ on 0 repeat 2500 [ vfork [ work 3 ] wait ] ] \
		fork [ on 2 repeat 2500 [ vfork [ work 5 ] wait ] ] wait
	assert_works '7500 12500'
}

@test "a command is counted from its exec" {
	# Before the exec, the child searches a PATH that takes far longer than the command does.
	# The CPU time that wait() reports includes that search.
	run -0 --separate-stderr scene <<-'END'
		ln -s . a
		long=$(seq 35 | sed 's|.*|a/|' | tr -d '\n')
		PATH=$(seq 500 | sed "s|^|$long|" | tr '\n' :)$PATH \
			/usr/local/bin/hstat --format=json --bpf-counters -e ref-cycles act
	END
	assert_json 'total("ref-cycles").value as $ns | $ns > 0 and $ns < (.user_ns + .system_ns) / 4'
}

@test "a reused pid is not counted, and other processes cause no counter reads" {
	run -0 --separate-stderr scene <<-'END'
		actor job say job.up await go on 0 work 1 on 2 work 20
		actor keeper say keeper.up stop
		pid=$(cat job.up)
		start task --bpf-counters -e work -p "$pid,$(cat keeper.up)"
		touch go
		finish job
		before=$(simpmu reads)
		echo $((pid - 1)) >/proc/sys/kernel/ns_last_pid
		act say heir on 0 work 300 on 2 work 4000 repeat 200 [ nap ]
		same "$(cat heir)" "$pid"
		same "$(simpmu reads)" "$before"
		finish task
	END
	assert_works '1 20'
}

@test ":b sends one event through BPF, and software events stay with perf" {
	run -0 --separate-stderr guest hstat --format=json -e work:b,work,task-clock \
		act on 0 work 1000 on 2 work 50
	assert_json '[.counters[] | select(.pmu != "software") | [.event, .backend, .value]] | sort
		== [["work", "perf", 50], ["work", "perf", 1000], ["work:b", "bpf", 50], ["work:b", "bpf", 1000]]'
	assert_json 'counter("task-clock"; "software").backend == "perf"'
}

@test "groups, metrics, -r and residency are per core type" {
	count -r 2 -e '{cycles,instructions,work}' act on 0 burn 100 work 1000 on 2 burn 100 work 50
	assert_json '.backend == "bpf" and [counter("work"; "cpu_core", "cpu_atom").value] == [1000, 50]'
	assert_json 'metric("ipc"; "cpu_core").value | near(2; 2)'
	assert_json 'metric("ipc"; "cpu_atom").value | near(0.5; 2)'
	assert_json '[.residency[].share] | all(. > 0) and (add | near(1; 0.01))'
}

@test "-x has the plain back end's rows" {
	run -0 scene <<-'END'
		for bpf in '' --bpf-counters; do
			hstat $bpf -x, --pin core -e work,never,L1-dcache-load-misses act work 1000 2>&1 |
				cut -d, -f1,3 | sed '/L1/s/^[0-9]*,/N,/' >"rows$bpf"
		done
		diff rows rows--bpf-counters
		cat rows
	END
	assert_equal "$output" "<not counted>,cpu_atom/work/
1000,cpu_core/work/
<not counted>,cpu_atom/never/
0,cpu_core/never/
<not supported>,cpu_atom/L1-dcache-load-misses/
N,cpu_core/L1-dcache-load-misses/"
}
