// SPDX-License-Identifier: BSD-2-Clause
/* The target's time in each scope, and how it divides among PMUs and core types. */
#include <math.h>
#include <sys/param.h>

#include "report/scope_counts.h"

/* Without residency counters, the time on some CPUs is the longest that an event was enabled. */
static uint64_t longest_enabled_ns(const struct scope_counts *counts)
{
	uint64_t longest_ns = 0;

	vec_for_each(counter, &counts->plan->counters) {
		if (counter->role != ROLE_ROW || !counter_is_perf_event(counter) || !counter->pmu ||
		    counter->pmu->kind == PMU_UNCORE)
			continue;

		const struct count_detail *total = &counts->totals[counter->id];

		if (total->present)
			longest_ns = MAX(longest_ns, total->count.enabled_ns);
	}
	return longest_ns;
}

/* With BPF, the count of a residency counter is that of the moves to its CPUs. */
static double moves_of(const struct plan *plan, const struct counter *residency,
		       const struct count *count)
{
	if (residency->method != METHOD_BPF || plan->rows.parts != TOPO_CORE_TYPE)
		return NAN;
	return (double)count->value / residency->encoding->scale;
}

void scope_add_time(const struct scope_counts *counts)
{
	struct report *report = counts->report;
	struct scope *scope = counts->scope;
	size_t first = report->residency.n;
	enum quality quality = QUALITY_EXACT;

	for (size_t i = 0; i < counts->plan->counters.n; i++) {
		const struct count_detail *detail = &counts->counters[i];
		const struct count *count = &detail->count;

		if (!detail->present || !detail->listed || !count->counter->gives_residency ||
		    counts->plan->counters.at[i].partial)
			continue;
		quality = quality_worst(quality, count->quality);
		vec_push(&report->residency,
			 (struct residency){ count->counter->pmu, scope, .ns = count->enabled_ns });
		scope->time_ns += count->enabled_ns;
		scope->moves += moves_of(counts->plan, &counts->plan->counters.at[i], count);
	}
	scope->time_quality = quality;
	scope->time_share = 1;
	if (report->residency.n == first) {
		scope->time_ns = longest_enabled_ns(counts);
		scope->moves = NAN;
	}
	if (scope->type ? !scope->whole->time_ns :
			  !scope->time_ns || !plan_info_is_hybrid(report->info))
		report->residency.n = first;
	for (size_t i = first; i < report->residency.n; i++) {
		report->residency.at[i].share =
			(double)report->residency.at[i].ns / (double)(scope->time_ns ?: 1);
		report->residency.at[i].quality = quality;
	}
}

/* The shares of one whole have one divisor, and so one quality. */
void report_share_out_time(struct report *parts)
{
	vec_for_each(scope, &parts->scopes) {
		bool known = true;
		uint64_t all_ns = 0;

		if (scope->level == TOPO_MACHINE)
			continue;
		vec_for_each(part, &scope->whole->parts) {
			all_ns += (*part)->time_ns;
			scope->time_quality =
				quality_worst(scope->time_quality, (*part)->time_quality);
			known &= (*part)->residency.n || !parts->info->target->follows_tasks;
		}
		scope->time_share = known && all_ns ? (double)scope->time_ns / (double)all_ns : NAN;
	}
	vec_for_each(residency, &parts->residency) {
		if (!residency->scope->type)
			continue;
		residency->share = residency->scope->time_share;
		residency->quality = residency->scope->time_quality;
	}
}
