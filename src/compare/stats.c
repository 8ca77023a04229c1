// SPDX-License-Identifier: BSD-2-Clause
#include "compare/stats.h"

#include <math.h>

#define SIGNIFICANCE 0.05

/*
 * Iglewicz and Hoaglin's modified z-score. Steady counts have a median deviation near 0, which
 * would make an outlier of any ripple, so one must also be a share of the median away, and among
 * whole numbers more than a few.
 */
#define OUTLIER_SCALE 0.6745
#define OUTLIER_SCORE 3.5
#define OUTLIER_SHARE 0.05
#define OUTLIER_FEW 3
#define OUTLIER_MIN_RUNS 5

/* Four runs and four more fall apart by chance in 2 of 70 orders. */
#define APART_MIN_RUNS 4

static int ascending(const void *a, const void *b)
{
	const long double *x = a, *y = b;

	return ORDER(*x, *y);
}

static long double sort_for_median(long double *values, size_t n)
{
	qsort(values, n, sizeof(*values), ascending);
	return (values[(n - 1) / 2] + values[n / 2]) / 2;
}

void stats_outliers(const struct values *values, struct indexes *runs)
{
	scoped_mem long double *scratch = mem_new(values->n, long double);
	long double median, reach;
	bool whole = true;
	size_t n = 0;

	vec_for_each(value, values) {
		if (isnan(*value))
			continue;
		scratch[n++] = *value;
		whole &= *value == floorl(*value);
	}
	if (n < OUTLIER_MIN_RUNS)
		return;
	median = sort_for_median(scratch, n);
	for (size_t i = 0; i < n; i++)
		scratch[i] = fabsl(scratch[i] - median);
	reach = fmaxl(sort_for_median(scratch, n) * OUTLIER_SCORE / OUTLIER_SCALE,
		      fabsl(median) * OUTLIER_SHARE);
	if (whole)
		reach = fmaxl(reach, OUTLIER_FEW);
	for (size_t run = 0; run < values->n; run++)
		if (fabsl(values->at[run] - median) > reach)
			vec_push(runs, run);
}

/* Term @i, from 1, of the continued fraction for the incomplete beta function. */
static double beta_term(double x, double a, double b, int i)
{
	int m = i / 2;
	double factor = i % 2 ? -(a + m) * (a + b + m) : m * (b - m);

	return factor * x / ((a + i - 1) * (a + i));
}

/* The regularized incomplete beta function. Converges quickly for x < (a + 1) / (a + b + 2). */
static double incomplete_beta(double x, double a, double b)
{
	/* Enough for ten digits where stats_t95() asks. */
	int terms = 16 + (int)(9 * sqrt(a));
	double fraction = 1;
	int sign;

	for (int i = terms; i > 0; i--)
		fraction = 1 + beta_term(x, a, b, i) / fraction;
	return exp(a * log(x) + b * log1p(-x) + lgamma_r(a + b, &sign) - lgamma_r(a, &sign) -
		   lgamma_r(b, &sign)) /
	       (a * fraction);
}

double stats_t95(double freedom)
{
	/* Between the normal distribution's 1.96, and the 12.71 of one degree of freedom. */
	double low = 1.9, high = 13;

	while (high - low > 1e-10) {
		double t = (low + high) / 2;

		if (incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5) > SIGNIFICANCE)
			low = t;
		else
			high = t;
	}
	return low;
}

/* With the Welch-Satterthwaite degrees of freedom. 0 if there is no noise for it to scale. */
static double welch_t95(const struct summary *a, const struct summary *b)
{
	long double va = summary_variance_of_mean(a), vb = summary_variance_of_mean(b);
	long double sum = va + vb;

	if (!sum)
		return 0;
	return stats_t95((double)(sum * sum / (va * va / (a->n - 1) + vb * vb / (b->n - 1))));
}

/*
 * Fieller's interval: each ratio r for which after - r * before cannot be told from 0. Dividing the
 * difference's interval by the old mean would take that mean for exact, which is too bold for a
 * large rise. With Welch's @t, both intervals hold "no change" or neither does.
 */
static void bound_percent(const struct summary *before, const struct summary *after, double t,
			  struct estimate *percent)
{
	long double a = before->mean, b = after->mean;
	long double noise_a = t * t * summary_variance_of_mean(before);
	long double noise_b = t * t * summary_variance_of_mean(after);
	long double firm = a * a - noise_a, centre, reach;

	if (firm <= 0)
		return;
	centre = copysignl(1, a) * (a * (b - a) + noise_a);
	reach = sqrtl(noise_a * b * b + noise_b * firm);
	percent->low = (double)(100 * (centre - reach) / firm);
	percent->high = (double)(100 * (centre + reach) / firm);
	/* What is never negative cannot fall by more than all of it. */
	if (before->min >= 0 && after->min >= 0)
		percent->low = fmax(percent->low, -100);
}

struct change stats_change(const struct summary *before, const struct summary *after)
{
	struct change c = { FINDING_NO_VALUE, { NAN, NAN, NAN }, { NAN, NAN, NAN } };
	long double difference = after->mean - before->mean, reach;
	bool disjoint = after->min > before->max || after->max < before->min;
	double t;

	if (!before->n || !after->n)
		return c;
	c.difference.value = (double)difference;
	c.percent.value = difference ? (double)(100 * difference / fabsl(before->mean)) : 0;
	c.finding = FINDING_NO_INTERVAL;
	if (before->n < 2 || after->n < 2)
		return c;

	c.apart = before->n >= APART_MIN_RUNS && after->n >= APART_MIN_RUNS && disjoint;
	t = welch_t95(before, after);
	reach = t * sqrtl(summary_variance_of_mean(before) + summary_variance_of_mean(after));
	c.difference.low = (double)(difference - reach);
	c.difference.high = (double)(difference + reach);
	bound_percent(before, after, t, &c.percent);
	if (fabsl(difference) > reach)
		c.finding = FINDING_CHANGED;
	else if (!reach)
		c.finding = FINDING_SAME;
	else if (before->n < ENOUGH_RUNS || after->n < ENOUGH_RUNS || (disjoint && !c.apart))
		c.finding = FINDING_TOO_FEW_RUNS;
	else
		c.finding = FINDING_WITHIN_NOISE;
	return c;
}
