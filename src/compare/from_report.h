/* SPDX-License-Identifier: BSD-2-Clause */
/* sample.h: fills a record from a plan and from the report of each run. */
#pragma once

#include "compare/record.h"
#include "report/report.h"

/* The part of each run that is counted. All zero is the whole. */
struct window {
	uint64_t delay_ns, limit_ns;
	bool start_paused, controlled;
};

/* Note the time, the machine, and how and when @plan counts. */
void sample_describe(struct record *record, const struct plan *plan, const struct window *window);

/* Add one run to a side. */
void sample_run(struct side *side, const struct report *report);

/*
 * Give @names a series, without values or scope, for all that runs of @plan can yield. @pinned says
 * that each will be held to one core type.
 */
void sample_names(struct side *names, const struct plan *plan, bool pinned);
