#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# --function: what is refused before any probe is placed. tests/guest/functions.bats counts.

load ../lib/common
load ../lib/functions

setup_file() {
	need gcc g++ llvm-objcopy
	build_programs "$BATS_FILE_TMPDIR" gcc
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# refused LIST PROGRAM PART...: the error has each part, and the program has not run.
refused() {
	local part
	run -125 --separate-stderr hstat --function "$1" "$2" backtrace
	assert_equal "$output" ''
	for part in "${@:3}"; do
		assert_contains "$stderr" "$part"
	done
}

@test "a misspelling gets the nearest names" {
	refused f_plian ./calls "./calls has no function 'f_plian'" 'did you mean f_plain?'
	refused f_plain,work:sharde_work ./calls libwork.so 'did you mean shared_work?'
	refused solve ./throws 'did you mean geo::solve?'
	refused 'geo::solve(long)' ./throws 'geo::solve(int)' 'geo::solve(double, bool)'
}

@test "a stripped file and an inlined function are told from a misspelling" {
	refused f_plain ./stripped './stripped is stripped' 'debug symbols'
	refused inlined_always ./calls "'inlined_always' was inlined" 'such as inlining'
	refused 'geo::Guard::~Guard' ./throws 'was inlined' 'such as geo::solve'
}

@test "a debug file is found by its link, beside the program or in .debug" {
	refused f_plian ./linked './linked has no function' 'did you mean f_plain?'
	mkdir -p apart/.debug
	cp linked libwork.so apart/
	refused f_plian apart/linked 'is stripped'
	cp calls.debug apart/.debug/
	refused inlined_always apart/linked 'was inlined'
}

@test "-p looks in the files that the process has loaded, even deleted ones" {
	need_root
	mkdir gone
	cp calls libwork.so gone/
	mkfifo line
	gone/calls wait <>line >said 3>&- &
	wait_until grep -q waiting said
	rm -r gone
	run -125 hstat --function f_plian -p $!
	assert_contains "$output" 'did you mean f_plain?'
	run -125 hstat --function libwork:sharde_work -p $!
	assert_contains "$output" 'did you mean shared_work?'
	echo >line
	wait $!
}

@test "what cannot be counted is refused, with the reason" {
	echo note >note
	llvm-objcopy --add-section .go.buildinfo=note --set-section-flags .go.buildinfo=alloc calls go
	refused f_plain ./go 'written in Go'
	refused picked_work ./calls 'picked_work has no code of its own' IFUNC
	refused 'libc:*' ./calls 'more than 64 functions'
	refused nowhere:f ./calls "no program or library named 'nowhere'"
	refused ./note:f ./calls './note is not a 64-bit program'
	refused ./absent:f ./calls 'cannot read ./absent'
	refused 'f_plain,' ./calls 'an empty name'
	printf '#!/bin/sh\necho ran\n' >script
	chmod +x script
	refused f_plain ./script './script is a script' FILE:GLOB
	head -c 5000 calls >short
	refused ./short:f_plain ./calls ./short
	run -127 hstat --function f ./absent
}

@test "it needs tasks, and takes no other kind of row" {
	for options in -a '-C 0' '-b 1' '-a -G x' --per-thread --per-process --off-cpu; do
		# shellcheck disable=SC2086 # several words
		run -125 hstat --function f_plian $options ./calls
		assert_matches "$output" '^hstat: --function (counts|has a row)'
	done
}

@test "its libraries are loaded only when it is given" {
	LD_DEBUG=files run -0 hstat -e task-clock true
	refute_contains "$output" libdw
	refute_contains "$output" libZydis
	LD_DEBUG=files run -125 hstat --function f_plian ./calls
	assert_contains "$output" libdw
}
