# SPDX-License-Identifier: BSD-2-Clause
# Shared groups: -a and -C, sharing, hotplug, and the fallback.
load ../lib/bpf

setup_file() {
	bpf_boot
}

@test "-a counts each core type through BPF, and reads nothing at a context switch" {
	run -0 --separate-stderr scene <<-'END'
		start all --bpf-counters -a -e cycles,instructions
		before=$(simpmu reads)
		act repeat 200 [ nap ]
		same "$(simpmu reads)" "$before"
		finish all
	END
	assert_json '.backend == "bpf" and .warnings == []'
	assert_json '[.counters[] | [.status, .backend, .coverage]] == [range(4) | ["counted", "bpf", 1]]'
	assert_json 'metric("ipc"; "cpu_core").value | near(2; 1)'
	assert_json 'metric("ipc"; "cpu_atom").value | near(0.5; 1)'
}

@test "eight instances hold the events of one, and outlive the first's SIGKILL" {
	run -0 --separate-stderr scene <<-'END'
		wait_until kernel_is_clean
		events='{work,branches,cache-misses}'
		start first --bpf-counters -a -e $events
		same "$(simpmu open)" 12
		for n in 2 3 4 5 6 7; do launch $n --bpf-counters -a -e $events; done
		launch 8 --bpf-counters -a -e '{cache-misses,work,branches}'
		ready 2 3 4 5 6 7 8
		same "$(simpmu open)" 12
		act on 1 work 1000
		crash first
		act on 3 work 50
		finish 5 2 8
		act on 0 work 7
		finish 3 4 7 6
		wait_until kernel_is_clean
	END
	assert_works '1000 50'{,,} '1007 50'{,,,}
	assert_json '.counters[].coverage == 1'
}

@test "twenty that start at once open one group, and agree on statuses" {
	run -0 --separate-stderr scene <<-'END'
		wait_until kernel_is_clean
		for n in $(seq 20); do launch $n --bpf-counters -a -e work,L1-dcache-load-misses; done
		ready $(seq 20)
		wait_until events_open 6
		act on 0 work 1000 on 2 work 50
		for n in $(seq 20); do touch $n.end; done
		finish $(seq 20)
		wait_until kernel_is_clean
	END
	assert_json 'length == 20' -s
	assert_json '[counter("work"; "cpu_core", "cpu_atom").raw] == [1000, 50]'
	assert_json '[counter("L1-dcache-load-misses"; "cpu_core", "cpu_atom").status]
		== ["counted", "not-supported"]'
}

@test "a system-wide, a task and a cgroup instance share, and end in any order" {
	run -0 --separate-stderr scene <<-'END'
		wait_until kernel_is_clean
		mkdir $cgroups/shared
		actor job join $cgroups/shared say job.up await 1 on 0 work 100 say did1 \
			await 2 on 2 work 20 say did2 await 3 on 1 work 3
		start doomed --bpf-counters -a -e work -G shared
		launch task --bpf-counters -e work -p "$(cat job.up)"
		launch cgroup --bpf-counters -a -e work -G shared
		launch all --bpf-counters -a -e work
		ready task cgroup all
		same "$(simpmu open)" 4
		act say 1 await did1 on 0 work 5000
		crash doomed
		finish all
		act say 2 await did2
		finish cgroup
		touch 3
		finish job task
		wait_until kernel_is_clean
	END
	assert_works '5100 0' 'shared 100 20' '103 20'
}

@test "-C joins a wider group, and a wider request adds only what is missing" {
	run -0 --separate-stderr scene <<-'END'
		wait_until kernel_is_clean
		start middle --bpf-counters -C 1-2 -e work
		same "$(simpmu open)" 2
		start all --bpf-counters -a -e work
		start last --bpf-counters -C 3 -e work
		same "$(simpmu open)" 4
		act on 0 work 1 on 1 work 20 on 2 work 300 on 3 work 4000
		finish middle all last
	END
	assert_works '20 300' '21 4300' 4000
}

@test "other modifiers and another --bpf-attr-map do not share, and no pin is made" {
	run -0 --separate-stderr scene <<-'END'
		wait_until kernel_is_clean
		start both -C 0 -e branches:b
		start user --bpf-counters -C 0 -e branches:u
		same "$(simpmu open)" 2
		start apart --bpf-counters --bpf-attr-map /sys/fs/bpf/apart -C 0 -e branches
		start with --bpf-counters --bpf-attr-map /sys/fs/bpf/apart -C 0 -e branches
		same "$(simpmu open)" 3
		same "$(ls /sys/fs/bpf)" ''
		finish both user apart with
	END
	assert_json 'map(.counters[0] | select(.backend == "bpf") | .raw / .running_ns * 10 | round)
		== [16, 12, 16, 16]' -s
}

@test "without CAP_SYS_ADMIN a group is private, and still counts" {
	run -0 --separate-stderr scene <<-'END'
		wait_until kernel_is_clean
		echo 2 >/proc/sys/kernel/perf_event_paranoid # Debian's 3 asks for CAP_SYS_ADMIN
		start root --bpf-counters -a -e work
		without-sys-admin hstat --format=json --bpf-counters -a -e work \
			sh -c 'grep -qx "open 8" /proc/simpmu-stats && act on 0 work 1000 on 2 work 50'
		finish root
	END
	assert_works '1000 50' '1000 50'
}

@test "each of -r's runs has the counters to itself" {
	run -0 --separate-stderr guest hstat --format=json --bpf-counters -a -r 3 \
		-e '{work,branches,cache-misses}' act on 0 work 1000 on 2 work 50
	assert_json '[counter("work"; "cpu_core", "cpu_atom").value] == [1000, 50]'
	assert_json '.backend == "bpf" and .counters[].coverage == 1'
}

@test "a CPU goes offline and returns, twice, under instances of each kind" {
	run -0 --separate-stderr scene <<-'END'
		wait_until kernel_is_clean
		mkdir $cgroups/plug
		actor job join $cgroups/plug on 0 say job.up repeat 3 [ \
			await go% on 2 work 100 on 0 work 1 say did% ] await job.end
		launch all --bpf-counters -a -e work
		launch task --bpf-counters -e work -p "$(cat job.up)"
		launch cgroup --bpf-counters -a -e work --for-each-cgroup /,plug
		ready all task cgroup
		for round in 0 1; do
			act say go$round await did$round on 2 work 5000
			set_online 2 0
			bring_back 2 all task cgroup
		done
		open=$(simpmu open)
		start late --bpf-counters -a -e work
		same "$(simpmu open)" "$open"
		act say go2 await did2 on 2 work 5000
		set_online 2 0
		finish all task cgroup late job
		wait_until kernel_is_clean
	END
	assert_works '3 15300' '3 300' '/ 3 15300' 'plug 3 300' '1 5100'
	assert_json '.[0].warnings | any(test("CPU 2 went offline"))' -s
}

@test "a CPU's last counts reach both a group's maker and its sharer" {
	run -0 --separate-stderr scene <<-'END'
		wait_until kernel_is_clean
		start maker --bpf-counters -a -e '{cycles,work}'
		start sharer --bpf-counters -a -e '{cycles,work}'
		act on 3 work 50 on 1 work 1000
		set_online 3 0
		kill -STOP "$(cat sharer.pid)"
		set_online 1 0
		bring_back 1 maker
		kill -CONT "$(cat sharer.pid)"
		wait_until is_idle sharer
		act on 1 work 7
		set_online 1 0
		finish maker sharer
	END
	assert_works '1007 50' '1007 50'
}

@test "a CPU that was offline at the start is counted once it comes" {
	run -0 --separate-stderr scene <<-'END'
		set_online 1 0
		start all --bpf-counters -a -e work
		bring_back 1 all
		act on 1 work 1000 on 0 work 1 on 3 work 50
		finish all
	END
	assert_works '1001 50'
}

@test "a newcomer does not share the dead events of an instance that is stopped" {
	run -0 --separate-stderr scene <<-'END'
		actor job on 0 say job.up await go on 3 work 7 on 0 say did await job.end
		start task --bpf-counters -e work -p "$(cat job.up)"
		kill -STOP "$(cat task.pid)"
		set_online 3 0
		set_online 3 1
		start late --bpf-counters -a -e work
		act say go await did
		kill -CONT "$(cat task.pid)"
		finish late task job
	END
	assert_works '0 7' '0 0'
	# What the stopped one could not count, it reports.
	assert_json '.[1].warnings | any(test("had just returned; that time is not counted"))' -s
}

@test "a target on a CPU that was offline at the start is marked until it is counted there" {
	run -0 --separate-stderr scene <<-'END'
		set_online 3 0
		actor job on 0 say job.up await go on 3 work 7 on 0 say did await job.end
		start slow --bpf-counters -e work -p "$(cat job.up)"
		start quick --bpf-counters -e work -p "$(cat job.up)"
		kill -STOP "$(cat slow.pid)"
		bring_back 3 quick
		act say go await did
		kill -CONT "$(cat slow.pid)"
		finish slow quick job
	END
	assert_works '0 0' '0 7'
	assert_json 'map(total("work").quality) == ["incomplete", "exact"]' -s
	assert_json '.[0].notices | any(.code == "hotplug-gap")' -s
}

@test "a pinned event is not scaled up for the time that its CPU was offline" {
	run -0 --separate-stderr scene <<-'END'
		wait_until kernel_is_clean
		start all --bpf-counters -a -e work:D
		act on 3 work 1000
		set_online 3 0
		act sleep 100
		bring_back 3 all
		act on 3 work 1
		finish all
	END
	assert_json '.counters[] | select(.pmu == "cpu_atom") | .value == 1001 and .coverage == 1'
}

@test "each member of a pinned group is marked if one CPU has no counters for it" {
	run -0 --separate-stderr scene <<-'END'
		wait_until kernel_is_clean
		start hog -C 3 -e r1:D,r2:D,r3:D
		for target in -a ''; do
			hstat --format=json --bpf-counters $target -e '{r4,work}:D' \
				act on 2 work 10 on 3 work 10
		done
		finish hog >/dev/null
	END
	assert_json '[.counters[] | select(.pmu == "cpu_atom")] | length == 2 and
		all(.backend == "bpf" and .quality != "exact" and .coverage < 1)'
	assert_json '.notices | all(.code != "hotplug-gap")'
}

@test "reports that fall into the middle of hotplug neither fail nor lose the CPU" {
	run -0 --separate-stderr scene <<-'END'
		launch plain -C 3 -I 1 -e cpu_atom/work/
		launch bpf --bpf-counters -C 3 -I 1 -e cpu_atom/work/
		ready plain bpf
		# Two reports, since one may have been under way.
		has_reported() { [ "$(wc -l <"$1.out")" -gt "$2" ]; }
		catch_up() { wait_until has_reported "$1" $(($(wc -l <"$1.out") + 1)); }
		for round in 1 2 3 4 5 6; do
			for bounce in 1 2 3 4 5; do
				set_online 3 0
				set_online 3 1
			done
			catch_up plain
			catch_up bpf
			act on 3 work 1
		done
		for name in plain bpf; do
			finish $name >all.json
			grep -o '"raw":[0-9]*' all.json | awk -F: '{ n += $2 } END { print n }'
		done
	END
	assert_equal "$output" $'6\n6'
}

@test "a suspend keeps the counts of a maker, a task and a cgroup, and they go on after it" {
	run -0 --separate-stderr scene <<-'END'
		wait_until kernel_is_clean
		mkdir $cgroups/nap
		actor job join $cgroups/nap on 0 say job.up repeat 2 [ \
			await go% on 2 work 100 on 0 work 1 say did% ] await job.end
		start all --bpf-counters -a -e work
		start task --bpf-counters -e work -p "$(cat job.up)"
		start cgroup --bpf-counters -a -e work -G nap
		act say go0 await did0
		suspend_for 1
		bring_back 2 all task cgroup
		act say go1 await did1
		finish all task cgroup job
	END
	assert_works '2 200' '2 200' 'nap 2 200'
	assert_json '[.[0, 2] | .notices | any(.code == "cpu-online")] == [true, true]' -s
}

@test "without privilege, hstat says so and counts with the plain back end" {
	guest sysctl -w kernel.perf_event_paranoid=0
	run -0 --separate-stderr guest --user hstat --format=json --bpf-counters -a -e work \
		act on 0 work 1000 on 2 work 50
	assert_equal "$(works)" '1000 50'
	assert_json '.backend == "perf" and (.warnings | any(test("CAP_BPF and CAP_PERFMON")))'
	run -125 guest --user hstat --off-cpu true
	assert_contains "$output" 'CAP_BPF and CAP_PERFMON'
	run -125 guest --user hstat -b 1 true
	assert_contains "$output" 'CAP_BPF and CAP_PERFMON'
}

@test "on a kernel that refuses the helper, every target falls back and says why" {
	bpf_boot --kernel 6.12
	run -0 --separate-stderr scene <<-'END'
		for target in -a '' '-a -G /'; do
			hstat --format=json --bpf-counters -e work $target act on 0 work 1000 on 2 work 50
		done
		wait_until events_open 0
	END
	assert_equal "$(works)" $'1000 50\n1000 50\n/ 1000 50'
	assert_json '.backend == "perf" and (.warnings | any(test("refuses bpf_perf_event_read_value")))'
	run -123 guest hstat --strict --bpf-counters -a -e work true
	# Off-CPU time reads no counter.
	run -0 --separate-stderr guest hstat --format=json --off-cpu -e work act sleep 100
	assert_json 'total("off-cpu").value >= 99'
}
