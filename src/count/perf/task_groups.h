/* SPDX-License-Identifier: BSD-2-Clause */
/* task_groups.h: a plan's groups, open on one task, with the dummy events that time it. */
#pragma once

#include "count/perf/spread.h"
#include "count/perf/timing.h"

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
