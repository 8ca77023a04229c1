#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# libhstat and --regions on this kernel, with software events. `act fault N` makes N page faults.

load ../lib/common

setup() {
	hstat -e page-faults true 2>/dev/null || skip "this user may count nothing"
	cd "$BATS_TEST_TMPDIR" || return
}

# regions [OPTION]... -- COMMAND...
regions() {
	run --separate-stderr hstat --regions --format=json -e page-faults "$@"
}

# Each as "NAME CALLS THOUSANDS_OF_FAULTS QUALITY".
rows() {
	json '[.totals[] | "\(.region) \(.runs) \(.value / 1000 | floor) \(.quality)"] | join(",")'
}

@test "regions nest, overlap and recurse, and leave out what lies between them" {
	regions -- act fault 1000 begin a fault 1000 begin b fault 2000 end a fault 4000 end b \
		repeat 3 [ begin r begin r fault 1000 end r fault 1000 end r fault 1000 ]
	assert_equal "$status $stderr" '0 '
	assert_schema
	assert_equal "$(rows)" 'a 1 3 exact,b 1 6 exact,r 3 6 exact'
}

@test "threads, children and the programs that a shell starts add to one row" {
	local call='begin a fault 1000 end a'
	regions -- sh -c "act $call thread [ $call ] fork [ $call exec [ $call ] ] wait; act $call"
	assert_equal "$(rows)" 'a 5 5 exact'
}

@test "--per-thread gives each thread its own row of a region, also over runs" {
	regions --per-thread -r 2 -- act name main begin a fault 1000 end a \
		thread [ name other repeat 2 [ begin a fault 1000 end a ] ] wait
	assert_schema
	assert_equal "$(rows)" 'a 1 1 exact,a 2 2 exact'
	assert_json '[.totals[].thread] == ["main", "other"], .totals[0].tid != .totals[1].tid'
}

@test "an unmatched begin or end marks its own region alone, and fails --strict" {
	regions --strict -- act begin a end a end b thread [ begin c ] wait begin d
	assert_equal "$status" 123
	assert_equal "$(rows)" 'a 1 0 exact,b 0 0 incomplete,c 0 0 incomplete,d 0 0 incomplete'
	assert_json '[.notices[].code] == [range(3) | "region-unmatched"]'
}

@test "the calls that ended before a crash are kept" {
	regions -- act begin a fault 2000 end a begin b fault 1000 end b begin b fault 1000 die
	assert_equal "$status" 137
	assert_equal "$(rows)" 'a 1 2 exact,b 1 1 incomplete'
}

@test "a call that is still open when counting stops is marked" {
	regions -- sh -c 'act begin a say inside await over end a >/dev/null 2>&1 3>&- & act await inside'
	touch over
	wait_until test ! -s "/proc/$(<inside)/exe"
	assert_equal "$(rows)" 'a 0 0 incomplete'
}

@test "a command without regions gets a hint, which depends on whether it has the library" {
	regions -- true
	assert_schema
	assert_json '.notices[] | .code == "no-regions" and (.message | test("-lhstat"))'
	regions -- act
	assert_json '.notices[] | .code == "no-regions" and (.message | test("never called"))'
}

@test "a report without regions is not called exact, and has no empty total" {
	run -0 --separate-stderr hstat --regions --format=markdown -e page-faults true
	assert_equal "${lines[0]}" '### Some numbers are missing or incomplete'
	refute_contains "$output" total
}

@test "intervals add up to the calls" {
	regions -I 10 -- act repeat 5 [ begin a fault 1000 end a sleep 10 ]
	assert_json '[.[].totals[]] | (map(.runs) | add) == 5, (map(.value) | add / 1000 | floor) == 5' -s
}

@test "regions are compared, saved and gated" {
	local one='act begin a fault 1000 end a' two='act begin a fault 2000 end a'
	# shellcheck disable=SC2086 # the words of a command
	run -0 hstat --regions -e page-faults -r 3 --save one.json -- $one
	# shellcheck disable=SC2086
	run -0 hstat --regions -e page-faults -r 3 --baseline one.json --fail-if 'page-faults > +50%' -- $one
	run -123 hstat --regions -e page-faults -r 3 --fail-if 'page-faults > +50%' --compare "$one" "$two"
}

@test "every format names the region, and keeps its name as text" {
	local format
	for format in '' -j '-x;' --format={text,table,csv,prometheus}; do
		run -0 hstat --regions -e page-faults ${format:+"$format"} -- act begin $'so"lve\e' end $'so"lve\e'
		assert_matches "$output" 'so[\\"x2]+lve'
		[[ $format == --format=csv || $format == --format=prometheus ]] || refute_contains "$output" $'\e'
	done
}

@test "--regions refuses what is not a command's" {
	local options
	for options in '-a true' '-p 1' '--bpf-counters true' '--off-cpu true' '-i true' ''; do
		# shellcheck disable=SC2086 # several words
		run -125 hstat --regions $options
		assert_contains "$output" --regions
	done
}

@test "names may come from one buffer, and a bad one is a notice" {
	regions -- lib-manners names -
	assert_json '[.totals[] | [.region, .runs, .quality]] == [range(500) | [tostring, 2, "exact"]]'
	assert_json '[.notices[].code] == ["regions-lost"]'
}

@test "a thread leaves the program its last descriptors, and is marked" {
	regions -- sh -c 'exec 3<&0 4<&0 5<&0; ulimit -Sn 8; act begin a end a'
	assert_equal "$(rows)" 'a 1 0 incomplete'
	assert_json '.notices[].message | test("ulimit -n")'
}

@test "a path that leads to another file leaves it and the program alone" {
	head -c 8192 /dev/zero >file
	mkfifo fifo
	for path in file fifo absent .; do
		HSTAT_REGIONS=$path act begin a end a
	done
	cmp file <(head -c 8192 /dev/zero)
}

@test "a library of another version says so, and counts nothing" {
	regions -- sh -c 'printf "\377" | dd of="$HSTAT_REGIONS" bs=1 seek=8 conv=notrunc status=none
		act begin a end a'
	assert_json '.totals == [], (.notices[].message | test("does not suit"))'
}

@test "a handle adds up what its own thread does while it is started" {
	run -0 act open page-faults,duration_time fault 1000 \
		repeat 2 [ count [ fault 1000 thread [ fault 4000 ] wait ] fault 1000 ] print
	assert_json '.values[] | select(.name == "page-faults" and .core_type == null) |
		(.value / 1000 | floor) == 2 and .quality == 0'
	assert_json '[.values[] | select(.name == "duration_time").value > 0] == [true]'
}

@test "an unknown name is an error with a cause and a hint, and the environment is not touched" {
	run -1 lib-manners state cylces
	assert_matches "$output" 'cylces.*; .*cycles'
}

@test "the library is a good guest, alone and under --regions" {
	local check
	need_comma_locale
	for check in state quiet misuse fork; do
		LC_ALL=de_DE.UTF-8 run -0 lib-manners "$check" task-clock,page-faults
		assert_equal "$output" ''
	done
	regions -- lib-manners quiet task-clock
	assert_equal "$status $(rows)" '0 quiet 20 0 exact'
	regions -- lib-manners fork task-clock
	assert_equal "$status" 0
	assert_json '([.totals[] | [.region, .runs]] | sort) == [["parent", 3], ["thread", 30]], .notices == []'
}

@test "running out of memory is an error or a notice, at any allocation" {
	need_plain_build
	regions -- lib-manners memory task-clock
	assert_equal "$status" 0
	assert_json '.notices[].message | test("out of memory")'
}
