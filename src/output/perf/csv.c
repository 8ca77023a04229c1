// SPDX-License-Identifier: BSD-2-Clause
/* -x: [time] [id [CPUs]] count unit event [cgroup] [noise] running-ns running-% ratio ratio-text */
#include <math.h>

#include "output/escape.h"
#include "output/perf/caveats.h"
#include "output/perf/metric_columns.h"
#include "report/names.h"

static void end_field(const struct output_ctx *ctx)
{
	put(ctx->out, ctx->options->separator);
}

static void put_name(const struct output_ctx *ctx, const char *name)
{
	put_unquoted_field(ctx->out, name, ctx->options->separator);
}

static void put_name_field(const struct output_ctx *ctx, const char *name)
{
	put_name(ctx, name);
	end_field(ctx);
}

static bool has_summary_field(const struct output_ctx *ctx)
{
	const struct output_options *options = ctx->options;

	return options->summary && !options->no_csv_summary &&
	       (options->intervals || !options->metric_only);
}

/* The fields before the count. */
static void put_start(const struct output_ctx *ctx, const struct scope *scope, int nr_cpus)
{
	const struct subject *subject = row_subject(ctx, scope);

	if (ctx->report->kind == REPORT_INTERVAL) {
		put_seconds(ctx->out, ctx->report->since_start_ns);
		end_field(ctx);
	} else if (has_summary_field(ctx)) {
		put(ctx->out, "summary");
		end_field(ctx);
	}
	if (subject) {
		scoped_mem char *title = subject_title(subject);

		put_name(ctx, *title ? title : "?");
	}
	if (subject && subject->target->id_key) {
		put_char(ctx->out, '-');
		put_u64(ctx->out, subject->id);
	}
	if (rows_have_subjects(ctx))
		end_field(ctx);
	if (ctx->info->level == TOPO_MACHINE)
		return;
	put_name_field(ctx, row_place(scope));
	if (rows_have_cpus(ctx)) {
		put_u64(ctx->out, nr_cpus);
		end_field(ctx);
	}
}

static void put_timing(const struct output_ctx *ctx, const struct count *count)
{
	if (rows_have_noise(ctx)) {
		put_fixed(ctx->out, count->noise, 2);
		put_char(ctx->out, '%');
		end_field(ctx);
	}
	put_u64(ctx->out, count->running_ns);
	end_field(ctx);
	put_fixed(ctx->out, floorl(row_running_percent(count)), 2);
	end_field(ctx);
}

static void put_empty_fields(const struct output_ctx *ctx, int fields)
{
	while (fields--)
		end_field(ctx);
}

/* perf puts a heading's times where other rows have their unit, and its title last. */
static void put_heading(const struct output_ctx *ctx, const struct perf_row *row)
{
	end_field(ctx);
	put_timing(ctx, row->count);
	put_empty_fields(ctx, 3 + ctx->info->has_cgroups);
	put_name(ctx, row->label);
}

/* The fields between the id and the ratio. */
static void put_count(const struct output_ctx *ctx, const struct perf_row *row)
{
	const struct count *count = row->count;
	struct buffer *out = ctx->out;

	if (row_mark(count))
		put(out, row_mark(count));
	else
		put_fixed(out, count->value, count->fractional ? 2 : 0);
	end_field(ctx);
	put_name_field(ctx, count->unit);
	/* Scripts look for cpu/event=1,umask=2/ as they typed it, and chose a separator to suit. */
	if (count->event->renamed)
		put_name(ctx, row->label);
	else
		put_printable(out, row->label);
	end_field(ctx);
	if (ctx->info->has_cgroups)
		put_name_field(ctx, row_cgroup(count->scope));
	put_timing(ctx, count);
}

static void put_row(const struct output_ctx *ctx, const struct perf_row *row)
{
	bool first = !row->heading;

	put_start(ctx, row->count->scope, row->count->nr_cpus);
	(row->heading ? put_heading : put_count)(ctx, row);
	vec_for_each(metric, &row->metrics) {
		if (!row_shows(ctx, PERF_CSV, *metric))
			continue;

		scoped(ratio) struct ratio ratio = row_ratio(ctx, row, *metric);

		/* A further ratio has a row of its own, and stays in the ratio's column. */
		if (!first) {
			put_char(ctx->out, '\n');
			put_start(ctx, row->count->scope, row->count->nr_cpus);
			put_empty_fields(ctx, 5 + ctx->info->has_cgroups + rows_have_noise(ctx));
		}
		first = false;
		put_fixed(ctx->out, ratio.value, ratio.decimals);
		end_field(ctx);
		put_name(ctx, ratio.text);
	}
	if (first)
		end_field(ctx);
	put_char(ctx->out, '\n');
}

static void put_titles(const struct output_ctx *ctx, const struct metric_columns *columns)
{
	const char *const leading[] = {
		ctx->options->intervals ? "time" : NULL,
		ctx->info->per_task	? "comm-pid" :
		rows_have_subjects(ctx) ? "prog" :
					  NULL,
		level_name(ctx->info->level),
		rows_have_cpus(ctx) ? cpus_title(ctx) : NULL,
		ctx->info->has_cgroups ? "cgroup" : NULL,
	};

	for (size_t i = 0; i < ARRAY_SIZE(leading); i++)
		if (leading[i])
			put_name_field(ctx, leading[i]);
	vec_for_each(title, &columns->titles)
		put_name_field(ctx, *title);
	put_char(ctx->out, '\n');
}

static void put_cell(const struct output_ctx *ctx, const struct metric_value *metric)
{
	scoped(ratio) struct ratio ratio = dialect_ratio(ctx, metric->info, metric->value);

	put_fixed(ctx->out, ratio.value, ratio.decimals);
	/* A mark has no field. It follows the number, which awk and strtod() still read. */
	put_name(ctx, metric_mark(metric));
}

static void put_columns(const struct output_ctx *ctx)
{
	scoped(metric_columns) struct metric_columns columns = metric_columns_new(ctx, true);

	if (titles_are_due(ctx))
		put_titles(ctx, &columns);
	vec_for_each(scope, &ctx->report->scopes) {
		put_start(ctx, scope, metric_columns_fill(&columns, scope));
		if (ctx->info->has_cgroups)
			put_name_field(ctx, row_cgroup(scope));
		for (size_t i = 0; i < columns.titles.n; i++) {
			if (columns.cells[i])
				put_cell(ctx, columns.cells[i]);
			end_field(ctx);
		}
		put_char(ctx->out, '\n');
	}
}

static void put_report(const struct output_ctx *ctx)
{
	scoped(perf_rows) struct perf_rows rows = perf_rows_of(ctx->report, ctx->options);

	add_perf_caveats(ctx, PERF_CSV, &rows);
	if (ctx->options->metric_only) {
		put_columns(ctx);
		return;
	}
	vec_for_each(row, &rows)
		put_row(ctx, row);
}

const struct output_format perf_csv_format = {
	.put_report = put_report,
	.dated = true,
	.rows_are_parsed = true,
};
