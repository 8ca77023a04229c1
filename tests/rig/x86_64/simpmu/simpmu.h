/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Simulated PMUs for a guest that has none. They register with the kernel's
 * real perf core, so scheduling, multiplexing, inheritance, cgroups and BPF
 * reads are the real ones, and they refuse what the real drivers refuse, with
 * the same errno. Every count has a known right answer: see ../../README.md.
 */
#ifndef SIMPMU_H
#define SIMPMU_H

#include <linux/perf_event.h>

/* Intel's encodings, and three of our own. */
enum code {
	CYCLES = 0x003c,
	INSTRUCTIONS = 0x00c0,
	REF_CYCLES = 0x013c,
	REF_TSC = 0x0300,
	CACHE_REFS = 0x4f2e,
	CACHE_MISSES = 0x412e,
	BRANCHES = 0x00c4,
	BRANCH_MISSES = 0x00c5,
	L1D_LOADS = 0x81d0,
	L1D_MISSES = 0xe124,
	SLOTS = 0x0400,
	TD_RETIRING = 0x8000,
	TD_BAD_SPEC = 0x8100,
	TD_FE = 0x8200,
	TD_BE = 0x8300,
	TD_HEAVY = 0x8400,
	TD_MISPREDICT = 0x8500,
	TD_FETCH_LAT = 0x8600,
	TD_MEMORY = 0x8700,
	UOP_DROPPING = 0x10ad,
	SMALL_RETIRING = 0x00c2,
	SMALL_BAD_SPEC = 0x0073,
	SMALL_FE = 0x0071,
	SMALL_BE = 0x0074,
	CAS_READ = 0x0304,
	CPU_TAG = 0x00f0,
	WORK = 0x00f1,
	NEVER = 0x00f2,
};

enum amd_code {
	AMD_CYCLES = 0x0076,
	AMD_CACHE_REFS = 0xff60,
	AMD_CACHE_MISSES = 0x0964,
	AMD_BRANCHES = 0x00c2,
	AMD_BRANCH_MISSES = 0x00c3,
	AMD_FRONTEND_STALLS = 0x00a9,
	AMD_L1D_LOADS = 0x0040,
	AMD_L1D_MISSES = 0xc860,
};

enum kind {
	/* Core PMUs. */
	BIG,
	SMALL,
	AMD,
	/* PMUs with a stand-in CPU for each package. */
	IMC,
	POWER,
	/* PMUs with a stand-in CPU for each core. */
	CSTATE_CORE,
	POWER_CORE,
};

#define MAX_GENERAL_COUNTERS 32
/* The general counters, four fixed ones and eight top-down fractions, and one event too many. */
#define MAX_SCHEDULED (MAX_GENERAL_COUNTERS + 13)

/* Events that want a counter at the same time. */
struct event_set {
	unsigned int n;
	struct perf_event *events[MAX_SCHEDULED];
};

/* How fast a core is. The cores of one PMU may differ. */
struct sim_speed {
	unsigned int mhz, milli_ipc;
};

DECLARE_PER_CPU(struct sim_speed, sim_speeds);

struct sim_pmu {
	struct pmu pmu;
	enum kind kind;
	struct cpumask cpus; /* a core PMU's CPUs, or another PMU's stand-ins */
	unsigned int counters;
	struct event_set __percpu *scheduled;
	struct hlist_node hotplug;
};

/* The module's parameters that shape how it counts. They do not change after it has loaded. */
struct sim_options {
	unsigned int wave_ms, guest_percent;
	bool idle, constraints, offcore, fractions, tsc;
	bool hybrid; /* There are several core PMUs. */
};

extern struct sim_options sim_options;

static inline struct sim_pmu *to_sim(struct pmu *pmu)
{
	return container_of(pmu, struct sim_pmu, pmu);
}

static inline bool is_core_pmu(const struct sim_pmu *p)
{
	return p->kind <= AMD;
}

/* Whether this is one of the events that the big core derives from `slots`. */
static inline bool is_topdown_member(const struct perf_event *event)
{
	return to_sim(event->pmu)->kind == BIG && (event->hw.config & ~0x700ULL) == TD_RETIRING;
}

/* clock.c */
int sim_clock_init(void);
void sim_clock_freeze(struct pmu *pmu);
void sim_clock_thaw(struct pmu *pmu);
u64 sim_clock_ns(bool stops_in_idle);

/* events.c */
s64 sim_event_code(const struct sim_pmu *p, const struct perf_event_attr *attr);
u64 sim_event_value(const struct perf_event *event);
u64 sim_slots_value(const struct perf_event *event);
unsigned int sim_topdown_percent(u64 code);

/* pmu.c */
int sim_pmu_register(struct sim_pmu *p, const char *name);
int sim_stats_init(void);

/* schedule.c */
bool sim_is_offcore(const struct perf_event *event);
bool sim_set_add(struct event_set *set, struct perf_event *event);
void sim_set_remove(struct event_set *set, const struct perf_event *event);

/* standin.c */
int sim_standins_init(void);
int sim_standins_track(struct sim_pmu *p);
int sim_standin_redirect(struct perf_event *event);

/* sysfs.c */
const struct attribute_group **sim_sysfs_files(enum kind kind);

/* topdown.c */
int sim_fraction_init(struct perf_event *event);
void sim_fraction_start(struct perf_event *event);
void sim_fraction_update(struct perf_event *event);
void sim_fraction_reset(struct perf_event *event);

/* watchdog.c */
int sim_watchdog_init(const struct sim_pmu *pmus, unsigned int n);

/* work.c */
int sim_work_init(void);
u64 sim_work_done(const struct perf_event_attr *attr);
u64 sim_stalled_slots(void);

#endif
