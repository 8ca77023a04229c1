/* SPDX-License-Identifier: BSD-2-Clause */
/* builder.h: builds a formula term by term. bind.c decides what each name in it stands for. */
#pragma once

#include "pmu/metric/library.h"

/* A metric on one core type: its formula, or why it has none. */
struct formula_binding {
	struct formula formula;
	struct expr expr;
	char *name;		      /* if it is not the definition's */
	const struct definition *def; /* NULL if none is written for the core type */
	char *why_not;
	/* The event or metric that a user's formula lacks, and where that formula stands. */
	char *lacking;
	const char *lacking_location;
	bool per_core;	     /* it may bind differently on another core type */
	bool per_type;	     /* likewise, among the core types of its own PMU */
	bool core_events;    /* some operand counts on a core PMU */
	bool spans_pmus;     /* some operand is not a core event, or two name different core PMUs */
	struct strings pmus; /* the PMUs of its operands */
};

void binding_free(struct formula_binding *binding);
DEFINE_SCOPED(binding, struct formula_binding *, binding_free)

struct operand {
	char *name;
	struct event event; /* empty for a ratio */
};

/* Something that a formula needs and this machine lacks. */
struct absence {
	char *why;
	char *word; /* the missing event or metric, if a user wrote it */
	const char *location;
};

struct formula_builder {
	struct library *library; /* NULL for a ratio */
	struct library_core *core;
	struct expr terms; /* all that were made, needed or not */
	VEC(struct operand) operands;
	VEC(struct absence) absences;
	struct lookup events, definitions; /* their terms, by name and by address */
	size_t parsed;
	int depth;
	bool per_core, per_type, is_estimate;
};

void drop_builder(struct formula_builder *b);

/* Each returns the position of a term. */
uint32_t builder_add(struct formula_builder *b, struct expr_term term);
uint32_t builder_add_number(struct formula_builder *b, double number);
/* Add a term for what the machine lacks. @op is OP_MISSING or OP_LATENCY. Takes @why. */
uint32_t builder_add_absence(struct formula_builder *b, enum op op, char *why);
/*
 * Add an operator, folding constants. The result is absent if an argument is, unless a constant
 * condition chooses the other branch.
 */
uint32_t builder_add_operation(struct formula_builder *b, struct expr_term term);

bool builder_lacks(const struct formula_builder *b, uint32_t term);

/* Make the result, from only the terms that @root depends on. @def may be NULL. */
struct formula_binding *builder_finish(const struct formula_builder *b,
				       const struct definition *def, uint32_t root);
