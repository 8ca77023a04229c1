/* SPDX-License-Identifier: BSD-2-Clause */
/* cpuset.h: sorted sets of CPUs. Knows nothing of sysfs or PMUs: callers bring the text. */
#pragma once

#include "util/error.h"
#include "util/mem.h"

/* CPU numbers stay below this: eight times the most that a kernel can be built for. */
#define CPU_LIMIT 65536

/*
 * The kernel's number for a CPU, as perf_event_open() takes it. It is a struct so that an index
 * cannot be passed by mistake: the first CPU of "16-23" is 16, not 0.
 */
struct cpu {
	int nr;
};

/* As the CPU of an event, this follows a task to every CPU. */
#define ANY_CPU ((struct cpu){ -1 })

struct cpuset;

struct cpuset *cpuset_new(void);
/* "0-3,8"; an empty text is the empty set. */
must_check struct error *cpuset_parse(const char *list, struct cpuset **ret);
struct cpuset *cpuset_copy(const struct cpuset *set);
struct cpuset *cpuset_and(const struct cpuset *a, const struct cpuset *b);
struct cpuset *cpuset_minus(const struct cpuset *a, const struct cpuset *b);
void cpuset_free(struct cpuset *set);
DEFINE_SCOPED(cpuset, struct cpuset *, cpuset_free)

void cpuset_add(struct cpuset *set, struct cpu cpu);
void cpuset_add_all(struct cpuset *set, const struct cpuset *more);
void cpuset_remove(struct cpuset *set, struct cpu cpu);

int cpuset_count(const struct cpuset *set);
bool cpuset_has(const struct cpuset *set, struct cpu cpu);
bool cpuset_equal(const struct cpuset *a, const struct cpuset *b);
/* The lowest CPU above @after, and the highest of all; ANY_CPU if there is none. */
struct cpu cpuset_next(const struct cpuset *set, struct cpu after);
struct cpu cpuset_last(const struct cpuset *set);
/* The shortest list that parses to @set. The caller frees it. */
char *cpuset_format(const struct cpuset *set);

static inline struct cpu cpuset_first(const struct cpuset *set)
{
	return cpuset_next(set, ANY_CPU);
}

/* Loop over the CPUs of @set in ascending order. Declares @it, a struct cpu. */
#define cpuset_for_each(it, set) \
	for (struct cpu it = cpuset_first(set); (it).nr >= 0; (it) = cpuset_next(set, it))
