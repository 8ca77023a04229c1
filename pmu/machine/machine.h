/* SPDX-License-Identifier: BSD-2-Clause */
/* machine.h: this machine's CPUs and PMUs, read from sysfs. Knows nothing of events. */
#pragma once

#include "pmu/machine/cpuset.h"
#include "pmu/machine/design.h"
#include "util/str.h"

enum pmu_kind {
	PMU_CORE,   /* counts on each of its CPUs, and follows tasks there */
	PMU_UNCORE, /* counts for a whole package or core, on a CPU of its cpumask */
	PMU_OTHER,  /* software, tracepoint, breakpoint, msr: counts on any CPU or task */
};

struct pmu {
	char *name;
	uint32_t type;
	enum pmu_kind kind;
	/*
	 * Its online CPUs. A core PMU may have none. For an uncore PMU these are its stand-ins: the
	 * CPUs on which its events are opened, one for each package or other unit that it counts.
	 */
	struct cpuset *cpus;
};

/* False for NULL. */
static inline bool pmu_is_core(const struct pmu *pmu)
{
	return pmu && pmu->kind == PMU_CORE;
}

/* The numbers that identify the CPUs of a core PMU, and the design that they stand for. */
struct core_model {
	enum vendor vendor;
	unsigned int family, model;	  /* x86 */
	uint64_t midr;			  /* Arm */
	const struct core_design *design; /* NULL if hstat does not know it */
	const char *name;		  /* the design's, for display; may be NULL */
};

/* What discovery tells the CPUs of one PMU apart by. Each is 0 if it is not known. */
struct core_traits {
	uint32_t kind;	   /* from the MIDR, CPUID or the caches */
	int capacity, khz; /* only on Arm */
};

#define CORE_TYPE_LIMIT 64	/* of --core-types */
#define CORE_TYPE_NAME_LIMIT 24 /* likewise */
#define ALL_CORE_TYPES "all"	/* shown as the core type of a row that has none */

/* A set of like CPUs. It has one PMU, and a PMU may have several. */
struct core_type {
	size_t id;	       /* its place in machine->types */
	char *name;	       /* "P", "LP-E", "Zen5c", "A55" */
	char *design;	       /* "Golden Cove", "Zen 5c"; may be NULL */
	const struct pmu *pmu; /* NULL if its CPUs have no core PMU */
	struct cpuset *cpus;   /* They stay when they go offline. It may have none yet. */

	/* The rest is for pmu/machine/. */
	bool is_users; /* from --core-types */
	int size; /* among the types of one vendor, the bigger has the higher; 0 if not known */
	struct core_traits slowest, fastest;
};

/* The ways to divide a machine's CPUs. */
enum topo_level {
	TOPO_MACHINE,
	TOPO_NODE,
	TOPO_SOCKET,
	TOPO_DIE,
	TOPO_CLUSTER,
	TOPO_CACHE,
	TOPO_CORE,
	TOPO_CPU,
	TOPO_CORE_TYPE, /* It cuts across the others. */
};

/*
 * One unit of a level, with the numbers that perf prints: S0-D0-C2 is a core's socket, die and id.
 * Fields that the level does not use are 0, so equal places have equal bytes.
 */
struct topo_id {
	int socket, die; /* from TOPO_SOCKET and TOPO_DIE to TOPO_CORE */
	int cache_level;
	int id; /* of the node, cluster, cache (its first CPU), core, CPU or core type */
};

struct machine {
	char *sysfs; /* "/sys", or a fixture's */
	/* False for a fixture, about which the running kernel and CPU can tell nothing. */
	bool is_real;
	struct cpuset *possible, *online;
	/* Sorted by strverscmp(). "software" is always there, and so is hstat's own "tool". */
	VEC(struct pmu) pmus;
	VEC(const struct pmu *) cores; /* the core PMUs, in the same order */
	/* The biggest first, and then any that appear later. Every online CPU is in one. */
	VEC(struct core_type *) types;
};

/* @sysfs is NULL for /sys. */
must_check struct error *machine_new(const char *sysfs, struct machine **ret);
void machine_free(struct machine *machine);
DEFINE_SCOPED(machine, struct machine *, machine_free)

/* --core-types 'NAME=CPUS;...', before anything else uses the machine. */
must_check struct error *machine_override_types(struct machine *machine, const char *spec);

/* Read the CPUs again, after hotplug. Pointers to PMUs and core types stay valid. */
must_check struct error *machine_refresh(struct machine *machine);

/* Whether it has several core PMUs. */
static inline bool machine_is_hybrid(const struct machine *machine)
{
	return machine->cores.n > 1;
}

/* By exact name, or NULL. */
const struct pmu *machine_pmu(const struct machine *machine, const char *name);
/* The one core PMU that a name stands for as a whole. core_choice.h has the names. */
must_check struct error *machine_core_type(const struct machine *machine, const char *name,
					   const struct pmu **ret);
/*
 * Check a list of core types in a file that many machines share. Each name must stand for some
 * here, or be a name that some other machine has.
 */
must_check struct error *machine_check_core_type(const struct machine *machine, const char *list);
/* The core PMU of an online CPU, or NULL. */
const struct pmu *machine_core_of(const struct machine *machine, struct cpu cpu);
/* NULL for a CPU that has not been online, unless --core-types names it. */
const struct core_type *machine_type_of(const struct machine *machine, struct cpu cpu);
/* Whether several core types share a core PMU, or with NULL the lack of one. */
bool machine_shares_pmu(const struct machine *machine, const struct pmu *core);
/* Negative if @a is the smaller core, and 0 if nothing says which is. */
int core_type_compare(const struct machine *machine, const struct core_type *a,
		      const struct core_type *b);

/* The functions below read sysfs at each call. */

/*
 * With @core NULL, as on a machine with no PMU, the model of the first online CPU. A PMU over CPUs
 * of several designs has only a vendor.
 */
struct core_model machine_core_model(const struct machine *machine, const struct pmu *core);
/* An x86 CPU's stepping, or -1. Only /proc/cpuinfo has it, and that can be slow to read. */
int machine_stepping(const struct machine *machine);
/* Whether the CPU is of a revision to which its design's `early` values apply. May be as slow. */
bool machine_is_early(const struct machine *machine, const struct core_model *model);
/* Online CPUs in the fullest core of a core PMU, or with NULL of the machine; at least 1. */
int machine_threads_per_core(const struct machine *machine, const struct pmu *core);
/*
 * Those stand-ins of an uncore PMU that count for any of @cpus; it may have none. The caller frees
 * the set. The cost grows with the number of stand-ins, not of CPUs.
 */
struct cpuset *machine_stand_ins(const struct machine *machine, const struct pmu *pmu,
				 const struct cpuset *cpus);
/* The rate of x86's time stamp counter; 0 if unknown. May take 2 ms to measure. */
double machine_tsc_hz(const struct machine *machine);

/* A file of a PMU, such as "caps/slots", or NULL. The caller frees it. */
char *machine_pmu_file(const struct machine *machine, const struct pmu *pmu, const char *path);
/* A file of a CPU, such as "topology/core_id", or NULL. The caller frees it. */
char *machine_cpu_file(const struct machine *machine, struct cpu cpu, const char *path);
/* The first CPU's value in /proc/cpuinfo, such as "model name", or NULL. The caller frees it. */
char *machine_cpuinfo(const struct machine *machine, const char *key);

/*
 * Where an online CPU is. @cache_level is for TOPO_CACHE; 0 is the CPU's last level, and the id
 * is -1 if the CPU has no such cache.
 */
struct topo_id machine_topo_id(const struct machine *machine, struct cpu cpu, enum topo_level level,
			       int cache_level);
