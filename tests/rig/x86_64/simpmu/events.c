// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Which events each PMU has, and what their counters show at any moment. */
#include <asm/tsc.h>

#include "simpmu.h"

static const u64 intel_generic[PERF_COUNT_HW_MAX] = {
	[PERF_COUNT_HW_CPU_CYCLES] = CYCLES,
	[PERF_COUNT_HW_INSTRUCTIONS] = INSTRUCTIONS,
	[PERF_COUNT_HW_CACHE_REFERENCES] = CACHE_REFS,
	[PERF_COUNT_HW_CACHE_MISSES] = CACHE_MISSES,
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = BRANCHES,
	[PERF_COUNT_HW_BRANCH_MISSES] = BRANCH_MISSES,
	[PERF_COUNT_HW_BUS_CYCLES] = REF_CYCLES,
	[PERF_COUNT_HW_REF_CPU_CYCLES] = REF_CYCLES,
};

static const u64 amd_generic[PERF_COUNT_HW_MAX] = {
	[PERF_COUNT_HW_CPU_CYCLES] = AMD_CYCLES,
	[PERF_COUNT_HW_INSTRUCTIONS] = INSTRUCTIONS,
	[PERF_COUNT_HW_CACHE_REFERENCES] = AMD_CACHE_REFS,
	[PERF_COUNT_HW_CACHE_MISSES] = AMD_CACHE_MISSES,
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = AMD_BRANCHES,
	[PERF_COUNT_HW_BRANCH_MISSES] = AMD_BRANCH_MISSES,
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = AMD_FRONTEND_STALLS,
};

static s64 cache_code(const struct sim_pmu *p, u64 config)
{
	if (config == PERF_COUNT_HW_CACHE_L1D)
		return p->kind == AMD ? AMD_L1D_LOADS : L1D_LOADS;
	if (config == (PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_RESULT_MISS << 16) &&
	    p->kind != SMALL)
		return p->kind == AMD ? AMD_L1D_MISSES : L1D_MISSES;
	return -ENOENT;
}

/* Returns the PMU's own code for the event, or a negative errno. */
s64 sim_event_code(const struct sim_pmu *p, const struct perf_event_attr *attr)
{
	const u64 *generic = p->kind == AMD ? amd_generic : intel_generic;

	if (attr->type == p->pmu.type)
		return attr->config & 0xffffffff;
	if (!is_core_pmu(p))
		return -ENOENT;
	if (attr->type == PERF_TYPE_HW_CACHE)
		return cache_code(p, attr->config);
	if (attr->type != PERF_TYPE_HARDWARE)
		return -ENOENT;
	if (attr->config >= PERF_COUNT_HW_MAX)
		return -EINVAL;
	return generic[attr->config] ? (s64)generic[attr->config] : -ENOENT;
}

/* A top-down member's share of the big core's slots. */
unsigned int sim_topdown_percent(u64 code)
{
	static const unsigned int percents[] = { 40, 10, 20, 30, 12, 8, 15, 18 };

	return percents[(code >> 8) & 7];
}

static u64 reference_per_ms(void)
{
	return sim_options.tsc ? tsc_khz : 1000000;
}

static u64 other_per_ms(u64 code)
{
	if (code == CPU_TAG)
		return (smp_processor_id() + 1) * 1000000ULL;
	return code == NEVER ? 0 : code * 1000;
}

static u64 intel_per_ms(const struct sim_pmu *p, u64 code)
{
	const struct sim_speed *speed = this_cpu_ptr(&sim_speeds);
	u64 cycles = speed->mhz * 1000ULL, insns = (u64)speed->mhz * speed->milli_ipc;

	if ((code & ~0x700ULL) == TD_RETIRING)
		return cycles * 6 * sim_topdown_percent(code) / 100;
	switch (code) {
	case CYCLES:
		return cycles;
	case INSTRUCTIONS:
		return insns;
	case REF_TSC:
	case REF_CYCLES:
		return reference_per_ms();
	case BRANCHES:
		return insns / 5;
	case BRANCH_MISSES:
		return insns / (p->kind == BIG ? 500 : 100);
	case CACHE_REFS:
		return insns / 100;
	case CACHE_MISSES:
		return insns / 400;
	case L1D_LOADS:
		return insns / 4;
	case L1D_MISSES:
		return insns / 40;
	case SLOTS:
		return cycles * 6;
	case SMALL_RETIRING:
		return cycles * 5 * 15 / 100;
	case SMALL_BAD_SPEC:
		return cycles * 5 * 5 / 100;
	case SMALL_FE:
		return cycles * 5 * 25 / 100;
	case SMALL_BE:
		return cycles * 5 * 55 / 100;
	case UOP_DROPPING:
		return 0;
	default:
		return other_per_ms(code);
	}
}

static u64 amd_per_ms(const struct sim_pmu *p, u64 code)
{
	const struct sim_speed *speed = this_cpu_ptr(&sim_speeds);
	u64 cycles = speed->mhz * 1000ULL, insns = (u64)speed->mhz * speed->milli_ipc;

	switch (code) {
	case AMD_CYCLES:
		return cycles;
	case AMD_FRONTEND_STALLS:
		return cycles / 5;
	case INSTRUCTIONS:
		return insns;
	case AMD_BRANCHES:
		return insns / 5;
	case AMD_BRANCH_MISSES:
		return insns / 500;
	case AMD_CACHE_REFS:
		return insns / 100;
	case AMD_CACHE_MISSES:
		return insns / 400;
	case AMD_L1D_LOADS:
		return insns / 4;
	case AMD_L1D_MISSES:
		return insns / 40;
	default:
		return other_per_ms(code);
	}
}

static u64 per_ms(const struct perf_event *event)
{
	const struct sim_pmu *p = to_sim(event->pmu);
	const u64 joule = 1ULL << 32, core_tag = topology_core_id(smp_processor_id()) + 1;

	switch (p->kind) {
	case IMC:
		return event->hw.config == CAS_READ ? 16384 : 4096;
	case POWER:
		return 15 * joule / 1000;
	case POWER_CORE:
		return core_tag * joule / 1000;
	case CSTATE_CORE:
		return core_tag * reference_per_ms() / 10;
	case AMD:
		return amd_per_ms(p, event->hw.config);
	default:
		if (sim_is_offcore(event))
			return (event->attr.config1 & 0xffff) * 1000;
		return intel_per_ms(p, event->hw.config);
	}
}

/* The part of a steady rate that the event's exclude bits let through, added up until now. */
static u64 accumulate(const struct perf_event *event, u64 rate_per_ms)
{
	const struct perf_event_attr *attr = &event->attr;
	unsigned int quarters = 3 * !attr->exclude_user + !attr->exclude_kernel;
	unsigned int percent = (attr->exclude_host ? 0 : 100 - sim_options.guest_percent) +
			       (attr->exclude_guest ? 0 : sim_options.guest_percent);

	return mul_u64_u64_div_u64(sim_clock_ns(is_core_pmu(to_sim(event->pmu))),
				   rate_per_ms * quarters * percent, 4 * 100 * NSEC_PER_MSEC);
}

/* What `slots` would show in this event's place, without the stalls that a test has added. */
u64 sim_slots_value(const struct perf_event *event)
{
	return accumulate(event, intel_per_ms(to_sim(event->pmu), SLOTS));
}

/* The value of a counter that has counted this event on this CPU since the guest booted. */
u64 sim_event_value(const struct perf_event *event)
{
	const struct sim_pmu *p = to_sim(event->pmu);
	u64 code = event->hw.config;
	bool stalls = p->kind == BIG && (code == SLOTS || code == TD_BE);

	if (is_core_pmu(p) && code == WORK)
		return sim_work_done(&event->attr);
	return accumulate(event, per_ms(event)) + (stalls ? sim_stalled_slots() : 0);
}
