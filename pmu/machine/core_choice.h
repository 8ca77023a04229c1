/* SPDX-License-Identifier: BSD-2-Clause */
/* core_choice.h: the core types that a user's word stands for, as in --pin and --cputype. */
#pragma once

#include "pmu/machine/machine.h"

/* It points into its machine. All zero is empty. */
struct core_choice {
	VEC(const struct pmu *) pmus; /* with all their core types, also those that appear later */
	VEC(const struct core_type *) types;
};

/*
 * Add what each name in a list with commas stands for. That is a core type or a design as
 * --topology prints them, a core PMU or a word of its name, big or little, in any letter case.
 * A name that is unknown here is an error, but the others are still added.
 */
must_check struct error *core_choice_add(struct core_choice *choice, const struct machine *machine,
					 const char *list);
void core_choice_deinit(struct core_choice *choice);
DEFINE_SCOPED_STRUCT(core_choice, core_choice_deinit)

static inline bool core_choice_is_empty(const struct core_choice *choice)
{
	return !choice->pmus.n && !choice->types.n;
}

/* False for NULL. */
bool core_choice_has(const struct core_choice *choice, const struct core_type *type);
/* Whether it has any of a PMU's core types, or all of them. */
bool core_choice_touches(const struct core_choice *choice, const struct pmu *core);
bool core_choice_covers(const struct core_choice *choice, const struct machine *machine,
			const struct pmu *core);

/* The caller frees each: its online CPUs, and its PMUs' and types' own names, joined by commas. */
struct cpuset *core_choice_cpus(const struct core_choice *choice, const struct machine *machine);
char *core_choice_name(const struct core_choice *choice);

/* A list of CPUs in which names may stand among the numbers: "p,16-19". */
must_check struct error *machine_parse_cpus(const struct machine *machine, const char *list,
					    struct cpuset **ret);
