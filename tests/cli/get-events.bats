# SPDX-License-Identifier: BSD-2-Clause
# Installing vendor data, and finding it and its names. The tables are made up.
load ../lib/common
load ../lib/tables
load ../machines/machines

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	use_machine rig
	mkdir tmp
	export HSTAT_DATA_PATH=$PWD/share TMPDIR=$PWD/tmp
	made_up_source linux 0x11
}

get() {
	hstat-get-events --arch x86 "$@"
}

# assert_code CODE [OPTION]...: made.up has that code on both core types.
assert_code() {
	run -0 hstat --explain -e made.up "${@:2}" true
	assert_equal "$(grep -c "made.up/.* config=$1\b" <<<"$output")" 2
}

@test "a tree, a tarball, a folder and an installed copy all install, for one architecture" {
	local source
	run -125 hstat -e made.up true
	assert_contains "$output" "run hstat-get-events"
	tar -czf './a b:c.tar.gz' linux
	get -q --dir copy linux
	for source in linux 'a b:c.tar.gz' linux/tools/perf/pmu-events{,/arch/x86} copy; do
		run -0 get "$source"
		assert_contains "$output" "cpu_core: 2 events and 1 metric in $PWD/share/pmu-events/x86/chip"
		assert_contains "$output" "cpu_atom: 1 event and 0 metrics"
		assert_code 0x11
		assert_equal "$(ls -A share/pmu-events) $(<share/pmu-events/x86/COPYING)" "x86 The licence."
	done
	assert_equal "$(ls -A tmp)" ""
	run -0 hstat --format=json --topology
	assert_schema
	assert_json '.pmus[] | select(.name == "cpu_core").vendor_data | .events == 2 and .metrics == 1'
	get -q --no-index --dir plain linux
	assert_code 0x11 --event-dir plain
	assert_code 0x11 --event-dir linux
}

@test "with no argument it takes the distribution's newest source, among the backports" {
	need apt-get
	made_up_mirror "$PWD/mirror"
	run -0 get
	assert_contains "$output" "installed linux-source-6.12 6.12.1-1"
	assert_code 0x12
	rm -r mirror/dists/*-backports
	run -0 get
	assert_code 0x9
	rm -r mirror/dists
	run -1 get
	assert_contains "$output" "apt offers no linux-source package"
	assert_code 0x9
}

@test "a failure names its cause and leaves what was installed" {
	get -q linux
	made_up_source new 0x22
	head -c 20000 /dev/urandom >new/filler
	tar -cJf whole.tar.xz new
	head -c 10000 whole.tar.xz >half.tar.xz
	run -1 get half.tar.xz
	assert_contains "$output" "cannot unpack $PWD/half.tar.xz"
	run -1 get tmp
	assert_contains "$output" "has no tools/perf/pmu-events/arch/x86/mapfile.csv"
	run -1 get new/tools/perf/pmu-events/arch/arm64
	run -1 get absent
	run -1 get --dir new/tools/perf/pmu-events/arch linux
	assert_contains "$output" "hstat-get-events did not make it"
	echo '[{"Event' >new/tools/perf/pmu-events/arch/x86/chip/b.json
	run -1 get new
	assert_contains "$output" "x86/chip/b.json: line"
	assert_equal "$(ls -A share/pmu-events)$(ls -A tmp)" x86
	assert_code 0x11
}

@test "a half-copied index is an error that names it" {
	get -q linux
	truncate -s -20 share/pmu-events/x86/chip/core.index
	run -125 hstat --explain -e made.up true
	assert_contains "$output" "$PWD/share/pmu-events/x86/chip/core.index: line 3"
	run -0 hstat --topology
	assert_contains "$output" "core.index: line 3"
}

@test "a user's own data comes first, and one that lacks this machine is passed over" {
	get -q --dir system/pmu-events linux
	made_up_source own 0x22
	get -q --dir home/.local/share/hstat/pmu-events own
	HSTAT_DATA_PATH=home/.local/share/hstat:system assert_code 0x22
	(
		unset HSTAT_DATA_PATH XDG_DATA_HOME
		HOME=$PWD/home assert_code 0x22
	)
	sed -i 's/97/98/' home/.local/share/hstat/pmu-events/x86/mapfile.csv
	HSTAT_DATA_PATH=home/.local/share/hstat:system assert_code 0x11
}

@test "a run that names no vendor's event opens none of the data" {
	need strace
	need_plain_build
	get -q linux
	strace -o log -e trace=%file hstat --explain -ddd -M ipc,Cache --topdown -e 'cycles,slots,r1a8' true
	strace -o defaults -e trace=%file hstat --explain true
	assert_equal "$(cat log defaults | grep share/pmu-events)" ""
	strace -o log -e trace=%file hstat --explain -e made.up true
	assert_equal "$(grep -c '^openat.*share/pmu-events' log)" 2
}

@test "a folder that has nothing for this machine says so" {
	local machine
	for machine in zen4:"Zen 4" neoverse-v1:"Neoverse V1"; do
		use_machine "${machine%:*}"
		run -125 hstat --event-dir linux -e made.up true
		assert_contains "$output" "linux has nothing for ${machine#*:}"
		run -0 hstat --event-dir linux --topology
		assert_contains "$output" "linux has nothing for ${machine#*:}"
		run -0 --separate-stderr hstat --event-dir linux --list=cycles
		assert_contains "$stderr" "linux has nothing for ${machine#*:}"
	done
	# libpfm4 knows this name, so the run goes on.
	use_machine server
	run -0 hstat --event-dir linux --explain -e inst_retired.any_p true
	assert_contains "$output" "linux has nothing for Golden Cove"
}

@test "--list finds words in names and descriptions, and says when there are none" {
	get -q linux
	run -0 hstat --format=json --list='FAR'
	assert_json '[.events[] | select(.kind == "vendor") | [.name, .pmus]] ==
		[["big.only", ["cpu_core"]], ["made.up", ["cpu_atom", "cpu_core"]]]'
	run -0 hstat --format=json --list='memory far'
	assert_json '[.events[].name] == ["made.up"]'
	run -0 hstat --format=json --list=cycles
	assert_json '[.events[].name, .metrics[].name] == ["cycles"]'
	run -0 --separate-stderr hstat --list='no such thing'
	assert_equal "$output" ""
	assert_contains "$stderr" "no event or metric matches 'no such thing'"
}

@test "--list ends quietly when its reader has gone" {
	mkfifo pipe
	run -0 bash -c 'exec 3<>pipe 4>pipe 3<&-; hstat --list >&4'
	assert_equal "$output" ""
}

@test "a missing tracepoint gets no hint about vendor lists" {
	need_tracepoints
	local name
	for name in sched:no_such_thing no_such:thing sched:sched_swtich; do
		HSTAT_SYSFS='' run -125 hstat -e "$name" true
		refute_contains "$output" hstat-get-events
		refute_contains "$output" vendor
	done
	assert_contains "$output" "did you mean 'sched:sched_switch'?"
}
