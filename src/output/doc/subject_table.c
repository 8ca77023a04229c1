// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/subject_table.h"

#include <ctype.h>

#include "output/doc/value_cells.h"
#include "report/names.h"
#include "util/clock.h"

enum column_kind {
	COLUMN_ID,
	COLUMN_TIME,
	COLUMN_SHARE,
	COLUMN_IPC,
	COLUMN_MOVES,
	COLUMN_EVENT,
	COLUMN_METRIC,
};

struct column {
	enum column_kind kind;
	const struct event_info *event;
	const struct metric_info *metric;
	const struct core_type *type; /* NULL for all types together */
};

struct layout {
	struct table *table;
	const struct report *report;
	const struct subject_style *style;
	VEC(struct column) columns;
};

/* @title may be followed by a core type's name. */
static void add_column(struct layout *layout, struct column column, const char *title)
{
	scoped_mem char *text = column.type ? str_fmt("%s %s", title, column.type->name) : NULL;

	vec_push(&layout->columns, column);
	table_add_title(layout->table, ALIGN_RIGHT, text ?: title);
}

static bool has_types(const struct layout *layout)
{
	return layout->report->info->types.n > 1;
}

static void add_for_each_type(struct layout *layout, struct column column, const char *title)
{
	if (!has_types(layout)) {
		add_column(layout, column, title);
		return;
	}
	vec_for_each(type, &layout->report->info->types) {
		column.type = type;
		add_column(layout, column, title);
	}
}

static char *in_capitals(const char *word)
{
	char *copy = str_dup(word);

	for (char *letter = copy; *letter; letter++)
		*letter = (char)toupper((unsigned char)*letter);
	return copy;
}

static void add_subject_columns(struct layout *layout)
{
	const struct target *target = layout->style->target;
	scoped_mem char *name = in_capitals(target->subject_key);
	scoped_mem char *id = target->id_key ? in_capitals(target->id_key) : NULL;

	table_add_title(layout->table, ALIGN_LEFT, name);
	if (id)
		add_column(layout, (struct column){ COLUMN_ID }, id);
	add_column(layout, (struct column){ COLUMN_TIME },
		   layout->style->as_percent ? "CPU %" : "CPU ms");
	if (has_types(layout))
		add_for_each_type(layout, (struct column){ COLUMN_SHARE }, "on");
}

static bool is_ipc(const struct metric_info *metric)
{
	return str_equal(metric->name, "ipc");
}

static void add_ipc_columns(struct layout *layout)
{
	vec_for_each(metric, &layout->report->info->metrics) {
		if (is_ipc(metric) && metric->shown_on && metric->shown_on->pmu) {
			add_for_each_type(layout, (struct column){ COLUMN_IPC, .metric = metric },
					  metric->user_only ? "IPC:u" : "IPC");
			return;
		}
	}
}

/* The first of an event's counters, or NULL if the event is not charged to subjects. */
static const struct counter_info *counter_of(const struct plan_info *info,
					     const struct event_info *event)
{
	vec_for_each(counter, &info->counters)
		if (counter->event == event && counter->has_row)
			return counter->has_subjects ? counter : NULL;
	return NULL;
}

static void add_event_columns(struct layout *layout, const struct event_info *event)
{
	const struct counter_info *counter = counter_of(layout->report->info, event);
	struct column column = { COLUMN_EVENT, event };

	if (!counter)
		return;

	const char *name = event->has_several_pmus ? event->name : counter->label;
	const char *kind_of_wait = str_after(event->name, "off-cpu-");
	const char *unit = str_equal(counter->unit, "msec") ? "ms" : counter->unit;
	scoped_mem char *title = str_fmt(*unit ? "%s %s" : "%s", kind_of_wait ?: name, unit);

	add_column(layout, column, title);
	if (has_types(layout) && event->has_several_pmus && !str_after(event->name, "off-cpu"))
		add_for_each_type(layout, column, title);
}

static bool follows_its_like(const struct plan_info *info, const struct metric_info *metric)
{
	for (const struct metric_info *earlier = info->metrics.at; earlier < metric; earlier++)
		if (earlier->shown_on && earlier->kind == metric->kind &&
		    metrics_are_alike(earlier, metric))
			return true;
	return false;
}

static void add_metric_columns(struct layout *layout, const struct metric_info *metric)
{
	struct column column = { COLUMN_METRIC, .metric = metric };

	if (metric->kind != METRIC_REQUESTED || is_ipc(metric) || !metric->shown_on ||
	    !metric->shown_on->has_subjects || follows_its_like(layout->report->info, metric))
		return;

	scoped_mem char *title = str_fmt("%s%s", metric->name, metric->user_only ? ":u" : "");

	if (counts_on_a_core(metric->shown_on))
		add_for_each_type(layout, column, title);
	else
		add_column(layout, column, title);
}

static void choose_columns(struct layout *layout)
{
	const struct plan_info *info = layout->report->info;

	add_subject_columns(layout);
	add_ipc_columns(layout);
	if (has_types(layout) && layout->style->target->follows_tasks)
		add_column(layout, (struct column){ COLUMN_MOVES }, "moves");
	vec_for_each(event, &info->events)
		if (event->id >= (layout->style->has_own_events ? NR_SUBJECT_TABLE_EVENTS : 0) &&
		    !event->is_operand)
			add_event_columns(layout, event);
	vec_for_each(metric, &info->metrics)
		add_metric_columns(layout, metric);
	table_end_row(layout->table);
}

static const struct scope *part_on(const struct scope *whole, const struct core_type *type)
{
	vec_for_each(part, &whole->parts)
		if ((*part)->type == type)
			return *part;
	return NULL;
}

/* If every count of a scope is incomplete, as in a shared row, then so is its time. */
static enum quality quality_of_time(const struct scope *whole)
{
	bool all_spoilt = false;

	vec_for_each(count, &whole->counters) {
		if (count->reason)
			continue;
		if (count->quality != QUALITY_INCOMPLETE)
			return whole->time_quality;
		all_spoilt = true;
	}
	return all_spoilt ? QUALITY_INCOMPLETE : whole->time_quality;
}

static void add_time(const struct layout *layout, const struct scope *whole)
{
	long double unit_ns = layout->style->as_percent ?
				      (long double)(layout->report->elapsed_ns ?: 1) / 100 :
				      NS_PER_MS;

	table_add_number(layout->table, whole->time_ns / unit_ns, 1, quality_of_time(whole))
		->adds_up = true;
}

static void add_share(struct table *table, const struct scope *whole, const struct scope *part)
{
	struct table_cell *cell = table_add_share(table, part);

	cell->weight = cell->kind == CELL_TEXT ? 0 : whole->time_ns;
	if (cell->kind == CELL_NUMBER)
		table_cell_set_suffix(cell, "%");
}

/* The IPC of several tasks is the mean of theirs, weighted by their cycles. */
static void add_ipc(struct table *table, const struct scope *scope, const struct metric_info *ipc)
{
	struct table_cell *cell = table_add_metric(table, scope, ipc);

	if (cell->kind != CELL_NUMBER || !cell->value)
		return;

	const struct metric_info *own = scope_metric(scope, ipc)->info;
	const struct count *instructions =
		own->shown_on->event ? scope_total(scope, own->shown_on->event) : NULL;

	cell->weight = instructions ? instructions->value / cell->value : 0;
}

static void add_cell(const struct layout *layout, const struct column *column,
		     const struct scope *whole)
{
	const struct scope *scope = column->type ? part_on(whole, column->type) : whole;
	struct table *table = layout->table;
	struct table_cell *id;

	switch (column->kind) {
	case COLUMN_ID:
		id = table_add(table, ALIGN_RIGHT, "%u", whole->subject->id);
		id->kind = CELL_NUMBER;
		id->value = whole->subject->id;
		break;
	case COLUMN_TIME:
		add_time(layout, whole);
		break;
	case COLUMN_SHARE:
		add_share(table, whole, scope);
		break;
	case COLUMN_IPC:
		add_ipc(table, scope, column->metric);
		break;
	case COLUMN_MOVES:
		table_add_moves(table, scope)->adds_up = true;
		break;
	case COLUMN_EVENT:
		table_add_event(table, scope, column->event)->adds_up = true;
		break;
	case COLUMN_METRIC:
		table_add_metric(table, scope, column->metric);
		break;
	}
}

static void add_line(const struct layout *layout, const struct scope *whole)
{
	const struct subject_style *style = layout->style;
	scoped_mem char *name = style->name_line ? style->name_line(style->context, whole) :
						   str_dup(subject_name(whole->subject));

	if (!name)
		return;
	table_add(layout->table, ALIGN_LEFT, "%s", name);
	vec_for_each(column, &layout->columns)
		add_cell(layout, column, whole);
	table_end_row(layout->table);
}

static int busiest_first(const void *left, const void *right)
{
	const struct scope *const *a = left, *const *b = right;

	return ORDER((*b)->time_ns, (*a)->time_ns) ?: ORDER(*a, *b);
}

size_t subject_table_fill(struct table *table, const struct report *report,
			  const struct subject_style *style)
{
	struct layout layout = { table, report, style };
	VEC(const struct scope *) lines = {};

	choose_columns(&layout);
	vec_for_each(whole, &report->whole->scopes)
		if (whole->subject)
			vec_push(&lines, whole);
	vec_sort(&lines, busiest_first);
	vec_for_each(whole, &lines)
		add_line(&layout, *whole);
	vec_deinit(&lines);
	vec_deinit(&layout.columns);
	return table->cells.n / table_nr_columns(table) - 1;
}
