/* SPDX-License-Identifier: BSD-2-Clause */
/* run.h: counts over time: the command, signals, timers, control and repeats, in one poll loop. */
#pragma once

#include "measure/measure.h"
#include "util/clock.h"

/* Run after run, each with its own report. */
#define RUN_FOREVER (-1)

/* All zero runs once, with no command, until a signal or until the plan's tasks are gone. */
struct run_options {
	char *const *command;		 /* its argv, or NULL */
	const struct strings *variables; /* each VAR=value is set for the command; or NULL */
	const struct cpuset *pin;
	bool stdout_to_stderr; /* the command's, while a report owns ours */
	bool silence_command;  /* its standard input and output are /dev/null */

	uint64_t interval_ns; /* 0 for one report at the end */
	int interval_count;   /* 0 for no limit */
	bool summary;	      /* a report of the totals after the intervals */
	bool cumulative;      /* each interval reports all since the start */
	uint64_t timeout_ns;
	uint64_t delay_ns;
	bool start_paused;
	const char *control; /* fifo:CTL[,ACK] or fd:CTL[,ACK] */

	int repeat; /* above 1: that many runs, and one report of their means; or RUN_FOREVER */
	const char *pre, *post; /* shell commands around each run */
	bool sync;
};

/* Cumulative intervals drop a thread or cgroup that has been gone for this long. */
#define RUN_FORGET_NS (300 * NS_PER_S)

/* Any may be NULL. An error from one ends the runs. */
struct run_listener {
	must_check struct error *(*report)(void *context, const struct report *report);
	/* The totals of each run that was not interrupted. It comes before report(). */
	must_check struct error *(*each_run)(void *context, const struct report *report);
	/* The counters of a run, the first being 0, are open and about to start. */
	must_check struct error *(*starting)(void *context, int run);
	/* A line for the user that is no count: "Events enabled", "sleep: Terminated". */
	void (*notice)(void *context, const char *text);
	void *context;
};

struct run_result {
	int exit_status; /* the command's, 128+N, 126 or 127 (which come with an error too), or 0 */
	int stop_signal; /* a request to stop, even one that came after the last run; or 0 */
	bool not_started; /* the error is that the command could not be run */
};

/*
 * May be called again with the same measurement. Sets @result on failure too. Until it returns it
 * blocks the signals that it handles, SIGPIPE among them, and lifts the soft limit on open files.
 */
must_check struct error *run(struct measure *measure, const struct run_options *options,
			     const struct run_listener *listener, struct run_result *result);
