# SPDX-License-Identifier: BSD-2-Clause
# Every name in Intel's core lists, on every model, as hstat encodes it through the real libpfm4.
# HSTAT_TEST_PMU_EVENTS may name the tools/perf/pmu-events/arch/x86 of another kernel.
load ../lib/common
load ../machines/machines

setup_file() {
	type -P apt-get >/dev/null || return 0
	FETCHED=$("$TOP/tests/rig/get-pmu-events")
	export FETCHED TABLES=${HSTAT_TEST_PMU_EVENTS:-$FETCHED/x86}
}

setup() {
	need apt-get
}

# Prints "MODEL STEPPING FOLDER" for each of Intel's models of family 6, in hexadecimal. Only
# Cascade Lake needs a stepping other than 0.
models() {
	awk -F, '/^GenuineIntel-6-/ {
		for (model = 0; model < 256; model++)
			for (stepping = 0; stepping <= 5; stepping += 5)
				if (sprintf("GenuineIntel-6-%X-%X", model, stepping) ~ "^" $1 "(-0)?$")
					printf "%02X %X %s\n", model, stepping, $3
	}' "$TABLES/mapfile.csv"
}

# Prints "MODEL FOLDER VERDICT PMU NAME..." for each name of each model.
judge_all() {
	local model stepping folder plain hybrid
	use_machine server 'sys/bus/event_source/devices/cpu/format/any:config:21'
	plain=$HSTAT_SYSFS
	use_machine arrowlake-h
	hybrid=$HSTAT_SYSFS
	while read -r model stepping folder; do
		HSTAT_SYSFS=$plain
		! grep -qs cpu_atom "$TABLES/$folder/pipeline.json" || HSTAT_SYSFS=$hybrid
		echo "cpu:type:x86,ven0000fam0006mod00$model:" >"$HSTAT_SYSFS/devices/system/cpu/modalias"
		printf 'stepping\t: %d\n' "0x$stepping" >"$plain/../proc/cpuinfo"
		vendor-names "$TABLES/$folder"/*.json >"$BATS_TEST_TMPDIR/one"
		sed "s/^/$model $folder /" "$BATS_TEST_TMPDIR/one"
	done < <(models)
}

# check_names FOLDER...: every name is right or refused, and the library knows those chips.
check_names() {
	local verdicts=$BATS_TEST_TMPDIR/verdicts folder
	judge_all >"$verdicts"
	# Intel has since corrected this one entry of its list to the code that libpfm4 gives.
	assert_equal "$(awk '$3 == "wrong" &&
		!/graniterapids wrong cpu FRONTEND_RETIRED.LATE_SWPF 0x3c6:0xa for 0x3c6:0x9$/' "$verdicts")" ""
	assert_equal "$(awk '$3 == "refused" && !/only while PEBS|disagree on the code/' "$verdicts")" ""
	assert_equal "$(awk '$3 == "same" && $5 ~ /LOAD_LATENCY|LATENCY_ABOVE/' "$verdicts")" ""
	for folder; do
		(($(grep -c " $folder same " "$verdicts") >= 20)) || fail "too few names on $folder"
	done
}

@test "with the installed libpfm4, a name has Intel's code or is refused" {
	check_names bonnell silvermont goldmont snowridgex knightslanding nehalemep westmereex \
		sandybridge ivytown haswell broadwellx skylake skylakex cascadelakex icelake icelakex \
		sapphirerapids emeraldrapids
}

@test "with Debian 13's libpfm4, a name has Intel's code or is refused" {
	export LD_LIBRARY_PATH=$FETCHED/lib
	check_names alderlake alderlaken emeraldrapids graniterapids
}
