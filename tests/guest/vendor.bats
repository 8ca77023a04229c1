# SPDX-License-Identifier: BSD-2-Clause
# Vendors' events. The rig counts a code's own number each microsecond, which shows what was opened.
load ../lib/guest

EVENTS=br_misp_retired.all_branches,mem_load_retired.l3_miss,baclears.any
RATE='(.raw * 1000 / .running_ns)'

setup_file() {
	export LISTS=${HSTAT_TEST_PERFMON:-$TOP/../shared/data/perfmon}
	[[ -d $LISTS ]] || make_up_lists
	guest_boot --model 151 --copy "$LISTS=/perfmon"
}

# For a checkout that has no copy of Intel's lists beside it.
make_up_lists() {
	LISTS=$BATS_FILE_TMPDIR/lists
	mkdir "$LISTS"
	echo "Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name" >"$LISTS/mapfile.csv"
	local key umask=0
	for key in {97,AA}:{Core,Atom} C5:{Core,Atom,LowPower_Atom}; do
		echo "GenuineIntel-6-${key%:*},V1,/${key/:/-}.json,hybridcore,,,${key#*:}" >>"$LISTS/mapfile.csv"
		jq -n --arg events $EVENTS --arg umask "0x$((++umask))" --arg role "${key#*:}" '{Events: [
			$events | ascii_upcase | split(",") | to_entries[] | select(.key != 1 or $role == "Core") |
			{EventName: .value, EventCode: "0x1\(.key)", UMask: $umask}]}' >"$LISTS/${key/:/-}.json"
	done
}

# listed_code MODEL ROLE EVENT: its code in that core type's list, or nothing.
listed_code() {
	local file code
	file=$(awk -F, -v key="$(printf GenuineIntel-6-%X "$1")" -v role="$2" \
		'{ sub(/\r/, "") } $1 == key && $4 == "hybridcore" && $7 == role { print $3 }' "$LISTS/mapfile.csv")
	code=$(jq -r --arg name "${3^^}" '.Events[] | select(.EventName == $name) | "\(.UMask) << 8 | \(.EventCode)"' "$LISTS$file")
	[[ ! $code ]] || echo $((code))
}

# check_model MODEL PMU:ROLE...
check_model() {
	local core event code counter
	run -0 --separate-stderr guest hstat --format=json -a --event-dir /perfmon -e $EVENTS,branch-misses sleep 0.3
	assert_json ".pmus | length == $(($# - 1))"
	for core in "${@:2}"; do
		for event in ${EVENTS//,/ }; do
			code=$(listed_code "$1" "${core#*:}" "$event")
			counter="counter(\"$event\"; \"${core%:*}\")"
			if [[ ! $code ]]; then
				assert_json "$counter | .status == \"not-supported\" and .reason == \"no-such-event\""
				continue
			fi
			# The rig gives the code of branch misses their rate.
			((code != 0xc5)) || code=$(json "counter(\"branch-misses\"; \"${core%:*}\") | $RATE")
			assert_json "$counter | $RATE | near($code; 3)"
		done
	done
	assert_json 'counter("mem_load_retired.l3_miss"; "cpu_core").status == "counted"'
	assert_json 'counter("mem_load_retired.l3_miss"; "cpu_atom").status == "not-supported"'
}

@test "Alder Lake: each core type counts its own code" {
	check_model 151 cpu_core:Core cpu_atom:Atom
}

@test "--list asks the kernel which core types have a cache event" {
	run -0 guest hstat --format=json --list='L1-dcache-*'
	assert_json '[.events[] | select(.pmus != []) | [.name, .pmus]] ==
		[["L1-dcache-loads", ["cpu_atom", "cpu_core"]], ["L1-dcache-load-misses", ["cpu_core"]]]'
	run -125 guest --user hstat -e sched:sched_switch true
	assert_contains "$output" "cannot read the tracepoints"
}

@test "a raw code's total is incomplete, unless the code is architectural" {
	run -0 --separate-stderr guest hstat --format=json -a -e r02c2,r00c0 sleep 0.1
	assert_json 'total("r02c2") | .complete == false and .quality == "incomplete"'
	assert_json 'total("r00c0") | .complete and .quality == "exact"'
	run -123 guest hstat --strict -a -e r02c2 sleep 0.1
	assert_contains "$output" "the total of r02c2 adds up unlike events"
	run -0 guest hstat --strict -a -e r00c0,cpu_core/r02c2/ sleep 0.1
}

@test "Meteor Lake: each core type counts its own code" {
	guest_boot --model 170 --copy "$LISTS=/perfmon"
	check_model 170 cpu_core:Core cpu_atom:Atom
}

@test "Arrow Lake-H: each of three core types counts its own code" {
	guest_boot --model 197 --copy "$LISTS=/perfmon" \
		--pmus 'cpu_core:0-1:4000:2000:4;cpu_atom:2:2000:500:4;cpu_lowpower:3:1000:400:4'
	check_model 197 cpu_core:Core cpu_atom:Atom cpu_lowpower:LowPower_Atom
}

@test "Sapphire Rapids: the real libpfm4 encodes both spellings" {
	guest_boot --model 143 --pmus cpu:0-3:4000:2000:4
	run -0 --separate-stderr guest hstat --format=json -a -e INST_RETIRED:ANY_P,mem_load_retired.l3_miss \
		--pfm-events spr::UOPS_ISSUED:ANY:u sleep 0.2
	assert_json "counter(\"INST_RETIRED:ANY_P\"; \"cpu\") | $RATE | near(8000; 3)"
	assert_json "counter(\"mem_load_retired.l3_miss\"; \"cpu\") | $RATE | near($((0x20d1)); 3)"
	assert_json "counter(\"spr::UOPS_ISSUED:ANY:u\"; \"cpu\") | $RATE | near($((0x1ae)) * 0.75; 3)"
	run -0 --separate-stderr guest hstat -e INST_RETIRED:ANY_P env
	refute_contains "$output" LIBPFM
}

@test "Sapphire Rapids: names that libpfm4 takes for cycles and slots count their own codes" {
	guest_boot --model 143 --pmus cpu:0-3:4000:2000:8
	run -0 --separate-stderr guest hstat --format=json -a -C0 \
		-e cycles,slots,topdown.backend_bound_slots,topdown.bad_spec_slots sleep 0.3
	assert_json "counter(\"topdown.backend_bound_slots\"; \"cpu\") | $RATE | near($((0x2a4)); 3)"
	assert_json "counter(\"topdown.bad_spec_slots\"; \"cpu\") | $RATE | near($((0x4a4)); 3)"
}

@test "Skylake: an older model gets its own table" {
	guest_boot --model 94 --pmus cpu:0-3:4000:2000:4
	run -0 guest hstat --topology --format=json
	assert_json '.pmus[].libpfm4_table == "skl"'
	run -0 --separate-stderr guest hstat --format=json -a -e UOPS_ISSUED:ANY sleep 0.1
	assert_json ".counters[] | $RATE | near($((0x10e)); 3)"
}
