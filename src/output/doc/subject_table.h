/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * subject_table.h: a line for each thread, process or cgroup, with its time, ratios and counts on
 * each core type. The columns follow from the plan alone, so they are the same in every report.
 */
#pragma once

#include "output/doc/table.h"
#include "report/report.h"

/* The events that the table needs when the user names none. */
#define SUBJECT_TABLE_EVENTS "task-clock,cycles,instructions"
#define NR_SUBJECT_TABLE_EVENTS 3

struct subject_style {
	const struct target *target; /* of the subjects */
	bool has_own_events;	     /* The events start with SUBJECT_TABLE_EVENTS. */
	bool as_percent;	     /* Time is given as a share of one CPU, and not in ms. */
	/* Optional. Gives a line's name, which the table frees, or NULL to leave the line out. */
	char *(*name_line)(const void *context, const struct scope *whole);
	const void *context;
};

/* Fill an empty table with its titles and lines, the busiest first. Returns the number of lines. */
size_t subject_table_fill(struct table *table, const struct report *report,
			  const struct subject_style *style);
