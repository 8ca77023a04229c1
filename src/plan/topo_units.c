// SPDX-License-Identifier: BSD-2-Clause
/* The CPUs, cores, sockets or the like that a plan has rows for. */
#include "plan/planner.h"

static size_t add_to_topo_unit(struct plan *plan, struct cpu cpu, enum topo_level level)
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
	return index;
}

static void note_index(struct indexes *topo_unit_of, struct cpu cpu, size_t index)
{
	if ((size_t)cpu.nr >= topo_unit_of->n)
		vec_resize(topo_unit_of, cpu.nr + 1);
	topo_unit_of->at[cpu.nr] = index;
}

enum topo_level counter_level(const struct plan *plan, const struct counter *counter)
{
	enum topo_level level = plan->rows.parts;

	if (level == TOPO_CORE_TYPE && !counter_has_core_types(plan, counter))
		return TOPO_MACHINE;
	return level == TOPO_CPU && counter->event->percore ? TOPO_CORE : level;
}

void plan_add_topo_units(struct plan *plan, const struct cpuset *cpus)
{
	bool per_core = false;

	vec_for_each(counter, &plan->counters)
		per_core |=
			plan->rows.parts == TOPO_CPU && counter_level(plan, counter) == TOPO_CORE;
	cpuset_for_each(cpu, cpus) {
		if (plan->rows.has_whole)
			add_to_topo_unit(plan, cpu, TOPO_MACHINE);
		note_index(&plan->topo_unit_of, cpu, add_to_topo_unit(plan, cpu, plan->rows.parts));
		if (per_core)
			note_index(&plan->core_topo_unit_of, cpu,
				   add_to_topo_unit(plan, cpu, TOPO_CORE));
	}
}

size_t plan_topo_unit(const struct plan *plan, const struct counter *counter, struct cpu cpu)
{
	enum topo_level level = counter_level(plan, counter);
	const struct indexes *topo_unit_of =
		level == plan->rows.parts ? &plan->topo_unit_of : &plan->core_topo_unit_of;
	size_t index = NO_INDEX;

	if (level == TOPO_MACHINE)
		return 0;
	if (cpu.nr >= 0)
		return topo_unit_of->at[cpu.nr];
	cpuset_for_each(each, counter->cpus) {
		if (index != NO_INDEX && index != topo_unit_of->at[each.nr])
			return NO_INDEX;
		index = topo_unit_of->at[each.nr];
	}
	return index;
}
