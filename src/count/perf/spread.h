/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * spread.h: a task's group that is open once on each CPU, and is added up by core type. An event
 * that follows its task everywhere cannot say where it counted.
 */
#pragma once

#include "count/perf/group.h"

struct open_groups {
	VEC_FIELDS(struct open_group);
};

/* Append the group's parts. It is also tried on offline CPUs, where the task may run later. */
must_check struct error *spread_open(struct open_groups *parts, const struct plan *plan,
				     const struct group *group, struct perf_event_attr base,
				     pid_t tid);

/*
 * Read the parts, and bring their sums up to date. @sums gets one for each group and core type,
 * which has no descriptors, and whose CPU is one of that type's.
 */
must_check struct error *spread_read(struct open_groups *parts, struct open_groups *sums);

static inline bool spread_is_sum(const struct open_group *open)
{
	return open->members.at[0].fd < 0;
}
