/* SPDX-License-Identifier: BSD-2-Clause */
/* event_open.h: the system call, and the room that there is for its descriptors. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>
#include <time.h>

#include "pmu/machine/cpuset.h"

/* perf_event_open(), close-on-exec. @flags is 0 or PERF_FLAG_PID_CGROUP. Returns -1 with errno. */
int event_open(const struct perf_event_attr *attr, pid_t pid, struct cpu cpu, int leader,
	       unsigned long flags);

/* End each of the event's records with its time on CLOCK_MONOTONIC. */
static inline void attr_stamp_records(struct perf_event_attr *attr)
{
	attr->sample_type = PERF_SAMPLE_TIME;
	attr->sample_id_all = attr->use_clockid = true;
	attr->clockid = CLOCK_MONOTONIC;
}

/* Let later tasks inherit the event as @base says. With inherit_stat, each leaves a record. */
static inline void attr_inherit_like(struct perf_event_attr *attr,
				     const struct perf_event_attr *base)
{
	attr->inherit = base->inherit;
	attr->inherit_stat = base->inherit_stat;
	if (base->inherit_stat)
		attr_stamp_records(attr);
}

/* How many more descriptors may go to what a run can do without, and leave enough for the rest. */
size_t spare_descriptors(void);
