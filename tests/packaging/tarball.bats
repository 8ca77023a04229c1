#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause

load ../lib/packaging

setup_file() {
	make_tarball
}

# Sets prefix, and leaves no source tree behind.
install_once() {
	prefix=$BATS_FILE_TMPDIR/prefix
	export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
	if [[ ! -e $prefix ]]; then
		enter_tarball "$BATS_TEST_TMPDIR"
		made_up_source ../linux 0x11
		./configure -q --prefix="$prefix" --with-pmu-events=../linux CFLAGS=-O0
		make -s install
	fi
	cd "$BATS_TEST_TMPDIR" || return
	rm -rf hstat-*
}

@test "make distcheck passes" {
	cd "$BATS_FILE_TMPDIR/dist"
	# One unit test shows that `make check` works. Other checks run them all.
	make -s distcheck DISTCHECK_CONFIGURE_FLAGS='-q CFLAGS=-O0' unit_tests=tests/unit/cpuset
}

@test "the tarball has every file of the repository" {
	[[ -e $TOP/.git ]] || skip "not a git checkout"
	run -0 comm -23 <(git -C "$TOP" ls-files | grep -v '^\.git' | sort) \
		<(tar -tf "$TARBALL" | cut -d/ -f2- | sort)
	assert_equal "$output" ""
}

@test "built in its own tree and installed, every program of the tarball runs its main job" {
	install_once
	assert_main_jobs "" "$prefix"
	run -0 man -M "$prefix/share/man" -w hstat hstat-exporter hstat-get-events hstat-top
	"$prefix/bin/hstat-get-events" -q --arch x86 --dir "$prefix/copy" "$prefix/share/hstat/pmu-events"
	"$TOP/tests/machines/unpack" rig "$prefix/machine"
	HSTAT_SYSFS=$prefix/machine/sys "$prefix/bin/hstat" --event-dir "$prefix/share/hstat/pmu-events" \
		--explain -M made_ups true
}

@test "both installed libraries have the header's names and no others, and each has a man page" {
	local declared name
	install_once
	declared=$(cc -E -P "$prefix/include/hstat.h" | grep -o 'hstat_[a-z_]*(' | tr -d '(' | sort)
	assert_equal "$(nm -g --defined-only "$prefix/lib/libhstat.a" | awk 'NF == 3 { print $3 }' | sort)" "$declared"
	assert_equal "$(nm -D --defined-only "$prefix/lib/libhstat.so" |
		awk '$2 != "A" { sub(/@@HSTAT_.*/, ""); print $3 }' | sort)" "$declared"
	for name in libhstat $declared; do
		man -M "$prefix/share/man" -w 3 "$name"
	done
	run -0 readelf -d "$prefix/lib/libhstat.so"
	assert_contains "$output" 'soname: [libhstat.so.0]'
	refute_contains "$output" libbpf
}

@test "the installed examples build with pkg-config, in C99 and C++, and count on both core types" {
	local strict=(-Wall -Wextra -Wshadow -pedantic -Werror) shared static
	install_once
	read -ra shared < <(pkg-config --cflags --libs hstat)
	read -ra static < <(pkg-config --static --cflags --libs hstat | sed 's/-lhstat/-l:libhstat.a/')
	cp "$prefix"/share/doc/hstat/examples/* .
	cc -std=c99 "${strict[@]}" count.c "${shared[@]}" -Wl,-rpath,"$prefix/lib" -o count
	c++ -std=c++98 "${strict[@]}" -fsyntax-only -x c++ "$prefix/include/hstat.h"
	c++ -std=c++17 "${strict[@]}" benchmark.cc "${static[@]}" -lbenchmark -o benchmark

	rig stop
	rig start --copy count --copy benchmark --copy "$prefix/bin/hstat"
	run -0 rig exec <<<count
	assert_matches "$output" 'P +ipc +2\.00.*E +ipc +0\.50'
	run -0 --separate-stderr rig exec <<<'taskset -c 2 benchmark --benchmark_format=json --benchmark_min_time=0.01'
	assert_json '.benchmarks[] | (."ipc@E" | near(0.5; 1)), ."cycles@E" == .cycles, (has("cycles@P") | not)'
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
