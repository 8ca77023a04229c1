// SPDX-License-Identifier: BSD-2-Clause
/* One scope's counters and totals: their statuses, values and noise. */
#include <math.h>

#include "report/sums_private.h"

bool is_charged_to(const struct plan *plan, const struct counter *counter,
		   const struct subject_sums *owner)
{
	if (counter->target == &target_cpus ||
	    (counter->target == &target_tasks && !plan->selection->per_thread))
		return !owner->subject.name;
	return owner->subject.name &&
	       (!counter->cgroup || str_equal(counter->cgroup, owner->subject.name));
}

bool has_rows(const struct plan *plan, const struct counter *counter,
	      const struct subject_sums *owner, const struct site *site)
{
	return counter_level(plan, counter) == site->level && is_charged_to(plan, counter, owner);
}

double standard_error(const long double *after_run, size_t n)
{
	long double squares = 0;

	if (n < 2)
		return 0;
	for (size_t i = 0; i < n; i++) {
		long double off = after_run[i] - (i ? after_run[i - 1] : 0) - after_run[n - 1] / n;

		squares += off * off;
	}
	return sqrt((double)(squares / (n - 1) / n));
}

static double noise_of(const long double *after_run, size_t n)
{
	return n && after_run[n - 1] > 0 ?
		       100 * standard_error(after_run, n) / (double)(after_run[n - 1] / n) :
		       0;
}

/* The CPUs of a counter in a site; all_offline is true also if there are none. */
static int count_cpus(const struct sums *sums, const struct counter *counter, size_t site,
		      bool *all_offline)
{
	int n = 0;

	*all_offline = true;
	if (sums->plan->request->level == TOPO_MACHINE && !cpuset_count(sums->offline)) {
		*all_offline = false;
		return cpuset_count(counter->cpus);
	}
	cpuset_for_each(cpu, sums->plan->sites.at[site].cpus) {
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
	return all_offline && counter->target != &target_tasks ? REASON_OFFLINE :
								 REASON_DID_NOT_RUN;
}

static void set_reason(struct count *count, enum reason reason)
{
	bool unsupported = reason == REASON_NO_PMU || reason == REASON_NO_SUCH_EVENT;

	count->reason = reason;
	count->status = !reason	    ? STATUS_COUNTED :
			unsupported ? STATUS_NOT_SUPPORTED :
				      STATUS_NOT_COUNTED;
	count->has_value = !reason || reason == REASON_DID_NOT_RUN;
}

static void set_coverage(struct count *count)
{
	count->coverage =
		count->enabled_ns ? (double)count->running_ns / (double)count->enabled_ns : NAN;
}

static struct count_detail detail_of(const struct sums *sums, const struct counter *counter,
				     const struct sum *sum, bool all_offline)
{
	size_t runs = sums->elapsed_after_run.n ?: 1;
	double scale = counter->encoding->scale;
	struct count_detail detail = {
		.present = true,
		.estimate = sum->scaled * scale / runs,
		.per_run = sum->counted_runs ? (double)sum->raw * scale / (double)sum->counted_runs : NAN,
		.counted_ns = sums->counted_ns.at[counter - sums->plan->counters.at] / runs,
		.count = {
			.id = counter->id,
			.event = counter->event,
			.counter = counter,
			.value = sum_shown(sums->plan, sum) * scale / runs,
			.fractional = scale != floor(scale),
			.unit = counter->encoding->unit,
			.raw = sum->raw / runs,
			.enabled_ns = sum->enabled_ns / runs,
			.running_ns = sum->running_ns / runs,
			.runs = (double)sum->runs / (double)runs,
			.has_gap = sum_has_gap(sum),
			.noise = noise_of(sum->after_run.at, sum->after_run.n),
		},
	};

	if (!detail.count.fractional && runs == 1)
		detail.count.value = roundl(detail.count.value);
	set_reason(&detail.count, reason_of(counter, sum, all_offline));
	set_coverage(&detail.count);
	/* A clock gives only its enabled time, for which it needs no counter. */
	if (counter->clock)
		return detail;
	if (!detail.count.has_value)
		detail.count.quality = QUALITY_INCOMPLETE;
	else if (sum->running_ns < sum->enabled_ns || sum->counted_runs < sum->runs)
		detail.count.quality = QUALITY_ESTIMATED;
	return detail;
}

/* A total is counted if any part is. Else it has the reason that most needs the user's attention.
 */
static enum reason stronger(enum reason a, enum reason b)
{
	static const int rank[] = {
		[REASON_NONE] = 5,	    [REASON_NO_FREE_COUNTER] = 4, [REASON_OFFLINE] = 3,
		[REASON_NO_SUCH_EVENT] = 2, [REASON_NO_PMU] = 2,	  [REASON_DID_NOT_RUN] = 1
	};

	return rank[a] >= rank[b] ? a : b;
}

static void judge_total(struct count_detail *total, const struct count *part)
{
	struct count *sum = &total->count;

	total->nr_parts += !!part->enabled_ns;
	total->is_unlike = part->counter->unlike && total->nr_parts > 1;
	total->is_partial |= part->counter->partial;
	sum->has_gap |= part->has_gap;
	sum->lacks_part |= !part->has_value;
	if (total->is_unlike || total->is_partial)
		sum->quality_of_rest = QUALITY_INCOMPLETE;
	else if (part->has_value)
		sum->quality_of_rest = quality_worst(sum->quality_of_rest, part->quality);
	sum->quality = sum->lacks_part ? QUALITY_INCOMPLETE : sum->quality_of_rest;
}

static void add_to_total(struct count_detail *total, const struct count_detail *part)
{
	struct count *sum = &total->count;

	if (!total->present) {
		*total = *part;
		sum->counter = NULL;
		judge_total(total, &part->count);
		return;
	}
	total->estimate += part->estimate;
	if (total->counted_ns != part->counted_ns)
		total->counted_ns = 0;
	sum->value += part->count.value;
	sum->fractional |= part->count.fractional;
	sum->raw += part->count.raw;
	sum->enabled_ns += part->count.enabled_ns;
	sum->running_ns += part->count.running_ns;
	sum->runs += part->count.runs;
	judge_total(total, &part->count);
	/* Core types have CPUs of their own; an uncore unit's boxes all have the same. */
	if (part->count.counter->pmu->kind == PMU_CORE)
		sum->nr_cpus += part->count.nr_cpus;
	set_reason(sum, stronger(sum->reason, part->count.reason));
	set_coverage(sum);
}

/* A total's noise is that of its own runs: moving between core types does not disturb it. */
static void set_total_noise(struct scope_counts *counts, const struct sums *sums,
			    const struct sum *site_sums)
{
	const struct plan *plan = sums->plan;
	size_t runs = sums->elapsed_after_run.n;
	scoped_mem long double *totals = mem_new(plan->events.n * runs, long double);

	for (size_t i = 0; i < plan->counters.n; i++)
		for (size_t run = 0; run < site_sums[i].after_run.n && !plan->counters.at[i].hidden;
		     run++)
			totals[plan->counters.at[i].id * runs + run] +=
				site_sums[i].after_run.at[run];
	for (size_t id = 0; id < plan->events.n; id++)
		counts->totals[id].count.noise = noise_of(&totals[id * runs], runs);
}

void scope_counts_fill(struct scope_counts *counts, const struct sums *sums,
		       const struct subject_sums *owner, size_t site)
{
	static const struct sum untouched;
	const struct plan *plan = sums->plan;
	const struct sum *site_sums = site < owner->sites.n ? owner->sites.at[site] : NULL;

	for (size_t id = 0; id < plan->events.n; id++)
		counts->totals[id].present = false;
	for (size_t i = 0; i < plan->counters.n; i++) {
		const struct counter *counter = &plan->counters.at[i];
		struct count_detail *detail = &counts->counters[i];
		bool all_offline;
		int nr_cpus = has_rows(plan, counter, owner, &plan->sites.at[site]) ?
				      count_cpus(sums, counter, site, &all_offline) :
				      0;

		detail->present = nr_cpus;
		if (!detail->present)
			continue;
		*detail = detail_of(sums, counter, site_sums ? &site_sums[i] : &untouched,
				    all_offline);
		detail->count.scope = counts->scope;
		detail->count.nr_cpus = nr_cpus;
		detail->count.quality =
			quality_worst(detail->count.quality,
				      quality_by_notices(sums, i, owner, &plan->sites.at[site]));
		if (!counter->hidden)
			add_to_total(&counts->totals[counter->id], detail);
	}
	if (site_sums && sums->elapsed_after_run.n)
		set_total_noise(counts, sums, site_sums);
}
