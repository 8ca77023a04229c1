#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause

load ../lib/packaging

setup_file() {
	make_tarball
	enter_tarball "$BATS_FILE_TMPDIR"
	# Other checks run the unit tests, and build with optimization.
	# A made-up tree takes the place of linux-source, which is slow to unpack.
	made_up_source ../linux 0x11
	dpkg-checkbuilddeps -P pkg.hstat.noevents
	PMU_EVENTS=$PWD/../linux DEB_BUILD_OPTIONS='nocheck noopt noautodbgsym' \
		dpkg-buildpackage -d --no-sign --jobs=1 -Zgzip
	dpkg -x ../hstat_*.deb ../root
	dpkg -x ../hstat-events_*.deb ../events
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "lintian has no error or warning" {
	lintian --allow-root --fail-on error,warning hstat_*.changes
}

@test "the package's version is the program's" {
	run -0 root/usr/bin/hstat --version
	assert_equal "${lines[0]}" "hstat $(dpkg-deb -f hstat_*.deb Version)"
}

@test "it has the man pages, the schema, the unit file and both completions" {
	ls root/usr/bin/hstat{,-exporter,-top} root/usr/share/man/man1/hstat{,-top}.1.gz \
		root/usr/share/man/man?/hstat-exporter.?.gz root/usr/share/hstat/hstat.schema.json \
		root/lib/systemd/system/hstat-exporter.service \
		root/usr/share/bash-completion/completions/hstat root/usr/share/zsh/vendor-completions/_hstat
	grep -q '^ExecStart=/usr/bin/hstat-exporter' root/lib/systemd/system/hstat-exporter.service
}

@test "hstat recommends hstat-events, whose tables it reads" {
	assert_contains "$(dpkg-deb -f hstat_*.deb Recommends)" hstat-events
	ls root/usr/bin/hstat-get-events root/usr/libexec/hstat/hstat-index-events \
		root/usr/share/man/man1/hstat-get-events.1.gz events/usr/share/hstat/pmu-events/x86/NOTICE
	grep -q GPL-2 events/usr/share/doc/hstat-events/copyright
	"$TOP/tests/machines/unpack" rig machine
	HSTAT_SYSFS=machine/sys HSTAT_DATA_PATH=events/usr/share/hstat root/usr/bin/hstat --explain -M made_ups true
}

@test "the library's two packages have what a program is built with" {
	dpkg -x libhstat0_*.deb lib
	dpkg -x libhstat-dev_*.deb lib
	ls -L lib/usr/lib/*/{libhstat.{a,so,so.0},pkgconfig/hstat.pc} lib/usr/include/hstat.h \
		lib/usr/share/man/man3/{libhstat,hstat_region_end}.3.gz \
		lib/usr/share/doc/libhstat-dev/examples/count.c
	refute_contains "$(dpkg-deb -f libhstat0_*.deb Depends)" libbpf
}

@test "every packaged program runs its main job" {
	local package
	for package in hstat libhstat0 libhstat-dev; do
		dpkg -x "$package"_*.deb "$BATS_TEST_TMPDIR/root"
	done
	assert_main_jobs "$BATS_TEST_TMPDIR/root" /usr
}
