#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# The command line: what it takes, what it refuses, and what wins.

load ../lib/common
load ../lib/background
load ../machines/machines

# The event column of -x rows that have no id before it, without the :u of a user's fallback.
events() {
	hstat -x, "$@" 2>&1 | grep -v '^hstat: ' | cut -d, -f3 | sed 's/:u$//' | paste -sd' '
}

# The first row's id.
first_id() {
	hstat -x, -a -e cpu-clock "$@" true 2>&1 | sed -n '1s/,.*//p'
}

@test "--help gives a line to each option, and --version the version" {
	run -0 --separate-stderr hstat --help
	assert_equal "$stderr" ''
	assert_contains "$output" 'Usage: hstat [OPTION...] [--] [COMMAND [ARG]...]'
	assert_equal "$(grep -E '^ {20,}' <<<"$output")" ''
	assert_equal "$(hstat -h)" "$output"
	run -0 hstat --version
	assert_matches "$output" '^hstat [0-9]+\.[0-9]+'
	run -125 bash -c 'hstat --help >/dev/full'
	assert_contains "$output" 'No space left'
}

@test "a mistyped option is named, with the nearest one" {
	refused "unknown option '--per-sokcet'" -a --per-sokcet true
	assert_contains "$stderr" 'did you mean --per-socket?'
	refused "unknown option '-Z'" -e cs -aZd true
	refused "'--per-c' is ambiguous" --per-c true
	assert_contains "$stderr" '--per-core, --per-cache, --per-cluster'
	refused '-e needs a value' -ae
	refused '--timeout needs a value' --timeo
	refused '--all-cpus takes no value' --all-cpus=1 true
	refused "unknown option '--\\x1b[2J'" $'--\e[2J' true
	refused 'unknown option' "--$(printf 'x%.0s' {1..5000})"
	((${#stderr} < 300))
}

@test "a bad value is refused, with the option's name" {
	local option value
	for option in --interval-print --interval-count --timeout --delay --repeat --log-fd --pid \
		--tid --td-level --off-cpu-thresh; do
		for value in '' x 5x -2 99999999999999999999; do
			refused "$option" "$option=$value" true
		done
	done
	refused 'not a cache level' -a --per-cache=2 true
	refused 'yaml' --format=yaml true
	refused '--filter' --filter 'pid == 1' -e cs true
	refused '--pin' --pin no-such-type true
}

@test "options that conflict are refused, and the command does not run" {
	local text args
	while IFS='|' read -r text args; do
		read -ra args <<<"$args"
		refused "$text" "${args[@]}" touch ran
	done <<-'END'
		-x, -j and --format|-x, -j
		-x, -j and --format|-j --format=csv
		-B and -x|-B -x,
		-o and --log-fd|-o file --log-fd 1
		--interval-count needs|--interval-count 2
		--timeout and -I|--timeout 100 -I 100
		--timeout is below|--timeout 9
		--table|--table
		--table|--table -r 1
		--metric-only and -r|--metric-only -r 2
		--metric-only and --per-thread|--metric-only --per-thread -a
		--all-user and --all-kernel|--all-user --all-kernel
		-G and --for-each-cgroup|-a -e cs -G / --for-each-cgroup /
		--per-process and --per-thread|--per-thread --per-process
		--per-process counts whole|--per-process -t 1
		--per-process follows|--per-process -C 0
		--per-process cannot divide|--per-process -a --for-each-cgroup /
		--per-thread follows|--per-thread -C 0
		--per-thread cannot divide|--per-thread -a --for-each-cgroup /
		-b counts|-b 1 -p 1
		--fail-unsure needs|--fail-unsure
		--topology runs no command|--topology
		exclude each other|--explain --compare
		exclude each other|--explain --list
		terminal|-I 100 --interval-clear
		CPUs as the target|-A
		CPUs as the target|--per-socket
		only on CPUs|-e cs -G /
	END
	refused '--pin needs a command' --pin big -a
	[ ! -e ran ]
}

@test "what perf has and hstat does not gets one line of advice" {
	local word
	for word in -T --transaction --smi-cost --iostat --iostat=list --record-tpebs --tpebs-mode=max \
		record report; do
		run -125 hstat "$word" true
		assert_matches "$output" '^hstat: [-a-z]+: not offered; [^'$'\n'']+$'
	done
}

@test "no command's name is shadowed" {
	printf '#!/bin/sh\necho mine\n' >report
	chmod +x report
	PATH=$PWD:$PATH run -0 hstat --quiet -e cs report
	assert_equal "$output" mine
}

@test "options after the command are the command's" {
	run -0 hstat --quiet -e cs printf '%s ' -a --help -- -x
	assert_equal "$output" '-a --help -- -x '
	run -127 hstat -e cs -- --version
}

@test "each prefix that is unique in perf means the same here" {
	# perf 6.12's long options. A prefix of one is unique if no other starts with it.
	local perf=(all-cpus all-kernel all-user append big-num bpf-attr-map bpf-counters bpf-prog
		cgroup control cpu cputype delay detailed event field-separator filter for-each-cgroup
		hybrid-merge help interval-clear interval-count interval-print iostat json-output log-fd
		metric-no-group metric-no-merge metric-no-threshold metric-only metrics no-aggr
		no-csv-summary no-inherit no-merge null output per-cache per-cluster per-core per-die
		per-node per-socket per-thread percore-show-thread pfm-events pid post pre quiet
		record-tpebs repeat scale smi-cost summary sync table td-level tid timeout topdown
		transaction verbose) prefix name
	while read -r prefix name; do
		assert_equal "$prefix $(hstat "--$prefix" --version -x 2>&1)" \
			"$prefix $(hstat "--$name" --version -x 2>&1)"
	done < <(printf '%s\n' "${perf[@]}" | awk '
		{ for (n = 1; n < length($0); n++) { p = substr($0, 1, n); users[p]++; of[p] = $0 }; users[$0]++ }
		END { for (p in of) if (users[p] == 1 && p !~ /^no/ && (length(p) <= 4 || users[substr(p, 1, length(p) - 1)] > 1)) print p, of[p] }')
}

# prefixes NAME[=OPTION]...: "PREFIX OPTION" for each word that getopt takes, given these names.
prefixes() {
	printf '%s\n' "$@" | awk -F= '
		{
			option = $NF
			exact[$1] = option
			for (n = 1; n <= length($1); n++) {
				prefix = substr($1, 1, n)
				if (prefix in of && of[prefix] != option)
					shared[prefix]
				of[prefix] = option
			}
		}
		END {
			for (prefix in of)
				if (prefix in exact)
					print prefix, exact[prefix]
				else if (!(prefix in shared))
					print prefix, of[prefix]
		}'
}

# keeps_prefixes COMMAND NAME[=OPTION]...
# An option that needs a value says its name when it gets none, and a flag when it gets one. Those
# whose value is optional are told apart by what a bad one does.
keeps_prefixes() {
	prefixes "${@:2}" | bash -c '
		answers() { $1 "--$2=?" --version; $1 "--$2" --version --event; }
		declare -A want
		while read -r prefix option; do
			: "${want[$option]:=$(answers "$1" "$option" 2>&1)}"
			got=$(answers "$1" "$prefix" 2>&1)
			[[ $got == "${want[$option]}" && $got != *@(ambiguous|"unknown option"*$prefix)* ]] ||
				{ echo "--$prefix is no longer --$option: $got"; exit 1; }
		done' - "$1"
}

@test "each prefix that the first release accepted keeps its meaning" {
	need_plain_build # for the time that two thousand runs take
	# Never change these lists. NAME=OPTION was a hidden name for OPTION.
	local shared=(
		aggr all-cpus all-kernel all-user bpf-attr-map bpf-counters cgroup cpu cputype detailed
		e=event ev=event eve=event even=event event event-dir filter fo=for-each-cgroup
		for-each-cgroup for=for-each-cgroup help hybrid-merge merge metric-file metrics no-aggr
		no-all-cpus no-all-kernel no-all-user no-bpf-counters no-detailed no-hybrid-merge no-merge
		no-null no-off-cpu no-per-cache no-per-cluster no-per-core no-per-die no-per-node
		no-per-socket no-scale no-topdown null off-cpu off-cpu-thresh per-cache per-cluster
		per-core per-die per-node per-socket pfm-events scale td-level to=topdown top=topdown
		topdown version
	) stat=(
		append baseline big-num bpf-prog co=control compare control csv-summary delay explain
		fail-if field-separator format inherit interval-clear interval-count interval-print iostat
		json-output l=log-fd list log-fd metric-no-group metric-no-merge metric-no-threshold
		metric-only no-append no-big-num no-csv-summary no-inherit no-interval-clear
		no-json-output no-metric-only no-per-thread no-quiet no-strict no-summary no-sync no-table
		no-verbose o=output output per-thread percore-show-thread pi=pid pid pin post pre quiet
		record-tpebs repeat save smi-cost strict summary sync table tid timeout topology
		transaction v=verbose ve=verbose ver=verbose verbose warmup
	)
	prefixes "${shared[@]}" "${stat[@]}" | grep -qx 'fail fail-if'
	keeps_prefixes hstat "${shared[@]}" "${stat[@]}"
	need hstat-exporter
	keeps_prefixes hstat-exporter "${shared[@]}" client-timeout forget listen refresh
}

@test "a switch is undone by its negation" {
	assert_equal "$(events -e cs -d --no-detailed true)" cs
	assert_equal "$(events -e cs -j --no-json-output --quiet --no-quiet true)" cs
	assert_equal "$(events -e cs -A --aggr --per-core --no-per-core -B --no-big-num true)" cs
	assert_matches "$(events -a --no-all-cpus true)" '^task-clock'
}

@test "-n counts no default events, and each -d adds cache events" {
	run -0 hstat -n true
	assert_contains "$output" 'seconds time elapsed'
	refute_contains "$output" task-clock
	use_machine rig
	local flags want=(4 10 12 12) n=0
	for flags in -d -dd -ddd -dddd; do
		run -0 hstat --explain -e cs "$flags" true
		assert_equal "$(grep -oE '(L1-[di]cache|LLC|[di]TLB)-[a-z-]+' <<<"$output" | sort -u | wc -l)" "${want[n++]}"
	done
}

@test "of several modes, the finest wins whatever their order" {
	need_root
	assert_equal "$(first_id --per-node)" N0
	assert_equal "$(first_id --per-socket --per-node)" S0
	assert_equal "$(first_id --per-socket --per-die)" S0-D0
	assert_matches "$(first_id --per-cluster --per-die)" '^S0-D0-CLS'
	assert_matches "$(first_id --per-cluster --per-cache=l1)" '^S0-D0-L1-ID'
	assert_matches "$(first_id --per-core --per-cache)" '^S0-D0-C[0-9]'
	assert_equal "$(first_id -A --per-core --per-thread)" CPU0
	assert_equal "$(first_id --per-core --no-merge)" CPU0
	assert_matches "$(first_id --per-thread --per-core --no-inherit -e cs)" '^.+-[0-9]+$'
}

@test "-x takes any separator, and \\t for a tab" {
	run -0 hstat -x '\t' -e cs true
	assert_matches "$output" $'^[0-9]+\t\tcs'
	run -0 hstat -x '<>' -e cs true
	assert_matches "$output" '^[0-9]+<><>cs'
}

@test "--log-fd 0 is standard error, as in perf" {
	run -0 --separate-stderr hstat -x, --log-fd 0 -e cs true </dev/null
	assert_matches "$stderr" '^[0-9]+,,cs'
}

@test "several filters must all hold" {
	need_tracepoints
	run -0 hstat -x, -e syscalls:sys_enter_write --filter 'fd == 1' --filter 'count == 7' \
		sh -c 'exec >/dev/null; printf 1234567; printf 123; printf 1234567'
	assert_equal "${output%%,*}" 2
	run -0 hstat -x, -e syscalls:sys_enter_write --filter 'fd == 9' --filter 'count == 7' \
		sh -c 'printf 1234567 >/dev/null'
	assert_equal "${output%%,*}" 0
}

@test "-v shows the counters, and -vv their attributes" {
	run -0 hstat -o report -v -e page-faults true
	assert_contains "$output" page-faults
	refute_contains "$output" perf_event_attr
	run -0 hstat -o report -vv -e page-faults true
	assert_contains "$output" perf_event_attr
}

@test "--topology, --list and --explain describe the machine of HSTAT_SYSFS" {
	use_machine rig
	run -0 hstat --topology
	assert_matches "$output" 'cpu_atom.*2-3'
	run -0 hstat --list=cas_count_r\*
	assert_contains "$output" cas_count_read
	refute_contains "$output" cas_count_write
	run -0 hstat --list cas_count_read ipc --format=json
	assert_json '[.. | .name? | strings] | index("cas_count_read") and index("ipc")'
	run -0 hstat --list 'cpu-clo*' '*u-clock' ipc 'ip[c]' --format=json
	assert_json '[.events[].name, .metrics[].name] == ["cpu-clock", "ipc"]'
	run -0 hstat --explain -e cycles touch ran
	assert_contains "$output" cpu_atom
	assert_contains "$output" 'no event was tried'
	[ ! -e ran ]
	HSTAT_SYSFS=$PWD/nowhere run -125 hstat --topology
	assert_contains "$output" nowhere
}

@test "--event-dir wins over HSTAT_EVENT_DIR" {
	use_machine alderlake
	HSTAT_EVENT_DIR=$PWD/variable run -125 hstat --explain -e inst_retired.made_up true
	assert_contains "$output" variable
	HSTAT_EVENT_DIR=$PWD/variable run -125 hstat --event-dir option --explain -e inst_retired.made_up true
	assert_contains "$output" option
	refute_contains "$output" variable
}

@test "a link named perf runs perf stat and perf list" {
	ln -s "$HSTAT_BUILD/src/hstat" perf
	run -3 ./perf stat -x, -e cs -- sh -c 'exit 3'
	assert_matches "$output" '^[0-9]+,,cs'
	run -0 ./perf list sw
	assert_contains "$output" page-faults
	refute_contains "$output" L1-dcache
	run -0 ./perf list --no-desc fault
	assert_contains "$output" minor-faults
	refute_contains "$output" task-clock
	run -125 ./perf record true
	assert_contains "$output" "'perf record' is not offered"
	run -125 ./perf stat rec true
	assert_contains "$output" 'not offered'
	run -125 ./perf
}
