// SPDX-License-Identifier: BSD-2-Clause
/* One scope's metrics, per-run details and residency. */
#include <math.h>
#include <sys/param.h>

#include "report/sums_private.h"
#include "util/clock.h"

static const struct formula per_run = { .name = "per_run",
					.unit = "per run",
					.style = STYLE_TWO_PLACES };

static const struct count_detail *operand_detail(const struct plan *plan,
						 const struct scope_counts *counts,
						 const struct bound_metric *bound, size_t operand)
{
	const struct counter *counter = &plan->counters.at[operand];

	return bound->pmu ? &counts->counters[operand] : &counts->totals[counter->id];
}

static const char *why_unusable(const struct count_detail *detail, const struct count_detail *first)
{
	if (!detail->present)
		return "an event that it needs is not counted here";
	if (detail->count.reason == REASON_DID_NOT_RUN)
		return "the target did not run there";
	if (detail->count.reason == REASON_NO_FREE_COUNTER)
		return "an event that it needs got no counter";
	if (detail->count.reason || detail->count.lacks_part || detail->is_partial)
		return "an event that it needs was not counted";
	if (!detail->counted_ns || detail->counted_ns != first->counted_ns)
		return "its events were paused at different times";
	return NULL;
}

/* Counters of one PMU that are not read at once, as with BPF, differ a little in their time. */
static double over_window_of(const struct count_detail *detail, const struct count_detail *first)
{
	const struct count *own = &detail->count, *model = &first->count;

	if (!own->counter || own->counter->pmu != model->counter->pmu || !own->enabled_ns)
		return (double)detail->estimate;
	return (double)(detail->estimate * model->enabled_ns / own->enabled_ns);
}

/* Whether the tasks spent time on a core type that an operand, or its total, does not count on. */
static bool misses_task_time(const struct plan *plan, const struct scope_counts *counts,
			     const struct bound_metric *bound, const struct counter *operand)
{
	vec_for_each(clock, &plan->counters) {
		const struct count_detail *time = &counts->counters[clock - plan->counters.at];
		bool covered = clock->pmu == operand->pmu;

		if (!clock->clock || !time->present || !time->count.enabled_ns)
			continue;
		vec_for_each(part, &plan->counters)
			covered |=
				!bound->pmu && part->id == operand->id && part->pmu == clock->pmu;
		if (!covered)
			return true;
	}
	return false;
}

/*
 * Software events count on every core type, so they mix with a hardware event only if that did too.
 * Whoever writes a PMU's name into a formula means that PMU's share.
 */
static bool mixes_core_types(const struct plan *plan, const struct scope_counts *counts,
			     const struct bound_metric *bound)
{
	int widest = 0;

	vec_for_each(index, &bound->operands) {
		const struct counter *operand = &plan->counters.at[*index];

		if (operand->pmu->kind == PMU_OTHER &&
		    (operand->event->kind != EVENT_TOOL || operand->attr.config != TOOL_DURATION))
			widest = MAX(widest,
				     operand_detail(plan, counts, bound, *index)->count.nr_cpus);
	}
	vec_for_each(index, &bound->operands) {
		const struct counter *operand = &plan->counters.at[*index];

		if (!widest || operand->pmu->kind != PMU_CORE || operand->event->names_pmu)
			continue;
		if (operand->target == &target_tasks ?
			    misses_task_time(plan, counts, bound, operand) :
			    operand_detail(plan, counts, bound, *index)->count.nr_cpus < widest)
			return true;
	}
	return false;
}

/* Sets the metric's value and quality, or returns why it has none. */
static const char *evaluate(struct report *report, const struct scope_counts *counts,
			    struct metric_value *metric)
{
	const struct plan *plan = report->plan;
	const struct bound_metric *bound = metric->bound;
	const struct count_detail *first =
		operand_detail(plan, counts, bound, bound->operands.at[0]);
	const struct pmu *pmu = plan->counters.at[bound->operands.at[0]].pmu;
	scoped_mem const struct count_detail **details =
		mem_new(bound->operands.n, const struct count_detail *);
	scoped_mem double *operands = mem_new(bound->operands.n, double);
	struct formula_input input = { .operands = operands };

	for (size_t i = 0; i < bound->operands.n; i++) {
		const char *why;

		details[i] = operand_detail(plan, counts, bound, bound->operands.at[i]);
		why = why_unusable(details[i], first);
		if (why)
			return why;
		operands[i] = over_window_of(details[i], first);
	}
	if (mixes_core_types(plan, counts, bound))
		return "its hardware events count on fewer core types than its other events";
	input.elapsed_s = (double)first->counted_ns / NS_PER_S;
	/* An uncore unit's stand-in CPUs are not where its events happen. */
	input.on_cpu_s = pmu->kind == PMU_UNCORE ? input.elapsed_s :
						   (double)first->count.enabled_ns / NS_PER_S;
	if (!formula_eval(bound->formula, &input, &metric->value))
		return "it divides by zero, or overflows";
	quality_of_metric(report, metric, details, &input);
	return NULL;
}

/* One that the plan could not bind is reported once, with the first scope that has counters. */
static bool belongs_in(const struct report *report, const struct scope_counts *counts,
		       const struct bound_metric *bound)
{
	if (bound->host == NO_INDEX)
		return counts->scope == report->scopes.at;
	return operand_detail(report->plan, counts, bound, bound->host)->present;
}

static void add_heading(struct report *report, const struct count *count)
{
	for (size_t i = report->headings.n; i-- && report->headings.at[i].scope == count->scope;)
		if (report->headings.at[i].counter->pmu == count->counter->pmu)
			return;
	vec_push(&report->headings, *count);
}

static void add_metric(struct report *report, const struct scope_counts *counts,
		       const struct bound_metric *bound)
{
	const struct plan *plan = report->plan;
	struct metric_value metric = {
		.formula = bound->formula,
		.pmu = bound->pmu,
		.scope = counts->scope,
		.requested = bound->requested,
		.extra = bound->extra,
		.bound = bound,
		.host = bound->host,
		.quality = QUALITY_INCOMPLETE,
		.coverage = NAN,
	};

	metric.why_not = bound->host == NO_INDEX ? bound->why_not ?: "it has no events" :
						   evaluate(report, counts, &metric);
	/* A default heading stays when its counters starve, to show its 0%. */
	if (bound->by_default && (!metric.why_not || counts->counters[bound->host].count.reason ==
							     REASON_NO_FREE_COUNTER))
		add_heading(report, &counts->counters[bound->host].count);
	if (metric.why_not && !bound->requested)
		return;
	if (metric.why_not)
		metric.value = NAN;
	if (!bound->requested && bound->formula->style == STYLE_RATE)
		metric.of = plan->counters.at[bound->host].event;
	vec_push(&report->metrics, metric);
}

/* Of the runs that had a counter, so it needs no estimate. */
static void add_per_run(struct report *report, const struct scope_counts *counts, size_t index)
{
	const struct count_detail *detail = &counts->counters[index];
	const struct counter *counter = &report->plan->counters.at[index];

	if (!detail->present || counter->hidden || isnan(detail->per_run))
		return;
	vec_push(&report->metrics, (struct metric_value){
					   .formula = &per_run,
					   .pmu = counter->pmu,
					   .scope = counts->scope,
					   .of = counter->event,
					   .value = detail->per_run,
					   .quality = detail->count.quality,
					   .coverage = detail->count.coverage,
					   .has_gap = detail->count.has_gap,
					   .extra = true,
					   .host = index,
				   });
}

static void add_residency(struct report *report, const struct scope_counts *counts)
{
	const struct plan *plan = report->plan;
	size_t first = report->residency.n;
	enum quality quality = QUALITY_EXACT;
	uint64_t all_ns = 0;

	for (size_t i = 0; i < plan->counters.n; i++) {
		uint64_t ns = counts->counters[i].count.enabled_ns;

		if (!plan->counters.at[i].clock || plan->counters.at[i].partial ||
		    !counts->counters[i].present)
			continue;
		quality = quality_worst(quality, counts->counters[i].count.quality);
		vec_push(&report->residency,
			 (struct residency){ plan->counters.at[i].pmu, counts->scope, .ns = ns });
		all_ns += ns;
	}
	if (!all_ns || !machine_is_hybrid(plan->machine))
		report->residency.n = first;
	for (size_t i = first; i < report->residency.n; i++) {
		report->residency.at[i].share = (double)report->residency.at[i].ns / (double)all_ns;
		report->residency.at[i].quality = quality;
	}
}

void report_add_ratios(struct report *report, const struct scope_counts *counts)
{
	size_t first = report->metrics.n;

	vec_for_each(bound, &report->plan->metrics)
		if (belongs_in(report, counts, bound))
			add_metric(report, counts, bound);
	vec_for_each(core, &report->plan->machine->cores)
		quality_of_topdown(report, first, *core);
	for (size_t i = 0; i < report->plan->counters.n; i++)
		add_per_run(report, counts, i);
	add_residency(report, counts);
}
