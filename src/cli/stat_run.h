/* SPDX-License-Identifier: BSD-2-Clause */
/* stat_run.h: an ordinary counting run: passes its reports and notices to the output. */
#pragma once

#include "output/output.h"
#include "run/run.h"

struct stat_run_options {
	const struct run_options *run;
	const struct output_options *output;
	bool strict;
	/* Optional, as in struct run_listener. */
	must_check struct error *(*each_run)(void *context, const struct report *report);
	void *context;
	/* Optional: the verdicts to print with the last report, or NULL if there are none. */
	const struct comparison *(*judge)(void *context);
	const struct report *earlier; /* for each report; may be NULL */
};

/*
 * Open the output, run, and close it. Sets @status to hstat's exit status, but leaves it alone
 * with an error that has no status of its own.
 */
must_check struct error *stat_run(struct measure *measure, const struct stat_run_options *options,
				  int *status);
