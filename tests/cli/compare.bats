# SPDX-License-Identifier: BSD-2-Clause
# --compare, --save, --baseline and --fail-if on this kernel. dd makes a known number of writes.
load ../lib/common
load ../machines/machines

WRITES=syscalls:sys_enter_write
FIXTURE=$TOP/tests/saved/version-1.json

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

writes() {
	echo "dd if=/dev/zero of=/dev/null status=none count=$1"
}

# refused PART OPTION...: hstat exits 125 with that in its message, and runs nothing.
refused() {
	run -125 --separate-stderr hstat -e task-clock "${@:2}"
	assert_contains "$stderr" "$1"
	[[ ! -e ran ]]
}

@test "commands take turns, after their warm-up, ten times by default" {
	run -0 hstat -e task-clock --compare 'sh -c "printf a >>log"' 'sh -c "printf b >>log"' --warmup 2
	assert_equal "$(<log)" "$(printf 'ab%.0s' {1..12})"
	assert_contains "$output" 'A  10 runs: sh -c "printf a >>log"'
}

@test "a warm-up ends, though the runs after it do not" {
	run -143 --separate-stderr hstat --format=json -e cs --warmup 2 -r 0 sh -c '
		echo >>runs; [ "$(wc -l <runs)" -lt 4 ] || { kill $PPID; exec sleep 600; }'
	assert_json '[.[].exit_status] == [0, 143]' -s
}

@test "each later command is compared with the first" {
	need_tracepoints
	run -0 --separate-stderr hstat -e $WRITES -r 3 --format=json \
		--compare "$(writes 200)" "$(writes 250)" "$(writes 200)"
	assert_schema "$output" hstat-compare
	assert_json '[.pairs[] | [.before, .after, (.changes[] | select(.kind == "event" and .pmu == null)
		| .finding, .percent.value, .percent.low, .difference.high)]]
		== [["A", "B", "changed", 25, 25, 50], ["A", "C", "same", 0, 0, 0]]'
	assert_json '.sides[1].series[] | select(.kind == "event") | .values == [250, 250, 250]'
}

@test "the table has means, spreads, changes, intervals, noise and outliers" {
	need_tracepoints
	# The sixth run of B makes 100 more writes.
	cat >b <<-END
		mkdir \$(( \$(ls -d [0-9] 2>/dev/null | wc -l) + 1 ))
		[ -d 6 ] && exec $(writes 300)
		exec $(writes 200)
	END
	run -0 hstat -e $WRITES --no-inherit -r 6 --compare "$(writes 200)" 'sh b'
	# B has a mean of 650/3 and a deviation of 100/sqrt(6); t is 2.571 at 5 degrees of freedom.
	assert_matches "$output" \
		"$WRITES +200 +0.0% +216.7 +18.8% +\+8.3% +\[-13.1%, \+29.8%\] +within noise; outlier in B: run 6"
}

@test "--metric-only takes -r in a comparison" {
	run -0 hstat -e task-clock --metric-only -r 3 --compare true true
	assert_matches "$output" 'B  3 runs.* cpus_utilized '
	refute_contains "$output" task-clock
}

@test "words are split without a shell, and the command's output is dropped" {
	printf '%s\n' '#!/bin/sh' 'printf "<%s>" "$@" >>words; echo out; cat; echo err >&2' >show
	chmod +x show
	run -0 --separate-stderr hstat -e task-clock -r 1 --compare "./show 'a  b' c\\ d \"\$HOME\" * ''" true <<<in
	assert_equal "$(<words)" '<a  b><c d><$HOME><*><>'
	assert_equal "$output" ''
	assert_equal "${stderr_lines[0]}" err
	assert_contains "$stderr" 'One run says nothing of noise'
}

@test "a command that fails stops the comparison, and nothing is saved" {
	run -7 hstat -e task-clock --save f --compare 'sh -c "echo >>log"' 'sh -c "exit 7"'
	assert_contains "$output" "'sh -c \"exit 7\"' failed with status 7"
	assert_equal "$(wc -l <log)" 1
	run -127 hstat -e task-clock --save f --compare true no-such-program
	run -3 hstat -e task-clock --save f -r 2 -- sh -c 'mkdir once 2>/dev/null && exit 3; exit 0'
	run -130 hstat -e task-clock --save f --compare true 'sh -c "kill -INT \$PPID \$\$"'
	[[ ! -e f ]]
}

@test "a signal that comes just after a run stops the comparison too" {
	need strace
	run -143 strace -o /dev/null -e inject=wait4:signal=TERM:when=1 \
		hstat -e cs --compare true 'touch ran'
	assert_contains "$output" interrupted
	[[ ! -e ran ]]
}

@test "a terminal gets a progress line, and a pipe does not" {
	need script
	TERM=xterm run -0 script -qec "hstat -e task-clock -r 2 --warmup 1 --compare true true" /dev/null
	assert_contains "$output" '[warm-up 2 of 2]'
	assert_contains "$output" '[run 4 of 4]'
	run -0 hstat -e task-clock -r 2 --compare true true
	refute_contains "$output" 'run 4 of 4'
}

@test "mistakes are found before anything runs" {
	refused 'did you mean task-clock?' --fail-if 'task-clok > 1' touch ran
	refused 'nothing to compare with' --fail-if 'task-clock > +1%' touch ran
	refused 'needs a sign' --fail-if 'task-clock > 1%' touch ran
	refused '| needs a shell' --compare 'touch ran' 'ls | wc'
	refused 'needs commands' --compare
	refused 'whole runs' -I 100 --compare 'touch ran' true
	refused 'cannot print a comparison' -x, --compare 'touch ran' true
	refused 'up to 100000 runs' -r 0 --save f touch ran
	refused 'cannot write no/f' --save no/f touch ran
	refused 'Is a directory' --save . touch ran
	refused 'make a baseline with --save' --baseline f touch ran
	hstat -e task-clock --quiet -r 1 --save two --compare true true
	refused 'the baseline has 2 commands, and this run has 1' --baseline two touch ran
	use_machine server
	refused 'needs two core types, and this machine shows 1' --compare 'touch ran'
}

@test "an ordinary run keeps its report, and is saved and gated" {
	need_tracepoints
	# shellcheck disable=SC2046
	run -0 hstat -x, -e $WRITES -r 2 --warmup 1 --save f --fail-if "$WRITES > 100" $(writes 100)
	assert_matches "$output" "^100,,$WRITES,"
	# shellcheck disable=SC2046
	run -123 hstat -e $WRITES --baseline f --fail-if "$WRITES > +9" $(writes 110)
	assert_contains "$output" "--fail-if '$WRITES > +9': $WRITES changed by +10.0"
	refute_contains "$output" warning
	# shellcheck disable=SC2046
	run -123 hstat -e $WRITES -I 1000 --fail-if "$WRITES >= 100" $(writes 100)
	assert_contains "$output" "$WRITES is 100"
}

@test "a gate may leave out any modifier that -e takes" {
	run -123 hstat -e page-faults:US --fail-if 'page-faults > 0' true
}

@test "a gate on a value works with no command, and on a running process" {
	need_root
	run -123 hstat -a -e cpu-clock --timeout 100 --fail-if 'cpu-clock > 1'
	run -0 hstat -a -A -e cpu-clock --timeout 100 --fail-if 'cpu-clock < 1'
	run -123 hstat -p $$ -e task-clock --timeout 100 --fail-if 'elapsed > 0'
}

@test "a failed gate leaves alone the baseline that it would have replaced" {
	hstat -e task-clock --quiet --save f true
	cp f before
	run -123 hstat -e task-clock --baseline f --save ./f --fail-if 'elapsed > 0' true
	assert_contains "$output" 'nothing is saved'
	cmp f before
	run -0 hstat -e task-clock --baseline f --save f --fail-if 'elapsed < 0' sleep 0
	assert_equal "$(jq -r '.sides[0].command' f)" 'sleep 0'
	refused 'would overwrite the baseline' --baseline f -o ./f touch ran
}

@test "a damaged, newer or foreign file is refused, and never overwritten" {
	local file
	head -c 900 "$FIXTURE" >short
	jq '.version = 2' "$FIXTURE" >newer
	jq '.sides[0].series[1].values += [1]' "$FIXTURE" >long
	echo 'int main;' >foreign
	sha256sum short newer long foreign >sums
	for file in 'short is damaged: line' 'newer is from a newer hstat' \
		'long is damaged: side 1: series 2: it has 4 values for 3 runs' \
		'foreign is not a file of saved runs'; do
		refused "$file" --baseline "${file%% *}" touch ran
		refused "will not overwrite it: $file" --save "${file%% *}" touch ran
	done
	sha256sum --quiet -c sums
}

@test "a file is replaced whole, or not at all" {
	hstat -e task-clock --quiet --save f true
	ln f old
	cp f before
	run -125 bash -c 'ulimit -f 1; exec hstat -e task-clock --quiet -r 100 --save f true'
	cmp f before
	hstat -e task-clock --quiet --save f sleep 0
	cmp old before
	assert_equal "$(echo f*)" f
}

@test "a baseline from another machine, with other events, is called out" {
	run -123 --separate-stderr hstat --format=json -e task-clock,cs --baseline "$FIXTURE" \
		--fail-if 'cs > +1%' true
	assert_schema "$output" hstat-compare
	assert_contains "$stderr" 'the baseline is from another machine: '
	assert_contains "$stderr" 'core_types was "cpu_atom 2-3; cpu_core 0-1"'
	assert_contains "$stderr" 'the baseline has other events: only it has work, '
	assert_matches "$stderr" 'the baseline has other events: it lacks .*cs'
	assert_json '.gates[0].outcome == "no-reference" and (.warnings | length) >= 3'
}

@test "the example of the saved format loads" {
	awk '/^```/ { inside = !inside; next } inside' "$TOP/docs/saved-runs.md" >f
	run -0 hstat -e task-clock --baseline f true
	assert_matches "$output" 'instructions +1,?001 '
}

@test "names stay text, and numbers ignore the locale" {
	need_comma_locale
	LC_ALL=de_DE.UTF-8 run -123 hstat -e task-clock -r 2 --save f --fail-if 'elapsed > 0.0000001' \
		--compare true $'true \e[2J\xff'
	refute_contains "$output" $'\e'
	assert_contains "$output" 'true \x1b[2J\xff'
	jq -e '.sides[1] | .command == "true \\x1b[2J\\xff" and .series[0].values[0] > 0' f
}

@test "a table that cannot be written is an error" {
	run -125 hstat -e task-clock -r 1 -o /dev/full --compare true true
	assert_contains "$output" 'No space left'
}
