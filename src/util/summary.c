// SPDX-License-Identifier: BSD-2-Clause
#include "util/summary.h"

#include <math.h>

struct summary summary_of(const struct values *values)
{
	struct summary s = { .mean = NAN, .min = NAN, .max = NAN, .deviation = NAN, .spread = NAN };
	long double squares = 0;

	/* Welford's update: equal values give exactly their own mean, and no spread. */
	vec_for_each(value, values) {
		long double step;

		if (isnan(*value))
			continue;
		if (!s.n++)
			s.mean = s.min = s.max = *value;
		step = *value - s.mean;
		s.mean += step / s.n;
		squares += step * (*value - s.mean);
		s.min = fminl(s.min, *value);
		s.max = fmaxl(s.max, *value);
	}
	if (s.n > 1) {
		s.deviation = (double)sqrtl(squares / (s.n - 1));
		s.spread = squares ? (double)(100 * s.deviation / fabsl(s.mean)) : 0;
	}
	return s;
}

double summary_standard_error(const struct summary *summary)
{
	return summary->n > 1 ? (double)sqrtl(summary_variance_of_mean(summary)) : 0;
}
