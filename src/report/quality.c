// SPDX-License-Identifier: BSD-2-Clause
/* The quality of a report's values, the notices that explain it, and the verdict of --strict. */
#include <inttypes.h>
#include <math.h>

#include "report/names.h"
#include "report/scope_counts.h"

#define TOPDOWN_PARTS 4
/* In percentage points. Intel's top-down counts are 8-bit fractions, and some nodes sum several. */
#define TOPDOWN_SUM_TOLERANCE 10
#define SHARE_TOLERANCE 1

static enum quality worst_effect(const struct notices *notices, size_t counter,
				 const struct topo_unit *topo_unit)
{
	enum quality quality = QUALITY_EXACT;

	vec_for_each(notice, notices)
		if (notice_touches(notice, counter) &&
		    (notice->cpu.nr < 0 || cpuset_has(topo_unit->cpus, notice->cpu)))
			quality = quality_worst(quality, notice_effect(notice->code));
	return quality;
}

enum quality quality_by_notices(const struct plan *plan, size_t counter,
				const struct subject_sums *subject,
				const struct topo_unit *topo_unit)
{
	return quality_worst(worst_effect(&plan->notices, counter, topo_unit),
			     worst_effect(&subject->notices, counter, topo_unit));
}

static bool doubling_changes(const struct formula *formula, struct formula_input input,
			     double *operands, const bool *chosen)
{
	double before, after;

	input.operands = operands;
	if (!formula_eval(formula, &input, &before))
		return false;
	for (size_t i = 0; i < formula->operands.n; i++)
		operands[i] *= chosen[i] ? 2 : 1;
	return !formula_eval(formula, &input, &after) || before != after;
}

/*
 * Whether a factor that the @chosen operands have in common drops out of a formula. Doubling is
 * exact in floating point. A count of 0 would hide the factor, so other values are tried as well.
 */
static bool factor_cancels(const struct formula *formula, const struct formula_input *input,
			   const bool *chosen)
{
	size_t n = formula->operands.n;
	scoped_mem double *real = mem_new(n, double), *shifted = mem_new(n, double);

	for (size_t i = 0; i < n; i++) {
		real[i] = input->operands[i];
		shifted[i] = input->operands[i] + (double)(i + 1);
	}
	return !doubling_changes(formula, *input, real, chosen) &&
	       !doubling_changes(formula, *input, shifted, chosen);
}

/* Operands saw the same time if they were one group, or if one back end had them all throughout. */
static bool ran_apart(const struct plan *plan, const struct bound_metric *bound,
		      const struct count_detail *const *operands)
{
	const struct counter *first = &plan->counters.at[bound->operands.at[0]];

	if (bound->grouping != GROUPING_LOOSE)
		return bound->grouping == GROUPING_SPLIT;
	for (size_t i = 0; i < bound->operands.n; i++) {
		const struct counter *counter = &plan->counters.at[bound->operands.at[i]];

		if (operands[i]->count.running_ns != operands[i]->count.enabled_ns ||
		    (counter->pmu->kind == first->pmu->kind && counter->method != first->method))
			return true;
	}
	return false;
}

static bool scaling_cancels(const struct bound_metric *bound,
			    const struct count_detail *const *operands,
			    const struct formula_input *input)
{
	scoped_mem bool *scaled = mem_new(bound->operands.n, bool);

	for (size_t i = 0; i < bound->operands.n; i++) {
		scaled[i] = operands[i]->count.quality == QUALITY_ESTIMATED;
		/* Each part of a total has a factor of its own, which shifts the PMUs' weights. */
		if (scaled[i] && operands[i]->nr_parts > 1)
			return false;
	}
	return factor_cancels(bound->formula, input, scaled);
}

/* Make @notice touch a metric's operands, and lower the metric's quality to match. */
static void mark_metric(const struct scope_counts *counts, struct metric_value *metric,
			struct notice *notice)
{
	metric->quality = quality_worst(metric->quality, notice_effect(notice->code));
	notice_touch_all(notice, &bound_of(counts, metric)->operands);
	if (metric->scope->subject)
		notice_name_subject(notice, metric->scope->subject);
}

/* The clock events count the kernel's time whatever their modifiers say. */
bool counter_lacks_kernel(const struct counter *counter)
{
	return counter->user_only && !counter_is_clock(counter);
}

/* A ratio of two user-mode counts is right for user mode. Any other value comes out too small. */
static void check_privilege(const struct scope_counts *counts, struct metric_value *metric,
			    const struct formula_input *input)
{
	const struct bound_metric *bound = bound_of(counts, metric);

	if (!metric->info->user_only || metric->info->kind != METRIC_REQUESTED)
		return;

	scoped_mem bool *restricted = mem_new(bound->operands.n, bool);

	for (size_t i = 0; i < bound->operands.n; i++)
		restricted[i] =
			counter_lacks_kernel(&counts->plan->counters.at[bound->operands.at[i]]);
	if (!factor_cancels(bound->formula, input, restricted))
		mark_metric(
			counts, metric,
			notices_add(
				&counts->report->notices, NOTICE_USER_MODE_ONLY,
				"%s lacks the kernel's share of its events, which needs more privilege or kernel.perf_event_paranoid=1",
				metric->info->name));
}

static void check_range(const struct scope_counts *counts, struct metric_value *metric)
{
	if (metric->info->is_share &&
	    (metric->value < -SHARE_TOLERANCE || metric->value > 100 + SHARE_TOLERANCE))
		mark_metric(
			counts, metric,
			notices_add(
				&counts->report->notices, NOTICE_OUT_OF_RANGE,
				"%s is outside 0 to 100%%: the run is too short for multiplexing, or the formula does not suit this core",
				metric->info->name));
}

void quality_of_metric(const struct scope_counts *counts, struct metric_value *metric,
		       const struct count_detail *const *operands,
		       const struct formula_input *input)
{
	const struct bound_metric *bound = bound_of(counts, metric);
	enum quality worst = QUALITY_EXACT;

	for (size_t i = 0; i < bound->operands.n; i++) {
		worst = quality_worst(worst, operands[i]->count.quality);
		metric->coverage = fmin(metric->coverage, operands[i]->count.coverage);
		metric->has_gap |= operands[i]->count.has_gap;
	}
	metric->apart = ran_apart(counts->plan, bound, operands);
	if (metric->apart)
		worst = quality_worst(worst, QUALITY_ESTIMATED);
	else if (worst == QUALITY_ESTIMATED && scaling_cancels(bound, operands, input))
		worst = QUALITY_EXACT;
	metric->quality =
		bound->formula->is_estimate ? quality_worst(worst, QUALITY_ESTIMATED) : worst;
	check_privilege(counts, metric, input);
	check_range(counts, metric);
}

static bool is_level_1(const struct metric_value *metric, const struct pmu *core)
{
	const struct metric_info *info = metric->info;

	return info->pmu == core && info->kind == METRIC_REQUESTED && info->topdown_level == 1;
}

/* Level 1 divides all of a core's slots, so its sum checks the formulas against the hardware. */
void quality_of_topdown(const struct scope_counts *counts, size_t first, const struct pmu *core)
{
	struct report *report = counts->report;
	struct metric_value *metrics = report->metrics.at;
	size_t parts = 0;
	double sum = 0;

	for (size_t i = first; i < report->metrics.n; i++) {
		parts += is_level_1(&metrics[i], core);
		sum += is_level_1(&metrics[i], core) ? metrics[i].value : 0;
	}
	if (parts < TOPDOWN_PARTS || isnan(sum) || fabs(sum - 100) <= TOPDOWN_SUM_TOLERANCE)
		return;
	for (size_t i = first; i < report->metrics.n; i++)
		if (is_level_1(&metrics[i], core))
			mark_metric(
				counts, &metrics[i],
				notices_add(
					&report->notices, NOTICE_TOPDOWN_SUM,
					"top-down's level 1 is far from 100%% in all on %s: the run is too short for multiplexing, or the formulas do not suit this core",
					core->name));
}

void report_note_unlike(struct report *report, const struct event_info *event)
{
	struct notice *notice = notices_add(
		&report->notices, NOTICE_UNLIKE_EVENTS,
		"the total of %s adds up unlike events: a raw code means something else on each core type",
		event->name);

	vec_for_each(counter, &report->info->counters)
		if (counter->event == event && counter->has_row)
			notice_touch(notice, counter - report->info->counters.at);
}

static void note_starved(struct report *report, const struct plan *plan)
{
	vec_for_each(count, &report->counters)
		if (count->reason == REASON_NO_FREE_COUNTER)
			notice_touch(
				notices_add(
					&report->notices, NOTICE_NO_FREE_COUNTER,
					"some events got no counter: count fewer or for longer%s",
					plan->has_watchdog ?
						", or free the one that the NMI watchdog holds (sysctl kernel.nmi_watchdog=0)" :
						""),
				count->counter - report->info->counters.at);
}

static void note_undivided(struct report *report, const struct sums *sums)
{
	for (size_t i = 0; !sums->plan->rows.parts_in_brief && i < sums->undivided.n; i++)
		if (sums->undivided.at[i])
			notice_touch(
				notices_add(
					&report->notices, NOTICE_TYPES_UNDIVIDED,
					"some counts are given only for all core types together; raise ulimit -Hn, or use --bpf-counters"),
				i);
}

void report_add_notices(struct report *report, const struct sums *sums)
{
	notices_add_all(&report->notices, &sums->notices);
	vec_for_each(subject, &sums->subjects)
		notices_add_all(&report->notices, &subject->notices);
	note_starved(report, sums->plan);
	note_undivided(report, sums);
	if (sums->lost_waits)
		notices_add(&report->notices, NOTICE_WAITS_LOST,
			    "%" PRIu64 " long waits came too fast to be listed; the off-CPU times "
			    "include them",
			    sums->lost_waits);
}

bool report_touches(const struct report *report, const struct notice *notice,
		    const struct counter_info *counter)
{
	vec_for_each(index, &notice->counters) {
		const struct counter_info *touched = &report->info->counters.at[*index];

		if (touched->event == counter->event && touched->pmu == counter->pmu)
			return counter->has_row;
	}
	return false;
}

/* Every incomplete value either is missing or has a notice, which names the cause. */
struct error *report_check(const struct report *report)
{
	static const char hint[] = "without --strict, this is only marked in the output";

	if (notices_find(&report->notices, NOTICE_BPF_FALLBACK))
		return error_new(0, hint, "--strict: BPF counters were not used");
	vec_for_each(count, &report->counters)
		if (!count_has_value(count))
			return error_new(0, hint, "--strict: %s is %s (%s)", count->counter->label,
					 status_name(count_status(count)),
					 reason_name(count->reason));
	vec_for_each(metric, &report->info->metrics)
		if (metric->why_not)
			return error_new(0, hint, "--strict: the metric %s has no value: %s",
					 metric->name, metric->why_not);
	vec_for_each(notice, &report->notices)
		if (notice_effect(notice->code) == QUALITY_INCOMPLETE)
			return error_new(0, hint, "--strict: %s", notice->text);
	return NULL;
}
