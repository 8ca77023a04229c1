/* SPDX-License-Identifier: BSD-2-Clause */
/* compare_types.h: core types as the sides of a comparison, and as the first word of a gate. */
#pragma once

#include "compare/gate.h"
#include "plan/plan.h"

/* The CPUs that one side runs on. */
struct pin {
	char *name;	   /* as a saved file has it: a PMU's, unless it is only part of one */
	const char *title; /* to show in its place, or NULL */
	struct cpuset *cpus;
	size_t rank; /* from 1 for the biggest */
};

struct pins {
	VEC_FIELDS(struct pin);
};

/*
 * The sides of a lone command, the base first, among the CPUs of @within or with NULL among all.
 * They are PMUs if that gives several, unless the plan has rows for core types.
 */
struct pins pins_of_machine(const struct plan *plan, const struct cpuset *within);
/* The one pin for @cpus, which --pin chose. */
struct pin pin_of_cpus(const struct machine *machine, const struct cpuset *cpus);
void pin_deinit(struct pin *pin);

static inline void drop_pins(struct pins *pins)
{
	vec_for_each(pin, pins)
		pin_deinit(pin);
	vec_deinit(pins);
}

/*
 * If a gate starts with a core type, as in zen5c/ipc, restate it in the terms of @record's series,
 * which are among @names. Its new word is kept in @words.
 */
must_check struct error *gate_name_core_type(struct gate *gate, const struct plan *plan,
					     const struct record *record, const struct side *names,
					     struct strings *words);
