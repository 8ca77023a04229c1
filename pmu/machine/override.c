// SPDX-License-Identifier: BSD-2-Clause
/* --core-types: the user's own core types, laid over those that discovery found. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "pmu/machine/discover.h"

#define SYNTAX_HINT "write it as in 'fast=0-3,8-11;slow=4-7'"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

/* A name starts with a letter, so that -C can tell it from a number. */
static struct error *check_name(const struct machine *machine, const char *name)
{
	scoped_mem char *shown = str_excerpt(name);

	if (!isalpha((unsigned char)*name) || name[strspn(name, NAME_CHARACTERS)] ||
	    strlen(name) > CORE_TYPE_NAME_LIMIT)
		return error_hint(
			error_new(EINVAL, NULL, "'%s' cannot name a core type", shown),
			"use a letter, and then letters, digits, - and _, up to %d in all",
			CORE_TYPE_NAME_LIMIT);
	if (!strcasecmp(name, ALL_CORE_TYPES))
		return error_new(EINVAL, "choose another name", "'%s' stands for all core types",
				 name);
	vec_for_each(pmu, &machine->pmus)
		if (!strcasecmp(name, pmu->name))
			return error_new(EINVAL, "choose another name", "'%s' is the name of a PMU",
					 name);
	vec_for_each(type, &machine->types)
		if ((*type)->is_users && !strcasecmp(name, (*type)->name))
			return error_new(EINVAL, "give all of its CPUs in one list",
					 "'%s' is given twice", name);
	return NULL;
}

static struct error *check_cpus(const struct machine *machine, const char *name,
				const struct cpuset *cpus)
{
	scoped(cpuset) struct cpuset *absent = cpuset_minus(cpus, machine->possible);
	scoped_mem char *possible = cpuset_format(machine->possible);

	if (!cpuset_count(cpus))
		return error_new(EINVAL, SYNTAX_HINT, "%s has no CPUs", name);
	if (cpuset_count(absent))
		return error_hint(error_new(EINVAL, NULL, "%s: this machine has no CPU %d", name,
					    cpuset_first(absent).nr),
				  "its CPUs are %s", possible);
	cpuset_for_each(cpu, cpus) {
		const struct core_type *owner = machine_type_of(machine, cpu);

		if (owner && owner->is_users)
			return error_new(EINVAL, "give each CPU to one core type",
					 "CPU %d is in both %s and %s", cpu.nr, owner->name, name);
	}
	return NULL;
}

/* The new type has its CPUs' PMU, and their design and size as far as they agree in those. */
static struct error *take_cpus(struct machine *machine, struct core_type *type)
{
	const struct core_type *first = NULL;

	vec_for_each(each, &machine->types) {
		struct core_type *old = *each;
		scoped(cpuset) struct cpuset *taken = cpuset_and(old->cpus, type->cpus);

		if (old == type || !cpuset_count(taken))
			continue;
		if (!first) {
			first = old;
			type->pmu = old->pmu;
			type->design = str_dup(old->design);
			type->size = old->size;
			type->fastest = old->fastest;
		}
		if (old->pmu != type->pmu)
			return error_new(
				EINVAL, "hstat --topology shows each PMU's CPUs",
				"%s has CPUs of both %s and %s, but a core type has one PMU",
				type->name, type->pmu ? type->pmu->name : first->name,
				old->pmu ? old->pmu->name : old->name);
		if (!str_equal(old->design, type->design))
			str_replace(&type->design, NULL);
		cpuset_for_each(cpu, taken)
			cpuset_remove(old->cpus, cpu);
	}
	/* Intel's names say how big a type is. */
	for (int role = INTEL_NO_ROLE + 1; role < NR_INTEL_ROLES; role++)
		if (!strcasecmp(type->name, intel_roles[role].type))
			type->size = role;
	return NULL;
}

static struct error *add_users_type(struct machine *machine, char *item)
{
	scoped_mem char *shown = str_excerpt(item);
	scoped(cpuset) struct cpuset *cpus = NULL;
	char *list = strchr(item, '=');
	struct core_type *type;

	if (!list)
		return error_new(EINVAL, SYNTAX_HINT, "'%s' is not NAME=CPUS", shown);
	*list++ = '\0';
	TRY(check_name(machine, str_trim(item)));
	TRY(error_prefix(cpuset_parse(str_trim(list), &cpus), "%s", item));
	TRY(check_cpus(machine, item, cpus));
	type = mem_new(1, struct core_type);
	*type = (struct core_type){ .id = machine->types.n,
				    .name = str_dup(item),
				    .cpus = take_ptr(&cpus),
				    .is_users = true };
	vec_push(&machine->types, type);
	return take_cpus(machine, type);
}

/* The rest of a discovered type goes to the user's type of that name, if there is one. */
static struct error *join_namesake(const struct machine *machine, struct core_type *found)
{
	vec_for_each(each, &machine->types) {
		struct core_type *users = *each;

		if (!users->is_users || strcasecmp(users->name, found->name) != 0)
			continue;
		if (cpuset_count(found->cpus) && users->pmu != found->pmu)
			return error_new(EINVAL, "choose another name",
					 "%s is the name of a core type of another PMU",
					 users->name);
		cpuset_add_all(users->cpus, found->cpus);
		cpuset_free(found->cpus);
		found->cpus = cpuset_new();
	}
	return NULL;
}

/* The user's types come first, so among types of one size the order given decides. */
static void drop_emptied(struct machine *machine, size_t nr_found)
{
	typeof(machine->types) kept = {};

	for (size_t i = 0; i < machine->types.n; i++) {
		struct core_type *type = machine->types.at[(nr_found + i) % machine->types.n];

		type->id = kept.n;
		if (cpuset_count(type->cpus))
			vec_push(&kept, type);
		else
			core_type_free(type);
	}
	vec_deinit(&machine->types);
	machine->types = kept;
}

struct error *machine_override_types(struct machine *machine, const char *spec)
{
	scoped(strings) struct strings items = {};
	size_t nr_found = machine->types.n;

	strings_split(&items, spec, ';');
	if (items.n > CORE_TYPE_LIMIT)
		return error_new(E2BIG, NULL, "there can be up to %d core types", CORE_TYPE_LIMIT);
	vec_for_each(item, &items)
		if (*str_trim(*item))
			TRY(add_users_type(machine, *item));
	if (machine->types.n == nr_found)
		return error_new(EINVAL, SYNTAX_HINT, "the list is empty");
	for (size_t i = 0; i < nr_found; i++)
		TRY(join_namesake(machine, machine->types.at[i]));
	drop_emptied(machine, nr_found);
	sort_core_types(machine);
	/* A PMU with no CPU online gets its empty type back. */
	discover_core_types(machine);
	return NULL;
}
