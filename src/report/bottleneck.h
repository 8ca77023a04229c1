/* SPDX-License-Identifier: BSD-2-Clause */
/* bottleneck.h: the path down the top-down tree that --topdown=auto finds in a report's values. */
#pragma once

#include "report/report.h"

/* It points into the report, and into those of the runs before it. */
struct bottleneck {
	bool has_values; /* Level 1 was measured, so an empty path means that nothing stands out. */
	VEC(const struct metric_value *) path; /* from level 1 down */
	bool goes_deeper; /* The last node has children, and none of them was measured. */
};

/*
 * At each level, follow the largest node that is over its threshold. Retiring is useful work, so it
 * is followed only if no other is.
 */
struct bottleneck bottleneck_find(const struct report *report, const struct scope *scope,
				  const struct pmu *core);
void drop_bottleneck(struct bottleneck *bottleneck);

/* A threshold takes the other metrics that it names from @metric's scope and core type. */
enum threshold_state metric_threshold_state(const struct report *report,
					    const struct metric_value *metric);
