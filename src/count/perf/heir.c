// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/heir.h"

/* The last dummy is bound to no CPU, so it can have no ring. */
static size_t nr_cpu_dummies(const struct task_groups *ancestor)
{
	return ancestor->dummies.n ? ancestor->dummies.n - 1 : 0;
}

size_t heir_nr_events(const struct task_groups *ancestor)
{
	return task_groups_descriptors(ancestor) - ancestor->dummies.n + nr_cpu_dummies(ancestor);
}

void heir_list_events(const struct task_groups *ancestor, struct descriptors *events)
{
	vec_for_each(part, &ancestor->parts)
		vec_for_each(member, &part->members)
			vec_push(events, member->fd);
	for (size_t i = 0; i < nr_cpu_dummies(ancestor); i++)
		vec_push(events, ancestor->dummies.at[i]);
}

/* Returns the totals that are left. The copies borrow their descriptors, and never use them. */
static const struct totals *copy_parts(const struct open_groups *parts, const struct totals *totals,
				       struct open_groups *copies)
{
	vec_for_each(part, parts) {
		struct open_group copy = { part->plan, part->group, part->cpu, .has_ended = true };

		vec_for_each(member, &part->members)
			vec_push(&copy.members, (struct open_member){ member->fd, *totals++ });
		vec_push(copies, copy);
	}
	return totals;
}

static void free_copies(struct open_groups *copies)
{
	vec_for_each(copy, copies)
		vec_deinit(&copy->members);
	vec_deinit(copies);
}

struct error *heir_read(const struct task_groups *ancestor, struct timing *timing,
			const struct totals *totals, size_t subject, struct readings *readings)
{
	size_t n = nr_cpu_dummies(ancestor);
	scoped_mem struct totals *dummies = mem_new(n + 1, struct totals);
	struct task_groups heir = { .dummies = ancestor->dummies, .ended_dummies = dummies };
	struct error *err;

	totals = copy_parts(&ancestor->parts, totals, &heir.parts);
	for (size_t i = 0; i < n; i++) {
		dummies[i] = totals[i];
		dummies[n].running_ns += totals[i].running_ns;
	}
	err = task_groups_read(&heir, timing, subject, readings);
	free_copies(&heir.groups);
	free_copies(&heir.parts);
	vec_deinit(&heir.delivered_ns);
	return err;
}
