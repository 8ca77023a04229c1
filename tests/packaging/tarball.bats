#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause

load ../lib/packaging
load ../lib/tables

setup_file() {
	make_tarball
}

@test "make distcheck passes" {
	cd "$BATS_FILE_TMPDIR/dist"
	make -s distcheck DISTCHECK_CONFIGURE_FLAGS='-q CFLAGS=-O0'
}

@test "the tarball has every file of the repository" {
	[[ -e $TOP/.git ]] || skip "not a git checkout"
	run -0 comm -23 <(git -C "$TOP" ls-files | grep -v '^\.git' | sort) \
		<(tar -tf "$TARBALL" | cut -d/ -f2- | sort)
	assert_equal "$output" ""
}

@test "built in its own tree and installed, the tarball runs the main job" {
	local prefix=$BATS_TEST_TMPDIR/prefix
	enter_tarball "$BATS_TEST_TMPDIR"
	made_up_source ../linux 0x11
	./configure -q --prefix="$prefix" --with-pmu-events=../linux CFLAGS=-O0
	make -s install
	cd /
	rm -r "$BATS_TEST_TMPDIR"/hstat-*
	assert_main_job "$prefix/bin/hstat"
	run -0 man -M "$prefix/share/man" -w hstat hstat-exporter hstat-get-events
	"$prefix/bin/hstat-get-events" -q --arch x86 --dir "$prefix/copy" "$prefix/share/hstat/pmu-events"
	"$TOP/tests/machines/unpack" rig "$prefix/machine"
	HSTAT_SYSFS=$prefix/machine/sys "$prefix/bin/hstat" --event-dir "$prefix/share/hstat/pmu-events" \
		--explain -M made_ups true
}

@test "--disable-bpf needs none of the BPF tools or libraries, and says that it falls back" {
	local tool header
	enter_tarball "$BATS_TEST_TMPDIR"
	mkdir -p absent/bpf
	for tool in clang bpftool; do
		ln -s "$(type -P false)" "absent/$tool"
	done
	for header in /usr/include/{bpf/*.h,libelf.h,gelf.h}; do
		echo '#error not installed' >"absent/${header#/usr/include/}"
	done
	PATH=$PWD/absent:$PATH
	./configure -q --disable-bpf --enable-werror CFLAGS=-O0 CPPFLAGS="-I$PWD/absent"
	make -s
	run -0 nm src/hstat
	refute_contains "$output" bpf_object__

	rig stop
	rig start --copy src/hstat
	run -0 --separate-stderr rig exec <<<'hstat --format=json -a -e cycles --bpf-counters true'
	assert_json '.backend == "perf", [.counters[].status] == ["counted", "counted"],
		any(.warnings[]; test("BPF"))'
}
