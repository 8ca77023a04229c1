// SPDX-License-Identifier: BSD-2-Clause
/* -x: [time] [id [CPUs]] count unit event [cgroup] [noise] running-ns running-% ratio ratio-text */
#include <math.h>

#include "output/escape.h"
#include "output/perf/metric_columns.h"
#include "output/perf/row.h"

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
	const struct subject *owner = row_owner(ctx, scope);
	char place[PLACE_NAME_SIZE];

	if (ctx->report->kind == REPORT_INTERVAL) {
		put_seconds(ctx->out, ctx->report->since_start_ns);
		end_field(ctx);
	} else if (has_summary_field(ctx)) {
		put(ctx->out, "summary");
		end_field(ctx);
	}
	if (owner) {
		put_name(ctx, *owner->name ? owner->name : "?");
		put_char(ctx->out, '-');
		put_u64(ctx->out, owner->id);
	}
	if (rows_have_owners(ctx))
		end_field(ctx);
	if (ctx->request->level == TOPO_MACHINE)
		return;
	place_name(scope->level, &scope->place, place);
	put(ctx->out, place);
	end_field(ctx);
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

/* The title of the default metrics has its times early, and itself as the ratio's text. */
static void put_heading(const struct output_ctx *ctx, const struct line *line)
{
	end_field(ctx);
	put_timing(ctx, line->count);
	put_empty_fields(ctx, 3 + rows_have_cgroups(ctx));
	put_name(ctx, line->label);
}

/* The fields between the id and the ratio. */
static void put_count(const struct output_ctx *ctx, const struct line *line)
{
	const struct count *count = line->count;
	struct buffer *out = ctx->out;

	if (row_mark(count))
		put(out, row_mark(count));
	else
		put_fixed(out, count->value, count->fractional ? 2 : 0);
	end_field(ctx);
	put_name_field(ctx, count->unit);
	/* Scripts look for cpu/event=1,umask=2/ as they typed it, and chose a separator to suit. */
	if (count->event->renamed)
		put_name(ctx, line->label);
	else
		put_printable(out, line->label);
	end_field(ctx);
	if (rows_have_cgroups(ctx))
		put_name_field(ctx, row_cgroup(count->scope));
	put_timing(ctx, count);
}

static void put_line(const struct output_ctx *ctx, const struct line *line)
{
	bool first = !line->heading;

	put_start(ctx, line->count->scope, line->count->nr_cpus);
	(line->heading ? put_heading : put_count)(ctx, line);
	vec_for_each(metric, &line->metrics) {
		if (!row_shows(ctx, *metric))
			continue;

		scoped(ratio) struct ratio ratio = row_ratio(line, *metric);

		/* A further ratio has a row of its own, and stays in the ratio's column. */
		if (!first) {
			put_char(ctx->out, '\n');
			put_start(ctx, line->count->scope, line->count->nr_cpus);
			put_empty_fields(ctx, 5 + rows_have_cgroups(ctx) + rows_have_noise(ctx));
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
		ctx->request->selection.per_thread ? "comm-pid" :
		rows_have_owners(ctx)		   ? "prog" :
						     NULL,
		level_name(ctx->request->level),
		rows_have_cpus(ctx) ? "cpus" : NULL,
		rows_have_cgroups(ctx) ? "cgroup" : NULL,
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
	scoped(ratio) struct ratio ratio = ratio_of(metric->formula, metric->value);

	put_fixed(ctx->out, ratio.value, ratio.decimals);
	/* No field has the coverage here. After the number, a mark leaves awk and strtod() right.
	 */
	put_name(ctx, metric_mark(metric));
}

static void put_columns(const struct output_ctx *ctx)
{
	scoped(metric_columns) struct metric_columns columns = metric_columns_new(ctx, true);

	if (ctx->titles)
		put_titles(ctx, &columns);
	section_for_each(section, ctx->report)
	{
		put_start(ctx, section.scope, metric_columns_fill(&columns, &section));
		if (rows_have_cgroups(ctx))
			put_name_field(ctx, row_cgroup(section.scope));
		for (size_t i = 0; i < columns.titles.n; i++) {
			if (columns.cells[i])
				put_cell(ctx, columns.cells[i]);
			end_field(ctx);
		}
		put_char(ctx->out, '\n');
	}
}

void perf_csv_report(const struct output_ctx *ctx)
{
	if (ctx->options->metric_only) {
		put_columns(ctx);
		return;
	}
	vec_for_each(line, &ctx->report->lines)
		put_line(ctx, line);
}
