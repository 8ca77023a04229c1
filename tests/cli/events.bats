# SPDX-License-Identifier: BSD-2-Clause
# Where event names come from. tests/unit/catalog.c has the syntax.
load ../lib/common
load ../machines/machines

# encodings [OPTION]...: "PMU=TYPE:CONFIG" or "PMU=-" for each counter of the plan.
encodings() {
	hstat --explain --format=json -a "$@" | jq -r '[.counters[] | select(.hidden | not) |
		.pmu + "=" + if .supported then "\(.attr.type):\(.attr.config)" else "-" end] | join(" ")'
}

# Made-up lists for Alder Lake, in $lists.
make_lists() {
	lists=$BATS_TEST_TMPDIR/lists
	mkdir "$lists"
	cat >"$lists/mapfile.csv" <<-END
		Family-model,Filename,EventType,Core Role Name
		GenuineIntel-6-97,/Atom.json,hybridcore,Atom
		GenuineIntel-6-97,/Core.json,hybridcore,Core
	END
	echo '[{"EventName": "MADE.UP", "EventCode": "0x44", "BriefDescription": "Not real"}]' >"$lists/Atom.json"
	echo '[{"EventName": "MADE.UP", "EventCode": "0x55"}]' >"$lists/Core.json"
}

# use_libpfm FILE
use_libpfm() {
	export LD_LIBRARY_PATH=$BATS_TEST_TMPDIR
	cp "$1" "$LD_LIBRARY_PATH/libpfm.so.4"
}

@test "generic events open no vendor file and do not load libpfm4" {
	need strace
	local trace=$BATS_TEST_TMPDIR/trace
	make_lists
	export HSTAT_EVENT_DIR=$lists
	use_machine alderlake
	strace -f -A -e trace=%file -o "$trace" hstat --explain -ddd true
	strace -f -A -e trace=%file -o "$trace" hstat --explain -e cycles:D,slots:I,r1:H,cs,energy-pkg true
	assert_contains "$(<"$trace")" cpu_atom/cpus
	refute_contains "$(<"$trace")" "$lists"
	refute_contains "$(<"$trace")" libpfm

	run -125 strace -f -e trace=%file -o "$trace" hstat --explain -e no.such.event true
	assert_contains "$(<"$trace")" "$lists/Core.json"
	assert_contains "$(<"$trace")" libpfm
}

@test "Intel's lists come from the option, or else the environment" {
	make_lists
	use_machine alderlake
	HSTAT_EVENT_DIR=$lists run -0 encodings -e made.up
	assert_equal "$output" "cpu_atom=10:0x44 cpu_core=4:0x55"
	HSTAT_EVENT_DIR=/nonexistent run -0 encodings -e made.up --event-dir "$lists"
	assert_equal "$output" "cpu_atom=10:0x44 cpu_core=4:0x55"
	run -0 hstat --list='MADE*' --format=json --event-dir "$lists"
	assert_json '.events | map([.name, .description, .pmus]) == [["made.up", "Not real", ["cpu_atom", "cpu_core"]]]'
}

@test "a PMU's file that cannot be read is an error, and is not taken for absent" {
	local file
	use_machine rig
	cd "$HSTAT_SYSFS/bus/event_source/devices"
	for file in cpu_atom/{type,cpus} uncore_imc_0/{cpumask,events/cas_count_read.{scale,unit}}; do
		mv "$file" kept
		mkdir "$file"
		run -125 hstat --explain -a -e cycles,cas_count_read
		assert_matches "$output" "cannot read .*${file##*[/.]}: Is a directory"
		rmdir "$file"
		mv kept "$file"
	done
}

@test "a newer libpfm4's tables go to the right core types" {
	need cc
	cc -D_GNU_SOURCE -shared -fPIC -o "$BATS_TEST_TMPDIR/fake" "$TOP/tests/fakes/libpfm.c"
	use_libpfm "$BATS_TEST_TMPDIR/fake"
	use_machine alderlake
	run -0 encodings -e made_up,big_only
	assert_equal "$output" "cpu_atom=10:0x22 cpu_core=4:0x11 cpu_atom=- cpu_core=4:0x33"
	run -0 encodings --pfm-events adl_grt::MADE_UP,adl_glc::CPU_CLK_UNHALTED:THREAD
	assert_equal "$output" "cpu_atom=10:0x22 cpu_core=4:0x3c"
	run -0 hstat --topology --format=json
	assert_json '[.pmus[].libpfm4_table] == ["adl_grt", "adl_glc"]'

	use_machine meteorlake
	run -125 hstat --explain -e made_up true
	assert_contains "$output" hstat-get-events
}

@test "without libpfm4, only its own names fail" {
	use_libpfm /dev/null
	use_machine server
	run -0 encodings -e instructions
	assert_equal "$output" cpu=0:0x1
	run -0 hstat --list=cycles
	run -125 hstat --explain -e INST_RETIRED:ANY_P true
	assert_contains "$output" "libpfm4 cannot be loaded"
}

@test "a tracepoint that is not there is not blamed on vendors' names" {
	need_tracepoints
	run -125 hstat -e sched:no_such_thing_at_all true
	assert_contains "$output" "--list='sched:*'"
}

@test "root counts tracepoints whether or not tracefs is mounted, and mounts nothing" {
	need_root
	unshare -m mount -t tracefs tracefs "$BATS_TEST_TMPDIR" 2>/dev/null || skip "cannot mount tracefs"
	run -0 --separate-stderr unshare -m sh -c '
		umount -l /sys/kernel/tracing /sys/kernel/debug 2>/dev/null
		hstat --format=json -e "syscalls:sys_enter_writ[e]" dd if=/dev/zero of=/dev/null count=77 status=none &&
			test ! -e /sys/kernel/tracing/events'
	assert_json 'total("syscalls:sys_enter_write").value == 77'
}
