# SPDX-License-Identifier: BSD-2-Clause
# Every event and metric of every model in the kernel's tables, through an installed copy of them.
load ../lib/common
load ../lib/tables
load ../machines/machines

PMUS=sys/bus/event_source/devices

setup_file() {
	type -P apt-get >/dev/null || return 0
	TABLES=$(kernel_tables)
	export TABLES
}

setup() {
	need apt-get
	VERDICTS=${HSTAT_TEST_VERDICTS:-$BATS_TEST_TMPDIR}/verdicts-$BATS_TEST_NUMBER
	rm -f "$VERDICTS"
}

# judge ARCH FOLDER: add "FOLDER VERDICT PMU NAME..." to the verdicts for each name of that model.
judge() {
	local standard=()
	[[ $1 == x86 ]] || standard=("$TABLES/$1"/*.json)
	[[ -d $BATS_FILE_TMPDIR/$1 ]] || hstat-get-events -q --arch "$1" --dir "$BATS_FILE_TMPDIR" "$TABLES"
	kernel-tables "$BATS_FILE_TMPDIR" "${standard[@]}" -- "$TABLES/$1/$2"/*.json >"$BATS_TEST_TMPDIR/one"
	sed "s|^|$2 |" "$BATS_TEST_TMPDIR/one" >>"$VERDICTS"
}

# Prints "FAMILY MODEL STEPPING FOLDER" of the first CPU of each of Intel's folders.
intel_models() {
	awk -F, '/^GenuineIntel-/ {
		split($1, parts, "-")
		for (model = 0; model < 256; model++)
			for (stepping = 0; stepping <= 5; stepping += 5) {
				id = sprintf("GenuineIntel-%d-%X-%X", parts[2], model, stepping)
				if (id !~ "^" $1 "(-[05])?$" || done[$3]++)
					continue
				printf "%d %d %d %s\n", parts[2], model, stepping, $3
			}
	}' "$TABLES/x86/mapfile.csv"
}

# be_model VENDOR_NUMBER FAMILY MODEL STEPPING
be_model() {
	printf 'cpu:type:x86,ven%04Xfam%04Xmod%04X:' "${@:1:3}" >"$HSTAT_SYSFS/devices/system/cpu/modalias"
	mkdir -p "$HSTAT_SYSFS/../proc"
	printf 'stepping\t: %d\n' "$4" >"$HSTAT_SYSFS/../proc/cpuinfo"
}

# check_verdicts MODELS: at least that many were judged. On each, no code is wrong, 98% of the core
# events that can be counted are accepted, and 90% of each core type's metrics plan.
check_verdicts() {
	(($(cut -d' ' -f1 "$VERDICTS" | sort -u | wc -l) >= $1))
	assert_equal "$(awk '$2 ~ /wrong/' "$VERDICTS")" ""
	assert_equal "$(awk '$2 == "refused" && /has no event/' "$VERDICTS")" ""
	assert_equal "$(awk '$2 == "same" && $4 ~ /LOAD_LATENCY_GT|LATENCY_ABOVE/' "$VERDICTS")" ""
	assert_equal "$(awk '
		{ n[$1, $2]++; models[$1] }
		$2 == "plans" || $2 == "fails" { all[$1 " " $3]++; planned[$1 " " $3] += $2 == "plans" }
		END {
			for (model in models) {
				if (n[model, "same"] < 0.98 * (n[model, "same"] + n[model, "refused"]))
					print model, "refuses", n[model, "refused"], "core events"
				if (n[model, "uncore-same"] < 9 * n[model, "uncore-refused"])
					print model, "refuses", n[model, "uncore-refused"], "uncore events"
			}
			for (type in all)
				if (planned[type] < 0.9 * all[type])
					print type, "plans", planned[type], "of", all[type], "metrics"
		}' "$VERDICTS")" ""
}

@test "Intel: each model's events have their codes, and its metrics plan" {
	# These tables are ten times the others, and go through the same code.
	need_plain_build
	local family model stepping folder plain hybrid
	local formats=("$PMUS/CORES/format/"{any:config:21,umask:config:8-15\,40-47,frontend:config1:0-23})
	use_machine server "${formats[@]/CORES/cpu}" \
		"$PMUS/cpu/events/mem-loads:event=0x0b,umask=0x10,ldlat=3" '<parts/every-unit'
	plain=$HSTAT_SYSFS
	use_machine arrowlake-h "${formats[@]/CORES/"cpu_{core,atom,lowpower}"}" '<parts/every-unit'
	hybrid=$HSTAT_SYSFS
	while read -r family model stepping folder; do
		HSTAT_SYSFS=$plain
		! grep -qs cpu_atom "$TABLES/x86/$folder/pipeline.json" || HSTAT_SYSFS=$hybrid
		be_model 0 "$family" "$model" "$stepping"
		judge x86 "$folder"
	done < <(intel_models)
	check_verdicts 30
}

# The kernel's rows for AMD also match numbers that no chip has, so these are models that exist.
@test "AMD: each model's events have their codes, and its metrics plan" {
	local folder
	local -A models=([amdzen1]='0x17 0x01' [amdzen2]='0x17 0x31' [amdzen3]='0x19 0x21'
		[amdzen4]='0x19 0x61' [amdzen5]='0x1a 0x44' [amdzen6]='0x1a 0x50')
	use_machine zen5 '<parts/every-unit'
	for folder in "$TABLES"/x86/amd*; do
		be_model 2 "${models[${folder##*/}]% *}" "${models[${folder##*/}]#* }" 0
		judge x86 "${folder##*/}"
	done
	check_verdicts 3
}

@test "Arm: each model's events have their codes, and its metrics plan" {
	local midr folder cpu
	# HiSilicon's metrics use common events that its tables leave to sysfs.
	use_machine neoverse-v1 "$PMUS/armv8_pmuv3_0/events/"{inst_spec:event=0x1b,l2i_cache:event=0x27,l2i_cache_refill:event=0x28,l2i_tlb_refill:event=0x2e,l2i_tlb:event=0x30} \
		"$PMUS/hisi_sccl1_{ddrc,hha,l3c}0/"{type:99,cpumask:0,format/event:config:0-7}
	while IFS=, read -r midr _ folder _; do
		for cpu in "$HSTAT_SYSFS"/devices/system/cpu/cpu?; do
			echo "$midr" >"$cpu/regs/identification/midr_el1"
		done
		judge arm64 "$folder"
	done < <(grep ^0x "$TABLES/arm64/mapfile.csv")
	check_verdicts 20
}
