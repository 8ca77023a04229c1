// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/machine/core_choice.h"

void core_choice_deinit(struct core_choice *choice)
{
	vec_deinit(&choice->pmus);
	vec_deinit(&choice->types);
}

static bool has_pmu(const struct core_choice *choice, const struct pmu *core)
{
	vec_for_each(pmu, &choice->pmus)
		if (*pmu == core)
			return true;
	return false;
}

bool core_choice_has(const struct core_choice *choice, const struct core_type *type)
{
	vec_for_each(chosen, &choice->types)
		if (*chosen == type)
			return true;
	return type && has_pmu(choice, type->pmu);
}

bool core_choice_touches(const struct core_choice *choice, const struct pmu *core)
{
	vec_for_each(type, &choice->types)
		if ((*type)->pmu == core)
			return true;
	return has_pmu(choice, core);
}

bool core_choice_covers(const struct core_choice *choice, const struct machine *machine,
			const struct pmu *core)
{
	vec_for_each(type, &machine->types)
		if ((*type)->pmu == core && !core_choice_has(choice, *type))
			return false;
	return core_choice_touches(choice, core);
}

struct cpuset *core_choice_cpus(const struct core_choice *choice, const struct machine *machine)
{
	struct cpuset *cpus = cpuset_new();

	cpuset_for_each(cpu, machine->online)
		if (core_choice_has(choice, machine_type_of(machine, cpu)))
			cpuset_add(cpus, cpu);
	return cpus;
}

char *core_choice_name(const struct core_choice *choice)
{
	scoped(strings) struct strings names = {};

	vec_for_each(pmu, &choice->pmus)
		strings_add_once(&names, "%s", (*pmu)->name);
	vec_for_each(type, &choice->types)
		if (!has_pmu(choice, (*type)->pmu))
			strings_add_once(&names, "%s", (*type)->name);
	return strings_join(&names, ",");
}
