// SPDX-License-Identifier: BSD-2-Clause
/* Gives each metric, and each built-in ratio that the events allow, the counters that feed it. */
#include "plan/planner.h"

/* Where each event's counters are, so that no step searches them all. Copies are not listed. */
struct operand_index {
	struct planner *planner;
	struct indexes *of_event;
	struct indexes generic; /* the supported counters that have rows and generic names */
	struct indexes clock_events;
};

static size_t counter_on(const struct operand_index *known, size_t id, const struct pmu *core)
{
	vec_for_each(index, &known->of_event[id]) {
		const struct pmu *pmu = counter_at(known->planner, *index)->pmu;

		if (!core || pmu == core || !pmu_is_core(pmu))
			return *index;
	}
	return NO_INDEX;
}

/* Totals make a ratio only if every operand is counted on the same PMUs, and on several. */
static bool totals_agree(const struct operand_index *known, const struct indexes *operands)
{
	const struct planner *planner = known->planner;
	const struct indexes *first = &known->of_event[counter_at(planner, operands->at[0])->id];

	vec_for_each(operand, operands) {
		const struct indexes *own = &known->of_event[counter_at(planner, *operand)->id];

		if (own->n != first->n)
			return false;
		for (size_t i = 0; i < own->n; i++)
			if (counter_at(planner, own->at[i])->pmu !=
				    counter_at(planner, first->at[i])->pmu ||
			    counter_at(planner, own->at[i])->support != SUPPORTED)
				return false;
	}
	return first->n > 1 && first->at[0] == operands->at[0];
}

/* A vendor's constraint says that the kernel would accept the group and then never schedule it. */
static bool may_be_grouped(const struct plan *plan, const struct formula *formula)
{
	return formula->grouping == GROUP_ALWAYS ||
	       (formula->grouping == GROUP_WITHOUT_WATCHDOG && !plan->has_watchdog);
}

/* Add @metric, and take its operands. After the first PMU's comes the one over all PMUs. */
static void add_metric(struct operand_index *known, struct bound_metric metric)
{
	struct planner *planner = known->planner;
	struct bound_metric total = metric;
	bool by_default = metric.kind == METRIC_DEFAULT_TOPDOWN;

	total.pmu = NULL;
	total.over_pmus = true;
	total.operands = (struct indexes){};
	if (metric.pmu && !by_default && metric.formula->holds_for_totals &&
	    totals_agree(known, &metric.operands))
		vec_for_each(operand, &metric.operands)
			vec_push(&total.operands, *operand);
	if (metric.pmu && may_be_grouped(planner->plan, metric.formula) &&
	    !planner_gather(planner, &metric.operands, metric.formula->name,
			    metric.kind == METRIC_REQUESTED || by_default))
		metric.grouping = GROUPING_SPLIT;
	if (metric.pmu && metric.grouping == GROUPING_SPLIT && !by_default &&
	    !plan_awaits(planner->plan, metric.pmu))
		notices_add(&planner->plan->notices, NOTICE_METRIC_SPLIT,
			    "some metrics on %s are inexact, because their events do not fit "
			    "the free counters together%s",
			    metric.pmu->name,
			    planner->plan->has_watchdog ?
				    "; the NMI watchdog holds one (sysctl kernel.nmi_watchdog=0)" :
				    "");
	vec_push(&planner->plan->metrics, metric);
	if (total.operands.n)
		vec_push(&planner->plan->metrics, total);
}

/* Whether an event's counters see the same CPUs as an uncore PMU beside them does. */
static bool covers_packages(const struct operand_index *known, size_t id)
{
	const struct plan *plan = known->planner->plan;
	scoped(cpuset) struct cpuset *cpus = cpuset_new();

	vec_for_each(index, &known->of_event[id])
		cpuset_add_all(cpus, counter_at(known->planner, *index)->cpus);
	return (plan->rows.level <= TOPO_SOCKET || plan->rows.level == TOPO_CORE_TYPE) &&
	       cpuset_equal(cpus, plan->machine->online);
}

/* A metric takes its operands from one scope, so uncore events mix with others only under -a. */
static char *why_not_together(const struct operand_index *known, const struct wanted_metric *wanted,
			      const struct indexes *operands)
{
	const struct counter *uncore = NULL, *narrow = NULL;

	vec_for_each(index, operands) {
		const struct counter *counter = counter_at(known->planner, *index);

		if (counter->pmu->kind == PMU_UNCORE)
			uncore = counter;
		else if (counter->target != &target_cpus || wanted->formula->pmu ||
			 !covers_packages(known, counter->id))
			narrow = counter;
	}
	if (!uncore || !narrow)
		return NULL;
	return str_fmt("%s is counted for whole packages and %s is not; use -a alone",
		       uncore->event->name, narrow->event->name);
}

static char *find_operands(const struct operand_index *known, const struct wanted_metric *wanted,
			   struct indexes *operands)
{
	vec_for_each(id, &wanted->events) {
		size_t index = counter_on(known, *id, wanted->formula->pmu);

		if (index == NO_INDEX || counter_at(known->planner, index)->support != SUPPORTED)
			return str_fmt("%s is not supported",
				       known->planner->plan->events.at[*id].name);
		vec_push(operands, index);
	}
	return why_not_together(known, wanted, operands);
}

/* A value over all core types must not stand on the row of one of them. */
static size_t choose_row(const struct operand_index *known, const struct bound_metric *metric)
{
	vec_for_each(index, &metric->operands) {
		const struct counter *counter = counter_at(known->planner, *index);

		if (metric->pmu || counter->pmu->kind != PMU_CORE ||
		    known->of_event[counter->id].n == 1)
			return *index;
	}
	return metric->operands.at[0];
}

static void bind_wanted(struct operand_index *known, const struct wanted_metric *wanted)
{
	struct bound_metric metric = {
		.formula = wanted->formula,
		.pmu = wanted->formula->pmu,
		.shown_on = NO_INDEX,
		.kind = wanted->by_default ? METRIC_DEFAULT_TOPDOWN : METRIC_REQUESTED,
	};

	metric.why_not = str_dup(wanted->why_not) ?: find_operands(known, wanted, &metric.operands);
	if (!metric.why_not && metric.operands.n) {
		metric.shown_on = choose_row(known, &metric);
		add_metric(known, metric);
		return;
	}
	vec_deinit(&metric.operands);
	if (!wanted->by_default && !plan_awaits(known->planner->plan, metric.pmu))
		vec_push(&known->planner->plan->metrics, metric);
	else
		free(metric.why_not);
}

static bool has_clock_event(const struct operand_index *known, const struct counter *shown)
{
	vec_for_each(index, &known->clock_events)
		if (counters_comparable(counter_at(known->planner, *index), shown))
			return true;
	return false;
}

/* The counter of a generic event that suits @shown: one in its own braces, or else the first. */
static size_t find_partner(const struct operand_index *known, const struct counter *shown,
			   const char *generic)
{
	size_t first = NO_INDEX;

	vec_for_each(index, &known->generic) {
		const struct counter *counter = counter_at(known->planner, *index);

		if (counter->pmu != shown->pmu || !str_equal(counter->encoding->generic, generic) ||
		    !counters_comparable(counter, shown))
			continue;
		if (counter->event->group == shown->event->group)
			return *index;
		if (first == NO_INDEX)
			first = *index;
	}
	return first;
}

static bool is_bound(const struct plan *plan, const struct formula *formula, size_t shown)
{
	vec_for_each(metric, &plan->metrics)
		if (metric->shown_on == shown && !metric->over_pmus &&
		    str_equal(metric->formula->name, formula->name))
			return true;
	return false;
}

static void bind_ratio(struct operand_index *known, const struct formula *formula, size_t index)
{
	const struct counter *shown = counter_at(known->planner, index);
	struct bound_metric metric = {
		.formula = formula, .pmu = shown->pmu, .shown_on = index, .kind = METRIC_RATIO
	};
	scoped(indexes) struct indexes operands = {};

	/* perf prints a rate only beside a clock event. hstat adds GHz without one too. */
	if (formula->operands.n <= 1 && !has_clock_event(known, shown)) {
		if (formula->style == STYLE_RATE || known->planner->notes.at[shown->id].operand ||
		    shown->attr.exclude_user || shown->attr.exclude_kernel ||
		    shown->attr.exclude_host || shown->attr.exclude_idle)
			return;
		metric.kind = METRIC_EXTRA_RATIO;
	}
	vec_push(&operands, index);
	for (size_t i = 1; i < formula->operands.n; i++) {
		size_t partner = find_partner(known, shown, formula->operands.at[i]);

		if (partner == NO_INDEX)
			return;
		if (shown->event->group &&
		    shown->event->group != counter_at(known->planner, partner)->event->group)
			metric.kind = METRIC_EXTRA_RATIO;
		vec_push(&operands, partner);
	}
	if (formula->style != STYLE_RATE && is_bound(known->planner->plan, formula, index))
		return;
	metric.operands = operands;
	operands = (struct indexes){};
	add_metric(known, metric);
}

static void bind_ratios(struct operand_index *known, size_t index)
{
	const struct counter *counter = counter_at(known->planner, index);
	scoped(formulas) struct formulas ratios = {};

	if (counter->role != ROLE_ROW || counter->support != SUPPORTED ||
	    counter->encoding->snapshot || counter->event->kind == EVENT_TOOL ||
	    counter->event->kind == EVENT_OFF_CPU)
		return;
	metrics_ratios(known->planner->plan->formulas, counter->encoding->generic, &ratios);
	vec_for_each(formula, &ratios)
		bind_ratio(known, *formula, index);
}

static bool is_one_group(const struct planner *planner, const struct bound_metric *metric)
{
	vec_for_each(operand, &metric->operands)
		if (counter_at(planner, *operand)->group !=
		    counter_at(planner, metric->operands.at[0])->group)
			return false;
	return true;
}

static bool is_part_of(const struct planner *planner, const struct bound_metric *part,
		       const struct bound_metric *whole)
{
	return part->pmu && part->shown_on != NO_INDEX &&
	       counter_at(planner, part->shown_on)->id ==
		       counter_at(planner, whole->shown_on)->id &&
	       str_equal(part->formula->name, whole->formula->name);
}

static bool is_together(const struct planner *planner, const struct bound_metric *metric)
{
	if (!metric->over_pmus)
		return metric->pmu && is_one_group(planner, metric);
	vec_for_each(part, &planner->plan->metrics)
		if (metric->operands.n > 1 && is_part_of(planner, part, metric) &&
		    !is_one_group(planner, part))
			return false;
	return true;
}

void planner_judge_metrics(struct planner *planner)
{
	vec_for_each(metric, &planner->plan->metrics)
		if (metric->grouping == GROUPING_LOOSE && is_together(planner, metric))
			metric->grouping = GROUPING_TOGETHER;
}

void planner_bind_metrics(struct planner *planner)
{
	const struct plan *plan = planner->plan;
	struct operand_index known = { planner, mem_new(plan->events.n, struct indexes) };
	size_t nr_counters = plan->counters.n;

	for (size_t i = 0; i < nr_counters; i++) {
		const struct counter *counter = counter_at(planner, i);

		if (counter->role != ROLE_ROW && counter->role != ROLE_OPERAND)
			continue;
		vec_push(&known.of_event[counter->id], i);
		if (counter->encoding->generic && counter->support == SUPPORTED &&
		    counter->role == ROLE_ROW)
			vec_push(counter_is_clock(counter) ? &known.clock_events : &known.generic,
				 i);
	}
	/* What was asked for gets its groups first; the default top-down level gets them last. */
	vec_for_each(wanted, &planner->wanted)
		if (!wanted->by_default)
			bind_wanted(&known, wanted);
	for (size_t i = 0; i < nr_counters; i++)
		bind_ratios(&known, i);
	vec_for_each(wanted, &planner->wanted)
		if (wanted->by_default)
			bind_wanted(&known, wanted);

	for (size_t id = 0; id < plan->events.n; id++)
		vec_deinit(&known.of_event[id]);
	free(known.of_event);
	vec_deinit(&known.generic);
	vec_deinit(&known.clock_events);
}
