// SPDX-License-Identifier: BSD-2-Clause
#include "output/counts.h"

void put_count_value(struct buffer *out, const struct report *report, const struct count *count)
{
	if (count->fractional || report_is_repeated(report))
		put_real(out, count->value);
	else
		put_fixed(out, count->value, 0);
}

static bool knows_runs(const struct count *count)
{
	return count->counter->has_runs && count_status(count) != STATUS_NOT_SUPPORTED;
}

/* A software event sees the runs of every core type, so any core type's counter is preferred. */
static bool is_preferred(const struct count *other, const struct count *count)
{
	if (counts_on_a_core(count->counter))
		return other->counter->pmu == count->counter->pmu && other < count;
	return counts_on_a_core(other->counter) || other < count;
}

bool count_shows_runs(const struct count *count)
{
	if (!knows_runs(count))
		return false;
	vec_for_each(other, &count->scope->counters)
		if (knows_runs(other) && is_preferred(other, count))
			return false;
	return true;
}
