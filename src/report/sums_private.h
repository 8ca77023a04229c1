/* SPDX-License-Identifier: BSD-2-Clause */
/* sums_private.h: what struct sums holds. Private to src/report. */
#pragma once

#include "report/sums.h"
#include "util/summary.h"

/* Whether a counter that had to share the hardware on some CPU was ever given it there. */
enum scheduling {
	NOT_MULTIPLEXED,
	NEVER_SCHEDULED,
	SCHEDULED,
};

/* One counter, in one topology unit, for one subject. */
struct sum {
	long double scaled; /* for multiplexing, but not yet by the event's scale */
	uint64_t raw, enabled_ns, running_ns;
	uint64_t runs, counted_runs;
	double overhead, overhead_ns;
	uint64_t starved_ns;		 /* enabled with no counter, and not yet estimated */
	VEC(enum scheduling) scheduling; /* by CPU number + 1, and empty without multiplexing */
	uint64_t fresh_raw, fresh_running_ns; /* of the readings that are being added */
	struct values of_runs;		      /* with -r: what each run added to sum_shown() */
	long double before_run;		      /* sum_shown() when the last run ended */
};

struct subject_sums {
	/* Its name is NULL in the sums that have no subject: those of CPUs, or of all tasks. */
	struct subject subject;
	bool folded;	  /* Its readings go to the sums of FOLDED_CGROUPS, and it has no rows. */
	uint64_t seen_ns; /* the elapsed_ns of struct sums when readings last named it */
	struct notices notices;	      /* those that lower the quality of its sums */
	VEC(struct sum *) topo_units; /* for each topology unit NULL, or a sum for each counter */
};

struct sums {
	const struct plan *plan;
	VEC(struct subject_sums) subjects; /* The first has the sums without a subject. */
	struct lookup subject_index;
	size_t max_cgroups, nr_cgroups; /* with sums of their own; the limit is 0 for none */
	VEC(uint64_t) counted_ns;	/* by counter */
	VEC(bool) undivided;		/* likewise: some reading did not say which part it is of */
	VEC(struct long_wait) waits;
	uint64_t nr_waits, lost_waits;
	struct notices notices; /* those that name no subject */
	struct cpuset *offline;
	uint64_t elapsed_ns, user_ns, system_ns, time_ns;
	struct values run_elapsed_ns; /* with -r */
	uint64_t elapsed_before_run_ns;
	/* With -r and a command: the rows of the earlier runs' tasks, which follow the first. */
	size_t nr_matched;
	struct lookup matched_index;
};

void subject_sums_deinit(const struct sums *sums, struct subject_sums *own);

/* The sum that a row shows: --no-scale leaves it as it was counted. */
static inline long double sum_shown(const struct plan *plan, const struct sum *sum)
{
	return plan->rows.no_scale ? (long double)sum->raw : sum->scaled;
}

/* As has_gap in struct count. */
bool sum_has_gap(const struct sum *sum);

/* Whether a counter's readings go into the sums of @subject. */
bool is_charged_to(const struct plan *plan, const struct counter *counter,
		   const struct subject *subject);
