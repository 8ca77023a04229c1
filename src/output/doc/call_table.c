// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/call_table.h"

#include <ctype.h>
#include <math.h>
#include <sys/param.h>

#include "output/counts.h"
#include "output/doc/value_cells.h"
#include "output/perf/row.h"
#include "report/names.h"
#include "util/clock.h"

/* The scopes that get a line, and the events and ratios that get a column. */
struct layout {
	struct table *table;
	const struct report *report;
	const struct output_options *options;
	VEC(const struct scope *) lines;
	VEC(const struct event_info *) events;
	VEC(const struct metric_info *) ratios;
	bool has_types, has_overhead;
};

static const struct metric_value *value_of(const struct scope *scope, enum metric_kind kind,
					   const struct event_info *event)
{
	vec_for_each(value, &scope->metrics)
		if (value->info->kind == kind && (!event || value->info->shown_on->event == event))
			return value;
	return NULL;
}

/* A scope's calls, and the largest share that probes have of its time or of any count. */
struct calls {
	double n, ns, overhead;
	enum quality quality;
};

static struct calls calls_of(const struct scope *scope)
{
	struct calls calls = {};

	vec_for_each(count, &scope->counters) {
		calls.overhead = MAX(calls.overhead, MAX(count->overhead, count->time_overhead));
		if (!count_shows_runs(count))
			continue;
		calls.n += count->runs;
		calls.ns += (double)count->enabled_ns;
		calls.quality = quality_worst(calls.quality, count->runs_quality);
	}
	return calls;
}

/* A subject has a line for each core type that it ran on, and one in any case. */
static void choose_lines(struct layout *layout)
{
	vec_for_each(whole, &layout->report->whole->scopes) {
		size_t before = layout->lines.n;

		if (!whole->subject)
			continue;
		vec_for_each(part, &whole->parts)
			if (calls_of(*part).n || calls_of(*part).ns)
				vec_push(&layout->lines, *part);
		if (layout->lines.n == before)
			vec_push(&layout->lines, whole);
	}
	vec_for_each(line, &layout->lines)
		layout->has_overhead |= calls_of(*line).overhead > OVERHEAD_LIMIT;
}

/* All the default events would not fit a line. */
static bool is_shown(const struct layout *layout, const struct counter_info *counter)
{
	const struct output_options *options = layout->options;
	const char *name = counter->event->name;

	if (options->metric_only || !counter->has_runs || counter->event->is_operand)
		return false;
	if (!options->default_events)
		return true;
	if (pmu_is_core(layout->report->info->types.at->pmu))
		return str_after(name, "instructions") || str_ends_with(name, "load-misses");
	return str_after(name, "context-switches") || str_after(name, "page-faults");
}

/* A rate only repeats its event, and the CPUs in use say nothing of a call. */
static bool is_new_ratio(const struct layout *layout, const struct metric_info *metric)
{
	if (metric->kind >= METRIC_PER_RUN || metric->style == STYLE_RATE ||
	    metric->style == STYLE_UTILIZATION)
		return false;
	vec_for_each(known, &layout->ratios)
		if (metrics_are_alike(*known, metric))
			return false;
	return metric->shown_on && metric->shown_on->has_runs && metric->shown_on->pmu;
}

static void choose_columns(struct layout *layout)
{
	const struct plan_info *info = layout->report->info;
	scoped_mem bool *shown = mem_new(info->events.n, bool);

	vec_for_each(counter, &info->counters)
		if (counter->has_row && is_shown(layout, counter))
			shown[counter->event->id] = true;
	vec_for_each(event, &info->events)
		if (shown[event->id])
			vec_push(&layout->events, event);
	vec_for_each(metric, &info->metrics)
		if (is_new_ratio(layout, metric))
			vec_push(&layout->ratios, metric);
}

static const struct counter_info *first_counter(const struct plan_info *info,
						const struct event_info *event)
{
	const struct counter_info *counter = info->counters.at;

	while (counter->event != event)
		counter++;
	return counter;
}

static void add_event_title(const struct layout *layout, const struct event_info *event)
{
	const struct counter_info *counter = first_counter(layout->report->info, event);
	scoped_mem char *title = str_fmt("%s%s%s/CALL",
					 str_equal(event->name, "instructions") ? "INSN" :
					 event->has_several_pmus		? event->name :
										  counter->label,
					 *counter->unit ? " " : "", counter->unit);

	table_add_title(layout->table, ALIGN_RIGHT, title);
}

static void add_ratio_title(const struct layout *layout, const struct metric_info *metric)
{
	const char *name = str_equal(metric->name, "ipc") ? "IPC" :
			   str_equal(metric->name, "ghz") ? "GHz" :
							    metric->name;
	scoped_mem char *title = str_fmt("%s%s%s", name, metric->user_only ? ":u" : "",
					 metric_is_percentage(metric) ? " %" : "");

	table_add_title(layout->table, ALIGN_RIGHT, title);
}

static void add_titles(const struct layout *layout)
{
	const struct plan_info *info = layout->report->info;
	scoped_mem char *subject = str_dup(info->calls_of->subject_key);
	scoped_mem char *versus = str_fmt("vs %s", info->types.at->name);
	struct table *table = layout->table;

	for (char *letter = subject; *letter; letter++)
		*letter = (char)toupper(*letter);
	table_add_title(table, ALIGN_LEFT, subject);
	if (layout->has_types)
		table_add_title(table, ALIGN_LEFT, "TYPE");
	table_add_title(table, ALIGN_RIGHT, "CALLS");
	table_add_title(table, ALIGN_RIGHT, "CPU ms");
	table_add_title(table, ALIGN_RIGHT, "us/CALL");
	vec_for_each(event, &layout->events)
		add_event_title(layout, *event);
	vec_for_each(metric, &layout->ratios)
		add_ratio_title(layout, *metric);
	if (layout->has_types)
		table_add_title(table, ALIGN_RIGHT, versus);
	if (layout->has_overhead)
		table_add_title(table, ALIGN_RIGHT, "PROBES %");
	table_end_row(table);
}

static void add_figure(struct table *table, double value, enum quality quality)
{
	int decimals = value >= 100 || value == floor(value) ? 0 : value < 0.1 ? 4 : 2;

	table_add_number(table, value, decimals, quality);
}

static void add_per_call(struct table *table, const struct scope *scope,
			 const struct event_info *event)
{
	const struct metric_value *value = value_of(scope, METRIC_PER_RUN, event);
	const struct count *total = scope_total(scope, event);

	if (value)
		add_figure(table, value->value, value->quality);
	else if (total && count_has_value(total))
		table_add_absent(table);
	else
		table_add_event(table, scope, event);
}

static void add_line(const struct layout *layout, const struct scope *scope)
{
	const struct metric_value *time = value_of(scope, METRIC_CALL_TIME, NULL);
	const struct metric_value *slowdown = value_of(scope, METRIC_SLOWDOWN, NULL);
	scoped_mem char *title = subject_title(scope->subject);
	struct calls calls = calls_of(scope);
	struct table *table = layout->table;

	table_add(table, ALIGN_LEFT, "%s", title);
	if (layout->has_types)
		table_add(table, ALIGN_LEFT, "%s", scope->type ? scope->place : ALL_CORE_TYPES);
	add_figure(table, calls.n, calls.quality);
	table_add_number(table, calls.ns / NS_PER_MS, 2, calls.quality);
	if (time)
		add_figure(table, time->value / NS_PER_US, time->quality);
	else
		table_add_absent(table);
	vec_for_each(event, &layout->events)
		add_per_call(table, scope, *event);
	vec_for_each(metric, &layout->ratios)
		table_add_metric(table, scope, *metric);
	if (slowdown)
		table_cell_set_suffix(
			table_add_number(table, slowdown->value, 1, slowdown->quality), "x");
	else if (layout->has_types)
		table_add_blank(table);
	if (calls.overhead > OVERHEAD_LIMIT)
		table_add_number(table, 100 * calls.overhead, 0, QUALITY_EXACT)->colour =
			COLOUR_YELLOW;
	else if (layout->has_overhead)
		table_add_blank(table);
	table_end_row(table);
}

void call_table_fill(struct table *table, const struct report *report,
		     const struct output_options *options)
{
	struct layout layout = { table, report, options, .has_types = report->info->types.n > 1 };

	choose_lines(&layout);
	choose_columns(&layout);
	add_titles(&layout);
	vec_for_each(line, &layout.lines)
		add_line(&layout, *line);
	vec_deinit(&layout.lines);
	vec_deinit(&layout.events);
	vec_deinit(&layout.ratios);
}
