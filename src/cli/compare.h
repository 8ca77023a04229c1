/* SPDX-License-Identifier: BSD-2-Clause */
/* compare.h: the options that compare, save and gate runs, and the runs that they ask for. */
#pragma once

#include "cli/options.h"
#include "compare/gate.h"
#include "output/output.h"
#include "run/run.h"

/* All zero asks for nothing. Its paths are borrowed from argv. */
struct compare_options {
	bool compare; /* each word of the command is a whole command line */
	int warmup;
	const char *save, *baseline;
	struct gates gates;
};

struct option_set compare_option_set(struct compare_options *options);
void compare_options_deinit(struct compare_options *options);

/* Otherwise the runs print their usual report. */
static inline bool compare_prints_table(const struct compare_options *options)
{
	return options->compare || options->baseline;
}

static inline bool compare_wanted(const struct compare_options *options)
{
	return compare_prints_table(options) || options->warmup || options->save ||
	       options->gates.n;
}

/* Takes the place of stat_run() if compare_wanted(), and sets @status as that does. */
must_check struct error *compare_main(const struct compare_options *options,
				      struct measure *measure,
				      const struct run_options *run_options,
				      const struct output_options *output_options, bool strict,
				      int *status);
