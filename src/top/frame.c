// SPDX-License-Identifier: BSD-2-Clause
#include "top/frame.h"

#include <time.h>

#include "output/doc/subject_table.h"
#include "output/doc/value_cells.h"
#include "top/cgroup_lines.h"
#include "util/clock.h"

static void add_metric(struct table *table, const struct scope *scope, const char *name,
		       int decimals)
{
	vec_for_each(each, &scope->metrics) {
		const struct metric_value *value =
			str_equal(each->info->name, name) ? scope_metric(scope, each->info) : NULL;

		if (value && !value->why_not) {
			table_add_number(table, value->value, decimals, value->quality);
			return;
		}
	}
	table_add_absent(table);
}

static void add_type(struct table *table, const struct core_type *type, const struct scope *scope)
{
	table_add(table, ALIGN_LEFT, "%s", type->name);
	table_add_number(table, cpuset_count(type->cpus), 0, QUALITY_EXACT);
	add_metric(table, scope, "busy", 1);
	add_metric(table, scope, "busy_ghz", 2);
	add_metric(table, scope, "ipc", 2);
	table_end_row(table);
}

static void add_header(struct frame *frame, const struct report *report)
{
	const struct scope *machine = report->whole->scopes.at;

	table_titles(&frame->types, "TYPE|>CPUs|>busy %|>GHz|>IPC");
	if (!machine->parts.n)
		add_type(&frame->types, report->info->types.at, machine);
	vec_for_each(part, &machine->parts)
		add_type(&frame->types, (*part)->type, *part);
	add_metric(&frame->watts, machine, "power", 1);
}

struct naming {
	const struct report *report;
	const char *filter;
	struct strings cgroups;
};

static char *name_line(const void *context, const struct scope *whole)
{
	const struct naming *naming = context;
	const char *name = naming->cgroups.n ?
				   naming->cgroups.at[whole - naming->report->whole->scopes.at] :
				   whole->subject->name;

	return name && strcasestr(name, naming->filter ?: "") ? str_dup(name) : NULL;
}

static void add_lines(struct frame *frame, const struct report *report, const struct view *view)
{
	struct naming naming = { report, view->filter };

	if (view->by == BY_CGROUP)
		naming.cgroups = cgroup_line_names(report);
	frame->nr_lines = subject_table_fill(&frame->lines, report,
					     &(struct subject_style){
						     .target = grouping_target(view->by),
						     .has_own_events = true,
						     .as_percent = true,
						     .name_line = name_line,
						     .context = &naming,
					     });
	strings_deinit(&naming.cgroups);
}

static void add_notices(struct frame *frame, const struct meters *meters)
{
	const struct report *reports[] = { meters->lines->report, meters->types->report };

	for (int effect = QUALITY_INCOMPLETE; effect >= QUALITY_EXACT; effect--)
		for (size_t i = 0; i < ARRAY_SIZE(reports); i++)
			vec_for_each(notice, &reports[i]->notices)
				if (notice_effect(notice->code) == (enum quality)effect)
					notices_add_like(&frame->notices, notice);
}

struct error *frame_init(struct frame *frame, const struct meters *meters, const struct view *view)
{
	const struct report *lines = meters->lines->report;

	*frame = (struct frame){ lines->time_ns, lines->elapsed_ns, view->by };
	add_header(frame, meters->types->report);
	add_lines(frame, lines, view);
	add_notices(frame, meters);
	TRY(sort_order_parse(&frame->lines, view->sort ?: "CPU %", &frame->order));
	if (view->sort)
		table_sort(&frame->lines, frame->order);
	return NULL;
}

/* A cgroup's line takes in those below it, so a sum of such lines could count some work twice. */
void frame_cut(struct frame *frame, size_t limit, bool sums)
{
	table_cut(&frame->lines, limit, sums && frame->by != BY_CGROUP ? SUM_REST : SUM_NOTHING);
}

void frame_deinit(struct frame *frame)
{
	table_deinit(&frame->types);
	table_deinit(&frame->watts);
	table_deinit(&frame->lines);
	notices_deinit(&frame->notices);
}

char *frame_title(const struct frame *frame)
{
	const struct table_cell *watts = frame->watts.cells.at;
	time_t seconds = frame->time_ns ? (time_t)(frame->time_ns / NS_PER_S) : time(NULL);
	scoped_mem char *power = watts->kind == CELL_NUMBER ? str_fmt("  %s W", watts->text) : NULL;
	struct tm local = {};

	localtime_r(&seconds, &local);
	return str_fmt("hstat-top  %02d:%02d:%02d  by %s: %zu%s", local.tm_hour, local.tm_min,
		       local.tm_sec, grouping_target(frame->by)->subject_key, frame->nr_lines,
		       power ?: "");
}
