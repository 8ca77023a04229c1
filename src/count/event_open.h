/* SPDX-License-Identifier: BSD-2-Clause */
/* event_open.h: the system call, its common settings, and the room for its descriptors. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>
#include <time.h>

#include "pmu/machine/cpuset.h"

/* perf_event_open(), close-on-exec. @flags is 0 or PERF_FLAG_PID_CGROUP. Returns -1 with errno. */
int event_open(const struct perf_event_attr *attr, pid_t pid, struct cpu cpu, int leader,
	       unsigned long flags);

#define TOTALS_FORMAT (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* What read() gives for a leader with PERF_FORMAT_GROUP | TOTALS_FORMAT. */
struct group_values {
	uint64_t n, enabled_ns, running_ns;
	uint64_t counts[];
};

/* The event that counts nothing and needs the least privilege, with any more settings. */
#define DUMMY_ATTR(...)                                                    \
	((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,             \
				   .size = sizeof(struct perf_event_attr), \
				   .config = PERF_COUNT_SW_DUMMY,          \
				   .exclude_kernel = true,                 \
				   .exclude_hv = true,                     \
				   __VA_ARGS__ })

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

/* The descriptors that are still free, less a reserve for what every run needs. */
size_t spare_descriptors(void);
