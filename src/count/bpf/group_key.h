/* SPDX-License-Identifier: BSD-2-Clause */
/* group_key.h: says when two groups are equal, so that they can share their events. */
#pragma once

#include "plan/plan.h"

struct group_key {
	const struct group *group; /* one of the groups that have this key */
	/*
	 * It is the same for equal groups, whatever their members' order. Other releases of hstat
	 * compare it with theirs, so its form must not change.
	 */
	char *text;
	/* For each member, its place in the text. Its slot is position × nr_cpu_ids() + CPU. */
	struct indexes positions;
};

void group_key_init(struct group_key *key, const struct plan *plan, const struct group *group);
void group_key_deinit(struct group_key *key);

/* The size of an array that is indexed by CPU number. */
static inline size_t nr_cpu_ids(const struct plan *plan)
{
	return cpuset_last(plan->machine->possible).nr + 1;
}
