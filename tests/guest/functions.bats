# SPDX-License-Identifier: BSD-2-Clause
# --function on the simulated PMUs. tests/functions/calls.c has the work that each function does.
load ../lib/guest
load ../lib/functions

setup_file() {
	build_programs "$BATS_FILE_TMPDIR/programs" gcc
	guest_boot --copy "$BATS_FILE_TMPDIR/programs=/p" --copy "$BATS_FILE_TMPDIR/programs/throws"
}

@test "recursion, nesting, tail calls, sleeping, migration, forks and threads are exact" {
	# shellcheck disable=SC2086 # several words
	run -0 --separate-stderr guest hstat --format=json --function "$EXACT_FUNCTIONS" \
		-e work,context-switches /p/calls $EXACT_SCENES
	assert_exact_scenes work
	assert_json '[.notices[] | [.code, .subjects]] == [["call-moved", ["f_moving"]]]'
	assert_json '[.metrics[] | select(.name == "per_run" and .event == "work")
		| select(.function == "f_plain", .function == "f_moving") | [.value, .quality]]
		| sort == [[8, "estimated"], [10, "exact"], [10, "exact"]]'
	assert_json '.counters[] | select(.event == "context-switches" and .function == "f_forking")
		| .value >= 1'
	assert_schema
}

@test "C++ exceptions work, and only the calls that they leave are marked" {
	run -42 --separate-stderr guest hstat --format=json --function geo::solve,geo::twice -e work \
		/p/throws
	assert_exceptions work
}

@test "a longjmp, an unknown tail call, an exit and inlining are marked, and fail --strict" {
	run -123 --separate-stderr guest hstat --format=json --strict -e work \
		--function 'lost_*,inlined_at_times' --function f_plain /p/linked inlining losses
	assert_equal "$(calls work)" 'f_plain 1/10 0/0
inlined_at_times 1/3 0/0 incomplete
lost_by_exit 1/13 0/0 incomplete
lost_by_longjmp 2/12 0/0 incomplete
lost_by_pointer 2/2 0/0 incomplete'
	assert_json '[.notices[] | "\(.code) \(.subjects[])"] | sort == ["call-unfinished lost_by_exit",
		"call-unwound lost_by_longjmp", "call-unwound lost_by_pointer",
		"function-inlined inlined_at_times"]'
}

@test "-p with -I: a library by name, and no other process that runs it" {
	run -0 --separate-stderr guest_sh <<-'END'
		mkfifo go ctl ack
		/p/calls wait tails backtrace <>go >said &
		target=$!
		wait_until grep -q waiting said
		hstat --format=json -I 200 --summary --control fifo:ctl,ack -p $target -e work \
			--function work:shared_work,f_backtrace >report &
		echo ping >ctl
		read -r _ <ack
		/p/calls tails
		echo >go
		wait
		[ "$(tail -n 1 said)" = "$(/p/calls backtrace)" ]
		cat report
	END
	assert_equal "$(jq -s '[.[] | select(.kind == "interval").counters[].value] | add' <<<"$output")" 32
	output=$(jq 'select(.kind == "summary")' <<<"$output")
	assert_equal "$(calls work)" $'f_backtrace 1/0 0/0\nshared_work 4/32 0/0'
}

@test "ratios, time and slowdown for each core type, and the share of the probes" {
	run -0 --separate-stderr guest hstat --format=json --per-core-type -e cycles,instructions,work \
		--function f_busy,f_loop /p/calls busy odd
	assert_json 'def of($name; $type): .metrics[]
			| select(.function == "f_busy" and .name == $name and .core_type == $type and .pmu).value;
		(of("ipc"; "P") | near(2; 2)), (of("ipc"; "E") | near(0.5; 2)),
		(of("time_per_run"; "E") / of("time_per_run"; "P")) as $ratio
			| of("slowdown"; "E") | near($ratio; 0.001)'
	assert_json '(.counters[] | select(.function == "f_busy" and .event == "cycles" and .core_type == "E"))
		as $cycles | .metrics[] | select(.function == "f_busy" and .core_type == "E")
		| select(.name == "time_per_run").value * 2 * 2 | near($cycles.value; 2)'
	# Probes take cycles, and do no work. How many depends on the host; the arm64 test knows.
	assert_json '.counters[] | select(.runs > 0) | (.overhead > 0) == (.event != "work"),
		(.overhead > 0.1) == (.quality == "incomplete")'
	assert_schema
}

@test "the table is the default, for a child of the command too" {
	run -0 --separate-stderr guest hstat --function /p/calls:f_plain -e work \
		sh -c '/p/calls plain; /p/calls plain'
	assert_matches "$stderr" 'FUNCTION +TYPE +CALLS +CPU ms +us/CALL +work/CALL +vs P'
	assert_matches "$stderr" 'f_plain +P +6 +[0-9.]+ +~?[0-9.]+ +10'
	assert_matches "$stderr" 'f_plain +E +4 +[0-9.]+ +~?[0-9.]+ +10 +~?[0-9.]+x'
}

@test "-r, --save and a gate, with CSV, -x and Prometheus" {
	run -123 --separate-stderr guest_sh <<-'END'
		set -- --function f_plain -e work
		hstat "$@" -r 2 --save base.json --format=csv /p/calls plain | cut -d, -f1,8,21,25,35-
		hstat "$@" -x, /p/calls plain 2>&1
		hstat "$@" --format=prometheus /p/calls plain
		hstat "$@" --baseline base.json --fail-if 'work>+50%' -r 2 /p/calls plain plain
	END
	assert_matches "$output" 'counter,cpu_core,3,30,+f_plain'
	assert_contains "$output" 'f_plain,20,,cpu_atom/work/'
	assert_contains "$output" 'hstat_calls_total{pmu="cpu_core",function="f_plain"} 3'
	assert_matches "$output$stderr" 'f_plain.*work.*100'
}
