#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# Tab completion, typed into real shells.

load ../lib/common
load ../machines/machines

setup() {
	need_plain_build
	need tmux hstat-top
	use_machine alderlake
	cd "$BATS_TEST_TMPDIR" || return
	mkdir a-folder
	ln -s "$HSTAT_BUILD/src/hstat" prog
}

teardown() {
	terminal kill-server 2>/dev/null || true
}

terminal() {
	tmux -S "$BATS_TEST_TMPDIR/tmux" -f /dev/null "$@" 3>&-
}

screen_has() {
	terminal capture-pane -p | grep -qF -- "$1"
}

# completes TYPED WANT: the @ is typed after the tab, so once it shows, the shell has answered.
completes() {
	terminal send-keys -l -- "$1"$'\t@'
	wait_until screen_has @
	run -0 terminal capture-pane -p
	assert_matches "$output" "> $2[ ,/]?@"
	terminal send-keys C-u C-l
	wait_until eval '! screen_has @'
}

completes_everything() {
	wait_until screen_has 'ready>'
	completes 'hstat -e instruc' 'hstat -e instructions'
	completes 'hstat -ae cycles,branch-mi' 'hstat -ae cycles,branch-misses'
	completes 'hstat --event=cycles:u,topdown-ret' 'hstat --event=cycles:u,topdown-retiring'
	completes 'hstat -M tma_reti' 'hstat -M tma_retiring'
	completes 'hstat --hybrid-m' 'hstat --hybrid-merge'
	completes 'hstat --function main,./prog:report_chec' 'hstat --function main,./prog:report_check'
	completes 'hstat --format=prom' 'hstat --format=prometheus'
	completes 'hstat --pin cpu_a' 'hstat --pin cpu_atom'
	completes 'hstat --cputype p,gracem' 'hstat --cputype p,gracemont'
	completes 'hstat --event-dir a-f' 'hstat --event-dir a-folder'
	completes 'hstat -e cycles:u --format=json sha256s' 'hstat -e cycles:u --format=json sha256sum'
	completes 'hstat -a cat -e a-f' 'hstat -a cat -e a-folder'
	completes 'hstat-top --by thr' 'hstat-top --by thread'
	completes 'hstat-top -e instruc' 'hstat-top -e instructions'
}

@test "bash completes options, events, metrics and the command" {
	cat >rc <<-END
		. /usr/share/bash-completion/bash_completion
		. '$TOP/contrib/completion/hstat'
		PATH='$PATH' PS1='ready> ' HISTFILE=
	END
	terminal new-session -d -x 200 bash --noprofile --rcfile rc
	completes_everything
}

@test "zsh completes options, events, metrics and the command" {
	need zsh
	cat >.zshrc <<-END
		fpath=('$TOP/contrib/completion' \$fpath)
		autoload compinit && compinit -u -D
		bindkey -e
		PATH='$PATH' PS1='ready> '
	END
	terminal new-session -d -x 200 env ZDOTDIR="$PWD" zsh -d
	completes_everything
}
