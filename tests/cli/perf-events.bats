#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# The events, terms and metrics that perf 7.3 takes.

load ../lib/common
load ../lib/background
load ../machines/machines

# column N ARG...: that field of each row of -x@, without the :u of a user's fallback.
column() {
	hstat -x@ -o rows "${@:2}" >/dev/null || return
	grep @ rows | cut -d@ -f"$1" | sed 's/:u$//' | paste -sd' '
}

# The attributes and CPUs that an event list comes to.
opened() {
	hstat --explain --format=json -a "$@" | jq -c '[.counters[] | [.pmu, .cpus, .attr, .group]]'
}

@test "stray characters around an event are skipped, as perf skips them" {
	use_machine rig
	local typed meant
	while IFS='|' read -r typed meant; do
		run -0 opened -e "$meant"
		assert_contains "$output" config
		assert_equal "$typed: $(opened -e "$typed")" "$typed: $output"
	done <<-'END'
		/power/energy-pkg/|power/energy-pkg/
		cs,/cpu_core/event=0x3c/, /cpu_atom/cycles/u|cs,cpu_core/event=0x3c/,cpu_atom/cycles/u
		cpu_core / event = 0x3c , umask = 1 / u|cpu_core/event=0x3c,umask=1/u
		cpu_core/event=0x3c,\ umask=1;/|cpu_core/event=0x3c,umask=1/
		"cycles","cs";|cycles,cs
		'cycles'|cycles
		+cycles,(cs)|cycles,cs
		cycles:|cycles
		cycles : u|cycles:u
		cycles u|cycles:u
		{ /cpu_core/cycles/ , cpu_core/instructions/ } : k|{cpu_core/cycles/,cpu_core/instructions/}:k
		cycles:uX|cycles:u
		cpu_atom/legacy-hardware-config=1/|cpu_atom/instructions/
		cpu_core/legacy-cache-config=0x10002/|cpu_core/LLC-load-misses/
		cpu_core/event=1,config4=0/|cpu_core/event=1/
	END
	refused "unknown event 'cycles;cs'" --explain -e 'cycles;cs' true
	refused "term 'ratio-to-prev' is for sampling" --explain -e cycles/ratio-to-prev=2/ true
	refused 'not the number of a generic event' --explain -e cpu_core/legacy-hardware-config=99/ true
}

@test "cpu= limits an event to some CPUs, and no ratio mixes it with a wider one" {
	use_machine rig
	run -0 hstat --explain --format=json -a -e 'cs/cpu=cpu_atom/,faults/cpu=0,cpu=2-3/,cycles/cpu=1/,instructions'
	assert_json '[.counters[] | [.pmu, .cpus]] == [["software", "2-3"], ["software", "0,2-3"],
		["cpu_core", "1"], ["cpu_atom", "2-3"], ["cpu_core", "0-1"]]'
	assert_json '[.metrics[].name] | index("ipc") | not'
	run -0 hstat --explain --format=json -a -e 'cycles/cpu=1/' -M ipc
	assert_json '.counters as $all | .metrics[] | select(.name == "ipc") | $all[.operands[]].cpus != "1"'
	run -0 hstat --explain --format=json -e cycles/cpu=cpu_core/ true
	assert_json '[.counters[] | select(.hidden | not).pmu] == ["cpu_core"]'
	refused "for a task, term 'cpu'" --explain -e cycles/cpu=0/ true
	refused 'this machine has no CPU 9' --explain -a -e cs/cpu=9/
	refused 'neither CPUs nor a PMU' --explain -a -e cs/cpu=nowhere/
}

@test "the tool's constants are the machine's, in every interval and run" {
	local online cores
	online=$(getconf _NPROCESSORS_ONLN)
	cores=$(sort -u /sys/devices/system/cpu/cpu*/topology/thread_siblings_list | wc -l)
	assert_equal "$(column 1 -r 2 -e num_cpus_online,tool/num_cores/,smt_on,target_cpu,core_wide true)" \
		"$online $cores $((online > cores)) 0 0"
	assert_equal "$(column 2 -I 10 --interval-count 2 --summary -e num_cpus_online -p $$)" \
		"$online $online $online"
	use_machine alderlake '[sys/devices/system/cpu]' present:0-23
	assert_equal "$(column 1 -e num_cpus,num_cores,num_dies,num_packages,smt_on,has_pmem true)" '24 16 1 1 1 0'
	assert_equal "$(column 1 -e num_cpus_online/cpu=cpu_atom/ true)" 8
	assert_equal "$(column 1 -C 0-1,16 -e core_wide,target_cpu true)" '1 1'
	assert_equal "$(column 1 -C 0-2 -e core_wide true)" 0
	use_machine neoverse-v1
	assert_equal "$(column 1 -e slots,tool/slots/ true)" '8 8'
}

use_sensors() {
	use_machine vm '[sys/class/hwmon/hwmon0]' name:coretemp temp1_input:45500 'temp1_label:Package id 0' \
		'[sys/class/hwmon/hwmon1]' name:nvme temp1_input:30000 \
		'[sys/class/hwmon/hwmon2]' name:nvme temp1_input:31000 \
		'[sys/class/hwmon/hwmon3]' name:board fan2_input:900 in0_input:1250 power1_input:7500000 \
		energy1_input:5000000
	board=$HSTAT_SYSFS/class/hwmon/hwmon3
}

@test "hwmon's sensors have perf's names and the kernel's units, and are never added up" {
	use_sensors
	assert_equal "$(column 1-3 -e temp_package_id_0,fan2,hwmon_board/in0/,hwmon3/power1/ true)" \
		"45.50@'C@temp_package_id_0 900@rpm@fan2 1.25@V@hwmon_board/in0/ 7.50@W@hwmon3/power1/"
	assert_equal "$(column 1,3 -e temp1 true)" '45.50@hwmon_coretemp/temp1/ 30.00@hwmon1/temp1/ 31.00@hwmon2/temp1/'
	assert_equal "$(column 1,3 -e hwmon_nvme/temp1/ true)" '30.00@hwmon1/temp1/ 31.00@hwmon2/temp1/'
	assert_equal "$(column 1-2 -e energy1 sh -c "echo 7250000 >$board/energy1_input")" 2.25@J
	run -0 hstat --list --format=json 'temp*'
	assert_json '[.events[] | [.name, .aliases]] == [["hwmon_coretemp/temp1/", ["temp_package_id_0"]],
		["hwmon1/temp1/", []], ["hwmon2/temp1/", []]]'
	refused "unknown event 'temp9'" -e temp9 true
	refused 'no such sensor' -e hwmon_nvme/temp9/ true
}

@test "a sensor that fails, wraps or is below zero has no number, and a notice" {
	use_sensors
	run -123 --separate-stderr hstat --strict --format=json -e energy1,fan2,in0,power1 \
		sh -c "cd $board; echo 1 >energy1_input; rm fan2_input; echo -5 >in0_input"
	assert_json '[.counters[].quality] == ["incomplete", "incomplete", "incomplete", "exact"]'
	assert_json '[.notices[].code] == ["sensor-failed", "sensor-failed", "sensor-failed"]'
}

@test "perf 7.3's metrics have its names and units" {
	run -0 --separate-stderr hstat --format=json -M page_faults_per_second true
	assert_json '(.counters[0].value / .counters[1].raw * 1e9) as $rate | .metrics[0] | .unit == "faults/sec" and
		(.value | near($rate; 0.01))'
	use_machine rig
	run -0 hstat --explain --format=json -M Default true
	assert_json '[.metrics[] | select(.requested and (.why_not | not)).name] | contains(["cpus_utilized",
		"cs_per_second", "migrations_per_second", "page_faults_per_second", "insn_per_cycle",
		"cycles_frequency", "branch_frequency", "branch_miss_rate"])'
}
