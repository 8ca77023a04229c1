// SPDX-License-Identifier: BSD-2-Clause
/* The names by which users choose a core type: its PMU's, its design's, big and little. */
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>

#include "pmu/machine/model.h"
#include "pmu/machine/sysfs.h"

/* The scheduler's rating, 1024 for the fastest; 0 if it gives none. */
static int capacity(const struct machine *machine, const struct pmu *core)
{
	return sysfs_cpu_number(machine, first_cpu(machine, core), "cpu_capacity", 0);
}

static int arm_size(const struct machine *machine, const struct pmu *core)
{
	const struct core_design *design = machine_core_model(machine, core).design;

	return design ? design->arm_size : 0;
}

/* Negative if @a is the smaller core. The first measure that both have and differ in decides. */
static int compare_size(const struct machine *machine, const struct pmu *a, const struct pmu *b)
{
	const int measures[][2] = {
		{ pmu_intel_role(a), pmu_intel_role(b) },
		{ capacity(machine, a), capacity(machine, b) },
		{ arm_size(machine, a), arm_size(machine, b) },
		/* x86 gives the raw type to its biggest core. */
		{ 1 + (a->type == PERF_TYPE_RAW), 1 + (b->type == PERF_TYPE_RAW) },
		{ sysfs_cpu_number(machine, first_cpu(machine, a), "cpufreq/cpuinfo_max_freq", 0),
		  sysfs_cpu_number(machine, first_cpu(machine, b), "cpufreq/cpuinfo_max_freq", 0) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(measures); i++)
		if (measures[i][0] && measures[i][1] && measures[i][0] != measures[i][1])
			return measures[i][0] < measures[i][1] ? -1 : 1;
	return 0;
}

/* The biggest core type if @direction is 1, the smallest if -1; NULL if nothing sets one apart. */
static const struct pmu *extreme_core(const struct machine *machine, int direction)
{
	vec_for_each(core, &machine->cores) {
		size_t beaten = 0;

		vec_for_each(other, &machine->cores)
			beaten += compare_size(machine, *core, *other) == direction;
		if (beaten && beaten == machine->cores.n - 1)
			return *core;
	}
	return NULL;
}

/* Whether @name is an Arm design ("Cortex-A55", "a55"), or a PMU that is named after it. */
static bool names_design(const char *name, const struct core_design *design)
{
	scoped_mem char *words = str_dup(name);
	bool has_prefix = !strncasecmp(name, "armv8_", 6) || !strncasecmp(name, "armv9_", 6);

	if (!design || !design->arm_id)
		return false;
	for (char *gap = words; (gap = strpbrk(gap, " -"));)
		*gap = '_';
	return name_has_words(design->arm_id, words) ||
	       (has_prefix && !strcasecmp(name + 6, design->arm_id));
}

/* Under ACPI, an Arm PMU has a generic name such as armv8_pmuv3_0, so its design counts too. */
static bool answers_to(const struct machine *machine, const struct pmu *core, const char *name)
{
	return name_has_words(core->name, name) ||
	       names_design(name, machine_core_model(machine, core).design);
}

static const struct pmu *named_core(const struct machine *machine, const char *name)
{
	const struct pmu *found = NULL;
	size_t matches = 0;

	if (!strcasecmp(name, "big"))
		return extreme_core(machine, 1);
	if (!strcasecmp(name, "little"))
		return extreme_core(machine, -1);
	vec_for_each(core, &machine->cores) {
		if (!strcasecmp((*core)->name, name))
			return *core;
		if (answers_to(machine, *core, name)) {
			found = *core;
			matches++;
		}
	}
	return matches == 1 ? found : NULL;
}

/* The caller frees it. */
static char *core_names(const struct machine *machine)
{
	scoped(strings) struct strings names = {};

	vec_for_each(core, &machine->cores)
		strings_addf(&names, "%s", (*core)->name);
	return strings_join(&names, ", ");
}

struct error *machine_core_type(const struct machine *machine, const char *name,
				const struct pmu **ret)
{
	const struct pmu *core = named_core(machine, name);
	scoped_mem char *shown = NULL, *choices = NULL;

	if (core) {
		*ret = core;
		return NULL;
	}
	shown = str_excerpt(name);
	if (!machine->cores.n)
		return error_new(ENOENT,
				 "the kernel shows no core PMU, as in most virtual machines",
				 "this machine has no core type '%s'", shown);
	choices = core_names(machine);
	return error_hint(error_new(ENOENT, NULL, "this machine has no core type '%s'", shown),
			  machine_is_hybrid(machine) ? "choose one of %s" : "its only one is %s",
			  choices);
}

/* The kernel's other names for core PMUs, besides those that follow from design.c. */
static const char *const other_pmus[] = {
	"apple_avalanche_pmu",	  "apple_blizzard_pmu",	 "apple_firestorm_pmu",
	"apple_icestorm_pmu",	  "armv8_brcm_vulcan",	 "armv8_c1_nano",
	"armv8_c1_premium",	  "armv8_c1_pro",	 "armv8_c1_ultra",
	"armv8_cavium_thunder",	  "armv8_cortex_a34",	 "armv8_cortex_a65",
	"armv8_neoverse_e1",	  "armv8_neoverse_v3ae", "armv8_nvidia_carmel",
	"armv8_nvidia_denver",	  "armv8_pmuv3",	 "armv8_rainier",
	"armv8_samsung_mongoose", "armv9_cortex_a320",	 "armv9_cortex_a520ae",
	"armv9_cortex_a720ae",
};

static bool some_machine_has(const char *name)
{
	const char *instance = str_after(name, "armv8_pmuv3_") ?: str_after(name, "pmuv3_");
	int number;

	if (instance)
		return str_to_int(instance, 0, INT_MAX, &number);
	for (int role = INTEL_NO_ROLE + 1; role < NR_INTEL_ROLES; role++)
		if (name_has_words(intel_roles[role].pmu, name))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(other_pmus); i++)
		if (name_has_words(other_pmus[i], name))
			return true;
	for (const struct core_design *design = core_designs; design->vendor; design++)
		if (names_design(name, design))
			return true;
	return false;
}

struct error *machine_check_core_type(const struct machine *machine, const char *name)
{
	bool by_size = !strcasecmp(name, "big") || !strcasecmp(name, "little");
	scoped_mem char *shown = str_excerpt(name), *choices = core_names(machine);
	size_t matches = 0;

	/* The only core PMU of an x86 machine is "cpu", which is a word of both hybrid ones too. */
	if (named_core(machine, name) || !strcasecmp(name, "cpu") ||
	    (by_size && !machine_is_hybrid(machine)))
		return NULL;
	vec_for_each(core, &machine->cores)
		matches += answers_to(machine, *core, name);
	if (by_size || matches)
		return error_hint(
			error_new(EINVAL, NULL,
				  "'%s' does not single out one of this machine's core types",
				  shown),
			"choose one of %s", choices);
	if (some_machine_has(name))
		return NULL;
	return error_hint(error_new(ENOENT, NULL, "no known machine has a core type '%s'", shown),
			  "write big, little, or a core PMU's name such as %s",
			  machine->cores.n ? choices : "cpu_core");
}
