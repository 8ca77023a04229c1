#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# hstat-top in a real terminal, on this kernel. tests/guest/top.bats checks its numbers.
# shellcheck disable=SC2154 # bats's run sets stderr

load ../lib/common

setup() {
	[ -x "$HSTAT_BUILD/src/hstat-top" ] || unavailable "built without hstat-top"
	cd "$BATS_TEST_TMPDIR" || return
	actors=()
}

# hstat-top is killed first, since a hangup can leave its leak check waiting for ever.
teardown() {
	kill -KILL "$(top_pid 2>/dev/null)" 2>/dev/null || true
	terminal kill-server 2>/dev/null || true
	((${#actors[@]} == 0)) || kill "${actors[@]}"
}

need_counting() {
	need tmux
	need_bpf
	run bpf-probe tasks
	((status != 1)) || skip "$output"
}

terminal() {
	tmux -u -S "$BATS_TEST_TMPDIR/tmux" -f /dev/null "$@" 3>&-
}

screen() {
	terminal capture-pane -p "$@"
}

shows() {
	screen | grep -qE -- "$1"
}

hides() {
	! shows "$1"
}

press() {
	terminal send-keys "$@"
}

# actor STEP...: a task that wakes often, and so is in every frame.
actor() {
	act "$@" await never 3>&- &
	actors+=($!)
}

# start [VARIABLE=VALUE]... COMMAND...: in a shell that then prints its status.
start() {
	terminal new-session -d -x 100 -y 24 env PS1='ready> ' LC_ALL=C.UTF-8 bash --norc
	wait_until shows '^ready>'
	press "clear; stty -g >before; env $*; echo status \$?" Enter
}

assert_terminal_is_restored() {
	wait_until shows "status $1"
	assert_equal "$(terminal display -p '#{alternate_on} #{cursor_flag}')" '0 1'
	rm -f after
	press 'stty -g >draft; mv draft after' Enter
	wait_until test -e after
	cmp before after
}

top_pid() {
	pgrep -x -P "$(terminal display -p '#{pane_pid}')" hstat-top
}

@test "keys change the grouping, the order and the filter, pause, and show help" {
	need_counting
	actor name "top$$-b" thread [ name "top$$-c" await never ]
	actor name "top$$-a"
	start hstat-top -I 200
	wait_until shows '^PROCESS +PID +CPU %'
	press / "TOP$$-x" BSpace Enter
	wait_until shows "^top$$-b +${actors[0]} "
	wait_until shows 'by process: 2 '

	press t
	wait_until shows 'by thread: 3 '
	press Space '<' Left
	wait_until shows '^PAUSED .* sort: \+thread'
	assert_equal "$(screen | grep -o "^top$$-." | cut -d- -f2 | xargs)" 'a b c'
	press r
	wait_until shows 'sort: -thread'
	assert_equal "$(screen | grep -o "^top$$-." | cut -d- -f2 | xargs)" 'c b a'

	press h
	wait_until shows 'Reverse the order'
	press x Space Escape
	wait_until shows '^h: help'
	hides PAUSED
	press c
	wait_until shows '^CGROUP +CPU %'
	press q
	assert_terminal_is_restored 0
}

@test "hostile names stay text, at any size of the terminal" {
	need_counting
	actor name $'t'"$$"$'\e[2J\xff\n'
	actor name "t$$漢字"
	start hstat-top -I 100 --match "t$$" --sort pid -e page-faults,context-switches
	wait_until shows "^t$$"'\\x1b\[2J\\xff\\x0a +'"${actors[0]} "
	wait_until shows "^t$$漢字 +${actors[1]} "
	shows 'context-switches'

	# The column that is sorted by stays, and no number is cut short.
	terminal resize-window -x 20 -y 12
	wait_until shows '^PROCESS +PID *$'
	wait_until shows "^t.* ${actors[1]} *$"
	terminal resize-window -x 2 -y 2
	wait_until shows '^PR$'
	terminal resize-window -x 120 -y 30
	wait_until shows 'page-faults +context-switches'
}

@test "the terminal is restored after a signal, a crash and a stop" {
	need_counting
	start hstat-top
	wait_until shows ^PROCESS
	press C-z
	assert_terminal_is_restored 147
	press 'clear; fg; echo status $?' Enter
	wait_until shows ^PROCESS
	press C-c
	assert_terminal_is_restored 0

	press 'clear; ulimit -c 0; hstat-top; echo status $?' Enter
	wait_until shows ^PROCESS
	kill -ABRT "$(top_pid)"
	assert_terminal_is_restored 134
}

@test "it ends with its terminal, and NO_COLOR takes the colours away" {
	need_counting
	local colour=$'\e\\[(3|9)[0-7]m' pid
	start hstat-top
	wait_until shows ^PROCESS
	screen -e | grep -qE "$colour"
	press q
	wait_until shows 'status 0'

	# A hangup sends SIGCONT, which can cancel the SIGSTOP that the leak check waits for at exit.
	press 'clear; NO_COLOR=1 ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 hstat-top' Enter
	wait_until shows ^PROCESS
	run -1 grep -E "$colour" <(screen -e)
	pid=$(top_pid)
	terminal kill-server
	wait_until eval "! grep -qs '^State:.[RSD]' /proc/$pid/status"
}

@test "a pipe gets plain frames" {
	need_counting
	actor name "top$$"
	run -0 --separate-stderr hstat-top -I 100 --interval-count 3 --limit 1
	assert_equal "$(grep -c '^PROCESS ' <<<"$output")" 3
	assert_matches "$output" $'\n[0-9]+ others? '
	refute_contains "$output" $'\e'
	run -0 --separate-stderr hstat-top -I 100 --interval-count 2 --format=json --by thread
	assert_schema "$output" hstat-top
	assert_equal "${#lines[@]}" 2
}

@test "bad options are refused, with what would do" {
	run -125 hstat-top --by user
	assert_contains "$output" 'use process, thread or cgroup'
	run -125 hstat-top --format csv
	assert_contains "$output" 'use text or json'
	run -125 hstat-top -I 1
	assert_contains "$output" 10
	need_counting
	run -125 hstat-top --once --sort nothing
	assert_contains "$output" 'the columns are process, pid, cpu-percent'
}
