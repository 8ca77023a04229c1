// SPDX-License-Identifier: BSD-2-Clause
/* The CPUs, cores, sockets or the like that a plan has rows for. */
#include "plan/planner.h"

static void add_to_site(struct plan *plan, struct cpu cpu, enum topo_level level,
			struct indexes *site_of)
{
	struct {
		int level;
		struct topo_id place;
	} key = { level };
	size_t index;

	if (level != TOPO_MACHINE)
		key.place = machine_topo_id(plan->machine, cpu, level, plan->request->cache_level);
	index = lookup_add(&plan->site_index, &key, sizeof(key), plan->sites.n);
	if (index == plan->sites.n)
		vec_push(&plan->sites, (struct site){ level, key.place, cpuset_new() });
	cpuset_add(plan->sites.at[index].cpus, cpu);
	if ((size_t)cpu.nr >= site_of->n)
		vec_resize(site_of, cpu.nr + 1);
	site_of->at[cpu.nr] = index;
}

void plan_add_sites(struct plan *plan, const struct cpuset *cpus)
{
	bool per_core = false;

	vec_for_each(counter, &plan->counters)
		per_core |= counter_level(plan, counter) != plan->request->level;
	cpuset_for_each(cpu, cpus) {
		add_to_site(plan, cpu, plan->request->level, &plan->site_of);
		if (per_core)
			add_to_site(plan, cpu, TOPO_CORE, &plan->core_site_of);
	}
}

size_t plan_site(const struct plan *plan, const struct counter *counter, struct cpu cpu)
{
	bool per_core = counter_level(plan, counter) != plan->request->level;

	return cpu.nr < 0 ? 0 : (per_core ? &plan->core_site_of : &plan->site_of)->at[cpu.nr];
}
