// SPDX-License-Identifier: BSD-2-Clause
/* Questions about the core types that a machine has been found to have. */
#include "pmu/machine/machine.h"

const struct core_type *machine_type_of(const struct machine *machine, struct cpu cpu)
{
	vec_for_each(type, &machine->types)
		if (cpuset_has((*type)->cpus, cpu))
			return *type;
	return NULL;
}

bool machine_shares_pmu(const struct machine *machine, const struct pmu *core)
{
	size_t n = 0;

	vec_for_each(type, &machine->types)
		n += (*type)->pmu == core;
	return n > 1;
}
