#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# Intervals, timeouts, delays, control, repeats and hooks.

load ../lib/common
load ../lib/background

WRITES=syscalls:sys_enter_write
# A command that calls write() N times for each line N of the FIFO work, and says so on done.
WORKER='while read -r n <work && [ "$n" != 0 ]; do
	dd if=/dev/zero of=/dev/null bs=77 count="$n" status=none; echo >done; done'

worker_start() {
	need_tracepoints
	mkfifo work "done"
	hstat_start --format=json -e "$WRITES" --filter 'count == 77' "$@" sh -c "$WORKER"
}

work() {
	echo "$1" >work
	(($1 == 0)) || read -r <"done"
}

@test "intervals add up to the summary, and the last has the exit status" {
	need_tracepoints
	run -0 hstat --format=json -I 5 --summary -e "$WRITES" -- \
		sh -c 'for i in 1 2 3; do dd if=/dev/zero of=/dev/null count=1000 status=none; sleep 0.02; done'
	assert_json '.[-1].kind == "summary", (.[:-1][] | .kind == "interval"), .[-2].exit_status == 0' -s
	assert_json '.[-1].totals[0].value == 3000, ([.[:-1][].totals[0].value] | add == 3000)' -s
	assert_json '.[-1].elapsed_ns == ([.[:-1][].elapsed_ns] | add)' -s
}

@test "intervals are set once, on a periodic timer, so they cannot drift" {
	need strace
	run -0 strace -o trace -e trace=timerfd_settime hstat -x, -I 20 --interval-count 5 -e cs -p $$
	assert_equal "${#lines[@]}" 5
	assert_equal "$(grep -c timerfd_settime trace)" 1
	assert_contains "$(<trace)" 'it_interval={tv_sec=0, tv_nsec=20000000}'
	# The nth is never early.
	awk -F, '$1 < NR * 0.02 { exit 1 }' <<<"$output"
}

@test "after --interval-count the command is waited for, not killed" {
	run -3 hstat --format=json -o report -I 10 --interval-count 2 --summary -e cs \
		sh -c 'until [ "$(wc -l <report)" = 2 ]; do sleep 0.02; done; sleep 0.05; exit 3'
	output=$(<report)
	assert_json '[.[].kind] == ["interval", "interval", "summary"], .[2].exit_status == 3' -s
}

@test "--summary has its own field in -x, unless --no-csv-summary" {
	run -0 hstat -x, -I 600000 --summary -e cs true
	assert_matches "${lines[1]}" '^ *summary,[0-9]+,,cs'
	run -0 hstat -x, -I 600000 --summary --no-csv-summary -e cs true
	assert_matches "${lines[1]}" '^[0-9]+,,cs'
}

@test "--interval-clear clears a terminal before each interval" {
	need script
	run -0 on_terminal "hstat -I 10 --interval-count 3 --interval-clear -e cs -p $$" </dev/null
	assert_equal "$(grep -o $'\e\\[2J' <<<"$output" | wc -l)" 3
}

@test "memory does not grow with the number of intervals" {
	need_plain_build
	heap() { awk '/^RssAnon/ { print $2 }' "/proc/$hstat/status"; }
	# Each switch prints an interval at once.
	intervals() {
		yes enable | head -n "$1" >&"$ctl_fd" &
		head -c $((5 * $1)) <&"$ack_fd" >/dev/null
		wait $!
	}
	local format before
	for format in --summary --format=prometheus; do
		hstat_start "$format" -o /dev/null -I 600000 -e cs,task-clock --per-thread -p $$
		intervals 100
		before=$(heap)
		for _ in {1..10}; do intervals 1000; done
		(($(heap) - before < 64)) || fail "grew from $before kB to $(heap) kB"
		kill "$hstat"
		hstat_wait 0
	done
}

@test "--timeout terminates the command, or ends a run that has none" {
	run -143 --separate-stderr hstat --format=json --timeout 100 -e task-clock sleep 600
	assert_equal "$stderr" 'sleep: Terminated'
	assert_json '.elapsed_ns >= 100e6'
	run -0 --separate-stderr hstat --format=json --timeout 10 -e task-clock -p $$
	assert_contains "$stderr" '--timeout below 100 ms'
	assert_json '.elapsed_ns >= 10e6'
}

@test "a command that --timeout ends has not failed, for -r and --post" {
	run -143 hstat -r 2 --timeout 100 --post 'echo >>log' -e cs sleep 600
	refute_contains "$output" failed
	assert_equal "$(wc -l <log)" 2
}

@test "-D counts nothing until the delay is over" {
	worker_start -D 600000
	work 100
	work 0
	hstat_wait 0
	assert_json '.counters[0].status == "not-counted"'
	assert_contains "$stderr" 'ended within --delay'
}

@test "a run that is paused throughout has a warning, and fails --strict" {
	local mode
	for mode in '-D 600000 true' '-D -1 true' '-D -1 -r 2 true' '-D -1 -I 600000 true' \
		"-D -1 -I 10 --interval-count 2 -p $$" '-D 600000 -r 1 --compare true true'; do
		# shellcheck disable=SC2086
		run -123 --separate-stderr hstat --format=json --strict -e cs $mode
		assert_json '.[-1].warnings | any(startswith("a run counted nothing"))' -s
	done
	hstat_start --strict -D -1 -e cs -p $$
	hstat_tell 'enable cs'
	kill "$hstat"
	hstat_wait 0
}

@test "-D counts all once the delay is over" {
	worker_start -D 50
	wait_until grep -q 'Events enabled' stderr
	hstat_tell ping
	work 100
	work 0
	hstat_wait 0
	assert_equal "$stderr" $'Events disabled\nEvents enabled'
	assert_json '.totals[0].value == 100'
}

@test "-D is no part of the elapsed time, nor of the timeout" {
	local before=${EPOCHREALTIME/[.,]/}
	run -0 --separate-stderr hstat --format=json -D 300 --timeout 100 -e cs -p $$
	assert_json '.elapsed_ns >= 100e6, .elapsed_ns + 300e6 <= $us * 1000' \
		--argjson us $((${EPOCHREALTIME/[.,]/} - before))
}

@test "a --control for one event leaves -D to start the others" {
	local line
	for line in 'enable cs' 'disable cs' 'enable no-such-event'; do
		rm -f work "done"
		worker_start -e cs -D 1000
		hstat_tell "$line"
		wait_until grep -q 'Events enabled' stderr
		hstat_tell ping
		work 100
		work 0
		hstat_wait 0
		assert_json '.totals[0].value == 100'
	done
}

@test "within -D, --control starts the event that it names and no other" {
	worker_start -e cs -D 600000
	hstat_tell 'enable cs'
	work 100
	work 0
	hstat_wait 0
	assert_json '.counters[0].status == "not-counted", total("cs").value > 0'
}

@test "--control counts only between enable and disable" {
	worker_start -D -1
	work 1
	hstat_tell enable
	work 20
	hstat_tell disable
	work 300
	hstat_tell enable
	work 4000
	work 0
	hstat_wait 0
	assert_json '.totals[0].value == 4020'
	assert_equal "$(grep -c 'Events enabled' <<<"$stderr")" 2
}

@test "--control switches one event, and with -I prints an interval at once" {
	worker_start -I 600000 -e cs
	work 1
	hstat_tell "disable $WRITES"
	work 20
	hstat_tell "enable $WRITES"
	work 300
	work 0
	hstat_wait 0
	assert_json '[.[].totals[0].value // 0] == [1, 0, 300], .[1].totals[1].value > 0' -s
}

@test "--control answers what it knows, and survives the rest" {
	hstat_start -x, -e cs,page-faults -p $$
	hstat_tell evlist
	hstat_tell stop
	hstat_tell 'enable no-such-event'
	printf 'snapshot\n\n\e[2J\n%09000d\npi' 0 >ctl
	printf 'ng\0' >ctl
	IFS= read -r -d '' -t 60 -u "$ack_fd"
	kill "$hstat"
	hstat_wait 0
	run ! read -r -t 0 -u "$ack_fd"
	assert_matches "$stderr" $'^cs(:u)?\npage-faults'
	assert_contains "$stderr" no-such-event
	assert_contains "$stderr" "'snapshot' is not"
	refute_contains "$stderr" $'\e'
}

@test "--control takes descriptors, which the command may use too" {
	need_tracepoints
	mkfifo ctl ack
	run -0 --separate-stderr hstat --format=json -D -1 --control fd:8,9 -e "$WRITES" --filter 'count == 77' sh -c '
		write() { dd if=/dev/zero of=/dev/null bs=77 count=$1 status=none; }
		write 1; echo enable >&8; head -c 5 <&9 >/dev/null
		write 20; echo disable >&8; head -c 5 <&9 >/dev/null
		write 300' 8<>ctl 9<>ack
	assert_json '.totals[0].value == 20'
}

@test "--control neither spins at the end of its input, nor waits for room for acks" {
	need strace
	run -0 strace -o trace -e trace=poll,ppoll hstat -e cs --control fd:0 --timeout 200 -p $$ </dev/null
	(($(wc -l <trace) < 50))
	mkfifo ack
	yes ping | head -n 20000 >pings
	background hstat -e cs --control fd:8,9 -p $$ >stdout 2>stderr 8<pings 9<>ack
	hstat=$!
	wait_until grep -q 'acks are being lost' stderr
	kill "$hstat"
	hstat_wait 0
}

@test "a bad --control is refused" {
	mkfifo ctl
	touch plain
	refused 'names no control channel' --control ctl true
	refused 'names no control channel' --control fifo:a,b,c true
	refused 'No such file' --control fifo:ctl,missing true
	refused 'not a FIFO' --control fifo:plain true
	refused 'share one FIFO' --control fifo:ctl,ctl true
	refused 'not a descriptor' --control fd:x true
	refused 'not open for reading' --control fd:99 true
	refused 'not open for writing' --control fd:8,9 true 8<plain 9<plain
}

@test "-r prints the mean of its runs, and --table each run's time" {
	need_tracepoints
	echo 0 >n
	run -0 hstat -x, -r 3 -e "$WRITES" --filter 'count == 77' --pre 'echo $(($(cat n) + 100)) >n' \
		sh -c 'dd if=/dev/zero of=/dev/null bs=77 count="$(cat n)" status=none'
	# 100, 200 and 300: the standard error is 100 / sqrt(3).
	assert_matches "$output" "^200,,$WRITES,28.87%,"
	run -0 hstat -r 4 --table -e cs true
	assert_equal "$(grep -cE '^ +[0-9.]+ \([-+][0-9.]+\) #' <<<"$output")" 4
}

@test "-r goes on after a failure, says so, and exits as the last run did" {
	run -0 hstat -r 3 -e cs sh -c '[ -e once ] || { : >once; exit 9; }'
	assert_contains "$output" 'failed in 1 of 3 runs'
}

@test "an interrupted run is left out of the means" {
	need_tracepoints
	hstat_start --format=json -r 5 -e "$WRITES" --filter 'count == 77' sh -c '
		echo >>runs; [ "$(wc -l <runs)" -lt 3 ] || { : >ready; exec sleep 600; }
		dd if=/dev/zero of=/dev/null bs=77 count=10 status=none'
	wait_until test -e ready
	kill "$hstat"
	hstat_wait 143
	assert_json '.totals[0].value == 10, (.warnings | any(contains("2 of 5 runs")))'
}

@test "-r 0 prints each run until it is stopped" {
	run -143 --separate-stderr hstat --format=json -r 0 -e cs sh -c '
		echo >>runs; [ "$(wc -l <runs)" -lt 4 ] || { kill $PPID; exec sleep 600; }'
	assert_json '[.[].exit_status] == [0, 0, 0, 143]' -s
}

@test "-r with -I prints each run's intervals, and one summary" {
	run -0 hstat --format=json -r 2 -I 600000 --summary -e cs true
	assert_json '[.[].kind] == ["interval", "interval", "summary"]' -s
	# Every row has the noise field, so that a script finds its columns.
	run -0 hstat -x, -r 2 -I 600000 --summary -e cs true
	assert_equal "$(grep -cE '^[^,]+,[0-9]+,,cs(:u)?,[0-9.]+%,' <<<"$output")" 3
}

@test "-r shows its progress on a terminal, and only there" {
	need script
	run -0 on_terminal 'hstat -r 3 -e cs true' </dev/null
	assert_matches "$output" $'run 1 of 3.*run 2 of 3.*run 3 of 3] \r\e\\[K'
	run -0 hstat -r 3 -e cs true
	refute_contains "$output" 'run 1'
}

@test "--pre and --post surround each run, uncounted" {
	need_tracepoints
	run -0 hstat -x, -r 2 -e "$WRITES" --pre 'echo pre >>log' --post 'echo post >>log' sh -c 'echo run >>log'
	assert_equal "$(paste -sd' ' log)" 'pre run post pre run post'
	assert_equal "${output%%,*}" 1
	run -1 hstat -e cs --post 'touch after' false
	[ ! -e after ]
}

@test "a hook that fails gives 125, and loses no counts" {
	refused "--pre 'exit 3' failed with status 3" -e cs --pre 'exit 3' touch ran
	[ ! -e ran ]
	run -125 hstat -x, -e cs --post false true
	assert_matches "${lines[0]}" '^[0-9]+,,cs'
	run -125 --separate-stderr hstat --format=json -r 5 -e cs --pre 'mkdir once' true
	assert_json '.warnings | any(contains("1 of 5 runs"))'
}

@test "SIGTERM during a hook ends it, and the command never starts" {
	run -143 hstat -e cs --pre 'kill $PPID; exec sleep 600' touch ran
	[ ! -e ran ]
}

@test "--sync flushes before each run" {
	need strace
	# The call is not carried out: it could take minutes on a busy machine.
	run -0 strace -o trace -e trace=sync -e inject=sync:retval=0 hstat -S -r 3 -e cs true
	assert_equal "$(grep -c '^sync()' trace)" 3
}
