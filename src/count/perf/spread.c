// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/spread.h"

#include <errno.h>

struct error *spread_open(struct open_groups *parts, const struct plan *plan,
			  const struct group *group, struct perf_event_attr base, pid_t tid)
{
	scoped(cpuset) struct cpuset *cpus = group_spread_cpus(plan, group);

	cpuset_for_each(cpu, cpus) {
		struct open_group part;
		struct error *err = open_group_init(&part, plan, group, base, tid, cpu, 0);

		/* Intel's hybrid PMUs refuse a CPU that is offline. Time there will be a gap. */
		if (err && err->errnum != ENODEV)
			return err;
		if (!err)
			vec_push(parts, part);
		error_free(err);
	}
	return NULL;
}

/* The sum that @part's group has for the core type of @cpu. It is added if it is new. */
static struct open_group *sum_for(struct open_groups *sums, const struct open_group *part,
				  struct cpu cpu)
{
	const struct core_type *type = machine_type_of(part->plan->machine, cpu);
	/* A group may be opened on each CPU only for its heirs' sake, and then has one sum. */
	bool by_type = group_is_spread(part->plan, part->group);
	struct open_group *added;

	vec_for_each(sum, sums)
		if (sum->group == part->group && (!by_type || cpuset_has(type->cpus, sum->cpu)))
			return sum;
	added = vec_add(sums);
	*added = (struct open_group){ part->plan, part->group, cpu };
	for (size_t i = 0; i < part->members.n; i++)
		vec_push(&added->members, (struct open_member){ .fd = -1 });
	return added;
}

static void clear(struct open_group *sum)
{
	vec_for_each(member, &sum->members) {
		member->now = (struct totals){};
		member->unreadable = false;
	}
}

/* A part is enabled wherever its task runs, so only its running time says anything. */
static void add_part(struct open_group *sum, const struct open_group *part)
{
	for (size_t i = 0; i < part->members.n; i++) {
		const struct open_member *from = &part->members.at[i];
		struct open_member *to = &sum->members.at[i];

		to->now.raw += from->now.raw;
		to->now.enabled_ns = to->now.running_ns += from->now.running_ns;
		to->unreadable |= from->unreadable;
	}
}

struct error *spread_read(struct open_groups *parts, struct open_groups *sums)
{
	vec_for_each(sum, sums)
		if (spread_is_sum(sum))
			clear(sum);
	vec_for_each(part, parts) {
		const struct cpuset *cpus = group_leader(part->plan, part->group)->cpus;

		/* A core type on which no part could be opened needs a sum too, for its gap. */
		if (part == parts->at || part[-1].group != part->group)
			cpuset_for_each(cpu, cpus)
				sum_for(sums, part, cpu);
		if (!cpuset_has(cpus, part->cpu))
			continue;
		TRY(open_group_read(part));
		add_part(sum_for(sums, part, part->cpu), part);
	}
	return NULL;
}
