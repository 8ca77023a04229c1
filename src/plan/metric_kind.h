/* SPDX-License-Identifier: BSD-2-Clause */
/* metric_kind.h: why a metric is there. Plans and reports both say it. */
#pragma once

enum metric_kind {
	METRIC_REQUESTED,	/* by -M or --topdown, so it is reported even without a value */
	METRIC_DEFAULT_TOPDOWN, /* the top-down level that comes with the default events */
	METRIC_RATIO,		/* perf prints it beside an event */
	METRIC_EXTRA_RATIO,	/* perf would not print it, so -x and -j leave it out */
	METRIC_PER_RUN,		/* a count divided by the runs or calls; the report adds these */
	METRIC_CALL_TIME,	/* the time of a call on the CPU; likewise */
	METRIC_SLOWDOWN,	/* that time against the same on the biggest core type; likewise */
};
