/* SPDX-License-Identifier: BSD-2-Clause */
/* compare_runs.h: decides the sides of a comparison, and runs them in turn into a record. */
#pragma once

#include "cli/compare_options.h"
#include "cli/progress.h"
#include "compare/record.h"

/* How one side is run. */
struct variant {
	struct strings argv;	  /* empty for the ordinary command, or for none */
	struct strings variables; /* the VAR=value words before it */
	char *pre, *post;
	struct cpuset *pin; /* or NULL */
};

struct bench {
	struct measure *measure;
	const struct plan *plan;
	const struct run_options *run;
	const struct output_options *output;
	bool strict;

	/* The rest starts as zero. */
	struct record record;
	VEC(struct variant) variants; /* one for each of the record's sides */
	struct progress progress;
	struct error *failed_check; /* the first, for --strict */
};

/* Add the sides: the ordinary command, or those of --compare. */
must_check struct error *bench_add_sides(struct bench *bench,
					 const struct compare_options *options);

/* Run each side once, @rounds times over. A command that fails ends it, and sets @status. */
must_check struct error *bench_warm_up(struct bench *bench, int rounds, int *status);
must_check struct error *bench_run(struct bench *bench, int rounds, int *status);

/* Add the report of one run to a side. An ordinary run calls this itself. */
void bench_note_run(struct bench *bench, size_t side, const struct report *report);

void bench_deinit(struct bench *bench);
