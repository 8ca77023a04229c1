// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/event_table.h"

#include <math.h>

#include "output/counts.h"
#include "output/doc/value_cells.h"
#include "output/perf/row.h"

/* The lines of one subject. */
struct block {
	struct table *table;
	const struct report *report;
	enum event_lines lines;
	const struct scope *whole;
	VEC(const struct scope *) columns;
	bool *done; /* by metric: it has its line, or is like one that has */
};

static bool shows_noise(const struct block *block)
{
	return block->lines == LINES_ALL && report_is_repeated(block->report);
}

static void add_titles(struct block *block)
{
	scoped_mem char *subject = scope_title(block->whole);
	scoped(buffer) struct buffer title = {};
	scoped_mem char *text = NULL;

	if (block->report->kind == REPORT_INTERVAL) {
		put_seconds(&title, block->report->since_start_ns);
		put(&title, *subject ? " " : "");
	}
	put(&title, subject);
	text = buffer_take(&title, NULL);
	table_add_title(block->table, ALIGN_LEFT, text);
	vec_for_each(scope, &block->columns)
		table_add_title(block->table, ALIGN_RIGHT,
				*scope == block->whole ? "total" : (*scope)->place);
	if (shows_noise(block))
		table_add_title(block->table, ALIGN_RIGHT, "noise %");
	table_end_row(block->table);
}

static void add_label(struct block *block, int depth, const char *name, const char *unit)
{
	table_add(block->table, ALIGN_LEFT, *unit ? "%s (%s)" : "%s", name, unit)->depth = depth;
}

static void add_shares(struct block *block)
{
	add_label(block, 0, "time", "%");
	vec_for_each(scope, &block->columns)
		table_add_share(block->table, *scope);
	table_end_row(block->table);
	if (isnan(block->whole->moves))
		return;
	add_label(block, 1, "moves there", "");
	vec_for_each(scope, &block->columns)
		table_add_moves(block->table, *scope);
	table_end_row(block->table);
}

static void add_runs(struct block *block)
{
	add_label(block, 0, "runs", "");
	vec_for_each(scope, &block->columns) {
		enum quality quality = QUALITY_EXACT;
		double runs = 0;

		vec_for_each(count, &(*scope)->counters) {
			if (!count_shows_runs(count))
				continue;
			runs += count->runs;
			if (count_has_value(count) && count->quality == QUALITY_INCOMPLETE)
				quality = count->quality;
		}
		table_add_number(block->table, runs, report_is_repeated(block->report) ? 2 : 0,
				 quality);
	}
	table_end_row(block->table);
}

static bool has_line(const struct block *block, const struct metric_info *metric)
{
	/* A rate only repeats its event. */
	if (block->done[metric - block->report->info->metrics.at] || metric->style == STYLE_RATE)
		return false;
	vec_for_each(scope, &block->columns) {
		const struct metric_value *value = scope_metric(*scope, metric);

		if (value && (block->lines != LINES_BRIEF || !value->why_not))
			return true;
	}
	return false;
}

static void add_metric_label(struct block *block, const struct metric_info *metric, int depth)
{
	const struct event_info *event = metric_stands_under(metric);
	scoped_mem char *name = str_fmt("%s%s", metric->name, metric->user_only ? ":u" : "");

	/* A share of misses or a value per run names its event, if that has no line. */
	if (event && block->lines != LINES_ALL &&
	    (metric->style == STYLE_MISS_RATE || metric->kind == METRIC_PER_RUN))
		add_label(block, depth, event->name, metric->unit);
	else if (event)
		add_label(block, depth, metric->unit, "");
	else
		add_label(block, depth, name, metric_is_percentage(metric) ? "%" : metric->unit);
}

/* A node of the top-down tree is followed by its children. */
static void add_metric(struct block *block, const struct metric_info *metric, int depth)
{
	const struct plan_info *info = block->report->info;

	if (!has_line(block, metric))
		return;
	vec_for_each(other, &info->metrics)
		block->done[other - info->metrics.at] |= metrics_are_alike(metric, other);
	add_metric_label(block, metric, depth);
	vec_for_each(scope, &block->columns)
		table_add_metric(block->table, *scope, metric);
	table_end_row(block->table);
	vec_for_each(child, &info->metrics)
		if (str_equal(child->parent, metric->name))
			add_metric(block, child, depth + 1);
}

/* An event of a single PMU may have been written with that PMU's name. */
static const char *event_label_in(const struct scope *scope, const struct event_info *event)
{
	vec_for_each(count, &scope->counters)
		if (count->event == event && !event->has_several_pmus)
			return count->counter->label;
	return event->name;
}

static void add_event(struct block *block, const struct count *total)
{
	add_label(block, 0, event_label_in(block->whole, total->event), total->unit);
	vec_for_each(scope, &block->columns)
		table_add_event(block->table, *scope, total->event);
	if (shows_noise(block) && !total->reason)
		table_add_number(block->table, total->noise, 2, QUALITY_EXACT);
	table_end_row(block->table);
}

static void add_lines(struct block *block)
{
	const struct plan_info *info = block->report->info;
	const struct subject *subject = block->whole->subject;

	if (block->whole->parts.n > 1)
		add_shares(block);
	if (subject && subject->target->has_runs)
		add_runs(block);
	vec_for_each(total, &block->whole->totals) {
		if (block->lines == LINES_ALL)
			add_event(block, total);
		vec_for_each(metric, &info->metrics)
			if (metric_stands_under(metric) == total->event)
				add_metric(block, metric, block->lines == LINES_ALL);
	}
	/* The first pass adds the roots, and the second any node whose parent -M left out. */
	for (int roots = 1; roots >= 0; roots--)
		vec_for_each(metric, &info->metrics)
			if (!roots || !metric->parent)
				add_metric(block, metric, 0);
}

void event_table_fill(struct table *table, const struct report *report, enum event_lines lines)
{
	vec_for_each(whole, &report->whole->scopes) {
		/* Tasks and calls have a table of their own, and there may be nothing besides. */
		if ((report->info->per_task || report->info->calls_of) &&
		    (whole->subject || (!whole->totals.n && !whole->metrics.n)))
			continue;

		scoped_mem bool *done = mem_new(report->info->metrics.n, bool);
		struct block block = { table, report, lines, whole, .done = done };

		vec_for_each(part, &whole->parts)
			vec_push(&block.columns, *part);
		if (lines != LINES_BRIEF)
			vec_push(&block.columns, whole);
		if (lines != LINES_BRIEF ||
		    (whole->parts.n > 1 && !isnan(whole->parts.at[0]->time_share))) {
			if (table->cells.n)
				table_add_gap(table);
			add_titles(&block);
			add_lines(&block);
		}
		vec_deinit(&block.columns);
	}
}
