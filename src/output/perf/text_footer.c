// SPDX-License-Identifier: BSD-2-Clause
/* What text adds below perf's rows: totals, time by core type, programs' runs and long waits. */
#include <inttypes.h>
#include <math.h>

#include "output/counts.h"
#include "output/doc/event_table.h"
#include "output/doc/terminal.h"
#include "output/doc/value_cells.h"
#include "output/escape.h"
#include "output/perf/text_row.h"
#include "util/clock.h"

#define TABLE_INDENT "   "

/* Put @text between empty lines, unless *@done says that it has been. */
static void put_heading(struct buffer *out, const char *text, bool *done)
{
	size_t start;

	if (*done)
		return;
	*done = true;
	put(out, "\n ");
	start = out->n;
	put(out, text);
	paint(out, start, COLOUR_BOLD);
	put(out, "\n\n");
}

/* A ratio of the one PMU that counts an event is that of its total too. */
static bool is_of_total(const struct metric_info *info)
{
	return !info->pmu ||
	       (info->kind != METRIC_DEFAULT_TOPDOWN && info->shown_on->event->nr_counters == 1);
}

static void put_total(const struct output_ctx *ctx, const struct count *total, size_t unit_width)
{
	struct perf_row row = { .count = total, .label = total->event->name };

	vec_for_each(metric, &total->scope->metrics)
		if (!metric->why_not && metric->info->shown_on->event == total->event &&
		    is_of_total(metric->info))
			vec_push(&row.metrics, metric);
	put_row(ctx, &row, unit_width);
	vec_deinit(&row.metrics);
}

static int nr_parts_with(const struct scope *whole, const struct event_info *event)
{
	int n = 0;

	vec_for_each(part, &whole->parts)
		n += !!scope_total(*part, event);
	return n;
}

static void put_totals(const struct output_ctx *ctx)
{
	scoped_mem int *core_types = mem_new(ctx->info->events.n, int);
	size_t unit_width = text_unit_width(ctx->info);
	bool by_type = ctx->info->level == TOPO_CORE_TYPE, headed = false;

	vec_for_each(scope, &(by_type ? ctx->report->whole : ctx->report)->scopes) {
		vec_for_each(count, &scope->counters)
			core_types[count->event->id] += counts_on_a_core(count->counter);
		vec_for_each(total, &scope->totals) {
			if ((by_type ? nr_parts_with(scope, total->event) :
				       core_types[total->event->id]) > 1 &&
			    count_status(total) != STATUS_NOT_SUPPORTED) {
				put_heading(ctx->out, "Totals over all core types:", &headed);
				put_total(ctx, total, unit_width);
			}
			core_types[total->event->id] = 0;
		}
	}
}

/* "25.0% on cpu_atom, 75.0% on cpu_core" */
static void put_shares(struct buffer *out, const struct scope *scope)
{
	vec_for_each(part, &scope->residency) {
		size_t start = out->n;

		put_fixed(out, 100 * part->share, 1);
		align_right(out, start, part == scope->residency.at ? COUNT_WIDTH - 1 : 6);
		put(out, scope->type ? "%" : "% on ");
		put_printable(out, scope->type ? "" : part->pmu->name);
		if (part + 1 < scope->residency.at + scope->residency.n)
			put_char(out, ',');
	}
	if (scope->type && !isnan(scope->moves))
		put_fmt(out, ", moves there: %.15g", scope->moves);
	/* The shares have one divisor, and so one quality. */
	put_mark(out, "  ", quality_mark(scope->residency.at->quality));
	put_char(out, '\n');
}

static void put_residency(const struct output_ctx *ctx)
{
	bool interval = ctx->report->kind == REPORT_INTERVAL, headed = interval;

	vec_for_each(scope, &ctx->report->scopes) {
		if (!scope->residency.n)
			continue;
		put_heading(ctx->out, "Time on each core type:", &headed);
		/* Between the rows of intervals it is a comment, which their readers skip. */
		put(ctx->out, interval ? "# " : "");
		put_row_start(ctx, scope, scope->type ? cpuset_count(scope->type->cpus) : 0);
		put_shares(ctx->out, scope);
	}
}

static void add_runs(const struct output_ctx *ctx, struct table *table, const struct count *count)
{
	scoped_mem char *title = scope_title(count->scope);
	scoped(buffer) struct buffer runs = {};

	put_grouped(&runs, ctx->grouping, count->runs, count->runs == floor(count->runs) ? 0 : 2);
	table_add(table, ALIGN_RIGHT, "%.*s %s of", (int)runs.n, runs.at,
		  ctx->info->calls_of ? "calls" : "runs");
	table_add(table, ALIGN_LEFT, "%s", title);
	if (counts_on_a_core(count->counter))
		table_add(table, ALIGN_LEFT, "on %s", count->counter->pmu->name);
	if (count_has_value(count) && count->runs_quality == QUALITY_INCOMPLETE)
		table_add(table, ALIGN_LEFT, "%s", quality_mark(count->runs_quality))->colour =
			COLOUR_YELLOW;
	table_end_row(table);
}

static void add_wait(struct table *table, const struct reported_wait *entry)
{
	const struct long_wait *wait = &entry->wait;

	table_add(table, ALIGN_RIGHT, "%.2f msec", (double)wait->ns / NS_PER_MS);
	table_add(table, ALIGN_LEFT, "%s", wait_kind_name(wait->kind));
	table_add(table, ALIGN_LEFT, "%.*s-%d", (int)sizeof(wait->comm), wait->comm, wait->tid);
	table_add(table, ALIGN_LEFT, "CPU%d", wait->cpu.nr);
	table_add(table, ALIGN_LEFT, "%s", pmu_name(entry->pmu) ?: "");
	table_end_row(table);
}

static void put_titled_table(const struct output_ctx *ctx, const char *title,
			     const struct table *table)
{
	bool interval = ctx->report->kind == REPORT_INTERVAL, headed = interval;

	if (!table->cells.n)
		return;
	put_heading(ctx->out, title, &headed);
	put_table(ctx->out, table, interval ? "#" TABLE_INDENT : TABLE_INDENT);
}

static void put_runs(const struct output_ctx *ctx)
{
	scoped(table) struct table table = {};

	vec_for_each(count, &ctx->report->counters)
		if (count_shows_runs(count))
			add_runs(ctx, &table, count);
	put_titled_table(ctx, ctx->info->calls_of ? "Calls:" : "Runs of BPF programs:", &table);
}

void waits_table_fill(struct table *table, const struct report *report)
{
	vec_for_each(wait, &report->waits)
		add_wait(table, wait);
	if (report->nr_waits > report->waits.n || report->lost_waits)
		table_add(table, ALIGN_SPAN,
			  "the longest %zu of %" PRIu64 "; %" PRIu64 " were lost", report->waits.n,
			  report->nr_waits, report->lost_waits);
}

void text_waits(const struct output_ctx *ctx)
{
	scoped(table) struct table table = {};

	waits_table_fill(&table, ctx->report);
	put_titled_table(ctx, "Long waits off the CPU:", &table);
}

/* Where the rows are one for each PMU, and a PMU has several core types. */
static void put_breakdown(const struct output_ctx *ctx)
{
	scoped(table) struct table table = { .grouping = ctx->grouping };

	if (ctx->info->level != TOPO_MACHINE || !ctx->report->parts || ctx->options->as_perf ||
	    ctx->info->per_task)
		return;
	event_table_fill(&table, ctx->report, LINES_BRIEF);
	put_titled_table(ctx, "By core type:", &table);
	put_legend(ctx->out, &table, TABLE_INDENT);
}

void text_notes(const struct output_ctx *ctx)
{
	/* Under the name perf, only what an option has asked for follows the rows. */
	if (!ctx->options->as_perf) {
		put_residency(ctx);
		put_runs(ctx);
	}
	text_waits(ctx);
}

void text_footer(const struct output_ctx *ctx)
{
	if ((ctx->info->level == TOPO_CORE_TYPE ||
	     (plan_info_is_hybrid(ctx->info) && ctx->info->merging == MERGING_OFF)) &&
	    !ctx->options->metric_only && !ctx->options->as_perf)
		put_totals(ctx);
	put_breakdown(ctx);
	text_notes(ctx);
}
