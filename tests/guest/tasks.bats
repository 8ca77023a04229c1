# SPDX-License-Identifier: BSD-2-Clause
# Tasks and cgroups on the plain back end: no count is lost, and none is invented.
# shellcheck disable=SC2016 # the quotes hold jq's and the guest's variables

load ../lib/guest
load ../lib/laws

BOTH=(act on 0 work 1000 burn 100 on 3 work 50 burn 100)

setup_file() {
	guest_boot
}

assert_work() {
	assert_json "[counter(\"work\"; \"cpu_core\", \"cpu_atom\").value] == [$1, $2]"
}

visits_both_core_types() {
	count -e task-clock,work,cycles "${BOTH[@]}"
	assert_work 1000 50
	assert_json '.counters[] | .coverage == 1'
	assert_json 'metric("ghz"; "cpu_core").value | near(4; 5)'
	assert_json 'metric("ghz"; "cpu_atom").value | near(2; 5)'
	assert_json '[.residency[].share] | (add | near(1; 0.01)) and all(. > 0)'
	assert_json '(counter("cycles"; "cpu_core").enabled_ns / total("cycles").value) as $big |
		(counter("cycles"; "cpu_atom").enabled_ns / total("cycles").value) as $small |
		.residency[] | select(.pmu == "cpu_core").share | near($big / ($big + $small); 1)'

	count -r 3 -e work "${BOTH[@]}"
	assert_work 1000 50
	count -I 20 --summary -e work "${BOTH[@]}"
	assert_equal "$(jq -s '[.[] | select(.kind == "interval") | .totals[].value] | add' <<<"$output")" 1050
	output=${lines[-1]}
	assert_json '.kind == "summary" and [.counters[] | .value, .coverage] == [50, 1, 1000, 1]'
	run -0 guest hstat -x, --hybrid-merge -e work "${BOTH[@]}"
	assert_matches "$output" '^1050,,work,[0-9]+,100.00,,$'

	run -0 --separate-stderr guest_sh <<-'END'
		rm -f ready go
		act say ready await go on 0 work 1000 fork [ on 3 work 20 ] thread [ on 2 work 30 ] wait &
		wait_until test -e ready
		hstat --format=json -e work -p $! sh -c "touch go; while grep -qs 'State:.[^Z]' /proc/$!/status; do :; done"
	END
	assert_work 1000 50
}

@test "a task that visits both core types has true counts in every mode" {
	visits_both_core_types
}

@test "a command pinned to one core type is not counted on the other" {
	count --pin atom -e cycles,instructions true
	assert_json 'counter("cycles"; "cpu_core") |
		[.status, .reason, .value] == ["not-counted", "did-not-run", 0]'
	assert_json '[.metrics[] | select(.pmu == "cpu_core")] == [] and total("cycles").complete'
	run -0 guest hstat -x, --pin big -e cycles true
	assert_contains "${lines[0]}" '<not counted>,,cpu_atom/cycles/'
}

@test "--no-inherit leaves out children and threads" {
	count -i -e work act on 0 work 7 fork [ work 100 ] thread [ on 2 work 100 ] wait
	assert_work 7 0
}

@test "-t counts one thread, and --per-thread tells them apart" {
	run -0 --separate-stderr guest_sh <<-'END'
		for how in thread process; do
			rm -f one two go did1 did2 end
			act thread [ name one say one await go on 0 work 1 say did1 await end ] \
				thread [ name two say two await go on 2 work 2 say did2 await end ] wait &
			act await one await two
			[ $how = thread ] && target="-t $(cat two)" || target="-p $!"
			hstat --format=json --per-thread -e work $target act say go await did1 await did2
			touch end
			wait
		done
	END
	assert_equal "$(json '[.totals[] | "\(.thread)=\(.value)"] | join(" ")')" $'two=2\nact=0 one=1 two=2'
}

@test "-p counts every thread once, also those that are born while it attaches" {
	run -0 --separate-stderr guest_sh <<-'END'
		rm -f go ready born
		mkfifo go
		# Threads that polled would leave hstat too little of the guest's time to attach in.
		act say ready repeat 40 [ thread [ gate go work 1 ] sleep 10 ] say born wait &
		act await ready
		hstat --format=json -e '{work,cycles}' -p $! sh -c "act await born; exec 3<>go
			while grep -qs 'State:.[^Z]' /proc/$!/status; do sleep 0.05; done"
		rm go
	END
	assert_json '(total("work") | .value == 40 and .quality == "exact") or
		(any(.notices[]; .code == "threads-missed") and total("work").quality == "incomplete")'
	# A thread that has inherited only the clock looks multiplexed, so a marked value may be high.
	assert_json '[.counters[] | select(.event == "work").raw] | add <= 40'
}

cgroups_count_their_own() {
	run -0 --separate-stderr guest_sh "$1" <<-'END'
		cd "$1"
		mkdir -p A/inner B
		load() { hstat --format=json "$@" act join A on 0 work 1000 join A/inner on 3 work 50 \
			join B work 7 join . work 9; }
		load -a -e work --for-each-cgroup B,/A,A/inner
		load -C 1-3 -e work --for-each-cgroup '^A'
		load -a -e work,work,work -G A,,B
		rmdir A/inner A B
	END
	assert_equal "$(json '[.counters[] | "\(.cgroup // "-")=\(.value)"] | join(" ")')" \
		"B=7 B=0 A=50 A=1000 A/inner=50 A/inner=0
A=50 A=0 A/inner=50 A/inner=0
-=66 -=1000 A=50 A=1000 B=7 B=0"
}

@test "cgroups count their own work and their descendants'" {
	cgroups_count_their_own /sys/fs/cgroup
}

@test "software and hardware events of a cgroup do not seem to multiplex each other" {
	guest mkdir /sys/fs/cgroup/S
	for events in cs,work work,cs; do
		count -a -e "$events" -G S act on 0 join /sys/fs/cgroup/S repeat 50 [ nap work 100 ]
		assert_json 'total("work").value == 5000 and all(.counters[]; (.coverage // 1) == 1)'
	done
}

@test "threads are not looked up in another PID namespace's /proc" {
	run -125 guest unshare -p -f hstat -e cs -p 1 true
	assert_contains "$output" "/proc is not that of hstat's PID namespace"
}

@test "an uncore event beside cgroups is counted once, and charged to none" {
	guest mkdir /sys/fs/cgroup/U /sys/fs/cgroup/V
	count -a -e cycles,uncore_imc_0/cas_count_read/ --for-each-cgroup U,V sleep 0.5
	assert_json '[counter("cas_count_read"; "uncore_imc_0") | .cgroup] == [null]'
	assert_json 'counter("cas_count_read"; "uncore_imc_0") | .value / .enabled_ns * 1e9 | near(1000; 5)'
	run -125 guest hstat -a -e cycles -G missing true
	assert_contains "$output" 'there is no cgroup missing'
}

# hstat is stopped, so that it cannot be in time.
short_lives_are_marked() {
	run -0 --separate-stderr guest_sh "$1" <<-'END'
		cd "$1"
		mkdir job1 job2
		for how in '-G job1' '--for-each-cgroup ^job'; do
			hstat --strict --format=json -C 0 -e work $how sh -c '
				act on 0 join job1 work 5 join job2 work 6 join . rmdir job1
				kill -STOP $PPID
				act on 0 mkdir job1 join job1 work 500 join . rmdir job1
				act on 0 mkdir job3 join job3 work 7 join . rmdir job3
				kill -CONT $PPID' && exit 1 || [ $? = 123 ]
			mkdir job1
		done
		rmdir job1 job2
	END
	assert_equal "$(json '[.totals[] | "\(.cgroup)=\(.value) \(.quality)"] | join(", ")')" \
		$'job1=5 incomplete\njob1=5 incomplete, job2=6 exact, job3=0 incomplete'
	assert_json '[.notices[].code] == ["cgroup-late"]'
}

@test "a cgroup that lives only between two reports is marked, and a removed one keeps its counts" {
	short_lives_are_marked /sys/fs/cgroup
}

@test "a new cgroup is counted whole if hstat sees it before its first task" {
	run -0 --separate-stderr guest_sh <<-'END'
		cd /sys/fs/cgroup
		hstat --strict --format=json -C 0 -e work --for-each-cgroup '^new/deep$' sh -c '
			mkdir -p new/deep
			until grep -qx "open 1" /proc/simpmu-stats && grep -q "^State:.S" /proc/$PPID/status; do :; done
			act on 0 join new/deep work 505'
	END
	assert_json '[.totals[] | [.cgroup, .value, .quality]] == [["new/deep", 505, "exact"]]'
}

@test "each pattern that matches nothing is named" {
	guest mkdir /sys/fs/cgroup/r1 /sys/fs/cgroup/r2
	count -a -e work --for-each-cgroup '^r1$, ^r2$' true
	assert_json '[.notices[] | .code, .message] == ["cgroup-absent", "no cgroup matches  ^r2$ yet"]'
}

@test "all this holds on Linux 6.12 and cgroup v1" {
	guest_boot --kernel 6.12 --cgroup-v1
	visits_both_core_types
	cgroups_count_their_own /sys/fs/cgroup/perf_event
	short_lives_are_marked /sys/fs/cgroup/perf_event
	run -125 guest unshare -m sh -c 'umount /sys/fs/cgroup/perf_event; mount -t cgroup2 none /run
		hstat -a -e cs -G / true'
	assert_contains "$output" 'v1 hierarchy that is not mounted'
	count -a -e cycles,instructions --bpf-counters sleep 0.2
	if guest bpf-probe counters; then
		assert_backend --bpf-counters
	else
		assert_json '.backend == "perf" and (.warnings | any(test("BPF counters are not used: .+")))'
	fi
	assert_json 'metric("ipc"; "cpu_atom").value | near(0.5; 1)'
}
