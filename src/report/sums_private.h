/* SPDX-License-Identifier: BSD-2-Clause */
/* sums.h: what a sums holds. Private to src/report. */
#pragma once

#include "report/report.h"

/* What a CPU got of a counter while it had to share. */
enum scheduling {
	NOT_MULTIPLEXED,
	NEVER_SCHEDULED,
	SCHEDULED,
};

/* One counter, in one site, for one owner. */
struct sum {
	long double scaled; /* for multiplexing, but not yet by the event's scale */
	uint64_t raw, enabled_ns, running_ns;
	uint64_t runs, counted_runs;
	uint64_t starved_ns;		 /* enabled with no counter, and not yet estimated */
	VEC(enum scheduling) scheduling; /* by CPU number + 1, and empty without multiplexing */
	uint64_t fresh_raw, fresh_running_ns; /* of the readings that are being added */
	VEC(long double) after_run;	      /* with -r: the sum at the end of each run */
};

/* A subject, or nobody. */
struct subject_sums {
	struct subject subject;	 /* its name is NULL for nobody */
	uint64_t seen_ns;	 /* on the sums's clock, which is elapsed_ns */
	struct notices notices;	 /* those that spoil its sums */
	VEC(struct sum *) sites; /* for each site NULL, or a sum for each counter */
};

struct sums {
	const struct plan *plan;
	VEC(struct subject_sums) owners; /* nobody first */
	struct lookup owner_index;
	VEC(uint64_t) counted_ns; /* by counter */
	VEC(struct long_wait) waits;
	uint64_t nr_waits, lost_waits;
	struct notices notices; /* those that name no subject */
	struct cpuset *offline;
	uint64_t elapsed_ns, user_ns, system_ns, time_ns;
	VEC(uint64_t) elapsed_after_run;
};

/* The sum that a row shows: --no-scale leaves it as it was counted. */
static inline long double sum_shown(const struct plan *plan, const struct sum *sum)
{
	return plan->request->no_scale ? (long double)sum->raw : sum->scaled;
}

/* As count.has_gap. */
bool sum_has_gap(const struct sum *sum);

/* A counter or a total in the scope that is being worked out. */
struct count_detail {
	bool present;
	size_t nr_parts; /* of a total: the PMUs on which the target ran */
	bool is_unlike;	 /* of a total: its parts count different things */
	bool is_partial; /* of a total: a core type came online too late to be in it */
	struct count count;
	long double estimate; /* scaled even under --no-scale, for ratios */
	double per_run;	      /* of a BPF program, over the runs that had a counter; else NaN */
	uint64_t counted_ns;  /* wall time, less pauses */
};

/* One scope's details: by counter, hidden ones too, and by event. */
struct scope_counts {
	const struct scope *scope;
	struct count_detail *counters, *totals;
};

/* details.c */
void scope_counts_fill(struct scope_counts *counts, const struct sums *sums,
		       const struct subject_sums *owner, size_t site);
bool is_charged_to(const struct plan *plan, const struct counter *counter,
		   const struct subject_sums *owner);
/* Whether a counter has rows for an owner at the level of a site. */
bool has_rows(const struct plan *plan, const struct counter *counter,
	      const struct subject_sums *owner, const struct site *site);
/* The standard error of the mean of @n runs, from the sum after each. */
double standard_error(const long double *after_run, size_t n);

/* ratios.c: add a scope's metrics, headings and residency. */
void report_add_ratios(struct report *report, const struct scope_counts *counts);

/* quality.c: the best quality that the notices leave to a counter's sum for an owner in a site. */
enum quality quality_by_notices(const struct sums *sums, size_t counter,
				const struct subject_sums *owner, const struct site *site);
/* Judge a metric that has a value, from the details of its operands and the @input they gave. */
void quality_of_metric(struct report *report, struct metric_value *metric,
		       const struct count_detail *const *operands,
		       const struct formula_input *input);
/* Check the sum of top-down's level 1 among the report's metrics from @first on. */
void quality_of_topdown(struct report *report, size_t first, const struct pmu *core);
/* Explain a total that is the sum of unlike events. */
void report_note_unlike(struct report *report, const struct count *total);
/* Add the sums's notices, and those that its counts call for. */
void report_add_notices(struct report *report, const struct sums *sums);

/* lines.c: perf's rows, once all else is in place. */
void report_add_lines(struct report *report);
