/* SPDX-License-Identifier: BSD-2-Clause */
/* event_open.h: the system call, and the room that there is for its descriptors. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "pmu/machine/cpuset.h"

/* perf_event_open(), close-on-exec. @flags is 0 or PERF_FLAG_PID_CGROUP. Returns -1 with errno. */
int event_open(const struct perf_event_attr *attr, pid_t pid, struct cpu cpu, int leader,
	       unsigned long flags);

/* How many more descriptors may go to what a run can do without, and leave enough for the rest. */
size_t spare_descriptors(void);
