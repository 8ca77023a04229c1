/* SPDX-License-Identifier: BSD-2-Clause */
/* pair.h: lines up the series of two sides, and says how each has changed. */
#pragma once

#include "compare/record.h"

/* Sides ran on different core types if this much of their time moved between types. */
#define RESIDENCY_SHIFT_PERCENT 5

/* The statistics of one series. */
struct series_stats {
	const struct series *series;
	enum quality quality;
	struct summary summary;
	struct indexes outliers; /* runs, from 0; they stay in the summary */
};

/* NULL is accepted. */
static inline bool stats_are_counted(const struct series_stats *stats)
{
	return stats && stats->summary.n && stats->series->status == STATUS_COUNTED;
}

struct compared_side {
	const struct side *side;
	char *name; /* "A", "cpu_atom", "baseline" */
	bool saved;
	VEC(struct series_stats) stats; /* one for each series */
};

/* Those of the series like @of, or NULL. Series in different units are not alike. */
const struct series_stats *side_stats(const struct compared_side *in, const struct series *of);

/* One series on both sides. */
struct pair_row {
	const struct series *series;		   /* either side's, for its id and unit */
	const struct series_stats *before, *after; /* NULL where a side lacks the series */
	struct change change;
	bool other_pmus; /* It is a total over different PMUs on each side, so it has no change. */
	bool redundant;	 /* It is one PMU's, and says nothing that its total does not. */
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
	bool same_core_types;	   /* Both sides are from machines with the same core PMUs. */
	VEC(struct pair_row) rows; /* by scope, kind and name; a total before its PMUs */
	bool core_types_differ;	   /* They ran on different ones without being pinned to them. */
};

/* Give a pair whose sides are set its rows, and warn of what makes them hard to compare. */
void pair_fill(struct side_pair *pair, struct strings *warnings);
