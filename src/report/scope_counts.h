/* SPDX-License-Identifier: BSD-2-Clause */
/* scope_counts.h: the steps that work out one scope of a report. Private to src/report. */
#pragma once

#include "report/report.h"
#include "report/sums_private.h"

/* A count, with what metrics need to know of it beyond what the report keeps. */
struct count_detail {
	bool present; /* The rest is set only if the scope has this counter or total. */
	bool listed;  /* Else it is present only for metrics, since other scopes have its rows. */
	struct count count;
	long double estimate; /* scaled even under --no-scale, for ratios */
	double per_run;	      /* for each call, or each program run that had a counter; else NaN */
	uint64_t counted_ns;  /* wall time, less pauses; 0 for a total whose parts disagree */
	size_t nr_parts;      /* of a total: the PMUs on which the target ran */
	bool calls_moved;     /* Some calls began in one scope, and went on in another. */
	bool is_unlike;	      /* of a total: its parts count different things */
	bool is_partial;      /* of a total: a core type came online too late to be in it */
};

struct scope_counts {
	struct report *report;
	const struct sums *sums;
	const struct plan *plan;
	struct scope *scope;
	bool of_parts; /* The report is of the plan's parts, and not of the whole beside them. */
	const struct topo_unit *topo_unit;
	struct count_detail *counters; /* by counter, hidden ones too */
	struct count_detail *totals;   /* by event */
};

/* The copy that @info has of one of the machine's PMUs. NULL stays NULL. */
static inline const struct pmu *copy_of_pmu(const struct plan_info *info, const struct plan *plan,
					    const struct pmu *pmu)
{
	return pmu ? &info->pmus.at[pmu - plan->machine->pmus.at] : NULL;
}

/* The count on whose row a metric is shown, which must be one that the plan could bind. */
static inline const struct count_detail *detail_shown_on(const struct scope_counts *counts,
							 const struct metric_info *metric)
{
	return &counts->counters[metric->shown_on - counts->report->info->counters.at];
}

/* counts.c */

/* The level at which a report of the parts, or else of the whole, has a counter's rows. */
enum topo_level level_of_rows(const struct sums *sums, const struct counter *counter,
			      bool of_parts);
/* Work out the scope's counters and totals, from the sums of its @subject. */
void scope_counts_fill(struct scope_counts *counts, const struct subject_sums *subject);
/* Tell PARTS_ALL_USED from PARTS_MISSING, which takes the residency of every scope. */
void report_excuse_unused_parts(struct report *report);

/* metrics.c */

/* Add the scope's metrics and top-down times to the report. */
void scope_add_metrics(const struct scope_counts *counts);

/* residency.c */

/* Set the scope's time, and add its residency to the report. */
void scope_add_time(const struct scope_counts *counts);
/* Give each part its share of the time, once every whole has all of its parts. */
void report_share_out_time(struct report *parts);

/* calls.c */

/* Add the scope's value of a METRIC_CALL_TIME, if it has one. */
void scope_add_call_time(const struct scope_counts *counts, const struct metric_info *info);
/* Follow each such value with its METRIC_SLOWDOWN. Call it before scopes get their slices. */
void report_add_slowdowns(struct report *report);
/* Add a notice for each subject that has a count with too much overhead. */
void report_note_overhead(struct report *report);

/* quality.c */

/* The best quality that the notices leave to one counter's sum. */
enum quality quality_by_notices(const struct plan *plan, size_t counter,
				const struct subject_sums *subject,
				const struct topo_unit *topo_unit);
/* Whether a counter leaves out the kernel's share for lack of privilege. */
bool counter_lacks_kernel(const struct counter *counter);
/* Judge a metric that has a value, by its @operands and the @input that they gave its formula. */
void quality_of_metric(const struct scope_counts *counts, struct metric_value *metric,
		       const struct count_detail *const *operands,
		       const struct formula_input *input);
/* Check the sum of top-down's level 1 on @core, among the report's metrics from @first on. */
void quality_of_topdown(const struct scope_counts *counts, size_t first, const struct pmu *core);
/* Add the notice for a total that is the sum of unlike events. */
void report_note_unlike(struct report *report, const struct event_info *event);
/* Add the notices of @sums, and those that the report's counts call for. */
void report_add_notices(struct report *report, const struct sums *sums);

/* What the plan says of a metric, which must not be one that the report adds. */
static inline const struct bound_metric *bound_of(const struct scope_counts *counts,
						  const struct metric_value *metric)
{
	return &counts->plan->metrics.at[metric->info - counts->report->info->metrics.at];
}
