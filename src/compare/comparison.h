/* SPDX-License-Identifier: BSD-2-Clause */
/* comparison.h: sides set against each other, and the gates' verdicts. Plain data. */
#pragma once

#include "compare/gate.h"

/* Sides ran on different core types if this much of their time moved between types. */
#define RESIDENCY_SHIFT_PERCENT 5

/* What the runs of one series come to. */
struct series_stats {
	const struct series *series;
	enum quality quality;
	struct summary summary;
	struct indexes outliers; /* runs, from 0; they stay in the summary */
};

/* NULL is accepted. */
static inline bool stats_are_counted(const struct series_stats *stats)
{
	return stats && stats->summary.n && stats->series->status == SERIES_COUNTED;
}

struct compared_side {
	const struct side *side;
	char *name; /* "A", "cpu_atom", "baseline" */
	bool saved;
	VEC(struct series_stats) stats; /* one for each series */
};

struct pair_row {
	const struct series *series;		   /* either side's, for its id and unit */
	const struct series_stats *before, *after; /* NULL where a side lacks the series */
	struct change change;
	bool other_pmus; /* a total that the two sides took over different PMUs: it has no change */
	bool redundant;	 /* one PMU's, and says nothing that its total does not */
};

/* The quality of its change. */
static inline enum quality row_quality(const struct pair_row *row)
{
	if (row->change.finding == FINDING_NO_VALUE)
		return QUALITY_INCOMPLETE;
	return quality_worst(row->before->quality, row->after->quality);
}

struct side_pair {
	const struct compared_side *before, *after;
	bool same_core_types;	   /* so an event has the same PMUs unless it was limited */
	VEC(struct pair_row) rows; /* by scope, kind and name; a total before its PMUs */
	bool core_types_differ;	   /* and not because they were pinned so */
};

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

/* Whether each side of @record, which need have no runs yet, has a side of @baseline to face. */
must_check struct error *comparison_check(const struct record *record,
					  const struct record *baseline);

/* Each side faces its own in @baseline; without one, each faces the first. */
struct comparison *comparison_new(const struct record *record, const struct record *baseline,
				  const struct gates *gates);
void comparison_free(struct comparison *comparison);
DEFINE_SCOPED(comparison, struct comparison *, comparison_free)
