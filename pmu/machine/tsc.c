// SPDX-License-Identifier: BSD-2-Clause
/* The rate of x86's time stamp counter. */
#include "pmu/machine/sysfs.h"
#include "util/clock.h"

#if defined(__x86_64__) || defined(__i386__)
/* Read the clock and the counter at one moment. Of several tries, the quickest is the best. */
static void read_clocks(uint64_t *ns, uint64_t *ticks)
{
	uint64_t tightest = UINT64_MAX;

	for (int attempt = 0; attempt < 5; attempt++) {
		uint64_t before = __builtin_ia32_rdtsc();
		uint64_t now = clock_ns(CLOCK_MONOTONIC_RAW);
		uint64_t gap = __builtin_ia32_rdtsc() - before;

		if (gap <= tightest) {
			tightest = gap;
			*ns = now;
			*ticks = before + gap / 2;
		}
	}
}

static double measure_tsc_hz(void)
{
	uint64_t start_ns = 0, start = 0, end_ns = 0, end = 0;

	read_clocks(&start_ns, &start);
	usleep(2000);
	read_clocks(&end_ns, &end);
	return end_ns > start_ns ? (double)(end - start) * NS_PER_S / (end_ns - start_ns) : 0;
}
#else
static double measure_tsc_hz(void)
{
	return 0;
}
#endif

double machine_tsc_hz(const struct machine *machine)
{
	/* Only some vendors' kernels have this file, and CPUID is silent on AMD and in most VMs. */
	int khz = sysfs_cpu_number(machine, cpuset_first(machine->online), "tsc_freq_khz", 0);

	return khz || !machine->is_real ? khz * 1e3 : measure_tsc_hz();
}
