/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * task_groups.h: a plan's groups, open on one task, with the dummy events that time it.
 *
 * The kernel's enabled time cannot scale a task's count. It takes in the time on other core types,
 * and on most kernels it lacks the end of each child that exits while the event has no counter.
 */
#pragma once

#include "count/perf/spread.h"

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

/* All zero is empty. */
struct task_groups {
	struct open_groups groups; /* those that follow the task anywhere, and the sums of parts */
	struct open_groups parts;  /* see spread.h */
	VEC(int) dummies; /* for each of timing->cpus, among the hardware, and for the total */
	const struct totals *ended_dummies; /* beside them, if the task has ended: see heir.h */
	VEC(uint64_t) delivered_ns;	    /* beside timing->timed */
	uint64_t opening_ns;		    /* how long a task that was running took to attach to */
	uint64_t unexplained_ns;
	struct indexes postponed; /* groups of the plan whose PMU had no CPU to open them on */
	struct indexes late;	  /* those that have been opened since */
	uint64_t late_ns;	  /* how long the task or its children ran without them */
	bool was_read;
	uint64_t total_ns; /* as of that read */
};

/* ESRCH if the task is gone. The caller deinitialises @task after a failure too. */
must_check struct error *task_groups_open(struct task_groups *task, const struct timing *timing,
					  pid_t tid, bool on_exec);
/* Open the postponed groups whose PMU has come online. Only later children inherit them. */
must_check struct error *task_groups_catch_up(struct task_groups *task, const struct timing *timing,
					      pid_t tid);
void task_groups_deinit(struct task_groups *task);

size_t task_groups_descriptors(const struct task_groups *task);
/* False if a child was forked while a group was opening, and has only a part of it. */
bool task_groups_are_whole(const struct task_groups *task);

must_check struct error *task_groups_read(struct task_groups *task, struct timing *timing,
					  size_t subject, struct readings *readings);
