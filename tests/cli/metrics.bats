# SPDX-License-Identifier: BSD-2-Clause
# -M and --metric-file on software events, and their errors.
# shellcheck disable=SC2016,SC2154 # jq's variables; bats's run sets stderr

load ../lib/common
load ../machines/machines

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# metric_file EXPRESSION: m.json, with the one metric m.
metric_file() {
	jq -n --arg expr "$1" '{metrics: [{name: "m", expr: $expr, unit: "things"}]}' >m.json
}

@test "a metric's value follows from its events' counts" {
	metric_file '2 * page-faults + max(minor-faults, 1) / 4'
	run -0 --separate-stderr hstat --format=json --metric-file m.json -M M true
	assert_json '(2 * total("page-faults").value + total("minor-faults").value / 4) as $want |
		metric("m"; null) | .unit == "things" and (.value | near($want; 1e-9))'
	assert_schema
}

@test "a metric prints beside its first event, as in perf" {
	metric_file '0 * page-faults + 12.5'
	run -0 hstat -x, --metric-file m.json -M m true
	assert_matches "$output" '^[0-9]+,,page-faults(:u)?,[0-9]+,100.00,12.5,things  m$'
}

@test "a metric uses the counter that -e already has" {
	metric_file 'page-faults'
	run -0 --separate-stderr hstat --format=json -e page-faults --metric-file m.json -M m true
	assert_json '(.counters | length) == 1 and metric("m"; null).value == .counters[0].value'
}

@test "duration is each interval's own length, and constants are the machine's" {
	metric_file 'duration * #num_cpus'
	run -0 --separate-stderr hstat --format=json -p $$ -I 20 --interval-count 3 \
		--metric-file m.json -M m
	assert_json '(.elapsed_ns / 1e9 * $cpus) as $want | metric("m"; null).value | near($want; 1)' \
		--argjson cpus "$(getconf _NPROCESSORS_ONLN)"
}

@test "a zero divisor gives no value, and says so" {
	metric_file 'page-faults / dummy'
	run -0 --separate-stderr hstat --format=json --metric-file m.json -M m true
	assert_json 'metric("m"; null).value == null'
	assert_contains "$output" 'divides by zero'
}

@test "numbers in a metric file do not depend on the locale" {
	need_plain_build # glibc's newlocale() leaks when LOCPATH is set
	need_comma_locale
	metric_file '0 * page-faults + 1.5'
	LC_ALL=de_DE.UTF-8 run -0 --separate-stderr hstat --format=json --metric-file m.json -M m true
	assert_json 'metric("m"; null).value == 1.5'
}

@test "a bad file stops hstat before the command runs, even if no metric is asked for" {
	metric_file '1 + (m'
	run -125 hstat --metric-file m.json -e page-faults touch ran
	assert_contains "$output" 'm.json: metric 1 (m): column 7: expected a closing parenthesis'
	metric_file '1 + m'
	run -125 hstat --metric-file m.json -M m touch ran
	assert_contains "$output" 'refers to itself'
	run -125 hstat --metric-file absent.json -M m touch ran
	assert_contains "$output" 'absent.json: No such file'
	[ ! -e ran ]
}

@test "a misspelt core type stops hstat, and another machine's does not" {
	use_machine alderlake
	echo '{"metrics": [{"name": "m", "expr": "cycles"}, {"name": "m", "expr": "branches", "pmu": "bgi"}]}' >m.json
	run -125 hstat --metric-file m.json -M m --explain -a
	assert_contains "$output" "m.json: metric 2 (m): \"pmu\": no known machine has a core type 'bgi'"
	sed -i s/bgi/a76/ m.json
	run -0 hstat --metric-file m.json -M m --explain -a
	assert_contains "$output" cycles
	refute_contains "$output" branches
}

@test "an unknown metric suggests the nearest" {
	run -125 hstat -M memory_bandwith true
	assert_contains "$output" 'did you mean memory_bandwidth?'
}

@test "--topdown without a core PMU is an error" {
	use_machine vm
	run -125 hstat --topdown true
	assert_contains "$output" 'no core PMU'
}

@test "--list shows a file's metrics beside the built-in ones" {
	use_machine rig
	metric_file 'slots / cycles'
	run -0 hstat --metric-file m.json --list=m
	assert_matches "$output" '^m +metric +cpu_core '
	run -0 hstat --list=TopdownL1
	assert_matches "$output" 'tma_retiring +metric +cpu_atom,cpu_core '
}

@test "the default run asks neither libpfm4 nor Intel's files whether the cores have top-down" {
	need strace
	mkdir perfmon
	for machine in rk3588 alderlake zen4; do
		use_machine $machine
		strace -o calls -e trace=%file hstat --event-dir perfmon -o report true
		assert_contains "$(<calls)" "$HSTAT_SYSFS"
		refute_contains "$(<calls)" libpfm
		refute_contains "$(<calls)" mapfile
	done
}

@test "the manual's example file loads, and names only real events" {
	use_machine alderlake
	sed -n '/^```json/,/^```$/{/```/!p}' "$TOP/docs/metrics.md" >example.json
	run -0 hstat --metric-file example.json -M Mine --explain -a
	assert_contains "$output" 'slots_used'
}

@test "the manual names every built-in metric" {
	for machine in alderlake zen4; do
		use_machine $machine
		run -0 hstat --list
		names=$(awk '$2 == "metric" { print $1 }' <<<"$output")
		assert_contains "$names" tma_retiring
		for name in $names; do
			grep -qw "$name" "$TOP"/docs/{metrics,core-types}.md || fail "not in the manual: $name"
		done
	done
}
