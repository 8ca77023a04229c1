// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/machine/discover.h"

#include <strings.h>

#include "pmu/machine/sysfs.h"
#include "pmu/machine/traits.h"

/* An online CPU that has no core type yet. */
struct newcomer {
	struct cpu cpu;
	struct core_traits traits;
};

void core_type_free(struct core_type *type)
{
	free(type->name);
	free(type->design);
	cpuset_free(type->cpus);
	free(type);
}

static int slowest_first(const void *left, const void *right)
{
	const struct newcomer *a = left, *b = right;

	return ORDER(a->traits.capacity, b->traits.capacity) ?:
		       ORDER(a->traits.khz, b->traits.khz)   ?:
							       ORDER(a->cpu.nr, b->cpu.nr);
}

/* A PMU whose CPUs were all offline has an empty type, which takes the first that returns. */
static bool takes(const struct core_type *type, const struct core_traits *traits)
{
	return !type->is_users &&
	       (!cpuset_count(type->cpus) || (traits->kind == type->slowest.kind &&
					      traits_compare_speed(traits, &type->slowest) >= 0 &&
					      traits_compare_speed(traits, &type->fastest) <= 0));
}

static struct core_type *add_type(struct machine *machine, const struct pmu *core)
{
	struct core_type *type = mem_new(1, struct core_type);

	*type = (struct core_type){ .id = machine->types.n, .pmu = core, .cpus = cpuset_new() };
	vec_push(&machine->types, type);
	return type;
}

static void place(struct machine *machine, const struct pmu *core, const struct newcomer *newcomer)
{
	const struct core_traits *traits = &newcomer->traits;
	struct core_type *home = NULL;

	vec_for_each(type, &machine->types)
		if (!home && (*type)->pmu == core && takes(*type, traits))
			home = *type;
	home = home ?: add_type(machine, core);
	if (!cpuset_count(home->cpus))
		home->slowest = *traits;
	if (traits->capacity >= home->fastest.capacity)
		home->fastest = *traits;
	cpuset_add(home->cpus, newcomer->cpu);
}

/* The user's word for a CPU that was offline holds, unless it joins the CPUs of two PMUs. */
static bool has_type(struct machine *machine, const struct pmu *core, struct cpu cpu)
{
	vec_for_each(each, &machine->types) {
		struct core_type *type = *each;

		if (!cpuset_has(type->cpus, cpu))
			continue;
		if (!type->pmu && type->is_users)
			type->pmu = core;
		if (type->pmu == core || !core)
			return true;
		cpuset_remove(type->cpus, cpu);
	}
	return false;
}

static bool has_any_type(const struct machine *machine, const struct pmu *core)
{
	vec_for_each(type, &machine->types)
		if ((*type)->pmu == core)
			return true;
	return false;
}

/* In the order of their speeds, CPUs part only where two neighbours are far apart. */
static void discover_among(struct machine *machine, const struct pmu *core,
			   const struct cpuset *cpus)
{
	VEC(struct newcomer) newcomers = {};
	size_t first = machine->types.n;
	enum core_test test;

	cpuset_for_each(cpu, cpus)
		if (!has_type(machine, core, cpu))
			vec_push(&newcomers, (struct newcomer){ cpu });
	if (!newcomers.n && (!core || has_any_type(machine, core)))
		return;
	test = core_test_for(machine, core);
	vec_for_each(newcomer, &newcomers)
		newcomer->traits = traits_read(machine, test, newcomer->cpu);
	vec_sort(&newcomers, slowest_first);
	vec_for_each(newcomer, &newcomers)
		place(machine, core, newcomer);
	if (!newcomers.n)
		add_type(machine, core);
	vec_deinit(&newcomers);
	for (size_t i = first; i < machine->types.n; i++)
		traits_describe(machine, test, machine->types.at[i]);
}

static int cpu_number(const struct machine *machine, const struct core_type *type, const char *path)
{
	return sysfs_cpu_number(machine, cpuset_first(type->cpus), path, 0);
}

/* The first measure that both have and differ in decides. */
int core_type_compare(const struct machine *machine, const struct core_type *a,
		      const struct core_type *b)
{
	const int measures[][2] = {
		{ a->fastest.capacity, b->fastest.capacity },
		{ a->size, b->size },
		{ a->fastest.khz, b->fastest.khz },
	};

	for (size_t i = 0; i < ARRAY_SIZE(measures); i++)
		if (measures[i][0] && measures[i][1] && measures[i][0] != measures[i][1])
			return ORDER(measures[i][0], measures[i][1]);
	if (a->is_users || b->is_users)
		return ORDER(b->id, a->id);
	if (a->pmu == b->pmu)
		return 0;
	return ORDER(cpu_number(machine, a, "cpu_capacity"),
		     cpu_number(machine, b, "cpu_capacity"));
}

void sort_core_types(struct machine *machine)
{
	struct core_type **types = machine->types.at;

	/* Not all types can be compared, which qsort() does not allow. */
	for (size_t i = 1; i < machine->types.n; i++) {
		struct core_type *type = types[i];
		size_t at = i;

		for (; at && core_type_compare(machine, type, types[at - 1]) > 0; at--)
			types[at] = types[at - 1];
		types[at] = type;
	}
	for (size_t i = 0; i < machine->types.n; i++)
		types[i]->id = i;
}

static bool is_taken(const struct machine *machine, const struct core_type *own, const char *name)
{
	vec_for_each(type, &machine->types)
		if (*type != own && !strcasecmp((*type)->name, name))
			return true;
	return false;
}

static char *numbered(const struct machine *machine, const char *name)
{
	for (int number = 1;; number++) {
		scoped_mem char *text = str_fmt("%s-%d", name, number);

		if (!is_taken(machine, NULL, text))
			return take_ptr(&text);
	}
}

/* Types of one design become A78C-1 and A78C-2. Those before @first have names that are in use. */
static void number_namesakes(struct machine *machine, size_t first)
{
	scoped_mem bool *shares = mem_new(machine->types.n, bool);
	struct core_type **types = machine->types.at;

	for (size_t i = first; i < machine->types.n; i++)
		shares[i] = is_taken(machine, types[i], types[i]->name);
	for (size_t i = first; i < machine->types.n; i++)
		if (shares[i])
			str_replace(&types[i]->name, numbered(machine, types[i]->name));
}

void discover_core_types(struct machine *machine)
{
	scoped(cpuset) struct cpuset *without_pmu = cpuset_copy(machine->online);
	size_t first = machine->types.n;

	vec_for_each(core, &machine->cores) {
		discover_among(machine, *core, (*core)->cpus);
		cpuset_for_each(cpu, (*core)->cpus)
			cpuset_remove(without_pmu, cpu);
	}
	discover_among(machine, NULL, without_pmu);
	if (!first)
		sort_core_types(machine);
	number_namesakes(machine, first);
}
