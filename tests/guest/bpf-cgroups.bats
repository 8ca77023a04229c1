# SPDX-License-Identifier: BSD-2-Clause
# BPF counters for -G and --for-each-cgroup.
load ../lib/bpf

setup_file() {
	bpf_boot
}

# Names, patterns, a task that moves itself, one that is moved asleep, and new cgroups.
check_hierarchy() {
	run -0 --separate-stderr scene <<-'END'
		mkdir -p $cgroups/a/b $cgroups/c $cgroups/idle
		actor job join $cgroups/a/b say job.up await go on 0 work 1 \
			join $cgroups/a work 20 on 2 work 300 join $cgroups/c work 4000 say asleep stop \
			on 1 work 50000 mkdir $cgroups/a/new join $cgroups/a/new on 3 work 600000
		launch paired --bpf-counters -a -e work,work -G a,c
		launch named --bpf-counters -a -e work --for-each-cgroup a/b,/a,idle
		launch pattern --bpf-counters -a -e work --for-each-cgroup '^a'
		ready paired named pattern
		act on 0 work 7000000 say go await asleep
		wait_until grep -q 'State:.T' "/proc/$(cat job.pid)/status"
		cp job.pid $cgroups/a/b/cgroup.procs
		kill -CONT "$(cat job.pid)"
		finish job paired named pattern
	END
	assert_works 'a 50021 600300' 'c 0 4000' \
		'a 50021 600300' 'a/b 50001 0' 'idle 0 0' \
		'a 50021 600300' 'a/b 50001 0' 'a/new 0 600000'
}

@test "v2: names, patterns, and tasks that move" {
	check_hierarchy
	assert_json '.[1].counters[] | select(.cgroup == "idle") | .reason == "did-not-run"' -s
	assert_schema
}

@test "a task that another moves while it runs marks the two cgroups, and not their parent" {
	run -0 --separate-stderr scene <<-'END'
		taskset -p 1 $$ >/dev/null
		mkdir -p $cgroups/m/from $cgroups/m/to $cgroups/m/other
		actor job join $cgroups/m/from on 3 say job.up await go say busy \
			spin moved work 100 say did await job.end
		start each --bpf-counters -a -e work --for-each-cgroup '^m$,^m/'
		act join $cgroups/m/other work 1 say go await busy
		# Several times, since one move may find it preempted.
		for cgroup in to from to from to; do
			cp job.pid $cgroups/m/$cgroup/cgroup.procs
		done
		act say moved await did
		finish each job
	END
	assert_json '[.counters[] | select(.pmu == "cpu_atom") | [.cgroup, .quality == "incomplete"]] ==
		[["m", false], ["m/from", true], ["m/other", false], ["m/to", true]]'
	assert_json '[.notices[].code] == ["cgroup-moved"]'
}

@test "-C lists that do not start at 0" {
	run -0 --separate-stderr scene <<-'END'
		mkdir $cgroups/some
		launch middle --bpf-counters -C 1-2 -e work -G some
		launch ends --bpf-counters -C 1,3 -A -e work --for-each-cgroup some
		ready middle ends
		act join $cgroups/some on 0 work 1 on 1 work 20 on 2 work 300 on 3 work 4000
		finish middle ends
	END
	assert_works 'some 20 300' 'some 20 4000'
	assert_json '[.[1].counters[] | [.cpu, .value]] | sort == [[1, 20], [3, 4000]]' -s
}

@test "uncore events, and events with no cgroup before and after those with one" {
	run -0 --separate-stderr scene <<-'END'
		mkdir $cgroups/mixed
		hstat --format=json --bpf-counters -a -e work,work,uncore_imc_0/cas_count_read/,work \
			-G ,mixed,mixed, act on 0 work 1 on 2 work 20 join $cgroups/mixed work 300 sleep 100
	END
	assert_json '[.counters[] | select(.event == "work") | [.id, .pmu, .cgroup, .backend, .value]]
		| sort == [[0, "cpu_atom", null, "bpf", 320], [0, "cpu_core", null, "bpf", 1],
			[1, "cpu_atom", "mixed", "bpf", 300], [1, "cpu_core", "mixed", "bpf", 0],
			[3, "cpu_atom", null, "bpf", 320], [3, "cpu_core", null, "bpf", 1]]'
	assert_json 'counter("cas_count_read"; "uncore_imc_0")
		| .backend == "perf" and .cgroup == null and (.value / .running_ns * 1e9 | near(1000; 2))'
}

@test "parents include their children at depth 40, and long names are whole" {
	long=$(printf 'x%.0s' {1..255})
	run -0 --separate-stderr scene "$long" <<-'END'
		deep=$(seq 40 | sed 's/.*/d/' | xargs | tr ' ' /)
		mkdir -p "$cgroups/$deep" "$cgroups/d/$1"
		hstat --format=json --bpf-counters -a -e work --for-each-cgroup '^d' act \
			join "$cgroups/$deep" on 0 work 1000 on 2 work 50 join "$cgroups/d/$1" work 7
	END
	path=d expected=('d 1000 57')
	for _ in {2..40}; do
		path+=/d
		expected+=("$path 1000 50")
	done
	assert_works "${expected[@]}" "d/$long 0 7"
}

@test "groups, metrics and -r, and the plain back end's rows in perf's formats" {
	run -0 --separate-stderr scene <<-'END'
		mkdir $cgroups/rows
		steps="on 0 join $cgroups/rows work 1000 burn 50 on 2 work 50 burn 50"
		for format in '-x,' -j; do
			for bpf in '' --bpf-counters; do
				hstat $format $bpf -a -e work --for-each-cgroup rows act $steps 2>&1 |
					sed -E 's/[0-9]{6,}//g; s/[0-9.]+"?, ?("metric-unit" : ")?.?\/sec//' >"rows$bpf"
			done
			diff rows rows--bpf-counters >&2
		done
		hstat --format=json -r 2 --bpf-counters -a -e '{cycles,instructions,work}' -G rows act $steps
	END
	assert_works 'rows 1000 50'
	assert_json 'metric("ipc"; "cpu_core") | .cgroup == "rows" and (.value | near(2; 2))'
	assert_json 'metric("ipc"; "cpu_atom").value | near(0.5; 2)'
}

@test "64 events" {
	run -0 --separate-stderr scene <<-'END'
		mkdir $cgroups/many
		hstat --format=json --bpf-counters -a -e "$(yes work | head -64 | xargs | tr ' ' ,)" \
			--for-each-cgroup many act join $cgroups/many on 0 work 1000 on 2 work 50
	END
	assert_json '[.counters[] | [.backend, .value]] == [range(64) | ["bpf", 50], ["bpf", 1000]]'
	# Those shared one group for each core type. These need 64: the Nth counts writes up to N bytes.
	run -0 --separate-stderr scene <<-'END'
		for n in $(seq 64); do set -- "$@" -e syscalls:sys_enter_write --filter "count <= $n"; done
		hstat --format=json --bpf-counters -C 1 "$@" --for-each-cgroup many taskset 2 sh -c "
			echo 0 >$cgroups/many/cgroup.procs
			n=0; while [ \$((n += 1)) -le 64 ]; do printf %\${n}s x >/dev/null; done"
	END
	assert_json '[.counters[] | [.backend, .value]] == [range(64) | ["bpf", . + 1]]'
}

@test "cgroups made, removed and made again during the run, and a pattern that matches none yet" {
	run -0 --separate-stderr scene <<-'END'
		launch whole --bpf-counters -a -e work --for-each-cgroup '^churn'
		launch named --bpf-counters -a -e work --for-each-cgroup churn/kid
		launch intervals --bpf-counters -a -e work -I 100 --for-each-cgroup '^churn$'
		ready whole named intervals
		act mkdir $cgroups/churn repeat 20 [ mkdir $cgroups/churn/kid \
			fork [ join $cgroups/churn/kid on 0 work 10 on 2 work 1 ] wait \
			rmdir $cgroups/churn/kid ] rmdir $cgroups/churn
		finish whole named intervals
	END
	assert_json '.[0].warnings | any(test("no cgroup matches"))' -s
	assert_json '.[2:] | [map(counter("work"; "cpu_core").raw), map(counter("work"; "cpu_atom").raw)]
		| map(add) == [200, 20]' -s
	output=$(head -2 <<<"$output")
	assert_works 'churn 200 20' 'churn/kid 200 20' 'churn/kid 200 20'
}

@test "5,000 cgroups, with as many hardware events open as for one" {
	GUEST_TIMEOUT=600 run -0 --separate-stderr scene <<-'END'
		wait_until events_open 0
		act mkdir $cgroups/crowd repeat 5000 [ mkdir $cgroups/crowd/% ]
		background crowd hstat -x, -o rows --bpf-counters -C 1 -e work --for-each-cgroup '^crowd' \
			act say crowd.up await crowd.end
		ready crowd
		same "$(simpmu open)" 1
		act on 1 repeat 5000 [ join $cgroups/crowd/% work % ]
		finish crowd
		awk -F, '$4 == "crowd/" $1 { right++ } $4 == "crowd" { sum = $1 } END { print right, sum }' rows
	END
	assert_equal "$output" "5000 $((4999 * 5000 / 2))"
}

@test "a full buffer is reported" {
	# While hstat is stopped, nothing empties the buffer for names, and these take 1.4 MB.
	GUEST_TIMEOUT=600 run -0 --separate-stderr scene "$(printf 'x%.0s' {1..200})" <<-'END'
		mkdir $cgroups/flood
		start flood --bpf-counters -C 1 -e work -G flood
		kill -STOP "$(cat flood.pid)"
		act on 1 repeat 5000 [ mkdir "$cgroups/flood/$1%" join "$cgroups/flood/$1%" work 1 ]
		kill -CONT "$(cat flood.pid)"
		finish flood
	END
	assert_json '.counters[0].value < 5000 and (.warnings | any(test("was full")))'
}

@test "v1" {
	bpf_boot --cgroup-v1
	check_hierarchy
}

@test "v1 beside v2: the controller's hierarchy counts, and a renamed cgroup goes on" {
	guest test -d /sys/fs/cgroup/perf_event || bpf_boot --cgroup-v1
	run -0 --separate-stderr scene <<-'END'
		mkdir unified $cgroups/both
		mount -t cgroup2 none unified
		mkdir unified/both
		start both --bpf-counters -a -e work -G both
		start renamed --bpf-counters -a -e work --for-each-cgroup '^after$'
		act join unified/both on 0 work 1 join $cgroups/both work 20 join unified on 2 work 300
		mkdir $cgroups/before
		mv $cgroups/before $cgroups/after
		act join $cgroups/after on 1 work 4000
		finish both renamed
	END
	assert_works 'both 20 300' 'after 4000 0'
}
