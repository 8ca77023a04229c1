// SPDX-License-Identifier: BSD-2-Clause
/* Text, laid out as perf does it. The files text_{footer,topdown,bottleneck}.c add to it. */
#include <math.h>
#include <sys/param.h>

#include "output/doc/comparison.h"
#include "output/doc/document.h"
#include "output/escape.h"
#include "output/perf/caveats.h"
#include "output/perf/metric_columns.h"
#include "output/perf/text_row.h"
#include "util/clock.h"

enum {
	CELL_WIDTH = 20,
	SECONDS_WIDTH = 18,
	PERCENT_PER_MARK = 5, /* in --table's bars */
	MAX_MARKS = 50,
	NS_DECIMALS = 9,
};

static void put_header(const struct output_ctx *ctx)
{
	put(ctx->out, "\n Performance counter stats for ");
	put_target(ctx->out, ctx);
	if (report_is_repeated(ctx->report))
		put_fmt(ctx->out, " (%zu runs)", ctx->report->run_elapsed_ns.n);
	put(ctx->out, ":\n\n");
}

static void put_rows(const struct output_ctx *ctx, const struct perf_rows *rows)
{
	size_t unit_width = text_unit_width(ctx->info);

	if (titles_are_due(ctx) && ctx->report->kind == REPORT_INTERVAL) {
		put_row_start_titles(ctx);
		put_fmt(ctx->out, "%*s %*s events\n", COUNT_WIDTH, "counts", (int)unit_width,
			"unit");
	}
	vec_for_each(row, rows)
		put_row(ctx, row, unit_width);
}

static void end_cell(struct buffer *out, size_t start, const char *title)
{
	align_right(out, start, MAX(CELL_WIDTH, printable_width(out, title) + 1));
	put_char(out, ' ');
}

static void put_columns_cgroup(const struct output_ctx *ctx, const char *name)
{
	if (!ctx->info->has_cgroups)
		return;
	put_left(ctx->out, name, CGROUP_WIDTH);
	put_char(ctx->out, ' ');
}

static void put_columns_titles(const struct output_ctx *ctx, const struct metric_columns *columns)
{
	put_row_start_titles(ctx);
	put_columns_cgroup(ctx, "cgroup");
	vec_for_each(title, &columns->titles) {
		size_t start = ctx->out->n;

		put_printable(ctx->out, *title);
		end_cell(ctx->out, start, *title);
	}
	put_char(ctx->out, '\n');
}

static void put_cell(const struct output_ctx *ctx, const struct metric_value *metric)
{
	scoped(ratio) struct ratio ratio = dialect_ratio(ctx, metric->info, metric->value);
	struct buffer *out = ctx->out;

	put_mark(out, "", metric_mark(metric));
	put(out, metric->quality == QUALITY_EXACT ? "" : " ");
	put_ratio_value(out, metric->info, &ratio);
}

static void put_columns(const struct output_ctx *ctx, struct metric_columns *columns)
{
	if (titles_are_due(ctx) || ctx->report->kind != REPORT_INTERVAL)
		put_columns_titles(ctx, columns);
	vec_for_each(scope, &ctx->report->scopes) {
		put_row_start(ctx, scope, metric_columns_fill(columns, scope));
		put_columns_cgroup(ctx, row_cgroup(scope));
		for (size_t i = 0; i < columns->titles.n; i++) {
			size_t start = ctx->out->n;

			if (columns->cells[i])
				put_cell(ctx, columns->cells[i]);
			end_cell(ctx->out, start, columns->titles.at[i]);
		}
		put_char(ctx->out, '\n');
	}
}

/* Many CPUs or intervals read best as a line each, unless several core types make it too long. */
static bool wants_tree(const struct output_ctx *ctx)
{
	return !ctx->options->as_perf && ctx->info->topdown && ctx->info->level < TOPO_CORE &&
	       (ctx->report->kind != REPORT_INTERVAL || plan_info_is_hybrid(ctx->info));
}

static void put_metrics(const struct output_ctx *ctx)
{
	bool tree = wants_tree(ctx);
	scoped(metric_columns) struct metric_columns columns = metric_columns_new(ctx, !tree);

	if (!tree || columns.titles.n)
		put_columns(ctx, &columns);
	if (tree && (columns.titles.n || ctx->report->kind != REPORT_TOTAL))
		put_char(ctx->out, '\n');
	if (tree)
		text_topdown(ctx);
	if (ctx->info->finds_bottlenecks)
		text_bottlenecks(ctx);
}

static double seconds(double ns)
{
	return ns / NS_PER_S;
}

static void put_time(struct buffer *out, uint64_t ns, const char *what)
{
	size_t start = out->n;

	put_seconds(out, ns);
	align_right(out, start, SECONDS_WIDTH);
	put(out, " seconds ");
	put(out, what);
	put_char(out, '\n');
}

static void put_run_table(const struct output_ctx *ctx, double mean, int decimals)
{
	scoped_mem char *shown = str_fmt("%.*f", decimals, mean);
	int indent = MAX(SECONDS_WIDTH - (int)strlen(shown), 1);

	put_fmt(ctx->out, "%*s# Table of individual measurements:\n", indent, "");
	vec_for_each(ns, &ctx->report->run_elapsed_ns) {
		double run = seconds(*ns),
		       marks = fabs(100 * (run - mean) / run) / PERCENT_PER_MARK;

		put_fmt(ctx->out, "%*.*f (%+.*f) ", SECONDS_WIDTH, decimals, run, decimals,
			run - mean);
		put_repeated(ctx->out, '#', 1 + (size_t)fmin(marks, MAX_MARKS));
		put_char(ctx->out, '\n');
	}
	put_fmt(ctx->out, "\n%*s# Final result:\n", indent, "");
}

static void put_mean_time(const struct output_ctx *ctx)
{
	double mean = seconds(ctx->report->elapsed_ns);
	double error = seconds(ctx->report->elapsed_error_ns);
	/* Two digits more than the first that is uncertain. */
	int decimals = fmin(2 + fmax(ceil(-log10(error)), 0), NS_DECIMALS);

	if (speaks_7_3(ctx))
		decimals = NS_DECIMALS;
	if (ctx->options->table)
		put_run_table(ctx, mean, decimals);
	put_fmt(ctx->out, "%*.*f +- %.*f seconds time elapsed", SECONDS_WIDTH, decimals, mean,
		decimals, error);
	if (error > 0)
		put_fmt(ctx->out, "  ( +-%6.2f%% )", 100 * error / mean);
	put_char(ctx->out, '\n');
}

static void put_times(const struct output_ctx *ctx)
{
	const struct report *report = ctx->report;
	struct buffer *out = ctx->out;

	if (report_is_repeated(report))
		put_mean_time(ctx);
	else
		put_time(out, report->elapsed_ns, "time elapsed");
	put_char(out, '\n');
	if (!report_is_repeated(report) && ctx->info->target == &target_command) {
		put_time(out, report->user_ns, "user");
		put_time(out, report->system_ns, "sys");
		put(out, "\n\n");
	}
}

static void put_report(const struct output_ctx *ctx)
{
	scoped(perf_rows) struct perf_rows rows = perf_rows_of(ctx->report, ctx->options);

	add_perf_caveats(ctx, PERF_TEXT, &rows);
	if (ctx->report->kind == REPORT_TOTAL)
		put_header(ctx);
	if (ctx->options->metric_only)
		put_metrics(ctx);
	else
		put_rows(ctx, &rows);
	if (ctx->report->kind == REPORT_INTERVAL) {
		text_notes(ctx);
		return;
	}
	text_footer(ctx);
	if (!ctx->info->no_defaults || rows.n)
		put_char(ctx->out, '\n');
	put_times(ctx);
}

const struct output_format text_format = {
	.name = "text",
	.put_report = put_report,
	.put_comparison = put_comparison_text,
	.put_document = put_document_text,
	.dated = true,
	.lists_waits = true,
	.breakdown = BREAKDOWN_BRIEF,
};
