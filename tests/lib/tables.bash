# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash

# Prints the tools/perf/pmu-events/arch of Linux 7.3, or of 6.12 once Debian no longer has that.
# HSTAT_TEST_PMU_EVENTS may name the x86 folder of another kernel's.
kernel_tables() {
	local perf
	if [[ ${HSTAT_TEST_PMU_EVENTS-} ]]; then
		dirname "$HSTAT_TEST_PMU_EVENTS"
		return
	fi
	perf=$("$TOP/tests/rig/get-perf-source" 7.3) || {
		(($? == 3)) && perf=$("$TOP/tests/rig/get-perf-source" 6.12)
	} || return
	echo "$perf/pmu-events/arch"
}

# made_up_source FOLDER CODE: a kernel tree in which Alder Lake's made.up has that event code.
made_up_source() {
	local arch=$1/tools/perf/pmu-events/arch
	mkdir -p "$arch"/{x86/chip,arm64/arm/core}
	echo "The licence." >"$1/COPYING"
	printf 'Family-model,Version,Filename,EventType\nGenuineIntel-6-(97|9A),v1,chip,core\n' >"$arch/x86/mapfile.csv"
	echo '0x00000000410fd0b0,v1,arm/core,core' >"$arch/arm64/mapfile.csv"
	echo '[{"EventName": "ARM_ONLY", "EventCode": "0x99"}]' >"$arch/arm64/arm/core/a.json"
	cat >"$arch/x86/chip/a.json" <<-END
		[{"EventName": "MADE.UP", "EventCode": "$2", "BriefDescription": "Loads from far memory"},
		 {"EventName": "BIG.ONLY", "EventCode": "0x7", "Unit": "cpu_core", "BriefDescription": "Far stores"},
		 {"MetricName": "made_ups", "MetricExpr": "MADE.UP / cycles", "Unit": "cpu_core"}]
	END
}

# made_up_mirror FOLDER: until the test ends, apt knows only a mirror in that folder. Its newest
# kernel, 6.12, is among the backports and gives made.up the code 0x12.
made_up_mirror() {
	local release pair suite version lists
	release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	for pair in "$release:9" "$release-backports:12"; do
		suite=${pair%:*} version=6.${pair#*:}
		lists=$1/dists/$suite/main/binary-$(dpkg --print-architecture)
		made_up_source "$1/linux-source-$version" "0x${pair#*:}"
		mkdir -p "$1/$version"/{DEBIAN,usr/src} "$lists" "$1/none"
		tar -C "$1" -cJf "$1/$version/usr/src/linux-source-$version.tar.xz" "linux-source-$version"
		printf '%s\n' "Package: linux-source-$version" "Version: $version.1-1" "Architecture: all" \
			"Maintainer: Nobody <nobody@example.org>" "Description: made up" >"$1/$version/DEBIAN/control"
		dpkg-deb -b "$1/$version" "$1/$version.deb" >/dev/null
		{
			cat "$1/$version/DEBIAN/control"
			echo "Filename: $version.deb"
			echo "Size: $(stat -c %s "$1/$version.deb")"
			echo "SHA256: $(sha256sum <"$1/$version.deb" | cut -d' ' -f1)"
		} >"$lists/Packages"
	done
	echo "deb copy:$1 $release main" >"$1/sources.list"
	cat >"$1/apt.conf" <<-END
		Dir::Etc::SourceList "$1/sources.list";
		Dir::Etc::SourceParts "$1/none";
		Acquire::AllowInsecureRepositories "true";
		APT::Get::AllowUnauthenticated "true";
	END
	export APT_CONFIG=$1/apt.conf
}
