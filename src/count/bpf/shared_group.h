/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * shared_group.h: finds or makes banks. A bank is one group's events on some CPUs, in a BPF array
 * that all who count that group share. Nothing but its users' descriptors keeps it alive.
 */
#pragma once

#include <linux/bpf.h>

#include "count/bpf/group_key.h"

/* A design, and where it is needed. */
struct group_need {
	struct group_key key;
	struct cpuset *missing;
};

struct shared_group {
	size_t need;	     /* which one it serves */
	struct cpuset *cpus; /* where */
	int array_fd, info_fd;
	uint32_t info_id;
	uint32_t nr_slots;
	int *event_fds; /* by slot, with -1 for none; NULL unless we made it */
};

struct shared_groups {
	VEC_FIELDS(struct shared_group);
};

/*
 * Append banks until no order misses a CPU; one that is offline is passed over. Several banks may
 * serve one order. The caller closes those that were appended, also after a failure.
 */
must_check struct error *shared_groups_open(const struct plan *plan, struct group_need *needs,
					    size_t nr_needs, struct shared_groups *groups);

/* Read an event of a bank that we made, which works even if its CPU is offline. */
bool shared_group_read_own(const struct shared_group *shared, uint32_t slot,
			   struct bpf_perf_event_value *ret);

/* It may be closed again. */
void shared_group_close(struct shared_group *shared);
