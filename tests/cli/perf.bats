#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# Scripts written for perf: the link named perf, perf 7.3's input, and habits.

load ../lib/common
load ../lib/background
load ../machines/machines

setup_file() {
	mkdir "$BATS_FILE_TMPDIR/bin"
	ln -s "$HSTAT_BUILD/src/hstat" "$BATS_FILE_TMPDIR/bin/perf"
	PATH=$BATS_FILE_TMPDIR/bin:$PATH
}

# column N ARG...: that field of each row of -x@, without the :u of a user's fallback.
column() {
	hstat -x@ -o rows "${@:2}" >/dev/null || return
	grep @ rows | cut -d@ -f"$1" | sed 's/:u$//' | paste -sd' '
}

@test "perf --version has perf's form, with the dialect's version and hstat's name" {
	local words release
	release=$(hstat -V)
	assert_equal "$release" "$(hstat --version)"
	for words in --version -v -vv version 'version --build-options'; do
		# shellcheck disable=SC2086 # a list of words
		assert_equal "$(perf $words)" "perf version 6.12.0-${release/ /-}"
	done
	assert_equal "$(HSTAT_OPTIONS=--perf-dialect=7.3 perf --version)" "perf version 7.3.0-${release/ /-}"
	refused "'7' is not a dialect" --perf-dialect=7 true
}

@test "HSTAT_OPTIONS goes before the command line, and -v and --explain show it" {
	export HSTAT_OPTIONS="-e '{cs,faults}' -x ' '"
	assert_equal "$(column 3 -e task-clock true)" 'cs faults task-clock'
	run -0 perf stat -v true
	assert_contains "$output" "HSTAT_OPTIONS: $HSTAT_OPTIONS"
	HSTAT_OPTIONS='-e cs'
	run -0 hstat --explain true
	assert_equal "${lines[0]}" 'HSTAT_OPTIONS: -e cs'
	run -0 hstat --explain --format=json true
	assert_json '.hstat_options == "-e cs"'
	assert_schema
	HSTAT_OPTIONS=$' \t'
	run -0 hstat --explain true
	refute_contains "$output" HSTAT_OPTIONS
}

@test "a mistake in HSTAT_OPTIONS is named as such, and nothing runs" {
	HSTAT_OPTIONS='-e' refused 'HSTAT_OPTIONS: -e needs a value' touch ran
	HSTAT_OPTIONS='-a sleep 1' refused "HSTAT_OPTIONS: unexpected argument 'sleep'" touch ran
	HSTAT_OPTIONS="-e 'cs" refused "HSTAT_OPTIONS: a ' is not closed" touch ran
	HSTAT_OPTIONS=-j refused "exclude each other (HSTAT_OPTIONS is '-j')" -x, touch ran
	[ ! -e ran ]
}

@test "the hints that wrappers pass change nothing" {
	run -0 hstat --explain -M cpus_utilized true
	assert_equal "$(hstat --explain --metric-no-group --metric-no-merge --metric-no-threshold \
		--no-affinity --affinity --no-metric-no-group -M cpus_utilized true)" "$output"
}

@test "--hide-zero-events leaves out true zeros, and no row that is not supported" {
	assert_equal "$(column 3 --hide-zero-events -e faults,emulation-faults,software/config=99/ true)" \
		'faults software/config=99/'
}

@test "a time may have a unit" {
	local time
	run -0 hstat --format=json -I 0.02s --interval-count 1 -e cs -p $$
	assert_json '.since_start_ns >= 20e6'
	# The limit of 10 ms tells what each was taken for.
	for time in 9ms 0.009s 0.0001m; do
		refused 'below 10 ms' --timeout "$time" true
	done
	for time in 10ms 0.01s 1.001s 0.001m 1h; do
		run -0 hstat --explain --timeout "$time" -D 1s true
	done
	for time in s 1.5 0.0005s 1d 1ss 600h nans; do
		refused 'not a whole number of milliseconds' -I "$time" true
	done
}

@test "pids may be separated as pidof and pgrep separate them, in quotes or not" {
	background sleep 600
	local one=$!
	background sleep 600
	local two=$!
	run -0 hstat -p "$one $two" -e cs true
	assert_contains "$output" "process id '$one,$two'"
	run -0 hstat -t "$one"$'\n'"$two" -e cs true
	assert_contains "$output" "thread id '$one,$two'"
	run -0 hstat -p "$one" "$two" $$ -e cs true
	assert_contains "$output" "process id '$one,$two,$$'"
	run -127 hstat -e cs -p "$one" -- "$two"
	run -127 hstat -p "$one" -e cs "$two"
	printf '#!/bin/sh\nexit 7\n' >./2048
	chmod +x 2048
	PATH=$PWD:$PATH run -7 hstat -e cs -p "$one" 2048
}

@test "a subcommand of perf that fails as a command brings a hint" {
	run -1 hstat stat -e cycles true
	assert_contains "${lines[-1]}" "if you meant 'perf stat', leave that word out"
	run -127 hstat list
	assert_contains "${lines[-1]}" 'use hstat --list'
	run -127 hstat help
	assert_contains "${lines[-1]}" 'use hstat --help'
	run -0 hstat stat /
	refute_contains "$output" subcommands
	run -1 hstat -e cs stat /nowhere
	refute_contains "$output" subcommands
}

@test "--pmu-filter chooses among an event's PMUs" {
	use_machine rig
	run -0 hstat --explain --format=json -a --pmu-filter imc_1 -e cas_count_read,cs
	assert_json '[.counters[].pmu] == ["uncore_imc_1", "software"]'
	run -0 hstat --explain --format=json -a --pmu-filter cpu_atom -e branches -M ipc
	assert_json '[.counters[].pmu, .metrics[].pmu] | unique == ["cpu_atom"]'
	refused "no PMU matches 'nowhere'" --pmu-filter nowhere true
}

@test "perf list has perf 6.12's tags, spellings and filters" {
	use_machine rig
	run -0 perf list
	local line
	for line in 'cpu-cycles OR cycles|Hardware event' 'context-switches OR cs|Software event' \
		'cpu-cycles OR cpu_atom/cpu-cycles/|Kernel PMU event' 'work OR cpu_core/work/|Kernel PMU event' \
		'power/energy-pkg/|Kernel PMU event' 'uncore_imc/cas_count_read/|Kernel PMU event' \
		'rNNN|Raw event descriptor'; do
		assert_equal "$(grep -cxF "$(printf '  %-51s[%s]' "${line%|*}" "${line#*|}")" <<<"$output") $line" "1 $line"
	done
	assert_contains "$output" $'\ntool:\n  duration_time\n'
	assert_contains "$output" $'\n  LLC-loads OR cpu_core/LLC-loads/\n'
	assert_matches "$output" $'\nMetric Groups:\n.*\n  ipc\n       \\[Instructions per cycle\\]\n'
	refute_contains "$output" off-cpu
	refute_contains "$output" max-rss
	assert_equal "$(perf list hw | grep -vc 'Hardware event\]$')" 0
	assert_equal "$(perf list --raw-dump faults | xargs)" \
		'alignment-faults emulation-faults major-faults minor-faults faults Default page_faults_per_second'
	assert_equal "$(perf list --raw --cputype atom never; perf list --raw -v --unit '*_1' cas_count_r)" \
		'cpu_atom/never/ uncore_imc_1/cas_count_read/ '
	perf list metricgroup | grep -qx TopdownL1
	assert_equal "$(perf list --no-desc metric | grep -cx '  branch_miss_rate')" 1
	assert_equal "$(perf list sdt no-such-name)" ''
}

@test "perf list --json has perf's keys, and the dialect 7.3 its topics" {
	use_machine rig '[sys/class/hwmon/hwmon0]' name:coretemp temp1_input:1 'temp1_label:Core "0"'
	run -0 perf list --json
	assert_json 'map(select(.EventName == "cpu-cycles") | [.Unit, .EventAlias, .EventType, .Encoding]) == [
		[null, "cycles", "Hardware event", null],
		["cpu_atom", "cpu_atom/cpu-cycles/", "Kernel PMU event", "cpu_atom/event=0x3c/"],
		["cpu_core", "cpu_core/cpu-cycles/", "Kernel PMU event", "cpu_core/event=0x3c/"]]'
	assert_json '.[] | select(.EventName == "uncore_imc_1/cas_count_read/").ScaleUnit == "6.10352E-05MiB"'
	assert_json '.[] | select(.Topic == "hwmon") | [.Unit, .EventName, .EventAlias] == ["hwmon_coretemp", "temp_core_\"0\"", "temp1"]'
	assert_json 'map(select(.MetricName == "ipc").MetricGroup) == ["Basic"]'
	assert_equal "$(perf list -j no-such-name | jq -c .)" '[]'
	HSTAT_OPTIONS='--perf-dialect=7.3 -x, -o elsewhere --pin big' run -0 perf list cpu-cycles
	assert_matches "$output" $'^\nlegacy hardware:\n  cpu-cycles\n       \\[.*Unit: cpu_atom\\]\n  cpu-cycles\n.*cpu_core\\]$'
}

@test "perf stat takes every event and metric that perf list names" {
	use_machine alderlake
	local dialect events
	for dialect in 6.12 7.3; do
		export HSTAT_OPTIONS=--perf-dialect=$dialect
		events=$(perf list --raw-dump hw sw cache pmu | xargs | tr ' ' ,)
		assert_contains "$events" cpu_core/slots/
		run -0 perf stat --explain -a -e "$events" -M "$(perf list --raw-dump metricgroup | xargs | tr ' ' ,)"
	done
}
