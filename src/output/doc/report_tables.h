/* SPDX-License-Identifier: BSD-2-Clause */
/* report_tables.h: a report as tables, which the terminal, Markdown and HTML then draw. */
#pragma once

#include "output/doc/table.h"
#include "output/format.h"

/* Either table may be empty. All zero is empty. */
struct report_tables {
	char *title;	       /* what was counted, and for how long */
	struct table subjects; /* a line for each, as --sort and --limit choose */
	struct table events;   /* a line for each event and ratio */
};

/* It also adds the caveats that the tables need to @ctx. */
void report_tables_fill(struct report_tables *tables, const struct output_ctx *ctx);
void drop_report_tables(struct report_tables *tables);
