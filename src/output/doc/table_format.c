// SPDX-License-Identifier: BSD-2-Clause
/* --format=table: a report for people, with the core types side by side. */
#include "output/doc/comparison.h"
#include "output/doc/document.h"
#include "output/doc/report_tables.h"
#include "output/doc/terminal.h"
#include "output/perf/text_row.h"

static void put_report(const struct output_ctx *ctx)
{
	scoped(report_tables) struct report_tables tables = {};
	struct buffer *out = ctx->out;

	report_tables_fill(&tables, ctx);
	if (ctx->nr_earlier && !ctx->options->interval_clear)
		put_char(out, '\n');
	if (ctx->report->kind != REPORT_INTERVAL) {
		put_fmt(out, "%s\n", tables.title);
	} else if (tables.subjects.cells.n) {
		put_seconds(out, ctx->report->since_start_ns);
		put_char(out, '\n');
	}
	put_table(out, &tables.subjects, "");
	put_legend(out, &tables.subjects, "");
	if (tables.subjects.cells.n && tables.events.cells.n)
		put_char(out, '\n');
	put_table(out, &tables.events, "");
	put_legend(out, &tables.events, "");
	if (ctx->info->finds_bottlenecks)
		text_bottlenecks(ctx);
	text_waits(ctx);
}

const struct output_format table_format = {
	.name = "table",
	.put_report = put_report,
	.put_comparison = put_comparison_text,
	.put_document = put_document_text,
	.dated = true,
	.lists_waits = true,
	.draws_tables = true,
	.breakdown = BREAKDOWN_FULL,
};
