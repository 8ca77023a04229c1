/* SPDX-License-Identifier: BSD-2-Clause */
/* comparison.h: sides set against each other, and the gates' verdicts. Plain data. */
#pragma once

#include "compare/gate.h"
#include "compare/pair.h"

/* One gate on one side, in one scope. */
struct verdict {
	const struct gate *gate;
	const struct compared_side *side;
	const struct series_id *id;
	const struct series_stats *stats;     /* NULL if the side lacks the series */
	const struct change *change;	      /* NULL for a gate on a value, or without a row */
	const struct series_stats *reference; /* what it is compared with, or NULL */
	struct trust trust;		      /* the worse of the two */
	enum outcome outcome;
	bool in_every_run; /* It failed as gate_fails_in_every_run() says. */
	bool fails;
};

/* It points into its records and gates. */
struct comparison {
	const struct record *record, *baseline;
	VEC(struct compared_side) sides; /* the baseline's first */
	VEC(struct side_pair) pairs;
	VEC(struct verdict) verdicts;
	struct strings warnings;
};

/* "A", "B" and so on, for one of @n commands. The caller frees it. */
char *side_default_name(size_t index, size_t n);

/* Whether each side of @record, which need have no runs yet, has a side of @baseline to face. */
must_check struct error *comparison_check(const struct record *record,
					  const struct record *baseline);

/* Each side faces its own in @baseline; without one, each faces the first. */
struct comparison *comparison_new(const struct record *record, const struct record *baseline,
				  const struct gates *gates);
void comparison_free(struct comparison *comparison);
DEFINE_SCOPED(comparison, struct comparison *, comparison_free)
