# SPDX-License-Identifier: BSD-2-Clause
# --param, --name, --diff, variables, and the events of a baseline. dd makes a known number of writes.
load ../lib/common
load ../machines/machines

WRITES=syscalls:sys_enter_write
DD='dd if=/dev/zero of=/dev/null status=none'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# refused PART OPTION...: hstat exits 125 with that in its message, and runs nothing.
refused() {
	run -125 --separate-stderr hstat "${@:2}"
	assert_contains "$stderr" "$1"
	[[ ! -e ran ]]
}

@test "each value is a side, with a line of its own" {
	need_tracepoints
	run -0 hstat -e $WRITES -r 2 --param n=3..1,10 --compare "$DD count={n}" --save f
	for n in 3 2 1 10; do
		assert_matches "$output" " n=$n +[0-9.]+ +[0-9.]+% +$n +0.0%"
	done
	run -0 --separate-stderr hstat -r 2 --param n=10,2 --compare "$DD count={n}0" --baseline f \
		--format=json
	assert_schema "$output" hstat-compare
	assert_json '[.pairs[] | [.before, .after, (.changes[] | select(.kind == "event" and .pmu == null)
		| .difference.value)]] == [["baseline n=10", "n=10", 90], ["baseline n=2", "n=2", 18]]'
	assert_json '.sides[-1].parameters == {n: "2"}'
	refused 'has no runs of n=7' --param n=7,1 --compare 'touch ran {n}' --baseline f
}

@test "every combination runs, and a value is filled in once" {
	run -0 --separate-stderr hstat -e cs -r 1 --format=json --param 'a=../x,{b}' --param b=-1..0 \
		--pre 'printf "<{b}" >>log' --name 'one {a}' \
		--compare 'sh -c "printf %s {a}{b}{}{c} >>log"' true
	assert_equal "$(<log)" '<-1../x-1{}{c}<0../x0{}{c}<-1{b}-1{}{c}<0{b}0{}{c}<-1<0<-1<0'
	assert_json '[.sides[].name] == ["one ../x b=-1", "one ../x b=0", "one {b} b=-1", "one {b} b=0",
		"B a=../x b=-1", "B a=../x b=0", "B a={b} b=-1", "B a={b} b=0"]'
}

@test "a leading variable is set for its side alone, and by no program" {
	need_tracepoints
	run -0 --separate-stderr hstat -e sched:sched_process_exec -r 1 --format=json \
		--compare 'A=1 B="x y" sh -c "echo $A$B $0 >>log" C=3' 'sh -c "echo none$A >>log"'
	assert_equal "$(<log)" $'1x y C=3\nnone'
	assert_json '.pairs[0].changes[] | select(.kind == "event") | .difference.value == 0'
}

@test "mistakes in sides are found before anything runs" {
	refused 'no command holds {n}' --param n=1..2 --compare 'touch ran {m}'
	refused 'fills the commands of --compare' --param n=1..2 touch ran '{n}'
	refused 'up to 256 sides' --param n=1..2000000000 --compare 'touch ran {n}'
	refused 'up to 256 sides' --param n=1..16 --param m=0..16 --compare 'touch ran {n}{m}'
	refused 'not from one whole number' --param n=0.5..2 --compare 'touch ran {n}'
	refused "'2' is given twice" --param n=1..3,2 --compare 'touch ran {n}'
	refused 'does not start with a name' --param 1..3 --compare 'touch ran {n}'
	refused 'has no values' --param n= --compare 'touch ran {n}'
	refused 'it runs nothing' --compare 'touch ran' 'A=1'
	refused '3 times, for 2 sides' --name a --name b --name c --compare 'touch ran' true
	refused "two sides are named 'B'" --name B --compare 'touch ran' true
	refused 'labels the sides' --name a touch ran
}

@test "two files are compared and gated, and nothing is counted" {
	need_tracepoints
	# shellcheck disable=SC2086
	for n in 100 110; do
		hstat --quiet -e $WRITES -r 2 --save $n.json $DD count=$n
	done
	run -123 no-perf-events hstat --diff 100.json 110.json --fail-if "$WRITES > +5%"
	assert_matches "$output" '100.json +spread +110.json'
	assert_contains "$output" "$WRITES changed by +10.0%"
	run -0 --separate-stderr hstat --diff 110.json 100.json --fail-if "$WRITES > +5%" --strict \
		--name old --name '=new, "x"' --format=csv
	python3 -c 'import csv, json, sys; json.dump(list(csv.DictReader(sys.stdin)), sys.stdout)' \
		<<<"$output" >rows
	output=$(<rows)
	assert_json 'map(select(.kind == "event" and .pmu == "")
		| [.record, .side, .reference, .mean, .difference, .outcome, .quality] | join("|")) ==
		["mean|old||110|||exact", "mean|\($new)||100|||exact", "change|\($new)|old||-10||exact",
		 "gate|\($new)||||passed|exact"]' --arg new "'=new, \"x\""

	jq '.sides[0].series[1].quality = "incomplete"' 100.json >marked.json
	run -0 hstat --diff 110.json marked.json
	run -123 hstat --diff 110.json marked.json --strict
	refused 'cs is not among' --diff 100.json 110.json --fail-if 'cs > 1'
	refused 'needs two files' --diff 100.json
	refused 'runs and counts nothing' --diff 100.json 110.json -r 3
	refused 'would overwrite' --diff 100.json 110.json -o ./110.json
}

@test "a baseline gives its events, filters and metrics to a run without -e" {
	need_tracepoints
	local names='[.sides[] | [.series[] | select(.kind != "time" and .pmu == null) | .name]] | unique'
	# shellcheck disable=SC2086
	hstat --quiet -e $WRITES --filter 'fd == 99' -e '{cs,minor-faults:u}' -M cpus_utilized --save f \
		$DD count=5
	# shellcheck disable=SC2086
	run -0 --separate-stderr hstat --format=json --baseline f --fail-if "$WRITES > 0" $DD count=9
	assert_equal "$stderr" ''
	assert_json "$names"' | length == 1 and (.[0] | index("minor-faults:u") and index("cpus_utilized"))'
	run -0 --separate-stderr hstat --format=json --baseline f -e major-faults true
	assert_json '[.sides[1].series[] | select(.kind == "event") | .name] | unique == ["major-faults"]'

	# The first release noted no request.
	for events in '-e cs,minor-faults:u,software/config=2/' ''; do
		# shellcheck disable=SC2086
		hstat --quiet $events --save new true
		jq 'del(.request)' new >old
		run -0 --separate-stderr hstat --format=json --baseline old true
		assert_json "$names | length == 1"
	done
	jq '.request.events = [{list: "no-such"}]' f >other
	refused 'counting the events of other, as there is no -e' --baseline other touch ran
}

@test "a gate on two files may name a core type" {
	local save=(scripted-hstat --quiet -e 'cycles,instructions' --per-core-type --save)
	use_machine rig
	SCRIPT='count * rate=100' "${save[@]}" old true 3</dev/null
	SCRIPT='count * rate=100; count cpu_atom/instr* rate=50' "${save[@]}" new true 3</dev/null
	run -0 hstat --diff old new --fail-if 'p/ipc < -1%' --fail-if 'P/instructions < -1%'
	run -123 hstat --diff old new --fail-if 'e/ipc < -1%'
	assert_contains "$output" 'ipc on E changed by -50.0%'
}
