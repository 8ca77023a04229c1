// SPDX-License-Identifier: BSD-2-Clause
/*
 * Lists of CPUs and of core types. What parses must print as a list that parses to the same set.
 * A second line is taken for --core-types, and the list may then use its names.
 */
#include <assert.h>

#include "pmu/machine/core_choice.h"
#include "tests/unit/support/fuzz.h"

static void try_numbers(const char *list)
{
	scoped(cpuset) struct cpuset *set = NULL, *again = NULL;
	scoped_mem char *printed = NULL;

	if (!fuzz_succeeded(cpuset_parse(list, &set)))
		return;
	printed = cpuset_format(set);
	fuzz_succeeded(cpuset_parse(printed, &again));
	assert(again && cpuset_equal(set, again));
	assert(cpuset_last(set).nr < CPU_LIMIT);
}

static void try_names(const struct machine *machine, const char *list)
{
	scoped(core_choice) struct core_choice choice = {}, again = {};
	scoped(cpuset) struct cpuset *mixed = NULL;

	fuzz_succeeded(machine_parse_cpus(machine, list, &mixed));
	fuzz_succeeded(machine_check_core_type(machine, list));
	if (!fuzz_succeeded(core_choice_add(&choice, machine, list)))
		return;

	scoped_mem char *printed = core_choice_name(&choice);

	fuzz_succeeded(core_choice_add(&again, machine, printed));
	vec_for_each(type, &machine->types)
		assert(core_choice_has(&choice, *type) == core_choice_has(&again, *type));
}

/* Each CPU must end up in one core type, which is of that CPU's PMU. */
static void try_types(const char *sysfs, const char *spec, const char *list)
{
	scoped(machine) struct machine *machine = NULL;

	if (!fuzz_succeeded(machine_new(sysfs, &machine)) ||
	    !fuzz_succeeded(machine_override_types(machine, spec)))
		return;
	cpuset_for_each(cpu, machine->online) {
		size_t nr_owners = 0;

		vec_for_each(type, &machine->types)
			nr_owners += cpuset_has((*type)->cpus, cpu);
		assert(nr_owners == 1);
		assert(machine_type_of(machine, cpu)->pmu == machine_core_of(machine, cpu));
	}
	try_names(machine, list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct machine *rig = fuzz_machine("rig");
	scoped_mem char *text = fuzz_text(data, size);
	char *spec = text;
	const char *list = strsep(&spec, "\n");

	try_numbers(list);
	if (spec)
		try_types(rig->sysfs, spec, list);
	else
		try_names(rig, list);
	return 0;
}
