/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * group.h: one group of the plan, open on one CPU or task, and its progress between reads. How long
 * it was without a counter is for the caller to say, since the kernel's figure can be wrong.
 */
#pragma once

#include "count/backend.h"

/* An event's count and times since it was opened, as read() gives them. */
struct totals {
	uint64_t raw, enabled_ns, running_ns;
};

struct open_member {
	int fd;
	struct totals now, delivered;
	bool unreadable; /* The kernel has put it into its error state. */
};

struct open_group {
	const struct plan *plan;
	const struct group *group;
	struct cpu cpu;
	VEC(struct open_member) members;
	uint64_t read_at_ns;
	uint64_t error_ns; /* the wall time of the spans in which its leader was unreadable */
	uint64_t delivered_missed_ns;
	bool has_ended; /* Its members have their last totals, and nothing is to be read. */
};

/* The arguments are those of group_open(), and @base needs no read_format. */
must_check struct error *open_group_init(struct open_group *open, const struct plan *plan,
					 const struct group *group, struct perf_event_attr base,
					 pid_t pid, struct cpu cpu, unsigned long flags);
void open_group_deinit(struct open_group *open);

/* False if a child was forked while the group was opening, and has only a part of it. */
bool open_group_is_whole(const struct open_group *open);

/* Bring each member's totals up to date. */
must_check struct error *open_group_read(struct open_group *open);
/* Forget all that it has counted up to the last read. */
void open_group_skip(struct open_group *open);
/* Append its progress. @missed_ns is its time without a counter since it was opened. */
void open_group_deliver(struct open_group *open, uint64_t missed_ns, size_t subject,
			struct readings *readings);

static inline const struct totals *open_group_totals(const struct open_group *open)
{
	return &open->members.at[0].now;
}

/* Its time without a counter, if the kernel's enabled time can be believed. */
uint64_t open_group_missed_ns(const struct open_group *open);
