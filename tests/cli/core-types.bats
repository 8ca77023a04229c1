# SPDX-License-Identifier: BSD-2-Clause
# Core types of the user's own, with software events on this machine's CPUs.
load ../lib/common

setup() {
	mapfile -t cpus < <(taskset -cp $$ | sed 's/.*: //' | tr , '\n' |
		awk -F- '{ for (cpu = $1; cpu <= $NF; cpu++) print cpu }')
	((${#cpus[@]} > 1)) || skip "this needs two CPUs"
	TYPES="--core-types=one=${cpus[0]};two=${cpus[1]}"
}

@test "a task's page faults and time go to the core type that it is pinned to" {
	run -0 --separate-stderr hstat --format=json "$TYPES" --per-core-type --pin TWO -e page-faults true
	assert_schema
	assert_json '[.counters[] | select(.value > 0).core_type] == ["two"]'
	assert_json '[.residency[] | select(.share > 0) | .core_type, .share] == ["two", 1]'
}

@test "the table's columns add up to its total" {
	run -0 hstat --format=table --no-big-num "$TYPES" --pin one,two -e page-faults \
		sh -c "taskset -c ${cpus[0]} true; taskset -c ${cpus[1]} true"
	assert_equal "$(awk '/^page-faults/ {
		for (i = 2; i < NF; i++) { sum += $i; used += $i + 0 > 0 }
		print used, sum == $NF }' <<<"$output")" '2 1'
}

@test "bad core types are refused before anything runs" {
	run -125 hstat --core-types "a=${cpus[0]};b=${cpus[0]}" touch "$BATS_TEST_TMPDIR/ran"
	assert_contains "$output" "--core-types: CPU ${cpus[0]} is in both a and b"
	run -125 hstat "$TYPES" --fail-if 'one/page-faults > 1' -e page-faults touch "$BATS_TEST_TMPDIR/ran"
	assert_contains "$output" --per-core-type
	[[ ! -e $BATS_TEST_TMPDIR/ran ]]
}

# crossed OPTION...: a job that marks a region on one core type, and never runs on the other.
crossed() {
	# The leak checker is a process of its own, which would get a row.
	hstat "$TYPES" --per-core-type --pin two -e page-faults "$@" \
		env ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0" act begin a fault 10 end a
}

@test "each kind of subject has its core types in every format" {
	local subject format
	for subject in --per-process --per-thread --regions '--regions --per-thread'; do
		for format in table markdown html json prometheus csv; do
			# shellcheck disable=SC2086 # several words
			run -0 crossed $subject --format=$format -o "$BATS_TEST_TMPDIR/report"
			output=$(<"$BATS_TEST_TMPDIR/report")
			assert_contains "$output" two
		done
		assert_equal "$(awk -F, 'NR == 1 { n = NF; for (i = 1; i <= n; i++) at[$i] = i }
			NF != n || $1 == "counter" && $at["value"] >= 10 { print $at["core_type"] }' \
			<<<"$output")" two
	done
}

@test "a gate passes over a core type on which nothing ran, unless it names that type" {
	local saved=$BATS_TEST_TMPDIR/saved
	run -0 crossed --fail-if 'page-faults < 10'
	run -0 crossed --per-process --fail-if 'page-faults < 10'
	run -0 crossed --regions --fail-if 'page-faults_per_run < 10' --save "$saved"
	run -0 crossed --regions --fail-if 'page-faults > +900%' --baseline "$saved"
	run -123 crossed --regions --fail-if 'page-faults > 9'
	assert_contains "$output" 'of a on two is'
	run -123 crossed --regions --fail-if 'one/page-faults > 9'
	assert_contains "$output" 'not counted'
}
