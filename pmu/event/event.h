/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * event.h: events as the user names them, each with its encoding on every PMU that it stands for.
 * Plain data: catalog.h makes them, and the plan decides where they open.
 */
#pragma once

#include <linux/perf_event.h>

#include "pmu/machine/machine.h"

#define EVENT_LIMIT 4096      /* events in one request */
#define EVENT_NAME_LIMIT 1024 /* bytes in one event */

/* Both accept every name. They differ in whether a last :e or :i is perf's or libpfm4's. */
enum event_syntax {
	SYNTAX_PERF,
	SYNTAX_LIBPFM
};

enum event_kind {
	EVENT_PMU, /* hardware, cache, raw, named and vendor events */
	EVENT_SOFTWARE,
	EVENT_TRACEPOINT,
	EVENT_BREAKPOINT,
	EVENT_TOOL,    /* config is an enum tool_event */
	EVENT_OFF_CPU, /* config is an enum off_cpu_event; one encoding per core PMU, or software */
};

/* What hstat reads by itself, with no perf event. */
enum tool_event {
	/* duration_time, user_time and system_time, in ns. */
	TOOL_DURATION,
	TOOL_USER,
	TOOL_SYSTEM,
	TOOL_SENSOR,  /* config1 and config2 say which of hwmon's */
	TOOL_MAX_RSS, /* in KiB */
	/* The rest are facts about the machine or the run. */
	TOOL_FIRST_FACT,
	TOOL_NUM_CPUS = TOOL_FIRST_FACT,
	TOOL_NUM_CPUS_ONLINE,
	TOOL_NUM_CORES,
	TOOL_NUM_DIES,
	TOOL_NUM_PACKAGES,
	TOOL_SMT_ON,
	TOOL_HAS_PMEM,
	TOOL_TSC_FREQ,
	TOOL_SLOTS,
	TOOL_CORE_WIDE,
	TOOL_TARGET_CPU,
};

/* Only these tool events are the target's own, and can be told apart by CPU. */
static inline bool tool_is_cpu_time(uint64_t config)
{
	return config == TOOL_USER || config == TOOL_SYSTEM;
}

static inline bool tool_is_readout(uint64_t config)
{
	return config == TOOL_SENSOR || config >= TOOL_FIRST_FACT;
}

/* off-cpu, off-cpu-sleep, off-cpu-blocked and off-cpu-runqueue: counted in ns, shown in msec. */
enum off_cpu_event {
	OFF_CPU_ALL,
	OFF_CPU_SLEEP,
	OFF_CPU_BLOCKED,
	OFF_CPU_RUNQUEUE
};

/* The event's own modifiers and its group's, together. */
struct modifiers {
	bool user, kernel, hypervisor; /* u k h: none of them means all */
	bool guest, host;	       /* G H */
	bool non_idle;		       /* I */
	bool pinned, exclusive;	       /* D e */
	bool weak;		       /* W */
	bool bpf;		       /* b */
	bool precise_max;	       /* P */
	uint8_t precise;	       /* p to ppp */
};

/* What selects an event in an attr. A breakpoint has its address in config1, length in config2. */
struct event_code {
	uint32_t type, bp_type;
	uint64_t config, config1, config2, config3, config4;
};

/* Intel's big cores count top-down events only in a group that "slots" leads. */
enum slots_role {
	SLOTS_UNRELATED,
	SLOTS_LEADER,
	SLOTS_MEMBER
};

/* An event on one PMU. */
struct encoding {
	const struct pmu *pmu; /* NULL: a hardware event on a machine that has no core PMU */
	bool missing;	       /* the name is real, but this PMU has no code for it */
	bool raw;	       /* numbers that the user typed select the event, not a name alone */
	char *why_refused;     /* set if it is missing because its count would be wrong */
	/* A generic event has its PMU's type in the upper bits of config, on hybrid machines. */
	struct event_code code;
	/* The PMU's own code for a generic event, for kernels that refuse a type in config. */
	bool has_fallback;
	struct event_code fallback;
	/*
	 * The usual name of the generic, software or tool event that this is, however it was spelt
	 * ("cycles" for cpu_atom/cpu-cycles/ and Arm's cpu_cycles); else NULL. A static string.
	 */
	const char *generic;
	enum slots_role slots;
	double scale; /* 1 unless sysfs gives one; 1e-6 for msec */
	char *unit;   /* "" if none */
	bool snapshot, per_package;
};

/* The parts of PMU/EVENT,TERMS/MODIFIERS as they were typed. Any may be NULL. */
struct spelling {
	char *pmu;
	char *event; /* NULL if a PMU was typed: then the event is among the terms */
	char *terms;
	char *modifiers; /* with those of its group that change what is counted */
	char *name;	 /* from name= */
};

/* What an event's cpu= terms name. All zero stands for every CPU. */
struct cpu_terms {
	struct cpuset *listed;	      /* not NULL if there is any such term */
	VEC(const struct pmu *) pmus; /* whose CPUs change with hotplug */
};

struct event {
	enum event_kind kind;
	/* As typed, with modifiers and no PMU (cycles:u for cpu_atom/cycles/u), or from name=. */
	char *name;
	struct spelling spelling;
	bool renamed;	/* name= was given */
	bool names_pmu; /* typed with a PMU, so --cputype and --hybrid-merge leave it alone */
	bool percore;
	struct cpu_terms only_on;
	struct modifiers mods;
	/* Which typed item it came from, from 0: the matches of a tracepoint glob share one. */
	size_t item;
	size_t group;			/* which pair of braces it stood in, from 1; 0 for none */
	VEC(struct encoding) encodings; /* at least one, in the order of machine->pmus */
};

struct events {
	VEC_FIELDS(struct event);
};

void encoding_deinit(struct encoding *enc);
void spelling_deinit(struct spelling *spelling);
struct cpu_terms cpu_terms_copy(const struct cpu_terms *terms);
void cpu_terms_deinit(struct cpu_terms *terms);
/* Those of @cpus that the event's cpu= terms allow. The caller frees the set. */
struct cpuset *event_allowed_cpus(const struct event *event, const struct cpuset *cpus);
/* Set the name from the spelling. */
void event_make_name(struct event *event);
void event_clear_encodings(struct event *event);
struct event event_copy(const struct event *event);
void event_deinit(struct event *event);
void events_deinit(struct events *events);
DEFINE_SCOPED_STRUCT(events, events_deinit)

/*
 * Whether the event counts the same thing on each core PMU that has it and has a CPU online, so
 * that their total has a meaning. That is true of a named event. It is true of a raw code if the
 * architecture defines the code, or if the PMUs are of one design. Reads sysfs for a raw code.
 */
bool event_is_alike(const struct event *event, const struct machine *machine);

/* Count user mode only, for lack of privilege, and say so in the name and labels. */
void event_restrict_to_user(struct event *event);

/*
 * The name in perf's rows, with its modifiers always. The caller frees it.
 *   @enc NULL:  a row that sums all its PMUs: cycles:u, imc/cas_count_read/
 *   @enc set:   one PMU's row: cpu_atom/cycles:u/ on a hybrid machine, cycles:u on another, cs
 *   @unmerged:  as with -A: cs [software], uncore_imc_0/cas_count_read/
 */
char *event_label(const struct event *event, const struct encoding *enc,
		  const struct machine *machine, bool unmerged);
