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
