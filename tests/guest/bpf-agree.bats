# SPDX-License-Identifier: BSD-2-Clause
# The plain and BPF back ends agree, with each other and with the sums, on random workloads.
# HSTAT_SEED and HSTAT_ROUNDS choose others, and more of them.
load ../lib/bpf

setup_file() {
	# Enough counters that the plain back end's many events never multiplex.
	bpf_boot --pmus 'cpu_core:0-1:4000:2000:12;cpu_atom:2-3:2000:500:12'
	guest mkdir -p /sys/fs/cgroup/r/{a/b,c}
}

paths=(r r/a r/a/b r/c)
# Each CPU is a core type, so two share each PMU.
TYPES='--core-types=c0=0;c1=1;c2=2;c3=3'

# Sets $pick below a limit. Not $RANDOM, whose sequence depends on the version of bash.
pick() {
	((seed = (seed * 1103515245 + 12345) % (1 << 31), pick = (seed >> 8) % $1, 1))
}

# credit CGROUP CPU AMOUNT: also to the current $thread and $process.
credit() {
	local path type=$(($2 / 2)) key
	for key in "c$2" "thread $thread c$2" "process $process c$2"; do
		shares[$key]=$((${shares[$key]-0} + $3))
	done
	for path in "${paths[@]}"; do
		[[ $1/ != "$path"/* ]] || sums[$path,$type]=$((${sums[$path,$type]-0} + $3))
	done
}

# invent DEPTH CGROUP CPU [thread]: appends steps to $script, and their work to $sums. A thread
# stays in its cgroup, and its process waits for it, so that nobody is moved while running.
invent() {
	local cgroup=$2 cpu=$3 n thread=t$((++nr_tasks)) process=${process-}
	[[ ${4-} ]] || process=$thread
	script+=" name $thread"
	for ((n = 0; n < 8; n++)); do
		pick 10
		case $pick,$1,${4-} in
		[01],*) pick 4 && cpu=$pick && script+=" on $cpu" ;;
		2,*,) pick 4 && cgroup=${paths[pick]} && script+=" join /sys/fs/cgroup/$cgroup" ;;
		3,*) script+=' nap' ;;
		[45],[012],) script+=' fork [' && invent $(($1 + 1)) "$cgroup" "$cpu" && script+=' ]' ;;
		6,[012],*)
			script+=' thread [' && invent $(($1 + 1)) "$cgroup" "$cpu" thread
			script+=' ] wait'
			;;
		*) pick 100000 && script+=" work $pick" && credit "$cgroup" "$cpu" "$pick" ;;
		esac
	done
	script+=' wait'
}

# worked_out PATTERN: the shares whose keys match, as "KEY AMOUNT".
worked_out() {
	local key
	for key in "${!shares[@]}"; do
		echo "$key ${shares[$key]}"
	done | grep "^$1.* [1-9][0-9]*$" | LC_ALL=C sort
}

# counted REPORT: the same, from that line of $output.
counted() {
	jq -r -s ".[$1]"'.counters[] | select(.value > 0) | [(select(.thread) | "thread", .thread),
		(select(.process and (.thread | not)) | "process", .process), .core_type, .value] | join(" ")' \
		<<<"$output" | LC_ALL=C sort
}

@test "random workloads, for CPUs, a command, cgroups, core types, threads and processes" {
	local seed=${HSTAT_SEED:-1} pick script='' round path expected=() nr_tasks=0
	local -A sums=() shares=()
	for ((round = 0; round < ${HSTAT_ROUNDS:-4}; round++)); do
		script+=' fork [ on 0 join /sys/fs/cgroup/r'
		invent 0 r 0
		script+=' ]'
	done
	whole="${sums[r,0]-0} ${sums[r,1]-0}"
	for path in "${paths[@]}"; do
		expected+=("$path ${sums[$path,0]-0} ${sums[$path,1]-0}")
	done

	# All watch the same run. The BPF ones also report often, to cut slices at random places.
	# shellcheck disable=SC2086 # the script is a list of words
	run -0 --separate-stderr scene "$TYPES" $script wait <<-'END'
		types="$1 --per-core-type"
		shift
		each='-a --for-each-cgroup r,r/a,r/a/b,r/c'
		launch 1 -e work -a
		launch 2 -e work $each
		launch 3 -e work -a --bpf-counters -I 200 --summary
		launch 4 -e work $each --bpf-counters -I 200 --summary
		launch 5 -e work $types -a
		ready 1 2 3 4 5
		hstat --format=json -o 6.out -e work $types --per-process \
			hstat --format=json -o 7.out -e work $types --per-thread -I 1000 --summary \
			hstat --format=json -o 8.out -e work $types \
			hstat --format=json -o 9.out -e work,work:b -I 50 --summary act "$@"
		finish 1 2 3 4 5 >all
		cat all 6.out 7.out 8.out 9.out | grep -v '"kind":"interval"'
	END
	assert_json 'map(.backend) == ["perf", "perf", "bpf", "bpf", "perf", "bpf", "bpf", "perf", "bpf"]' -s
	assert_equal "$(counted 4)" "$(worked_out c)"
	assert_equal "$(counted 5)" "$(worked_out process)"
	assert_equal "$(counted 6)" "$(worked_out thread)"
	assert_equal "$(counted 7)" "$(worked_out c)"
	output=$(sed 5,8d <<<"$output")
	assert_equal "$(works)" "$(printf '%s\n' "$whole" "${expected[@]}" "$whole" "${expected[@]}" "$whole")"
	assert_equal "$(json '[counter("work:b"; "cpu_core", "cpu_atom").value] | select(. != []) | join(" ")')" \
		"$whole"
}
