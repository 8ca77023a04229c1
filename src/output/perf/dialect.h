/* SPDX-License-Identifier: BSD-2-Clause */
/* dialect.h: the releases of perf whose shapes hstat prints, and the names in which they differ. */
#pragma once

#include "report/plan_info.h"

enum perf_dialect {
	PERF_6_12,
	PERF_7_3,
	NR_PERF_DIALECTS,
};

/* "6.12" or "7.3". */
const char *perf_dialect_name(enum perf_dialect dialect);
/* What `perf --version` prints. Wrappers choose features by the X.Y that starts its third word. */
const char *perf_version_line(enum perf_dialect dialect);

/* perf 7.3 has no ratios of its own. It prints a metric in place of each. */
struct ratio_as_metric {
	const char *ours;  /* hstat's name of the ratio */
	const char *event; /* for a rate, the event that it is of; else NULL */
	const char *name, *unit;
	double scale;		   /* from hstat's value to perf's */
	double good_from, good_to; /* the threshold, in perf's values; both 0 if it has none */
};

/* NULL if 7.3 has no such metric, or if -M asked for it under another name. */
const struct ratio_as_metric *ratio_in_7_3(const struct metric_info *metric);

/* Whether @name is @event, with or without modifiers. */
bool name_is_event(const char *name, const char *event);
