// SPDX-License-Identifier: BSD-2-Clause
/* One scope's counters and totals: their statuses, values and noise. */
#include <math.h>

#include "report/scope_counts.h"

enum topo_level level_of_rows(const struct sums *sums, const struct counter *counter, bool of_parts)
{
	if (!of_parts || sums->undivided.at[counter - sums->plan->counters.at])
		return TOPO_MACHINE;
	return counter_level(sums->plan, counter);
}

static double noise_of(const struct values *of_runs)
{
	struct summary runs = summary_of(of_runs);

	return runs.mean > 0 ? 100 * summary_standard_error(&runs) / (double)runs.mean : 0;
}

/* The number of a counter's CPUs in a topology unit. Also says whether all of those are offline. */
static int count_cpus(const struct sums *sums, const struct counter *counter,
		      const struct topo_unit *topo_unit, bool *all_offline)
{
	int n = 0;

	/* This is the common case, and there may be a thousand subjects to do it for. */
	if (topo_unit->level == TOPO_MACHINE && !cpuset_count(sums->offline)) {
		*all_offline = false;
		return cpuset_count(counter->cpus);
	}
	*all_offline = true;
	cpuset_for_each(cpu, topo_unit->cpus) {
		if (!cpuset_has(counter->cpus, cpu))
			continue;
		n++;
		*all_offline &= cpuset_has(sums->offline, cpu);
	}
	return n;
}

static enum reason reason_of(const struct counter *counter, const struct sum *sum, bool all_offline)
{
	if (counter->support != SUPPORTED)
		return counter->support == NO_PMU ? REASON_NO_PMU : REASON_NO_SUCH_EVENT;
	if (sum->running_ns || sum->raw)
		return REASON_NONE;
	if (sum->enabled_ns)
		return REASON_NO_FREE_COUNTER;
	return all_offline && !counter->target->follows_tasks ? REASON_OFFLINE : REASON_DID_NOT_RUN;
}

static void set_coverage(struct count *count)
{
	count->coverage =
		count->enabled_ns ? (double)count->running_ns / (double)count->enabled_ns : NAN;
}

static struct count_detail detail_of(const struct sums *sums, const struct counter *counter,
				     const struct counter_info *info, const struct sum *sum)
{
	size_t runs = sums->run_elapsed_ns.n ?: 1;
	double scale = counter->encoding->scale;
	struct count_detail detail = {
		.present = true,
		.estimate = sum->scaled * scale / runs,
		.per_run = sum->counted_runs ? (double)sum->raw * scale / (double)sum->counted_runs : NAN,
		.counted_ns = sums->counted_ns.at[counter - sums->plan->counters.at] / runs,
		.count = {
			.event = info->event,
			.counter = info,
			.value = sum_shown(sums->plan, sum) * scale / runs,
			.fractional = scale != floor(scale),
			.unit = info->unit,
			.raw = sum->raw / runs,
			.enabled_ns = sum->enabled_ns / runs,
			.running_ns = sum->running_ns / runs,
			.runs = (double)sum->runs / (double)runs,
			.has_gap = sum_has_gap(sum),
			.noise = sum->of_runs.n ? noise_of(&sum->of_runs) : 0,
		},
	};

	if (!detail.count.fractional && runs == 1)
		detail.count.value = roundl(detail.count.value);
	set_coverage(&detail.count);
	return detail;
}

/* The quality of a counter's value before any notice lowers it. */
static enum quality quality_of_sum(const struct count *count, const struct sum *sum)
{
	/* Residency is only an enabled time, which the kernel keeps without a hardware counter. */
	if (count->counter->gives_residency)
		return QUALITY_EXACT;
	if (!count_has_value(count))
		return QUALITY_INCOMPLETE;
	return sum->running_ns < sum->enabled_ns || sum->counted_runs < sum->runs ?
		       QUALITY_ESTIMATED :
		       QUALITY_EXACT;
}

static float share_of(double part, uint64_t whole)
{
	return whole ? (float)fmin(part / (double)whole, 1) : 0;
}

/* A call may outlast many turns at a counter, so the scaled count is divided by all calls. */
static void judge_calls(struct count_detail *detail, const struct sum *sum,
			const struct subject_sums *subject)
{
	struct count *count = &detail->count;

	detail->per_run = count->runs && count_has_value(count) ?
				  (double)detail->estimate / count->runs :
				  NAN;
	detail->calls_moved = notices_find(&subject->notices, NOTICE_CALL_MOVED);
	count->overhead = share_of(sum->overhead, sum->raw);
	count->time_overhead = share_of(sum->overhead_ns, sum->enabled_ns);
	if (count->overhead > OVERHEAD_LIMIT)
		count->quality = QUALITY_INCOMPLETE;
}

/* A total is counted if any part is. Otherwise it gets the reason that most needs attention. */
static enum reason stronger(enum reason a, enum reason b)
{
	static const int rank[] = {
		[REASON_NONE] = 5,	    [REASON_NO_FREE_COUNTER] = 4, [REASON_OFFLINE] = 3,
		[REASON_NO_SUCH_EVENT] = 2, [REASON_NO_PMU] = 2,	  [REASON_DID_NOT_RUN] = 1
	};

	return rank[a] >= rank[b] ? a : b;
}

static void judge_total(struct count_detail *total, const struct counter *counter,
			const struct count *part)
{
	struct count *whole = &total->count;

	total->nr_parts += !!part->enabled_ns;
	total->is_unlike = counter->unlike && total->nr_parts > 1;
	total->is_partial |= counter->partial;
	whole->has_gap |= part->has_gap;
	if (count_has_value(part))
		whole->quality_of_parts = quality_worst(whole->quality_of_parts, part->quality);
	else
		whole->parts = PARTS_MISSING;
	if (total->is_unlike || total->is_partial)
		whole->quality_of_parts = QUALITY_INCOMPLETE;
	whole->quality = whole->parts == PARTS_ALL ? whole->quality_of_parts : QUALITY_INCOMPLETE;
}

static void add_to_total(struct count_detail *total, const struct count_detail *part)
{
	struct count *whole = &total->count;

	if (!total->present) {
		*total = *part;
		whole->counter = NULL;
		return;
	}
	total->estimate += part->estimate;
	if (total->counted_ns != part->counted_ns)
		total->counted_ns = 0;
	whole->value += part->count.value;
	whole->fractional |= part->count.fractional;
	whole->overhead = share_of(whole->overhead * (double)whole->raw +
					   part->count.overhead * (double)part->count.raw,
				   whole->raw + part->count.raw);
	whole->raw += part->count.raw;
	whole->enabled_ns += part->count.enabled_ns;
	whole->running_ns += part->count.running_ns;
	whole->runs += part->count.runs;
	/* Each core type has CPUs of its own, but all boxes of an uncore unit have the same. */
	if (counts_on_a_core(part->count.counter))
		whole->nr_cpus += part->count.nr_cpus;
	whole->reason = stronger(whole->reason, part->count.reason);
	set_coverage(whole);
}

/* A total's noise comes from its own runs, so a task that moves between core types adds none. */
static void set_total_noise(struct scope_counts *counts, const struct sum *topo_unit_sums,
			    size_t runs)
{
	const struct plan_info *info = counts->report->info;
	scoped_mem long double *totals = mem_new(info->events.n * runs, long double);

	vec_for_each(counter, &info->counters) {
		const struct values *of_runs = &topo_unit_sums[counter - info->counters.at].of_runs;

		for (size_t run = 0; counter->has_row && run < of_runs->n; run++)
			totals[counter->event->id * runs + run] += of_runs->at[run];
	}
	for (size_t id = 0; id < info->events.n; id++)
		counts->totals[id].count.noise =
			noise_of(&(struct values){ .at = &totals[id * runs], .n = runs });
}

void scope_counts_fill(struct scope_counts *counts, const struct subject_sums *subject)
{
	static const struct sum untouched;
	const struct topo_unit *topo_unit = counts->topo_unit;
	const struct sums *sums = counts->sums;
	const struct plan *plan = sums->plan;
	size_t topo_unit_index = topo_unit - plan->topo_units.at;
	const struct sum *topo_unit_sums = topo_unit_index < subject->topo_units.n ?
						   subject->topo_units.at[topo_unit_index] :
						   NULL;

	for (size_t id = 0; id < plan->events.n; id++)
		counts->totals[id].present = false;
	for (size_t i = 0; i < plan->counters.n; i++) {
		const struct counter *counter = &plan->counters.at[i];
		const struct sum *sum = topo_unit_sums ? &topo_unit_sums[i] : &untouched;
		struct count_detail *detail = &counts->counters[i];
		struct count *count = &detail->count;
		bool all_offline;
		bool listed = level_of_rows(sums, counter, counts->of_parts) == topo_unit->level;
		int nr_cpus = (listed || topo_unit->level == TOPO_MACHINE) &&
					      is_charged_to(plan, counter, &subject->subject) ?
				      count_cpus(sums, counter, topo_unit, &all_offline) :
				      0;

		detail->present = nr_cpus;
		if (!detail->present)
			continue;
		*detail = detail_of(sums, counter, &counts->report->info->counters.at[i], sum);
		detail->listed = listed;
		count->scope = counts->scope;
		count->nr_cpus = nr_cpus;
		count->reason = reason_of(counter, sum, all_offline);
		count->runs_quality = quality_by_notices(plan, i, subject, topo_unit);
		count->quality = quality_worst(quality_of_sum(count, sum), count->runs_quality);
		if (counter->target->has_calls)
			judge_calls(detail, sum, subject);
		if (!count->counter->has_row)
			continue;
		add_to_total(&counts->totals[counter->id], detail);
		judge_total(&counts->totals[counter->id], counter, count);
	}
	if (topo_unit_sums && sums->run_elapsed_ns.n)
		set_total_noise(counts, topo_unit_sums, sums->run_elapsed_ns.n);
}

void report_excuse_unused_parts(struct report *report)
{
	const struct plan_info *info = report->info;
	scoped_mem bool *unused = mem_new(info->pmus.n, bool);
	scoped_mem bool *missed = mem_new(info->events.n, bool);

	vec_for_each(residency, &report->residency)
		unused[residency->pmu - info->pmus.at] = true;
	vec_for_each(residency, &report->residency)
		unused[residency->pmu - info->pmus.at] &= !residency->ns;
	vec_for_each(count, &report->counters) {
		const struct pmu *pmu = count->counter->pmu;

		if (!count_has_value(count) && !(pmu && unused[pmu - info->pmus.at]))
			missed[count->event->id] = true;
	}
	vec_for_each(total, &report->totals)
		if (total->parts == PARTS_MISSING && !missed[total->event->id])
			total->parts = PARTS_ALL_USED;
}
