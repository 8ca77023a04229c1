# SPDX-License-Identifier: BSD-2-Clause
# More events than counters, also while another process keeps one pinned.
# shellcheck disable=SC2016 # the quotes hold jq's and the guest's variables

load ../lib/guest
load ../lib/laws

EVENTS=branches,cache-references,L1-dcache-loads,cycles,cache-misses,instructions,branch-misses,r3e8

# pin EVENTS: hold a counter for each on every CPU, until unpin.
pin() {
	guest_sh "$1" <<-'END'
		rm -f pinned done
		hstat -a -e "$1" act say pinned await done >/dev/null 2>&1 &
		wait_until test -e pinned
	END
}

unpin() {
	guest_sh <<-'END'
		touch done
		closed() { [ "$(simpmu open)" = 0 ]; }
		wait_until closed
	END
}

teardown() {
	unpin
}

assert_ratios() {
	assert_json '.counters | any(.coverage < 0.9) and all(.status == "counted")'
	assert_json 'metric("ipc"; "cpu_core") | .exact and (.value | near(2; 1))'
	assert_json 'metric("ipc"; "cpu_atom") | .exact and (.value | near(0.5; 1))'
	assert_json 'metric("branch_miss_rate"; "cpu_core") | .exact and (.value | near(1; 1))'
	assert_json 'metric("branch_miss_rate"; "cpu_atom") | .exact and (.value | near(5; 1))'
	assert_json 'metric("cache_miss_rate"; "cpu_core", "cpu_atom").value | near(25; 1)'
}

assert_counts() {
	assert_json '.counters[] |
		({ cpu_core: [4, 8, 100], cpu_atom: [2, 1, 20] }[.pmu]) as [$cycles, $insn, $per_miss] |
		{ cycles: $cycles, instructions: $insn, branches: ($insn / 5),
		  "branch-misses": ($insn / 5 / $per_miss), "cache-references": ($insn / 100),
		  "cache-misses": ($insn / 400), "L1-dcache-loads": ($insn / 4), r3e8: 1 }[.event] as $rate |
		.value / .enabled_ns | near($rate; 5)'
}

# every_way CHECK: on CPUs with both back ends, and for a command; then with a counter pinned.
every_way() {
	for pinned in '' r1234:D; do
		[[ -z $pinned ]] || pin "$pinned"
		for backend in "${BACKENDS[@]}"; do
			count -a -e "$EVENTS" "$backend" sleep 1
			assert_backend "$backend"
			"$1"
		done
		count -e "$EVENTS" act on 0 burn 700 on 3 burn 700
		"$1"
	done
}

@test "ratios hold while the speed of the CPUs swings" {
	guest_boot --wave 20
	every_way assert_ratios
}

@test "multiplexed counts are scaled to the time on their core type" {
	guest_boot
	every_way assert_counts

	# The time that scales a task's counts is its own, in all.
	count -e "task-clock,$EVENTS" act on 0 burn 500 on 3 burn 500
	assert_json '. as $all | total("r3e8").value | near($all | counter("task-clock"; "software").raw; 5)'
	unpin

	# With one counter left on the small cores, a pair is split and says so.
	pin r1234:D,r1235:D
	count -C 2-3 -e branches,branch-misses sleep 1
	assert_json 'metric("branch_miss_rate"; "cpu_atom") | (.exact | not) and (.value | near(5; 5))'

	# The user's own group is never split: it starves. The watchdog is off, and is not blamed.
	for backend in "${BACKENDS[@]}"; do
		count -C 1-2 -e '{branches,branch-misses}' "$backend" sleep 0.3
		assert_json 'counter("branches"; "cpu_atom") |
			[.status, .reason, .value] == ["not-counted", "no-free-counter", null]'
		assert_json 'counter("branches"; "cpu_core").coverage == 1'
		assert_json '[.notices[] | select(.code == "no-free-counter").message | test("watchdog")] |
			unique == [false]'
	done

	# A pinned event that finds no counter is not taken for one that had nothing to count.
	count -C 2 -e r1:D,r2:D sleep 0.1
	assert_json '[.counters[].reason] == [null, "no-free-counter"]'
	count --pin atom -e r1:D,r2:D,r3 true
	assert_json '[.counters[] | select(.pmu == "cpu_atom").reason] ==
		[null, "no-free-counter", "no-free-counter"]'
}
