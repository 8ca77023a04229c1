#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# Each system call that hstat counts with fails in turn. The run must end with the right numbers,
# with numbers that are marked, or with an error that names the cause; and leave nothing behind.

load ../lib/guest

TYPES=('--core-types=busy=0;idle=1' --per-core-type)
FUNCTION=(--function act:do_work)

setup_file() {
	guest_boot --copy "$(type -P strace)"
	guest mkdir /sys/fs/cgroup/job
}

# sweep CALL HSTAT_ARG...: a run without a fault, then one for each time that it made the call.
# The job does 1000 work on a big CPU and 50 on a small one. With IN_JOB=1, the job's calls fail.
#
# Setting up is much the same in all modes, so such a call is left out if it has already failed
# after the same call. HSTAT_FAULTS=all leaves none out.
sweep() {
	GUEST_TIMEOUT=900 run -0 guest_sh "${HSTAT_FAULTS-}" "${IN_JOB-}" "$@" <<-'END'
		all=$1 in_job=$2 call=$3
		shift 3
		job='act join /sys/fs/cgroup/job'
		job="$job on 0 begin a work 1000 end a on 2 begin a work 50 end a"
		options="--format=json -e work $*"
		traced() {
			set -- strace -o trace -e "trace=$call" "$@"
			if [ "$in_job" ]; then hstat $options -- "$@" $job; else "$@" hstat $options -- $job; fi
		} 2>&1
		objects=$(bpf-subject count)

		traced -y -s 0
		echo "@@ 0 0"
		touch swept
		points=$(grep "^$call(" trace | awk -v all="$all" -v mode="$*" '
			BEGIN { while ((getline key <"swept") > 0) swept[key]; close("swept") }
			# These are the dynamic loader, and the thousand pages of BTF in the kernel.
			/\.so[.0-9]*>/ || (pages = / = 4096$/ ? pages + 1 : 0) > 2 { next }
			{ gsub(/<[^\/>]*bpf[^>]*>|[0-9][0-9a-fx]*/, ""); key = before $0 }
			/^perf_event_open|\[perf_event\]|^(write|ioctl)/ { key = mode NR $0 }
			/TEST_RUN|LOOKUP|ITER_CREATE/ { key = mode key }
			# A file is read by its name, and libbpf tries the features in any order.
			/^read\(<\/|SOCKET_FILTER|BTF_LOAD|"libbpf_/ { key = $0; aside = 1 }
			/^read\(<\/.*"", / { key = "the end of a file" }
			!aside { before = $0 }
			all || !(key in swept) { print NR; print key >>"swept" }
			{ swept[key]; aside = 0 }')
		for n in $points; do
			status=0
			traced -e "inject=$call:error=EIO:when=$n" || status=$?
			awk '/INJECTED/ { print substr($0, 1, 160) }' trace
			echo "@@ $n $status"
		done

		nothing_left() {
			[ "$(simpmu open)" = 0 ] && [ "$(bpf-subject count)" = "$objects" ] &&
				! pidof hstat act >/dev/null
		}
		wait_until nothing_left
	END
	output=$(jq -R -n -c 'foreach inputs as $line ({};
		(if .call then {} else . end) |
		if $line | startswith("@@ ") then
			($line | split(" ")) as [$_, $call, $status] |
			.call = ($call | tonumber) | .status = ($status | tonumber)
		elif $line | startswith("{") then .report = ($line | fromjson)
		elif $line | test("^[a-z_]+\\(") then .failed = $line
		else .said += $line + "\n" end;
		select(.call))' <<<"$output")
	assert_json 'length > 1, .[0].report.warnings == []' -s

	SWEPT=$* run -0 json '
		def want: if .core_type == "idle" then 0 else { cpu_core: 1000, cpu_atom: 50 }[.pmu] end;
		def rows: [.counters[].pmu] | unique == ["cpu_atom", "cpu_core"];
		def right: rows and all(.counters[]; .value == want);
		def marked: rows and .warnings != [] and all(.counters[];
			.value == want or .value == null or .region and .quality == "incomplete");
		# While it loads, libbpf takes a failure for a missing feature, and reports what follows from
		# that. Only --function shows this, as it has nothing to fall back on.
		def hidden: (env.SWEPT | test("--function")) and
			(.failed // "" | test("BPF_BTF_|MAP_CREATE|PROG_LOAD|info_len=32,|target_fd=-1"));
		def explained: hidden as $hidden | .said // "" |
			test("^hstat: .*" + if $hidden then "(BPF|uprobe|Input/output)" else "Input/output error" end);
		select(.status == 0 and (.report // false | . and (right or marked)) or
			.status == 125 and explained | not) |
		"\(.failed): status \(.status), \([.report.counters[]? | [.pmu, .status, .value, .quality]]) " +
		"\(.report.warnings // "") \(.said // "")"'
	assert_equal "$output" ""
}

@test "perf_event_open fails: a command" {
	sweep perf_event_open
}

@test "perf_event_open fails: all CPUs" {
	sweep perf_event_open -a
}

@test "perf_event_open fails: a cgroup" {
	sweep perf_event_open -a -G job
}

@test "perf_event_open fails: BPF counters" {
	sweep perf_event_open -a --bpf-counters
}

@test "perf_event_open fails: core types that share a PMU" {
	sweep perf_event_open "${TYPES[@]}"
}

@test "perf_event_open fails: a function" {
	sweep perf_event_open "${FUNCTION[@]}"
}

@test "perf_event_open fails: a region" {
	IN_JOB=1 sweep perf_event_open --regions
}

@test "bpf fails: all CPUs" {
	sweep bpf -a --bpf-counters
}

@test "bpf fails: a command" {
	sweep bpf --bpf-counters
}

@test "bpf fails: a cgroup" {
	sweep bpf -a --bpf-counters -G job
}

@test "bpf fails: threads, by core type" {
	sweep bpf --per-thread "${TYPES[@]}"
}

@test "bpf fails: a function" {
	sweep bpf "${FUNCTION[@]}"
}

@test "read fails: a command" {
	sweep read
}

@test "read fails: all CPUs" {
	sweep read -a
}

@test "read fails: a cgroup, with BPF counters" {
	sweep read -a --bpf-counters -G job
}

@test "read fails: core types that share a PMU" {
	sweep read "${TYPES[@]}"
}

@test "read fails: a region" {
	IN_JOB=1 sweep read --regions
}

@test "write fails" {
	sweep write
}

@test "ioctl fails" {
	sweep ioctl -a
}
