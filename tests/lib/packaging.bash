# SPDX-License-Identifier: BSD-2-Clause
# For the tests that build hstat as a user would, outside the checkout.
# shellcheck shell=bash disable=SC2154 # bats's run sets output

# shellcheck source=guest.bash
. "${BASH_SOURCE[0]%/*}/guest.bash"
# shellcheck source=tables.bash
. "${BASH_SOURCE[0]%/*}/tables.bash"

# Sets TARBALL.
make_tarball() {
	mkdir "$BATS_FILE_TMPDIR/dist"
	cd "$BATS_FILE_TMPDIR/dist" || return
	"$TOP/configure" -q
	make -s dist
	TARBALL=$(echo "$PWD"/hstat-*.tar.gz)
	export TARBALL
}

# Unpack the tarball, and change to its folder.
enter_tarball() {
	tar -C "$1" -xf "$TARBALL"
	cd "$1"/hstat-*/ || return
}

# install_tables ROOT PREFIX: with the installed hstat-get-events, into the folder "tables".
install_tables() {
	local script=$1$2/bin/hstat-get-events folder
	# Under another root it cannot find its helper by the absolute path, but it also looks beside itself.
	if [[ $1 ]]; then
		folder=$(sed -n "s/.*program hstat-index-events '\(.*\)').*/\1/p" "$script")
		ln -s "$1$folder/hstat-index-events" "${script%/*}"
	fi
	made_up_source kernel 0x11
	"$script" --quiet --arch x86 --dir tables kernel
}

# build_example ROOT PREFIX: the installed count.c, with the installed shared library.
build_example() {
	local flags pkg_config=(pkg-config --define-variable=prefix="$1$2"
		"$(find "$1$2/lib" -name hstat.pc)")
	read -ra flags < <("${pkg_config[@]}" --cflags --libs)
	cc "$(find "$1$2/share/doc" -name count.c)" "${flags[@]}" \
		-Wl,-rpath,"$("${pkg_config[@]}" --variable=libdir)" -o count
}

# assert_main_jobs ROOT PREFIX: all that is installed there does its job on both core types of the
# rig. ROOT is the DESTDIR, and may be empty.
assert_main_jobs() {
	local bin=$1$2/bin page
	cd "$BATS_TEST_TMPDIR" || return
	install_tables "$@"
	build_example "$@"
	# The man page sends its readers to these.
	ls "$1$2"/share/doc/hstat/{counting,quality,tutorial}.md
	for page in "$1$2"/share/man/man[13]/*; do
		zcat -f "$page" >unpacked
		mandoc -Tlint -Wwarning unpacked || fail "in $page"
	done

	rig stop
	rig start --copy "$bin/hstat" --copy "$bin/hstat-top" --copy "$bin/hstat-exporter" --copy count \
		--copy tables=/usr/local/share/hstat/pmu-events --copy "$TOP/tests/lib/prelude.sh=/prelude.sh"
	run -0 --separate-stderr guest hstat --format=json -a -e cycles,instructions --bpf-counters sleep 0.2
	assert_json '.backend == "bpf", [.counters[].status] == [range(4) | "counted"]'
	assert_json '(metric("ipc"; "cpu_core").value | near(2; 1)),
		(metric("ipc"; "cpu_atom").value | near(0.5; 1))'

	# The rig counts a raw code so many times in each microsecond.
	run -0 --separate-stderr guest hstat --format=json -a -e made.up sleep 0.1
	assert_json '.counters[] | 1000 * .value / .enabled_ns | near(17; 5)'

	run -0 --separate-stderr guest hstat-top --once -I 200 --format=json
	assert_json '(.core_types[0].ipc | near(2; 1)), (.core_types[1].ipc | near(0.5; 1)),
		any(.lines[]; .process == "hstat-top")'

	run -0 guest_sh <<-'END'
		ip link set lo up
		hstat-exporter --bpf-counters -e cycles 2>exporter.log &
		wait_until grep -q http:// exporter.log
		wget -qO- http://127.0.0.1:9747/metrics
		kill $!
		wait $!
	END
	assert_matches "$output" 'hstat_events_total\{event="cycles",pmu="cpu_atom"\} [1-9]'
	assert_matches "$output" 'hstat_events_total\{event="cycles",pmu="cpu_core"\} [1-9]'

	run -0 guest count
	assert_matches "$output" 'P +ipc +2\.00.*E +ipc +0\.50'
}
