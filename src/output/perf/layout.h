/* SPDX-License-Identifier: BSD-2-Clause */
/* layout.h: a report as perf's rows: their order, and which metrics stand beside which count. */
#pragma once

#include "output/output.h"

/* A counter, or a total where PMUs are merged. */
struct perf_row {
	const struct count *count;
	const char *label;
	/* It is the title of the default top-down metrics. Its count gives times, and no value. */
	bool heading;
	VEC(const struct metric_value *) metrics; /* those that have a value */
};

/* They point into their report. */
struct perf_rows {
	VEC_FIELDS(struct perf_row);
	struct strings labels;		      /* those that the report does not have */
	VEC(struct repeated_count *) repeats; /* of --percore-show-thread */
};

struct perf_rows perf_rows_of(const struct report *report, const struct output_options *options);
void perf_rows_deinit(struct perf_rows *rows);
DEFINE_SCOPED_STRUCT(perf_rows, perf_rows_deinit)
