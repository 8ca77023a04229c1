/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * bind.h: from a metric's name to one expression over events, for one core type. Other metrics
 * are written out in it and constants worked out, so a branch that is not taken costs no counter.
 */
#pragma once

#include "pmu/metric/expr.h"
#include "pmu/metric/library.h"

#define REFERENCE_LIMIT 64     /* metrics that refer to one another, in a row */
#define TERM_LIMIT 200000      /* in a metric and all that it refers to */
#define RUN_TERM_LIMIT 5000000 /* in all metrics, on all core types */

struct formula_binding {
	struct formula formula;
	struct expr expr;
	const struct definition *def; /* NULL if none is written for the core type */
	char *why_not;
	/* The event or metric that a user's formula lacks, and where that formula stands. */
	char *lacking;
	const char *lacking_location;
	bool per_core;	     /* another core type might give another expression */
	bool core_events;    /* some operand counts on a core PMU */
	bool spans_pmus;     /* some operand does not, or two name different core PMUs */
	struct strings pmus; /* those of its operands */
};

/* A metric that the core type cannot give is no error: its binding says why. */
must_check struct error *bind_metric(struct library *library, struct library_core *core,
				     const char *name, struct formula_binding **ret);

/* A built-in definition over generic events, which hold on any machine and are not looked up. */
struct formula_binding *bind_ratio(const struct definition *def);

void binding_free(struct formula_binding *binding);
DEFINE_SCOPED(binding, struct formula_binding *, binding_free)

/* Whether a bare name is one of the times, which no metric can be called. */
bool name_is_variable(const char *name);
