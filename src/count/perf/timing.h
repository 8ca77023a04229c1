/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * timing.h: chooses the dummy events that time a run's tasks, within the descriptors that there
 * are. task_groups.h opens and reads them.
 *
 * The kernel's enabled time cannot scale a task's count. It takes in the time on other core types,
 * and on most kernels it lacks the end of each child that exits while the event has no counter.
 */
#pragma once

#include "plan/plan.h"

/* From the fewest descriptors to the most. */
enum timing_method {
	TIMING_KERNEL,	/* the events' own enabled time */
	TIMING_TOTAL,	/* one dummy, and on a hybrid machine the running times of the groups */
	TIMING_PER_CPU, /* one dummy, and one more for each CPU outside the widest core type */
};

/* CPUs on which a task's time is taken together: a core PMU's, or one of its core types'. */
struct timed_cpus {
	size_t residency;	      /* the PMU's counter of that role */
	const struct core_type *type; /* NULL for the whole PMU */
};

/* How all the tasks of a run are timed. */
struct timing {
	const struct plan *plan;
	enum timing_method method;
	bool spreads; /* There are enough descriptors for what group_is_spread() asks. */
	VEC(struct timed_cpus) timed; /* pmu_time.h calls each a PMU, and numbers it by its place */
	size_t widest;		      /* the one whose time is what the others leave of the total */
	int nr_timed_cpus;	      /* the plan's, when they were last sorted into those */
	struct cpuset *cpus;	      /* those that have a dummy */
	/* Any event of a core PMU, if each task is to have a dummy among its hardware events. */
	const struct perf_event_attr *hardware;
	bool no_room_for_hardware; /* That dummy was left out for want of descriptors. */
	bool heirs_leave_totals;   /* See task_log.h. */
	bool probed, split;	   /* See contexts.h. */
};

/* Takes the best method that @nr_tasks can have with @descriptors in all. */
void timing_init(struct timing *timing, const struct plan *plan, size_t nr_tasks,
		 size_t descriptors);
/* If the descriptors allow, open every event on each CPU, and have heirs leave its totals. */
void timing_follow_heirs(struct timing *timing, size_t nr_tasks, size_t descriptors);
void timing_deinit(struct timing *timing);

/* Whether the plain back end for tasks counts it. */
static inline bool counter_is_timed(const struct counter *counter)
{
	return counter->method == METHOD_PERF && counter->target == &target_tasks;
}

/* Whether each task opens the group of @leader. */
bool timing_opens(const struct timing *timing, const struct counter *leader);

/* Add to timing->timed what it lacks. Hotplug can bring a new core type. */
void timing_refresh(struct timing *timing);
/* A CPU's place in timing->timed. It is timed.n if it has none, as on a uniform machine. */
size_t timing_pmu_of(const struct timing *timing, struct cpu cpu);
/* The CPUs of such a place. The caller frees them. */
struct cpuset *timing_cpus_of(const struct timing *timing, size_t pmu);

static inline const struct counter *timing_residency(const struct timing *timing, size_t pmu)
{
	return &timing->plan->counters.at[timing->timed.at[pmu].residency];
}
