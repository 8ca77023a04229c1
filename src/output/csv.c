// SPDX-License-Identifier: BSD-2-Clause
/* --format=csv: one table with the same columns in every mode, named as in JSON. */
#include <math.h>

#include "output/counts.h"
#include "output/doc/comparison.h"
#include "output/escape.h"
#include "output/format.h"
#include "output/perf/layout.h"
#include "output/sink.h"

/* New columns go at the end. */
/* clang-format off */
#define COLUMNS(X)                                                                            \
	X(record) X(kind) X(time) X(elapsed_ns) X(id) X(event) X(name) X(pmu)                 \
	X(node) X(socket) X(die) X(cluster) X(cache) X(core) X(cpu)                           \
	X(thread) X(tid) X(cgroup) X(prog) X(prog_id) X(runs)                                 \
	X(backend) X(status) X(reason) X(value) X(unit) X(raw) X(enabled_ns) X(running_ns)    \
	X(coverage) X(noise_percent) X(complete) X(exact) X(quality)                          \
	X(process) X(pid) X(reuse) X(core_type) X(function) X(region)
/* clang-format on */

#define AS_ENUM(name) COLUMN_##name,
#define AS_TITLE(name) #name,

enum csv_column {
	COLUMNS(AS_ENUM) NR_COLUMNS
};

static const char *const titles[] = { COLUMNS(AS_TITLE) };

/* Fields are put from left to right, and those that are passed over stay empty. */
struct csv_row {
	const struct output_ctx *ctx;
	const char *span; /* the kind, time and elapsed_ns fields, which a whole report shares */
	enum csv_column column;
	size_t start; /* in the output */
	struct scope_fields scope;
};

static struct buffer *field(struct csv_row *row, enum csv_column column)
{
	put_repeated(row->ctx->out, ',', column - row->column);
	row->column = column;
	return row->ctx->out;
}

static void text_field(struct csv_row *row, enum csv_column column, const char *text)
{
	if (text)
		put_csv_field(field(row, column), text);
}

static void real_field(struct csv_row *row, enum csv_column column, double value)
{
	if (isfinite(value))
		put_real(field(row, column), value);
}

static void begin_row(struct csv_row *row, const char *record)
{
	row->start = row->ctx->out->n;
	row->column = COLUMN_record;
	put(field(row, COLUMN_record), record);
	put(field(row, COLUMN_kind), row->span);
	row->column = COLUMN_elapsed_ns;
}

/*
 * Put those fields of the row's scope whose columns lie from @first up to @end. A field's key is
 * its column's title, but the fields are not in the order of the columns.
 */
static void put_scope_fields(struct csv_row *row, enum csv_column first, enum csv_column end)
{
	for (enum csv_column column = first; column < end; column++)
		vec_for_each(each, &row->scope) {
			if (!str_equal(each->key, titles[column]))
				continue;
			if (each->text)
				text_field(row, column, each->text);
			else
				put_u64(field(row, column), each->number);
		}
}

/* The keys that were added after the first release have their columns at the end. */
static void end_row(struct csv_row *row)
{
	put_scope_fields(row, COLUMN_quality, NR_COLUMNS);
	row->scope.n = 0;
	csv_layout_end_row(row->ctx->csv, field(row, NR_COLUMNS - 1), row->start);
}

static void put_scope(struct csv_row *row, const struct scope *scope)
{
	row->scope = scope_fields(scope);
	put_scope_fields(row, COLUMN_node, COLUMN_runs);
}

static void put_count(struct csv_row *row, const struct count *count)
{
	const struct counter_info *counter = count->counter;
	const struct subject *subject = count->scope->subject;

	begin_row(row, counter ? "counter" : "total");
	put_u64(field(row, COLUMN_id), count->event->id);
	text_field(row, COLUMN_event, count->event->name);
	text_field(row, COLUMN_pmu, counter ? pmu_name(counter->pmu) : NULL);
	put_scope(row, count->scope);
	if (subject && subject->target->has_runs)
		put_real(field(row, COLUMN_runs), count->runs);
	text_field(row, COLUMN_backend, counter ? counter->backend : NULL);
	text_field(row, COLUMN_status, status_name(count_status(count)));
	text_field(row, COLUMN_reason, reason_name(count->reason));
	field(row, COLUMN_value);
	if (count_has_value(count))
		put_count_value(row->ctx->out, row->ctx->report, count);
	text_field(row, COLUMN_unit, count->unit);
	put_u64(field(row, COLUMN_raw), count->raw);
	put_u64(field(row, COLUMN_enabled_ns), count->enabled_ns);
	put_u64(field(row, COLUMN_running_ns), count->running_ns);
	real_field(row, COLUMN_coverage, count->coverage);
	if (report_is_repeated(row->ctx->report))
		real_field(row, COLUMN_noise_percent, count->noise);
	if (!counter)
		put(field(row, COLUMN_complete),
		    count->quality != QUALITY_INCOMPLETE ? "true" : "false");
	put(field(row, COLUMN_quality), quality_name(count->quality));
	end_row(row);
}

/* Counters or their total, never both, so that a sum over the rows is not doubled. */
static void put_counts(struct csv_row *row)
{
	const struct report *report = row->ctx->report;

	if (report->info->merging == MERGING_OFF) {
		vec_for_each(count, &report->counters)
			put_count(row, count);
		return;
	}

	scoped(perf_rows) struct perf_rows merged =
		perf_rows_of(report, &(struct output_options){});

	vec_for_each(each, &merged)
		put_count(row, each->count);
}

/* Its event column stays empty, so that a sum by event holds only counts. */
static void put_metric(struct csv_row *row, const struct metric_value *metric)
{
	const struct event_info *event = metric_event(metric->info);

	begin_row(row, "metric");
	if (event)
		put_u64(field(row, COLUMN_id), event->id);
	text_field(row, COLUMN_name, metric->info->name);
	text_field(row, COLUMN_pmu, pmu_name(metric->info->pmu));
	put_scope(row, metric->scope);
	text_field(row, COLUMN_reason, metric->why_not);
	real_field(row, COLUMN_value, metric->value);
	text_field(row, COLUMN_unit, metric->info->unit);
	put(field(row, COLUMN_exact), metric->quality == QUALITY_EXACT ? "true" : "false");
	put(field(row, COLUMN_quality), quality_name(metric->quality));
	end_row(row);
}

static void put_residency(struct csv_row *row, const struct residency *residency)
{
	begin_row(row, "residency");
	text_field(row, COLUMN_pmu, residency->pmu->name);
	put_scope(row, residency->scope);
	real_field(row, COLUMN_value, residency->share);
	if (residency->scope->type)
		real_field(row, COLUMN_raw, residency->scope->moves);
	put_u64(field(row, COLUMN_enabled_ns), residency->ns);
	put(field(row, COLUMN_quality), quality_name(residency->quality));
	end_row(row);
}

static void put_wait(struct csv_row *row, const struct reported_wait *entry)
{
	scoped_mem char *comm = str_ndup(entry->wait.comm, sizeof(entry->wait.comm));

	begin_row(row, "wait");
	text_field(row, COLUMN_name, wait_kind_name(entry->wait.kind));
	text_field(row, COLUMN_pmu, pmu_name(entry->pmu));
	put_u64(field(row, COLUMN_cpu), entry->wait.cpu.nr);
	text_field(row, COLUMN_thread, comm);
	put_u64(field(row, COLUMN_tid), entry->wait.tid);
	put_u64(field(row, COLUMN_value), entry->wait.ns);
	text_field(row, COLUMN_unit, "ns");
	put(field(row, COLUMN_quality), quality_name(QUALITY_EXACT));
	end_row(row);
}

static char *span_fields(const struct report *report)
{
	struct buffer span = {};

	put(&span, report_kind_name(report->kind));
	put_char(&span, ',');
	put_utc(&span, report->time_ns);
	put_char(&span, ',');
	put_u64(&span, report->elapsed_ns);
	return buffer_take(&span, NULL);
}

static struct error *prepare_append(struct sink *sink, struct csv_layout *layout)
{
	/* The sink's own descriptor is open only for writing. */
	scoped_mem char *path =
		sink->owns_fd ? str_dup(sink->name) : str_fmt("/proc/self/fd/%d", sink->fd);

	return error_prefix(csv_layout_read(path, titles, NR_COLUMNS, layout),
			    "cannot append to %s", sink->name);
}

static void put_report(const struct output_ctx *ctx)
{
	const struct report *report = ctx->report;
	scoped_mem char *span = span_fields(report);
	struct csv_row row = { .ctx = ctx, .span = span };
	bool needs_header =
		ctx->options->interval_clear || (!ctx->nr_earlier && !ctx->csv->columns.n);

	csv_layout_begin(ctx->csv, ctx->out);
	for (size_t i = 0; needs_header && i < NR_COLUMNS; i++) {
		put(ctx->out, titles[i]);
		put_char(ctx->out, i + 1 < NR_COLUMNS ? ',' : '\n');
	}
	if (!ctx->options->metric_only)
		put_counts(&row);
	vec_for_each(metric, &report->metrics)
		put_metric(&row, metric);
	vec_for_each(residency, &report->residency)
		put_residency(&row, residency);
	vec_for_each(wait, &report->waits)
		put_wait(&row, wait);
}

const struct output_format csv_format = {
	.name = "csv",
	.put_report = put_report,
	.put_comparison = put_comparison_csv,
	.prepare_append = prepare_append,
	.on_stdout = true,
};
