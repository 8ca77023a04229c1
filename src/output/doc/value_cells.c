// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/value_cells.h"

#include <math.h>

#include "output/perf/row.h"

struct table_cell *table_add_share(struct table *table, const struct scope *scope)
{
	if (!scope || (isnan(scope->time_share) && scope->whole->time_ns))
		return table_add_blank(table);
	if (!scope->time_ns)
		return table_add_absent(table);
	return table_add_number(table, 100 * scope->time_share, 1, scope->time_quality);
}

struct table_cell *table_add_moves(struct table *table, const struct scope *scope)
{
	if (!scope || isnan(scope->moves))
		return table_add_blank(table);
	if (!scope->time_ns)
		return table_add_absent(table);
	return table_add_number(table, scope->moves, scope->moves == floor(scope->moves) ? 0 : 1,
				scope->time_quality);
}

const struct count *scope_total(const struct scope *scope, const struct event_info *event)
{
	size_t low = 0, high = scope->totals.n;

	/* They are in the order of the events, and there can be thousands. */
	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct count *total = &scope->totals.at[middle];

		if (total->event == event)
			return total;
		if (total->event < event)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

struct table_cell *table_add_event(struct table *table, const struct scope *scope,
				   const struct event_info *event)
{
	static const char *const why_missing[] = {
		[REASON_NO_SUCH_EVENT] = "not supported",
		[REASON_NO_PMU] = "not supported",
		[REASON_NO_FREE_COUNTER] = "no counter",
		[REASON_OFFLINE] = "offline",
	};
	const struct count *total = scope ? scope_total(scope, event) : NULL;

	if (!total)
		return table_add_blank(table);
	if (total->reason == REASON_DID_NOT_RUN && total->quality != QUALITY_INCOMPLETE)
		return table_add_absent(table);
	if (!count_has_value(total))
		return table_add_missing(table, why_missing[total->reason]);
	return table_add_number(table, total->value, total->fractional ? 2 : 0, total->quality);
}

const struct event_info *metric_stands_under(const struct metric_info *metric)
{
	return metric->kind == METRIC_DEFAULT_TOPDOWN ? NULL : metric_event(metric);
}

bool metrics_are_alike(const struct metric_info *a, const struct metric_info *b)
{
	return metric_stands_under(a) == metric_stands_under(b) && str_equal(a->name, b->name);
}

/* In a scope with several PMUs, one PMU's value is not the scope's. */
static bool is_whole_of(const struct scope *scope, const struct metric_info *metric)
{
	const struct count *total = metric->shown_on && metric->shown_on->event ?
					    scope_total(scope, metric->shown_on->event) :
					    NULL;

	if (scope->level == TOPO_CORE_TYPE || !pmu_is_core(metric->pmu))
		return true;
	vec_for_each(count, &scope->counters)
		if (counts_on_a_core(count->counter) && count->counter->pmu != metric->pmu &&
		    (!total || !metric_stands_under(metric) || count->event == total->event))
			return false;
	return true;
}

const struct metric_value *scope_metric(const struct scope *scope, const struct metric_info *metric)
{
	const struct metric_value *over_pmus = NULL;

	vec_for_each(value, &scope->metrics) {
		if (!metrics_are_alike(value->info, metric) || !value->info->shown_on)
			continue;
		if (value->info->over_pmus)
			over_pmus = value;
		else if (is_whole_of(scope, value->info))
			return value;
	}
	return over_pmus;
}

struct table_cell *table_add_metric(struct table *table, const struct scope *scope,
				    const struct metric_info *metric)
{
	const struct metric_value *value = scope ? scope_metric(scope, metric) : NULL;

	if (value && !value->why_not) {
		scoped(ratio) struct ratio ratio = ratio_of(value->info, value->value);

		return table_add_number(table, value->value, ratio.decimals, value->quality);
	}
	if (scope && scope->whole && !scope->time_ns && scope->whole->time_ns &&
	    (value || (metric->shown_on && metric->shown_on->pmu->kind != PMU_UNCORE)))
		return table_add_absent(table);
	return value ? table_add_missing(table, "no value") : table_add_blank(table);
}
