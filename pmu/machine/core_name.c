// SPDX-License-Identifier: BSD-2-Clause
/*
 * The names by which users choose core types. A name that stands for a PMU keeps that meaning,
 * also where the PMU has several types: on Meteor Lake, little is all of cpu_atom.
 */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>

#include "pmu/machine/core_choice.h"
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

/* The biggest core PMU if @direction is 1, the smallest if -1; NULL if nothing sets one apart. */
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

/* The same for core types. */
static const struct core_type *extreme_type(const struct machine *machine, int direction)
{
	vec_for_each(type, &machine->types) {
		size_t beaten = 0;

		vec_for_each(other, &machine->types)
			beaten += core_type_compare(machine, *type, *other) == direction;
		if (beaten && beaten == machine->types.n - 1)
			return *type;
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

/* 1 for big, -1 for little, and 0 for any other name. */
static int direction_of(const char *name)
{
	return !strcasecmp(name, "big") - !strcasecmp(name, "little");
}

/* Whether two names differ only in letter case, spaces, - and _. */
static bool sound_alike(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, " -_");
		b += strspn(b, " -_");
		if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return !*a && !*b;
	}
}

/* Besides "Cortex-A78C", its last word will do. */
static bool has_design(const struct core_type *type, const char *name)
{
	const char *design = type->design;

	return design &&
	       (sound_alike(design, name) || sound_alike(design_without_brand(design), name));
}

static const struct pmu *core_by_word(const struct machine *machine, const char *name)
{
	const struct pmu *found = NULL;
	size_t matches = 0;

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

static const struct core_type *type_named(const struct machine *machine, const char *name)
{
	vec_for_each(type, &machine->types)
		if (!strcasecmp((*type)->name, name))
			return *type;
	vec_for_each(type, &machine->types)
		if (!(*type)->is_users && sound_alike((*type)->name, name))
			return *type;
	return NULL;
}

/* A type that is alone on its PMU is chosen as that PMU, so saved runs have one name for it. */
static void add_type(struct core_choice *choice, const struct machine *machine,
		     const struct core_type *type)
{
	if (type->pmu && !machine_shares_pmu(machine, type->pmu))
		vec_push(&choice->pmus, type->pmu);
	else
		vec_push(&choice->types, type);
}

static bool add_name(struct core_choice *choice, const struct machine *machine, const char *name)
{
	const struct core_type *type = type_named(machine, name);
	int direction = direction_of(name);
	const struct pmu *core =
		direction ? extreme_core(machine, direction) : core_by_word(machine, name);
	bool found = false;

	if (core &&
	    (!type || !machine_shares_pmu(machine, type->pmu) || !strcasecmp(core->name, name))) {
		vec_push(&choice->pmus, core);
		return true;
	}
	if (!type && direction)
		type = extreme_type(machine, direction);
	if (type)
		add_type(choice, machine, type);
	if (type || direction)
		return type;
	vec_for_each(each, &machine->types) {
		if (!has_design(*each, name))
			continue;
		add_type(choice, machine, *each);
		found = true;
	}
	return found;
}

/* The caller frees it. */
static char *core_names(const struct machine *machine)
{
	scoped(strings) struct strings names = {};

	vec_for_each(core, &machine->cores)
		strings_addf(&names, "%s", (*core)->name);
	vec_for_each(type, &machine->types)
		if (machine->types.n > 1)
			strings_add_once(&names, "%s", (*type)->name);
	return strings_join(&names, ", ");
}

static struct error *no_such_type(const struct machine *machine, const char *name)
{
	scoped_mem char *shown = str_excerpt(name), *choices = core_names(machine);
	struct error *err = error_new(ENOENT, NULL, "this machine has no core type '%s'", shown);

	if (!*choices)
		return error_hint(err, "the kernel shows no core PMU, as in most virtual machines");
	return error_hint(err, machine->types.n > 1 ? "choose one of %s" : "its only one is %s",
			  choices);
}

struct error *core_choice_add(struct core_choice *choice, const struct machine *machine,
			      const char *list)
{
	scoped(strings) struct strings names = {};
	const char *unknown = NULL;

	strings_split(&names, list, ',');
	if (names.n > CORE_TYPE_LIMIT)
		return error_new(E2BIG, NULL, "a list names up to %d core types", CORE_TYPE_LIMIT);
	vec_for_each(name, &names)
		if (!*str_trim(*name) || !add_name(choice, machine, *name))
			unknown = unknown ?: *name;
	return unknown ? no_such_type(machine, unknown) : NULL;
}

struct error *machine_core_type(const struct machine *machine, const char *name,
				const struct pmu **ret)
{
	scoped(core_choice) struct core_choice choice = {};

	if (!add_name(&choice, machine, name) || choice.pmus.n != 1 || choice.types.n)
		return no_such_type(machine, name);
	*ret = choice.pmus.at[0];
	return NULL;
}

static struct error *add_named_cpus(const struct machine *machine, const char *name,
				    struct cpuset *cpus)
{
	scoped(core_choice) struct core_choice choice = {};
	scoped(cpuset) struct cpuset *online = NULL;

	TRY(core_choice_add(&choice, machine, name));
	online = core_choice_cpus(&choice, machine);
	if (!cpuset_count(online))
		return error_new(ENODEV, "hstat --topology shows which CPUs are online",
				 "every CPU of %s is offline", name);
	cpuset_add_all(cpus, online);
	return NULL;
}

struct error *machine_parse_cpus(const struct machine *machine, const char *list,
				 struct cpuset **ret)
{
	scoped(strings) struct strings items = {}, numbers = {};
	scoped(cpuset) struct cpuset *named = cpuset_new();
	scoped_mem char *rest = NULL;

	strings_split(&items, list, ',');
	vec_for_each(item, &items) {
		if (isalpha((unsigned char)(*item)[strspn(*item, " ")]))
			TRY(add_named_cpus(machine, str_trim(*item), named));
		else
			vec_push(&numbers, str_dup(*item));
	}
	rest = strings_join(&numbers, ",");
	TRY(cpuset_parse(rest, ret));
	cpuset_add_all(*ret, named);
	return NULL;
}

/* The kernel's other names for core PMUs, besides those that follow from design.c. */
static const char *const other_pmus[] = {
	"apple_avalanche_pmu", "apple_blizzard_pmu",  "apple_firestorm_pmu",
	"apple_icestorm_pmu",  "armv8_brcm_vulcan",   "armv8_cavium_thunder",
	"armv8_cortex_a34",    "armv8_cortex_a65",    "armv8_neoverse_e1",
	"armv8_neoverse_v3ae", "armv8_nvidia_carmel", "armv8_nvidia_denver",
	"armv8_pmuv3",	       "armv8_rainier",	      "armv8_samsung_mongoose",
	"armv9_cortex_a320",   "armv9_cortex_a520ae", "armv9_cortex_a720ae",
};

static bool names_x86_design(const char *name, const struct core_design *design)
{
	scoped_mem char *dense = str_fmt("%sc", design->name ?: "");

	return design->name && (sound_alike(design->name, name) ||
				(design->vendor == VENDOR_AMD && sound_alike(dense, name)));
}

static bool some_machine_has(const char *name)
{
	const char *instance = str_after(name, "armv8_pmuv3_") ?: str_after(name, "pmuv3_");
	int number;

	if (instance)
		return str_to_int(instance, 0, INT_MAX, &number);
	for (int role = INTEL_NO_ROLE + 1; role < NR_INTEL_ROLES; role++)
		if (name_has_words(intel_roles[role].pmu, name) ||
		    sound_alike(intel_roles[role].type, name))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(other_pmus); i++)
		if (name_has_words(other_pmus[i], name))
			return true;
	for (const struct core_design *design = core_designs; design->vendor; design++)
		if (names_design(name, design) || names_x86_design(name, design))
			return true;
	return false;
}

static struct error *check_name(const struct machine *machine, const char *name)
{
	scoped(core_choice) struct core_choice choice = {};
	bool by_size = direction_of(name);
	scoped_mem char *shown = str_excerpt(name), *choices = core_names(machine);
	size_t matches = 0;

	/* The only core PMU of an x86 machine is "cpu", which is a word of both hybrid ones too. */
	if (add_name(&choice, machine, name) || !strcasecmp(name, "cpu") ||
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

struct error *machine_check_core_type(const struct machine *machine, const char *list)
{
	scoped(strings) struct strings names = {};

	strings_split(&names, list, ',');
	vec_for_each(name, &names)
		TRY(check_name(machine, str_trim(*name)));
	return NULL;
}
