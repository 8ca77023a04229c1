/* SPDX-License-Identifier: BSD-2-Clause */
/* summary.h: the mean and the spread of the numbers that repeated runs gave. */
#pragma once

#include "util/vec.h"

/* One number for each run, exact to 64 bits. NaN stands for a run that gave none. */
struct values {
	VEC_FIELDS(long double);
};

/* Of the runs that have a value. What they are too few for is NaN. */
struct summary {
	size_t n;
	long double mean, min, max;
	double deviation; /* the standard deviation, with n - 1 degrees of freedom */
	double spread;	  /* the same, in percent of the mean */
};

struct summary summary_of(const struct values *values);

/* The square of the standard error. */
static inline long double summary_variance_of_mean(const struct summary *summary)
{
	return (long double)summary->deviation * summary->deviation / summary->n;
}

/* 0 with fewer than two runs. */
double summary_standard_error(const struct summary *summary);
