#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# The command: what it inherits, exit statuses and signals.

load ../lib/common
load ../lib/background

counted() {
	assert_json '.totals[0].value > 0'
}

@test "the exit status is the command's own, in every mode" {
	local mode
	for mode in -n '-I 10' '-I 10 --interval-count 1' '--timeout 600000' '-r 2' '-D 600000' --quiet; do
		read -ra mode <<<"$mode"
		run -0 hstat "${mode[@]}" -e cs true
		run -7 hstat "${mode[@]}" -e cs sh -c 'sleep 0.05; exit 7'
		run -137 hstat "${mode[@]}" -e cs sh -c 'kill -KILL $$'
	done
}

@test "a killed command is named, and its counts are printed" {
	run -143 --separate-stderr hstat --format=json -e task-clock sh -c 'kill $$'
	assert_equal "$stderr" 'sh: Terminated'
	assert_json '.exit_status == 143'
	counted
}

@test "a command that cannot run gives 127 or 126, and no counts" {
	run -127 hstat -e cs no-such-command
	assert_equal "${lines[0]}" "hstat: cannot run 'no-such-command': No such file or directory"
	assert_equal "${#lines[@]}" 2
	run -127 hstat -e cs 'echo hello'
	assert_contains "$output" 'sh -c'
	touch plain
	run -126 hstat -r 3 -e cs ./plain
	assert_equal "${#lines[@]}" 2
	run -126 hstat -e cs /
	run -127 hstat -x, -e cs sh -c 'exit 127'
	assert_matches "$output" '^[0-9]+,,cs'
}

@test "after hstat's own failure the command has not run" {
	run -125 hstat -e no-such-event touch ran
	run -125 hstat -e cs -o no/such/folder touch ran
	run -125 hstat -e cs --log-fd 99 touch ran
	run -125 hstat -e cs --control fifo:missing touch ran
	run -125 hstat -e cs -p 2147483647 touch ran
	[ ! -e ran ]
}

@test "a failure to start or to wait gives 125, and leaves no command behind" {
	need strace
	local call
	for call in socketpair clone signalfd4 sendto timerfd_create timerfd_settime; do
		run -125 strace -o trace -e "inject=$call:error=ENOMEM" hstat -I 10 -e cs sleep 600
		assert_contains "$output" 'Cannot allocate memory'
	done
}

@test "hstat sleeps from the command's release to its end" {
	need strace
	run -0 strace -o trace hstat -e cs sh -c 'until grep -q "^p*poll(" trace; do sleep 0.02; done'
	assert_matches "$(grep -A2 '^sendto' trace | cut -d'(' -f1 | paste -sd' ')" '^sendto waitid p?poll$'
}

@test "a failed write gives 125" {
	local format
	for format in --format=text '-x,' -j --format=csv --format=json; do
		run -125 hstat "$format" -o /dev/full -e cs true
		assert_contains "$output" 'No space left'
	done
	run -125 bash -c 'ulimit -f 0; hstat -e cs -o file true'
	assert_contains "$output" 'File too large'
	run -125 bash -c 'hstat -e cs true 2>&-'
}

@test "a standard error that nobody reads gives 125, and no signal; only -v may be lost" {
	local words reader writer
	mkfifo pipe
	# shellcheck disable=SC2094 # the reader is only there to let the writer open
	exec {reader}<>pipe {writer}>pipe {reader}<&-
	for words in 'true' '--no-such-option' '-D 600000 -o file true' '--compare -r 2 true true'; do
		run -125 env --default-signal=PIPE bash -c "exec hstat -e cs $words 2>&$writer"
	done
	run -125 env --default-signal=PIPE bash -c "exec hstat --help >&$writer"
	run -0 env --default-signal=PIPE bash -c "exec hstat -e cs -v -x, -o file true 2>&$writer"
	assert_contains "$(<file)" ',,cs,'
}

@test "an error before counting starts leaves the file of -o as it was" {
	local words
	echo 'old counts' >file
	for words in '-I 10 --interval-clear' '--control nonsense' '--control fifo:missing' \
		'-p 2147483647' '--pre false' '--format=json --pre false' '--compare --pre false true'; do
		# shellcheck disable=SC2086
		run -125 hstat -e cs -o file $words true
		assert_equal "$(<file)" 'old counts'
	done
}

@test "the file of -o is emptied before the command runs, and by an empty listing" {
	seq 10000 >file
	run -0 hstat -e cs --format=json -o file wc -c file
	assert_equal "$output" '0 file'
	assert_schema "$(<file)"
	seq 10000 >file
	hstat --list=no-such-event -o file
	assert_equal "$(<file)" "$(hstat --list=no-such-event)"
}

@test "no output may be one of the inputs, or another output, by any name" {
	local option metrics='{"metrics":[{"name":"m","expr":"cs"}]}'
	echo "$metrics" >m.json
	ln -s m.json link
	cp /bin/true program
	for option in -o --save; do
		refused "$option would overwrite the --metric-file" --metric-file m.json -M m $option link true
		refused "$option would overwrite the command" -e cs $option program ./program
	done
	refused 'would overwrite the --metric-file' --metric-file m.json --list -o ./m.json
	refused 'name the same file' -e cs -o new --save ./new true
	assert_equal "$(<m.json)" "$metrics"
	cmp program /bin/true
}

@test "when the reader of intervals goes, hstat ends, and takes the command with it" {
	run -125 bash -c 'set -o pipefail
		hstat -I 5 -e cs --format=json sh -c "echo \$\$ >pid; exec sleep 600" | { until [ -s pid ]; do read -r; done; }'
	assert_contains "$output" 'Broken pipe'
	has_ended "$(<pid)"
}

@test "--strict gives 123 for a missing count, after the report" {
	run -0 hstat --strict -e cs true
	# No PMU has a software event with this number.
	run -0 hstat -x, -e cs,software/config=999/ true
	run -123 hstat --strict -x, -e cs,software/config=999/ true
	assert_contains "$output" '<not supported>'
	run -123 hstat --strict --quiet -I 10 -e software/config=999/ sleep 0.05
	run -7 hstat --strict -e software/config=999/ sh -c 'exit 7'
}

@test "the command inherits what hstat did: descriptors, signals, limits, affinity, environment" {
	local look='grep -E "^(Sig(Blk|Ign)|Cpus_allowed:)" /proc/self/status; ulimit -Sn; ls /proc/self/fd; env'
	local from=(env --ignore-signal=HUP --block-signal=USR1 prlimit --nofile=77: taskset -c 0)
	mkfifo ctl ack
	run -0 "${from[@]}" sh -c "$look"
	local want=$output
	run -0 "${from[@]}" hstat -o report --control fifo:ctl,ack -I 10000 -d sh -c "$look"
	assert_equal "$(grep -v '^hstat: ' <<<"$output")" "$want"
	run -0 "${from[@]}" hstat --quiet -e cs --pre "$look" true
	assert_equal "$output" "$want"
}

@test "an ignored SIGCHLD loses no status, and stays ignored for the command" {
	local from=(env --ignore-signal=CHLD --block-signal=TERM)
	run -1 "${from[@]}" hstat -e cs false
	assert_equal "$("${from[@]}" hstat --quiet -e cs grep '^Sig[BI]' /proc/self/status)" \
		"$("${from[@]}" grep '^Sig[BI]' /proc/self/status)"
}

@test "the soft limit on open files is raised as needed, and the hard one is named" {
	local many
	many=$(printf 'cs,%.0s' {1..100})
	run -0 prlimit --nofile=20: hstat -x, -e "$many" true
	assert_equal "${#lines[@]}" 100
	run -0 prlimit --nofile=20: hstat -x, -e "{${many}cs}" true
	assert_equal "${#lines[@]}" 101
	run -125 prlimit --nofile=20:20 hstat -x, -e "$many" true
	assert_contains "$output" 'ulimit'
}

@test "the command has standard input and output, unless a report owns the output" {
	run -0 --separate-stderr hstat -e cs cat <<<hello
	assert_equal "$output" hello
	run -0 --separate-stderr hstat -e cs --format=json --pre 'echo before' --post 'echo after' cat <<<hello
	assert_equal "$stderr" $'before\nhello\nafter'
	assert_json '.kind == "total"'
	run -0 --separate-stderr hstat -e cs --format=json -o report cat <<<hello
	assert_equal "$output" hello
}

@test "a closed standard descriptor stays closed for the command, and no file takes its place" {
	# The warning about the timeout cannot be written.
	run -125 bash -c 'hstat -x, -e cs --timeout 99 -o report true 2>&-'
	refute_contains "$(<report)" timeout
	hstat -x, -e cs -o report sh -c '[ -e /proc/$$/fd/2 ] || touch closed' 2>&-
	[ -e closed ]
}

@test "SIGTERM goes on to the command, and the counts are printed" {
	hstat_start --format=json -e task-clock sh -c 'touch ready; exec sleep 600'
	wait_until test -e ready
	kill -TERM "$hstat"
	hstat_wait 143
	counted
	hstat_start --format=json -e task-clock sh -c 'trap "exit 9" TERM; touch trapped; while :; do sleep 0.02; done'
	wait_until test -e trapped
	kill -TERM "$hstat"
	hstat_wait 9
	counted
}

@test "the other signals that would end hstat go on to the command too" {
	local signal
	for signal in HUP QUIT USR1 USR2; do
		rm -f ready
		hstat_start --format=json -e task-clock env --default-signal \
			sh -c "trap 'exit 9' $signal; touch ready; while :; do sleep 0.02; done"
		wait_until test -e ready
		kill -$signal "$hstat"
		hstat_wait 9
		counted
	done
}

@test "under nohup, SIGHUP ends nothing" {
	run -0 --separate-stderr nohup hstat --format=json -e cs -r 3 sh -c 'kill -HUP $PPID $$; echo >>runs'
	assert_equal "$(wc -l <runs)" 3
}

@test "SIGTERM reaches a command that is stopped" {
	hstat_start -e cs sh -c 'echo $$ >pid; kill -STOP $$; sleep 600'
	wait_until test -s pid
	wait_until grep -q '^State:.T' "/proc/$(<pid)/status"
	kill -TERM "$hstat"
	hstat_wait 143
}

@test "with no command, a signal prints the counts and exits 0" {
	local signal
	for signal in INT TERM ALRM ABRT HUP QUIT USR1 USR2; do
		hstat_start --format=json -e task-clock -p $$
		kill -$signal "$hstat"
		hstat_wait 0
		assert_json '.kind == "total"'
	done
	hstat_start --format=json -I 600000 -e task-clock -p $$
	kill -INT "$hstat"
	hstat_wait 0
	assert_json '.kind == "interval"'
}

@test "SIGINT stops a background job too, which starts with it ignored" {
	background hstat --format=json -I 10 -e task-clock -p $$ >stdout 2>stderr
	hstat=$!
	wait_until test -s stdout
	kill -INT "$hstat"
	hstat_wait 0
}

@test "SIGINT to hstat alone leaves the command to finish" {
	mkfifo go
	hstat_start --format=json -e task-clock sh -c 'read -r _ <go; exit 5'
	kill -INT "$hstat"
	hstat_tell ping
	echo >go
	hstat_wait 5
	counted
}

@test "SIGINT to hstat alone ends intervals at once, and spares the command" {
	mkfifo go
	hstat_start --format=json -I 600000 --summary -e task-clock sh -c 'read -r _ <go; : >alive'
	kill -INT "$hstat"
	hstat_wait 130
	assert_json '[.[].kind] == ["interval", "summary"]' -s
	timeout 60 sh -c 'echo >go'
	wait_until test -e alive
}

@test "Ctrl-C reaches both, and the status is the command's" {
	need script
	ctrl_c() {
		rm -f ready
		{ wait_until test -e ready && printf '\003' && wait_until test -s report; } |
			on_terminal "exec env --default-signal=INT hstat --format=json -o report -e task-clock $1"
	}
	run -130 ctrl_c "sh -c ': >ready; exec sleep 600'"
	output=$(<report) counted
	rm report
	run -4 ctrl_c "-I 600000 sh -c 'trap \"sleep 0.1; exit 4\" INT; : >ready; while :; do sleep 0.02; done'"
	output=$(<report) assert_json '.exit_status == 4'
}
