/* SPDX-License-Identifier: BSD-2-Clause */
/* runner.h: what the runs of one call of run() share. Private to src/run. */
#pragma once

#include "run/child.h"
#include "run/control.h"
#include "run/run.h"

/* What has become of the command of the present run. */
enum command_state {
	COMMAND_PENDING, /* It has not been waited for, or there is none. */
	COMMAND_ENDED,	 /* with status 0, or by --timeout */
	COMMAND_FAILED,
	COMMAND_NOT_STARTED,
};

struct runner {
	struct measure *measure;
	const struct run_options *options;
	const struct run_listener *listener;
	struct process process;
	struct control *control; /* or NULL */

	int stop_signal;    /* the first request to stop, or 0 */
	bool leave_command; /* do not wait for it */

	bool has_means; /* The means of the runs will be reported. */
	int nr_runs;	/* that have been counted */
	int nr_failed;	/* of those, the ones whose command failed */

	enum command_state command;
	int exit_status;
};

/* single_run.c: count one run, from the fork to the reaping. */
must_check struct error *single_run(struct runner *runner);

/* Act on the signals that have come. SIGTERM goes on to @child, which may be all zero. */
void runner_take_signals(struct runner *runner, const struct child *child);

/* Wait for @child, taking signals meanwhile. */
struct ending runner_wait(struct runner *runner, struct child *child);

/* A report with the runner's part filled in. The caller frees it. */
struct report *runner_report(const struct runner *runner, enum span span, enum report_kind kind);
must_check struct error *runner_deliver(const struct runner *runner, const struct report *report);

void runner_notice(const struct runner *runner, const char *fmt, ...) printf_like(2, 3);
