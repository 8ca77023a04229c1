/* SPDX-License-Identifier: BSD-2-Clause */
/* stats.h: whether two lists of numbers differ, and which numbers are outliers. */
#pragma once

#include "util/summary.h"

/* With fewer runs than this, a side's range says next to nothing of its noise. */
#define ENOUGH_RUNS 3

/* Append the runs that lie far from the others. */
void stats_outliers(const struct values *values, struct indexes *runs);

/* An estimate and its 95% confidence interval. */
struct estimate {
	double value, low, high;
};

enum finding {
	FINDING_NO_VALUE,     /* a side has none */
	FINDING_NO_INTERVAL,  /* a side has one run, so its noise is unknown */
	FINDING_SAME,	      /* every run gave the same number */
	FINDING_TOO_FEW_RUNS, /* the interval holds 0, but only for want of runs */
	FINDING_WITHIN_NOISE,
	FINDING_CHANGED,
};

struct change {
	enum finding finding;
	struct estimate difference;
	/* Infinite from a mean of 0. Has no interval if the old mean cannot be told from 0. */
	struct estimate percent;
	/* No run of one side reaches the other's range, in too many runs for that to be chance. */
	bool apart;
};

/* Whether its interval holds 0, although the runs differ. */
static inline bool change_is_unproven(const struct change *change)
{
	return change->finding == FINDING_TOO_FEW_RUNS || change->finding == FINDING_WITHIN_NOISE;
}

struct change stats_change(const struct summary *before, const struct summary *after);

/* Student's t lies within this distance of 0 with a probability of 95%. @freedom is at least 1. */
double stats_t95(double freedom);
