// SPDX-License-Identifier: BSD-2-Clause
/* -j: an object for each row, spaced as perf spaces it, since scripts also read it with grep. */
#include <math.h>

#include "output/doc/document.h"
#include "output/escape.h"
#include "output/perf/caveats.h"
#include "output/perf/metric_columns.h"
#include "report/names.h"

enum {
	DECIMALS = 6
};

static void put_comma(struct buffer *out)
{
	if (out->at[out->n - 1] != '{')
		put(out, ", ");
}

static inline void put_key(struct buffer *out, const char *key)
{
	put_comma(out);
	put_char(out, '"');
	put(out, key);
	put(out, "\" : ");
}

static inline void put_string(struct buffer *out, const char *key, const char *text)
{
	put_key(out, key);
	put_json_string(out, text);
}

static void put_quoted_number(struct buffer *out, long double value, int decimals)
{
	put_char(out, '"');
	put_fixed(out, value, decimals);
	put_char(out, '"');
}

static void put_place(const struct output_ctx *ctx, const struct scope *scope, int nr_cpus)
{
	put_key(ctx->out, level_name(scope->level ?: ctx->info->level));
	if (scope->level == TOPO_CPU) {
		put_quoted_number(ctx->out, scope->cpu.nr, 0);
		return;
	}
	put_json_string(ctx->out, row_place(scope));
	if (rows_have_cpus(ctx)) {
		put_key(ctx->out, speaks_7_3(ctx) ? "counters" : "aggregate-number");
		put_u64(ctx->out, nr_cpus);
	}
}

static void begin_row(const struct output_ctx *ctx, const struct scope *scope, int nr_cpus)
{
	const struct subject *subject = row_subject(ctx, scope);

	put_char(ctx->out, '{');
	if (ctx->report->kind == REPORT_INTERVAL) {
		put_key(ctx->out, "interval");
		put_seconds(ctx->out, ctx->report->since_start_ns);
	}
	if (subject) {
		scoped_mem char *id = subject->target->id_key ?
					      str_fmt("%s-%u", subject->name, subject->id) :
					      subject_title(subject);

		put_string(ctx->out, subject->target->subject_key, id);
	}
	if (ctx->info->level != TOPO_MACHINE)
		put_place(ctx, scope, nr_cpus);
}

static void put_count(const struct output_ctx *ctx, const struct perf_row *row)
{
	const struct count *count = row->count;
	struct buffer *out = ctx->out;

	put_key(out, "counter-value");
	if (row_mark(count))
		put_json_string(out, row_mark(count));
	else
		put_quoted_number(out, count->value, DECIMALS);
	put_string(out, "unit", count->unit);
	put_string(out, "event", row->label);
	if (ctx->info->has_cgroups)
		put_string(out, "cgroup", row_cgroup(count->scope));
}

static void put_timing(const struct output_ctx *ctx, const struct count *count)
{
	struct buffer *out = ctx->out;

	if (rows_have_noise(ctx)) {
		put_key(out, "variance");
		put_fixed(out, count->noise, 2);
	}
	put_key(out, "event-runtime");
	put_u64(out, count->running_ns);
	put_key(out, "pcnt-running");
	put_fixed(out, floorl(row_running_percent(count)), 2);
}

static void put_ratio(struct buffer *out, double value, const char *unit)
{
	put_key(out, "metric-value");
	put_quoted_number(out, value, DECIMALS);
	put_string(out, "metric-unit", unit);
}

static void put_row(const struct output_ctx *ctx, const struct perf_row *row)
{
	bool first = !row->heading;

	begin_row(ctx, row->count->scope, row->count->nr_cpus);
	if (!row->heading)
		put_count(ctx, row);
	put_timing(ctx, row->count);
	if (row->heading) {
		put_string(ctx->out, "metricgroup", row->label);
		put(ctx->out, "}\n");
	}
	vec_for_each(metric, &row->metrics) {
		if (!row_shows(ctx, PERF_JSON, *metric))
			continue;

		scoped(ratio) struct ratio ratio = row_ratio(ctx, row, *metric);

		if (!first)
			begin_row(ctx, row->count->scope, row->count->nr_cpus);
		first = false;
		put_ratio(ctx->out, ratio.value, ratio.text);
		if (ratio.verdict)
			put_string(ctx->out, "metric-threshold", ratio.verdict);
		put(ctx->out, "}\n");
	}
	if (!first)
		return;
	/* perf may name a ratio that it could not work out here, but that reads as a true 0 GHz. */
	if (!speaks_7_3(ctx))
		put_ratio(ctx->out, 0, row_mark(row->count) ? "" : "(null)");
	put(ctx->out, "}\n");
}

static void put_cell(const struct output_ctx *ctx, const char *title,
		     const struct metric_value *metric)
{
	scoped(ratio) struct ratio ratio = dialect_ratio(ctx, metric->info, metric->value);
	struct buffer *out = ctx->out;

	put_comma(out);
	put_json_string(out, title);
	put(out, " : \"");
	put_fixed(out, ratio.value, ratio.decimals);
	put(out, metric_mark(metric));
	put_char(out, '"');
}

static void put_columns(const struct output_ctx *ctx)
{
	scoped(metric_columns) struct metric_columns columns = metric_columns_new(ctx, true);
	struct buffer *out = ctx->out;

	vec_for_each(scope, &ctx->report->scopes) {
		size_t cells_start;

		begin_row(ctx, scope, metric_columns_fill(&columns, scope));
		if (ctx->info->has_cgroups)
			put_string(out, "cgroup", row_cgroup(scope));
		cells_start = out->n;
		for (size_t i = 0; i < columns.titles.n; i++)
			if (columns.cells[i])
				put_cell(ctx, columns.titles.at[i], columns.cells[i]);
		if (out->n == cells_start)
			put_string(out, "metric-value", "none");
		put(out, "}\n");
	}
}

static void put_report(const struct output_ctx *ctx)
{
	scoped(perf_rows) struct perf_rows rows = perf_rows_of(ctx->report, ctx->options);

	add_perf_caveats(ctx, PERF_JSON, &rows);
	if (ctx->options->metric_only) {
		put_columns(ctx);
		return;
	}
	vec_for_each(row, &rows)
		put_row(ctx, row);
}

const struct output_format perf_json_format = {
	.put_report = put_report,
	.put_document = put_document_json,
	.rows_are_parsed = true,
};
