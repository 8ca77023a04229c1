#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# Every "$ hstat ..." line of the README and the manuals runs as written.

load ../lib/guest
load ../lib/dashboards

# The guest has no compiler, so the tutorial's "$ cc" lines run here.
build_tutorial() {
	local line
	mkdir tutorial
	ln -s "$TOP/examples" tutorial/
	while read -r line; do
		(cd tutorial && eval "$line" -D_GNU_SOURCE -finstrument-functions \
			'"$TOP/tests/functions/small-cores.c"')
	done < <(sed -n 's/^\$ cc /cc /p' "$TOP/docs/tutorial.md")
	rm tutorial/examples
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_tutorial
	# It stands for the reader's own program.
	cc -x c -o app - <<<'void parse(void) {} void solve(void) {} int main(void) { parse(); solve(); }'
	guest_boot --copy "$PWD/tutorial=/tutorial" --copy "$PWD/app=/app"
}

# The text of a page, without roff's escapes, and with continued lines joined.
plain() {
	sed -e 's/\\-/-/g; s/\\(aq/'\''/g; s/\\(dq/"/g; s/\\(ha/^/g; s/\\e/\\/g; s/^ *//' "$1" |
		sed -e ':more' -e '/\\$/{N; s/\\\n/ /; b more}'
}

# Each example, without a remark in brackets; a tab; and the events that the page shows in its output.
# The answer to a question in a table is an example too.
examples() {
	plain "$1" | awk '
		function flush() { if (command) print command "\t" events; command = events = "" }
		/^(\$ |\.EE|```|#+ [A-Z])/ { flush() }
		/^\$ (sudo )?hstat( |$)/ { command = $0; gsub(/^\$ (sudo )?|  +\(.*\)$/, "", command); next }
		/^\| .*\? \| `hstat .*` \|$/ { flush(); split($0, cell, "`"); command = cell[2]; flush() }
		command && match($0, /cpu_(atom|core)\/[a-z-]+\//) { events = events " " substr($0, RSTART, RLENGTH) }
		END { flush() }'
}

# run_examples FILE: in order, in one folder. Adds their number to $ran.
run_examples() {
	local command events event
	while IFS=$'\t' read -r -u 4 command events; do
		run guest_sh "${1##*/}.d" "$command" <<<'mkdir -p "$1"; cd "$1"; ln -sf /app .; eval "$2" 2>&1'
		((status == 0)) || fail "$1: '$command' gave status $status" "$output"
		for event in $events; do
			assert_contains "$output" "$event"
		done
		ran=$((ran + 1))
	done 4< <(examples "$1")
}

@test "the examples of the man pages run" {
	local page ran=0
	for page in "$TOP"/man/*.1; do
		run_examples "$page"
	done
	((ran > 0))
}

@test "the exporter starts as its man page shows" {
	[ -x "$HSTAT_BUILD/src/hstat-exporter" ] || unavailable "built without the exporter"
	run -0 guest_sh "$(plain "$TOP/man/hstat-exporter.1" | grep '^hstat-exporter --')" <<-'END'
		ip link set lo up
		eval "exec $1" 2>exporter.log &
		wait_until grep -q http:// exporter.log
		wget -qO- http://127.0.0.1:9747/metrics
		kill $!
		wait $!
	END
	assert_contains "$output" 'hstat_events_total{event="instructions",pmu="cpu_atom"'
}

@test "the examples of the README run" {
	local ran=0
	run_examples "$TOP/README.md"
	((ran > 0))
}

@test "the examples of the docs run" {
	local page ran=0
	for page in "$TOP"/docs/*.md; do
		[[ $page == */tutorial.md ]] || run_examples "$page"
	done
	((ran > 0))
}

# step HEADING N: run the "$ hstat" lines of that block of the tutorial.
step() {
	local commands
	commands=$(recipe tutorial "$1" "$2" | sed -n 's/^\$ hstat /hstat /p' | grep .) || return
	guest_sh "$commands" <<<'cd /tutorial; eval "$1" 2>&1'
}

# blur() touches 64 new pages in each of its 10 calls, and once it is mended, in the first alone.
@test "the tutorial leads from a slow run to the function at fault, and to a gate" {
	local faulty mended
	run -0 step "Why are some runs slow?" 1
	# The scheduler chooses the core types, and the shares of two runs add up in any case.
	near "$(awk '$1 == "time" { sum += $3 + $4 } END { print sum }' <<<"$output")" 200 0.2

	run -0 step "How much does the core type matter?" 1
	assert_matches "$output" 'ipc +0\.50[0-9]* +[0-9.]+% +(2\.00|1\.99)'

	run -0 step "Which function is at fault?" 1
	assert_matches "$output" 'draw +E +10 +[~0-9.]+ +[~0-9]+ +6\.[0-9]+'
	assert_matches "$output" 'blur +E +10 +[~0-9.]+ +[~0-9]+ +64\b'

	run -0 step "Does the fix help?" 1
	read -r faulty mended < <(awk '$1 == "page-faults" { print $2, $4 }' <<<"$output")
	near $((faulty - mended)) $((9 * 64)) 1

	run -0 step "How does it stay fixed?" 1
	run -0 step "How does it stay fixed?" 2
	assert_contains "$output" "passed  --fail-if"
	run -123 step "How does it stay fixed?" 3
	assert_contains "$output" "FAILED  --fail-if"
}
