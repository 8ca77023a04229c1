// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/report_tables.h"

#include <errno.h>

#include "output/doc/call_table.h"
#include "output/doc/event_table.h"
#include "output/doc/ranking.h"
#include "output/doc/subject_table.h"
#include "output/perf/caveats.h"
#include "output/perf/text_row.h"
#include "util/clock.h"

static double seconds(double ns)
{
	return ns / NS_PER_S;
}

/* "'make': 1.203 s elapsed, 0.950 s user, 0.101 s sys" */
static char *title_of(const struct output_ctx *ctx)
{
	const struct report *report = ctx->report;
	scoped(buffer) struct buffer title = {};
	struct buffer *out = &title;

	put_target(out, ctx);
	if (report_is_repeated(report))
		put_fmt(out, ", mean of %zu runs", report->run_elapsed_ns.n);
	put_fmt(out, ": %.3f", seconds(report->elapsed_ns));
	if (report_is_repeated(report))
		put_fmt(out, " +- %.3f", seconds(report->elapsed_error_ns));
	put(out, " s elapsed");
	if (ctx->info->target == &target_command)
		put_fmt(out, ", %.3f s user, %.3f s sys", seconds(report->user_ns),
			seconds(report->system_ns));
	return buffer_take(out, NULL);
}

/* The table shows more than the report's rows, so it needs the warnings about the rest too. */
static void add_caveats(const struct output_ctx *ctx)
{
	const struct report *report = ctx->report;
	const struct report *other =
		report->info->level == TOPO_MACHINE ? report->parts : report->whole;

	add_perf_caveats(ctx, PERF_TEXT, &(struct perf_rows){});
	if (other)
		vec_for_each(notice, &other->notices)
			strings_add_once(ctx->caveats, "%s", notice->text);
}

/* Leaves @table empty unless the report has a line for each subject. */
static void fill_subjects(struct table *table, const struct report *report,
			  const struct output_options *options)
{
	if (report->info->calls_of && report->whole)
		call_table_fill(table, report, options);
	else if (report->info->per_task && report->whole)
		subject_table_fill(table, report,
				   &(struct subject_style){ report->info->per_task,
							    options->has_table_events });
}

/* Calls may hold each other, so their lines have no sum. */
static struct error *rank(struct table *table, const struct report *report,
			  const struct output_options *options)
{
	struct sort_order order;

	if (options->sort) {
		TRY(sort_order_parse(table, options->sort, &order));
		table_sort(table, order);
	}
	table_cut(table, options->limit, report->info->calls_of ? SUM_NOTHING : SUM_REST_AND_ALL);
	return NULL;
}

struct error *output_check_ranking(const struct output_options *options, const struct report *blank)
{
	scoped(table) struct table table = {};

	fill_subjects(&table, blank, options);
	if (options->format->draws_tables && table.cells.n)
		return rank(&table, blank, options);
	return error_new(
		EINVAL,
		"use them with --format=table, markdown or html, and --per-thread, --per-process, --function or --regions",
		"--sort and --limit choose among the lines of a table of subjects");
}

void report_tables_fill(struct report_tables *tables, const struct output_ctx *ctx)
{
	tables->title = title_of(ctx);
	tables->subjects.grouping = tables->events.grouping = ctx->grouping;
	add_caveats(ctx);
	fill_subjects(&tables->subjects, ctx->report, ctx->options);
	/* The columns of --sort were checked at the start, and only hotplug adds more. */
	if (tables->subjects.cells.n)
		error_free(rank(&tables->subjects, ctx->report, ctx->options));
	event_table_fill(&tables->events, ctx->report,
			 ctx->options->metric_only ? LINES_METRICS : LINES_ALL);
}

void drop_report_tables(struct report_tables *tables)
{
	free(tables->title);
	table_deinit(&tables->subjects);
	table_deinit(&tables->events);
}
