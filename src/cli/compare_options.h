/* SPDX-License-Identifier: BSD-2-Clause */
/* compare_options.h: the options that compare, save and gate runs. */
#pragma once

#include "cli/options.h"
#include "compare/gate.h"
#include "compare/sweep.h"
#include "output/output.h"
#include "run/run.h"

/* All zero asks for nothing. Its paths and names are borrowed from argv. */
struct compare_options {
	bool compare; /* each word of the command is a whole command line */
	bool diff;    /* the words are two saved files */
	int warmup;
	const char *save, *baseline;
	struct gates gates;
	struct sweep sweep;
	VEC(const char *) names; /* of the sides, in order */
	struct record loaded;	 /* the baseline, after compare_options_finish() */
	bool lends_events;	 /* The request has the baseline's events. */
};

struct option_set compare_option_set(struct compare_options *options);

/*
 * After the last option: refuses conflicts and loads the baseline, whose events @request takes if
 * it has none. The strings that it adds to @request belong to @options.
 */
must_check struct error *compare_options_finish(struct compare_options *options,
						struct request *request,
						const struct run_options *run,
						const struct output_options *output);
void compare_options_deinit(struct compare_options *options);

/* Otherwise the runs print their usual report. */
static inline bool compare_prints_table(const struct compare_options *options)
{
	return options->compare || options->baseline || options->diff;
}

static inline bool compare_wanted(const struct compare_options *options)
{
	return compare_prints_table(options) || options->warmup || options->save ||
	       options->gates.n;
}
