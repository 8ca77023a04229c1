/* SPDX-License-Identifier: BSD-2-Clause */
/* group_key.h: says when two groups are equal, so that they can share their events. */
#pragma once

#include "plan/plan.h"

/* What groups must agree in to share a bank. */
struct group_key {
	const struct group *group; /* one that has this design */
	char *text;		   /* equal for equal designs, whatever their members' order */
	struct indexes positions;  /* for each member; its slot is row × nr_cpu_ids() + CPU */
};

void group_key_init(struct group_key *key, const struct plan *plan, const struct group *group);
void group_key_deinit(struct group_key *key);

/* One more than the highest possible CPU number: the size of all that is indexed by one. */
static inline size_t nr_cpu_ids(const struct plan *plan)
{
	return cpuset_last(plan->machine->possible).nr + 1;
}
