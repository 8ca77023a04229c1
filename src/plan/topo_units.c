// SPDX-License-Identifier: BSD-2-Clause
/* The CPUs, cores, sockets or the like that a plan has rows for. */
#include "plan/planner.h"

static void add_to_topo_unit(struct plan *plan, struct cpu cpu, enum topo_level level,
			     struct indexes *topo_unit_of)
{
	struct {
		int level;
		struct topo_id place;
	} key = { level };
	size_t index;

	if (level != TOPO_MACHINE)
		key.place = machine_topo_id(plan->machine, cpu, level, plan->rows.cache_level);
	index = lookup_add(&plan->topo_unit_index, &key, sizeof(key), plan->topo_units.n);
	if (index == plan->topo_units.n)
		vec_push(&plan->topo_units, (struct topo_unit){ level, key.place, cpuset_new() });
	cpuset_add(plan->topo_units.at[index].cpus, cpu);
	if ((size_t)cpu.nr >= topo_unit_of->n)
		vec_resize(topo_unit_of, cpu.nr + 1);
	topo_unit_of->at[cpu.nr] = index;
}

void plan_add_topo_units(struct plan *plan, const struct cpuset *cpus)
{
	bool per_core = false;

	vec_for_each(counter, &plan->counters)
		per_core |= counter_level(plan, counter) != plan->rows.level;
	cpuset_for_each(cpu, cpus) {
		add_to_topo_unit(plan, cpu, plan->rows.level, &plan->topo_unit_of);
		if (per_core)
			add_to_topo_unit(plan, cpu, TOPO_CORE, &plan->core_topo_unit_of);
	}
}

size_t plan_topo_unit(const struct plan *plan, const struct counter *counter, struct cpu cpu)
{
	bool per_core = counter_level(plan, counter) != plan->rows.level;

	return cpu.nr < 0 ? 0 :
			    (per_core ? &plan->core_topo_unit_of : &plan->topo_unit_of)->at[cpu.nr];
}
