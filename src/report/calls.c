// SPDX-License-Identifier: BSD-2-Clause
/* For a target that has calls: their time, how that compares among core types, and the overhead. */
#include <math.h>

#include "report/scope_counts.h"

/* A software event sees the calls of all core types. It times them only if no core PMU does. */
static bool is_timed_by_a_core(const struct scope_counts *counts)
{
	vec_for_each(metric, &counts->report->info->metrics)
		if (metric->kind == METRIC_CALL_TIME && pmu_is_core(metric->pmu) &&
		    detail_shown_on(counts, metric)->present)
			return true;
	return false;
}

void scope_add_call_time(const struct scope_counts *counts, const struct metric_info *info)
{
	const struct count_detail *detail = detail_shown_on(counts, info);
	const struct count *count = &detail->count;

	if (!detail->present || !detail->listed || !count->runs ||
	    (!pmu_is_core(info->pmu) && is_timed_by_a_core(counts)))
		return;

	bool is_rough = detail->calls_moved || count->time_overhead > OVERHEAD_LIMIT;
	struct metric_value value = {
		.info = info,
		.scope = counts->scope,
		.value = (double)count->enabled_ns / count->runs,
		.quality = quality_worst(count->runs_quality,
					 is_rough ? QUALITY_ESTIMATED : QUALITY_EXACT),
		.coverage = NAN,
	};

	vec_push(&counts->report->metrics, value);
}

/* Whether a time is of the biggest core type, be it in that type's scope or on its PMU. */
static bool is_of_biggest(const struct plan_info *info, const struct metric_value *time)
{
	if (time->scope->type)
		return time->scope->type == info->types.at;
	return pmu_is_core(time->info->pmu) && time->info->pmu == info->types.at->pmu;
}

static const struct metric_value *time_on_biggest(const struct report *report,
						  const struct subject *subject)
{
	vec_for_each(time, &report->metrics)
		if (time->info->kind == METRIC_CALL_TIME && time->scope->subject == subject &&
		    is_of_biggest(report->info, time))
			return time;
	return NULL;
}

void report_add_slowdowns(struct report *report)
{
	typeof(report->metrics) metrics = {};

	if (!report->info->calls_of)
		return;
	vec_for_each(time, &report->metrics) {
		vec_push(&metrics, *time);
		if (time->info->kind != METRIC_CALL_TIME)
			continue;

		const struct metric_value *base = time_on_biggest(report, time->scope->subject);

		if (!base || base == time || !base->value)
			continue;
		/* In plan_info, the one follows the other. */
		vec_push(&metrics, (struct metric_value){
					   .info = time->info + 1,
					   .scope = time->scope,
					   .value = time->value / base->value,
					   .quality = quality_worst(time->quality, base->quality),
					   .coverage = NAN,
				   });
	}
	vec_deinit(&report->metrics);
	report->metrics = metrics;
}

/* Gather the counters whose counts of @subject have too much overhead, and the worst count. */
static void find_burdened(const struct report *view, const struct subject *subject,
			  struct indexes *counters, const struct count **worst)
{
	vec_for_each(count, &view->counters) {
		if (count->scope->subject != subject || count->overhead <= OVERHEAD_LIMIT)
			continue;
		vec_push(counters, count->counter - view->info->counters.at);
		if (!*worst || count->overhead > (*worst)->overhead)
			*worst = count;
	}
}

void report_note_overhead(struct report *report)
{
	for (size_t i = 0; report->info->calls_of && i < report->subjects.n; i++) {
		const struct subject *subject = &report->subjects.at[i];
		scoped(indexes) struct indexes counters = {};
		const struct count *worst = NULL;

		if (report->whole)
			find_burdened(report->whole, subject, &counters, &worst);
		if (report->parts)
			find_burdened(report->parts, subject, &counters, &worst);
		if (!worst)
			continue;

		struct notice *notice = notices_add(
			&report->notices, NOTICE_PROBE_OVERHEAD,
			"hstat's own probes are over a tenth of some counts of %s, and about %.0f%% of %s; count a longer call%s",
			subject->name, 100 * worst->overhead, worst->event->name,
			strchr(worst->event->name, ':') ? "" : ", or in user mode only (:u)");

		notice_touch_all(notice, &counters);
		notice_name_subject(notice, subject);
	}
}
