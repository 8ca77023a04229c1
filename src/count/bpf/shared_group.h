/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * shared_group.h: finds or makes shared groups. A shared group is one group's events on some CPUs,
 * in a BPF array that every hstat which counts an equal group reads. Only the file descriptors of
 * its users keep it alive.
 */
#pragma once

#include <linux/bpf.h>

#include "count/bpf/group_key.h"

/* A group that is needed, and the CPUs on which no shared group provides it yet. */
struct group_need {
	struct group_key key;
	struct cpuset *missing;
};

struct shared_group {
	size_t need;	     /* the index of the need that it meets */
	struct cpuset *cpus; /* the CPUs on which we use it */
	int array_fd, info_fd;
	uint32_t info_id;
	uint32_t nr_slots;
	int *event_fds; /* by slot, with -1 for none; NULL unless we made it */
};

struct shared_groups {
	VEC_FIELDS(struct shared_group);
};

/*
 * Append shared groups until no need misses a CPU, other than offline ones. It may take several to
 * meet one need. The caller closes those that were appended, also after a failure.
 */
must_check struct error *shared_groups_open(const struct plan *plan, struct group_need *needs,
					    size_t nr_needs, struct shared_groups *groups);

/*
 * Read an event through its file descriptor, which works even if its CPU is offline. Returns false
 * if another process made the group, or if the event is in error.
 */
bool shared_group_read_own(const struct shared_group *shared, uint32_t slot,
			   struct bpf_perf_event_value *ret);

/* Closing it twice does no harm. */
void shared_group_close(struct shared_group *shared);
