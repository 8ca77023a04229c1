#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# What a newcomer does, with what is committed.

load ../lib/packaging

setup() {
	[[ -e $TOP/.git ]] || skip "not a git checkout"
	[[ -e $BATS_FILE_TMPDIR/clone ]] || git clone -q "file://$TOP" "$BATS_FILE_TMPDIR/clone"
	cd "$BATS_FILE_TMPDIR/clone" || return
	export CFLAGS=-O0
}

@test "scripts/run builds a fresh clone and runs the main job, labelled as simulated" {
	run -0 scripts/run --simulate
	assert_contains "$output" SIMULATED
	assert_matches "$output" 'cpu_core/instructions/ +# +2.00 +insn per cycle'
	assert_matches "$output" 'cpu_atom/instructions/ +# +0.50 +insn per cycle'
	assert_equal "$(git status --short)" ""
}

@test "scripts/run goes to the emulator by itself where there are no hardware counters" {
	need_root
	run -0 scripts/run --format=json -a -e cycles true
	[[ $output != *'"counted"'* ]] || skip "this machine has hardware counters"
	run -0 scripts/run
	assert_contains "$output" "no hardware counters"
	assert_contains "$output" SIMULATED
	assert_contains "$output" cpu_atom/cycles/
}

@test "scripts/run hands its arguments to hstat, and its status back" {
	need_root
	run -3 scripts/run -x, -e task-clock -- sh -c 'exit 3'
	assert_contains "$output" ,msec,task-clock,
}

@test "scripts/run gets the vendors' events once, and runs without them if that fails" {
	scripts/run --version
	export HSTAT_DATA_PATH=$BATS_TEST_TMPDIR/share
	made_up_mirror "$BATS_TEST_TMPDIR/mirror"
	run -0 scripts/run --simulate -x, -a -e made.up sleep 0.1
	assert_contains "$output" "installed linux-source-6.12"
	assert_matches "$output" '[1-9][0-9]*,,cpu_atom/made.up/'
	run -0 scripts/run --version
	refute_contains "$output" hstat-get-events

	rm -r "$HSTAT_DATA_PATH" "$BATS_TEST_TMPDIR/mirror/dists"
	run -0 scripts/run --version
	assert_contains "$output" "going on without"
	run -0 scripts/run --version
	refute_contains "$output" hstat-get-events
}

@test "installed from a clone, every program runs its main job" {
	scripts/run --version
	make -s -C build install DESTDIR="$BATS_TEST_TMPDIR/root"
	rm -rf "$BATS_FILE_TMPDIR/clone"
	assert_main_jobs "$BATS_TEST_TMPDIR/root" /usr/local
}
