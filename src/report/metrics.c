// SPDX-License-Identifier: BSD-2-Clause
/* One scope's metrics and values per run. */
#include <math.h>
#include <sys/param.h>

#include "report/scope_counts.h"
#include "util/clock.h"

static const struct count_detail *operand_detail(const struct scope_counts *counts,
						 const struct bound_metric *bound, size_t counter)
{
	return bound->pmu ? &counts->counters[counter] :
			    &counts->totals[counts->plan->counters.at[counter].id];
}

static const char *why_unusable(const struct count_detail *detail, const struct count_detail *first)
{
	if (!detail->present)
		return "an event that it needs is not counted here";
	if (detail->count.reason == REASON_DID_NOT_RUN)
		return "the target did not run there";
	if (detail->count.reason == REASON_NO_FREE_COUNTER)
		return "an event that it needs got no counter";
	if (detail->count.reason || detail->count.parts != PARTS_ALL || detail->is_partial)
		return "an event that it needs was not counted";
	if (!detail->counted_ns || detail->counted_ns != first->counted_ns)
		return "its events were paused at different times";
	return NULL;
}

/*
 * An operand's value over the enabled time of the first operand. Counters of one PMU that are not
 * read at once, as with BPF, differ a little in that time.
 */
static double over_window_of(const struct count_detail *detail, const struct count_detail *first)
{
	const struct count *own = &detail->count, *model = &first->count;

	if (!own->counter || own->counter->pmu != model->counter->pmu || !own->enabled_ns)
		return (double)detail->estimate;
	return (double)(detail->estimate * model->enabled_ns / own->enabled_ns);
}

/* Whether the tasks spent time on a core type that an operand, or its total, does not count on. */
static bool misses_task_time(const struct scope_counts *counts, const struct bound_metric *bound,
			     const struct counter *operand)
{
	const struct plan *plan = counts->plan;

	vec_for_each(timer, &plan->counters) {
		const struct count_detail *time = &counts->counters[timer - plan->counters.at];
		const struct count *own = &counts->counters[operand - plan->counters.at].count;
		bool covered = timer->pmu == operand->pmu;

		if (!time->present || !time->count.counter->gives_residency ||
		    !time->count.enabled_ns)
			continue;
		vec_for_each(part, &plan->counters)
			covered |=
				!bound->pmu && part->id == operand->id && part->pmu == timer->pmu;
		if (!covered || (timer->pmu == operand->pmu && plan_narrows(plan, timer->pmu) &&
				 own->nr_cpus < time->count.nr_cpus))
			return true;
	}
	return false;
}

/*
 * Software events count on every core type, so they mix with a hardware event only if that did too.
 * A formula that names a PMU is exempt, since it asks for that PMU's share.
 */
static bool mixes_core_types(const struct scope_counts *counts, const struct bound_metric *bound)
{
	const struct plan *plan = counts->plan;
	int widest = 0;

	vec_for_each(index, &bound->operands) {
		const struct counter *operand = &plan->counters.at[*index];

		if (operand->pmu->kind == PMU_OTHER &&
		    (operand->event->kind != EVENT_TOOL || tool_is_cpu_time(operand->attr.config)))
			widest = MAX(widest, operand_detail(counts, bound, *index)->count.nr_cpus);
	}
	vec_for_each(index, &bound->operands) {
		const struct counter *operand = &plan->counters.at[*index];

		if (!widest || operand->pmu->kind != PMU_CORE || operand->event->names_pmu)
			continue;
		if (operand->target->follows_tasks ?
			    misses_task_time(counts, bound, operand) :
			    operand_detail(counts, bound, *index)->count.nr_cpus < widest)
			return true;
	}
	return false;
}

/* How many of a metric's CPUs in this scope are of the core type that it is written for, or not. */
static int cpus_of_its_type(const struct scope_counts *counts, const struct bound_metric *bound,
			    bool wanted)
{
	int n = 0;

	cpuset_for_each(cpu, counts->plan->counters.at[bound->shown_on].cpus)
		n += cpuset_has(counts->topo_unit->cpus, cpu) &&
		     cpuset_has(bound->formula->type->cpus, cpu) == wanted;
	return n;
}

static bool mixes_formulas(const struct scope_counts *counts, const struct bound_metric *bound)
{
	return bound->formula->type && cpus_of_its_type(counts, bound, false);
}

/* Sets the metric's value and quality, or returns why it has none. */
static const char *evaluate(const struct scope_counts *counts, struct metric_value *metric)
{
	const struct bound_metric *bound = bound_of(counts, metric);
	const struct count_detail *first = operand_detail(counts, bound, bound->operands.at[0]);
	const struct pmu *pmu = counts->plan->counters.at[bound->operands.at[0]].pmu;
	scoped_mem const struct count_detail **details =
		mem_new(bound->operands.n, const struct count_detail *);
	scoped_mem double *operands = mem_new(bound->operands.n, double);
	struct formula_input input = { .operands = operands };

	for (size_t i = 0; i < bound->operands.n; i++) {
		const char *why;

		details[i] = operand_detail(counts, bound, bound->operands.at[i]);
		why = why_unusable(details[i], first);
		if (why)
			return why;
		operands[i] = over_window_of(details[i], first);
	}
	if (mixes_formulas(counts, bound))
		return "its formula is for one core type, so it needs --per-core-type";
	if (mixes_core_types(counts, bound))
		return "its hardware events count on fewer core types than its other events";
	input.elapsed_s = (double)first->counted_ns / NS_PER_S;
	input.enabled_s = (double)first->count.enabled_ns / NS_PER_S;
	/* An uncore unit's stand-in CPUs are not where its events happen. */
	input.on_cpu_s = pmu->kind == PMU_UNCORE ? input.elapsed_s : input.enabled_s;
	if (!formula_eval(bound->formula, &input, &metric->value))
		return "it divides by zero, or overflows";
	quality_of_metric(counts, metric, details, &input);
	return NULL;
}

/* A row that mixes core types has only the first type's formula, to say why it has no value. */
static bool suits_its_type(const struct scope_counts *counts, const struct bound_metric *bound)
{
	const struct row_options *rows = &counts->plan->rows;

	if (!mixes_formulas(counts, bound))
		return true;
	if (!cpus_of_its_type(counts, bound, true) ||
	    (rows->parts == TOPO_CORE_TYPE && !rows->parts_in_brief))
		return false;
	for (const struct bound_metric *other = counts->plan->metrics.at; other < bound; other++)
		if (other->shown_on != NO_INDEX && other->pmu == bound->pmu &&
		    str_equal(other->formula->name, bound->formula->name) &&
		    str_equal(counts->plan->counters.at[other->shown_on].cgroup,
			      counts->plan->counters.at[bound->shown_on].cgroup) &&
		    other->formula->type && cpus_of_its_type(counts, other, true))
			return false;
	return true;
}

/* A metric that the plan could not bind is reported once, in the first scope. */
static bool belongs_in(const struct scope_counts *counts, const struct bound_metric *bound)
{
	if (bound->shown_on == NO_INDEX)
		return counts->scope == counts->report->scopes.at;
	if (!operand_detail(counts, bound, bound->shown_on)->present ||
	    !suits_its_type(counts, bound))
		return false;
	if (!counts->of_parts || counts->plan->rows.parts != TOPO_CORE_TYPE)
		return true;
	/* One operand that has no core type makes it a metric of the whole machine. */
	vec_for_each(index, &bound->operands) {
		const struct counter *operand = &counts->plan->counters.at[*index];

		if (level_of_rows(counts->sums, operand, true) == TOPO_MACHINE)
			return counts->scope->level == TOPO_MACHINE;
	}
	return counts->scope->level != TOPO_MACHINE;
}

static void add_topdown_time(struct report *report, const struct count *count)
{
	const struct count *times = report->topdown_times.at;

	for (size_t i = report->topdown_times.n; i-- && times[i].scope == count->scope;)
		if (times[i].counter->pmu == count->counter->pmu)
			return;
	vec_push(&report->topdown_times, *count);
}

static void add_metric(const struct scope_counts *counts, const struct metric_info *info)
{
	struct metric_value metric = { info, counts->scope, .quality = QUALITY_INCOMPLETE,
				       .coverage = NAN };
	const struct bound_metric *bound = bound_of(counts, &metric);

	if (!belongs_in(counts, bound))
		return;
	metric.why_not = info->shown_on ? evaluate(counts, &metric) :
			 info->why_not	?:
					  "it has no events";
	if (info->kind == METRIC_DEFAULT_TOPDOWN) {
		const struct count *count = &counts->counters[bound->shown_on].count;

		/* If the events got no counter, the times still show that they ran for 0%. */
		if (!metric.why_not || count->reason == REASON_NO_FREE_COUNTER)
			add_topdown_time(counts->report, count);
	}
	if (metric.why_not)
		metric.value = NAN;
	if (!metric.why_not || info->kind == METRIC_REQUESTED)
		vec_push(&counts->report->metrics, metric);
}

static void add_per_run(const struct scope_counts *counts, const struct metric_info *info)
{
	const struct count_detail *detail = detail_shown_on(counts, info);
	enum quality best = detail->calls_moved ? QUALITY_ESTIMATED : QUALITY_EXACT;

	if (detail->present && detail->listed && !isnan(detail->per_run))
		vec_push(&counts->report->metrics,
			 (struct metric_value){
				 .info = info,
				 .scope = counts->scope,
				 .value = detail->per_run,
				 .quality = quality_worst(detail->count.quality, best),
				 .coverage = detail->count.coverage,
				 .has_gap = detail->count.has_gap,
			 });
}

void scope_add_metrics(const struct scope_counts *counts)
{
	const struct plan_info *info = counts->report->info;
	size_t first = counts->report->metrics.n;

	vec_for_each(metric, &info->metrics) {
		if (metric->kind == METRIC_PER_RUN)
			add_per_run(counts, metric);
		else if (metric->kind == METRIC_CALL_TIME)
			scope_add_call_time(counts, metric);
		else if (metric->kind != METRIC_SLOWDOWN)
			add_metric(counts, metric);
	}
	vec_for_each(core, &info->cores)
		quality_of_topdown(counts, first, *core);
}
