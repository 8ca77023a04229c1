/* SPDX-License-Identifier: BSD-2-Clause */
/* event_table.h: a line for each event and metric, a column for each core type or other part. */
#pragma once

#include "output/doc/table.h"
#include "report/report.h"

enum event_lines {
	LINES_ALL,
	LINES_METRICS, /* the share of the time, and no counts */
	LINES_BRIEF,   /* of those metrics, only the ones that some part has; and no total */
};

/*
 * Add a block of lines, under titles of its own, for each subject of a report that has a whole.
 * Tasks are left to subject_table.h, and calls to call_table.h.
 */
void event_table_fill(struct table *table, const struct report *report, enum event_lines lines);
