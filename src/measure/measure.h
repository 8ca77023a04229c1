/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * measure.h: from a request to reports. A measurement owns its plan and is alone in changing it. It
 * knows nothing of commands, signals or timers: its client says when to open, switch and read.
 *
 *   new -> keep -> { open -> { enable | read | service }... -> close -> end_run }... -> free
 */
#pragma once

#include "count/backend.h"
#include "report/report.h"

struct measure;

/* What a measurement runs on. Tests bring their own. */
struct platform {
	struct machine *machine;
	const struct probe *probe;
	const struct backend_ops *const *backends; /* as kernel_backends */
};

/*
 * Makes the plan, which also gets @notices unless that is NULL. @request and what @platform points
 * to must outlive the measurement. The caller raises the limit on open files.
 */
must_check struct error *measure_new(const struct request *request, const struct platform *platform,
				     const struct notices *notices, struct measure **ret);
void measure_free(struct measure *measure);
DEFINE_SCOPED(measure, struct measure *, measure_free)

const struct request *measure_request(const struct measure *measure);
const struct plan *measure_plan(const struct measure *measure);
/* Make the plan what it would be after measure_open(), as far as that is known without counting. */
must_check struct error *measure_rehearse(struct measure *measure);

/* The spans that a report can cover. */
enum span {
	SPAN_LAST_READ,
	SPAN_RUN,   /* from measure_open() on */
	SPAN_MEANS, /* the mean of the runs that were ended */
};

/* The sums to keep. They grow with each new thread and cgroup, so ask only for what is reported. */
struct keep {
	bool run, means;
	uint64_t forget_ns; /* Unless it is 0, a run drops subjects that are gone for this long. */
	size_t max_cgroups; /* Unless it is 0, a run adds up the cgroups past so many. */
};

/* Call it before the first of a series of runs. It discards the sums of any earlier series. */
void measure_keep(struct measure *measure, struct keep keep);

/* Name the command of the next runs, in which --function looks. The text must outlive them. */
void measure_set_program(struct measure *measure, const char *program);

/*
 * Begin a run: open everything, paused. @command is a child that waits to exec, or 0, and @pin the
 * CPUs that it is meant to stay on, or NULL. If BPF cannot load, the plan falls back and says so.
 */
must_check struct error *measure_open(struct measure *measure, pid_t command,
				      const struct cpuset *pin);
/* NAME=VALUE, which the command needs in its environment, or NULL. It lasts until the close. */
const char *measure_variable(const struct measure *measure);
/* Say that the next read is the run's last. */
void measure_expect_end(struct measure *measure);
/* Give the counters back, if they are open. The sums stay. */
void measure_close(struct measure *measure);
/* Count the run among the means. The last read of a run that is never ended is left out of them. */
void measure_end_run(struct measure *measure);

/*
 * Start or pause all counters, or those of one event: by its name or label, ENOENT if none has it.
 * Elapsed time starts with the first call, even one that pauses, and goes on through pauses.
 */
must_check struct error *measure_enable(struct measure *measure, const char *event, bool on);

/*
 * Take all that was counted since the last call, together with @notices unless that is NULL. Read a
 * command that has ended before reaping it, for its times.
 */
must_check struct error *measure_read(struct measure *measure, const struct notices *notices);
/* The notices of the last read, and the time that the run's reads have covered. */
const struct notices *measure_notices(const struct measure *measure);
uint64_t measure_elapsed_ns(const struct measure *measure);

/* Poll this, unless it is -1, and call measure_service() when it is readable. */
int measure_fd(const struct measure *measure);
must_check struct error *measure_service(struct measure *measure);

/* Add notices about the series of runs as a whole. */
void measure_note_means(struct measure *measure, const struct notices *notices);

/* The span's sums must have been kept. The caller frees the report. */
struct report *measure_report(const struct measure *measure, enum span span);
/* A report on @readings alone, for a client that counts the plan's groups itself. */
struct report *measure_report_of(const struct measure *measure, const struct readings *readings);
