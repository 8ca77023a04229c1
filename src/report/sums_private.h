/* SPDX-License-Identifier: BSD-2-Clause */
/* sums.h: what a tally holds. Private to src/report. */
#pragma once

#include "report/report.h"

/* What a CPU got of a counter while it had to share. */
enum turns {
	TURNS_NOT_NEEDED,
	TURNS_NONE,
	TURNS_SOME,
};

/* One counter, in one site, for one owner. */
struct cell {
	long double scaled; /* for multiplexing, but not yet by the event's scale */
	uint64_t raw, enabled_ns, running_ns;
	uint64_t runs, counted_runs;
	uint64_t starved_ns;   /* enabled with no counter, and not yet estimated */
	VEC(enum turns) turns; /* by CPU number + 1, and empty without multiplexing */
	uint64_t fresh_raw, fresh_running_ns; /* of the readings that are being added */
	VEC(long double) after_run;	      /* with -r: the sum at the end of each run */
};

/* A subject, or nobody. */
struct owner {
	struct subject subject;	  /* its name is NULL for nobody */
	uint64_t seen_ns;	  /* on the tally's clock, which is elapsed_ns */
	struct notices notices;	  /* those that spoil its sums */
	VEC(struct cell *) sites; /* for each site NULL, or a cell for each counter */
};

struct tally {
	const struct plan *plan;
	VEC(struct owner) owners; /* nobody first */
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
static inline long double cell_shown(const struct plan *plan, const struct cell *cell)
{
	return plan->request->no_scale ? (long double)cell->raw : cell->scaled;
}

/* As count.has_gap. */
bool cell_has_gap(const struct cell *cell);

/* A counter or a total in the scope that is being worked out. */
struct figure {
	bool present;
	size_t nr_parts; /* of a total: the PMUs on which the target ran */
	bool is_unlike;	 /* of a total: its parts count different things */
	bool is_partial; /* of a total: a core type came online too late to be in it */
	struct count count;
	long double estimate; /* scaled even under --no-scale, for ratios */
	double per_run;	      /* of a BPF program, over the runs that had a counter; else NaN */
	uint64_t counted_ns;  /* wall time, less pauses */
};

/* One scope's figures: by counter, hidden ones too, and by event. */
struct sheet {
	const struct scope *scope;
	struct figure *counters, *totals;
};

/* figures.c */
void sheet_fill(struct sheet *sheet, const struct tally *tally, const struct owner *owner,
		size_t site);
bool is_charged_to(const struct plan *plan, const struct counter *counter,
		   const struct owner *owner);
/* Whether a counter has rows for an owner at the level of a site. */
bool has_rows(const struct plan *plan, const struct counter *counter, const struct owner *owner,
	      const struct site *site);
/* The standard error of the mean of @n runs, from the sum after each. */
double standard_error(const long double *after_run, size_t n);

/* ratios.c: add a scope's metrics, headings and residency. */
void report_add_ratios(struct report *report, const struct sheet *sheet);

/* quality.c: the best quality that the notices leave to a counter's sum for an owner in a site. */
enum quality quality_by_notices(const struct tally *tally, size_t counter,
				const struct owner *owner, const struct site *site);
/* Judge a metric that has a value, from the figures of its operands and the @input they gave. */
void quality_of_metric(struct report *report, struct metric_value *metric,
		       const struct figure *const *operands, const struct formula_input *input);
/* Check the sum of top-down's level 1 among the report's metrics from @first on. */
void quality_of_topdown(struct report *report, size_t first, const struct pmu *core);
/* Explain a total that is the sum of unlike events. */
void report_note_unlike(struct report *report, const struct count *total);
/* Add the tally's notices, and those that its counts call for. */
void report_add_notices(struct report *report, const struct tally *tally);

/* lines.c: perf's rows, once all else is in place. */
void report_add_lines(struct report *report);
