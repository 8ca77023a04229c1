// SPDX-License-Identifier: BSD-2-Clause
#include "output/perf/layout.h"

#include "report/names.h"

/* A row, and the keys that it is sorted by, the most significant first. */
struct sortable_row {
	size_t place_rank, subject_rank, position;
	long double size; /* Threads go by their counts, the largest first. */
	int sibling;	  /* the CPU of a repeated count */
	size_t serial;
	struct perf_row row;
};

/* A core's count, shown as that of one of its CPUs. */
struct repeated_count {
	struct count count;
	struct scope scope;
};

struct row_builder {
	const struct plan_info *info;
	const struct output_options *options;
	struct perf_rows *result;
	size_t *position_of; /* by counter */
	VEC(struct sortable_row) rows;
	/* The rest is about the present scope. The indexes are in rows, or NO_INDEX. */
	size_t place_rank, subject_rank;
	const struct count **total_of; /* by event */
	size_t *merged_row_of;	       /* by event */
	size_t *row_of;		       /* by counter */
};

/* Rows go place by place, but with -A each event has all its CPUs together. */
static size_t add_row(struct row_builder *builder, struct perf_row row, size_t position)
{
	const struct plan_info *info = builder->info;

	vec_push(&builder->rows,
		 (struct sortable_row){
			 .place_rank = info->level == TOPO_CPU ? 0 : builder->place_rank,
			 .subject_rank = info->by_subject ? builder->subject_rank : 0,
			 .position = position,
			 .size = info->per_task ? row.count->value : 0,
			 .serial = builder->rows.n,
			 .row = row,
		 });
	return builder->rows.n - 1;
}

static const char *keep_label(struct row_builder *builder, char *label)
{
	vec_push(&builder->result->labels, label);
	return label;
}

/* perf 7.3 names, orders and hides the default events in a way of its own. */
static bool has_defaults_of_7_3(const struct output_options *options)
{
	return options->dialect == PERF_7_3 && options->default_events;
}

static const char *name_in_7_3(const struct event_info *event)
{
	return name_is_event(event->name, "cycles") ? "cpu-cycles" : event->name;
}

static const char *label_in_7_3(struct row_builder *builder, const struct perf_row *row)
{
	const char *name = strstr(row->label, "cycles");

	if (!name || !name_is_event(row->count->event->name, "cycles"))
		return row->label;
	return keep_label(builder,
			  str_fmt("%.*scpu-%s", (int)(name - row->label), row->label, name));
}

/* By the PMU's type, which puts software first and then the big cores, and then by name. */
static bool precedes_in_7_3(const struct counter_info *a, const struct counter_info *b)
{
	uint32_t a_type = a->pmu ? a->pmu->type : PERF_TYPE_RAW;
	uint32_t b_type = b->pmu ? b->pmu->type : PERF_TYPE_RAW;

	return (ORDER(a_type, b_type) ?: strcmp(name_in_7_3(a->event), name_in_7_3(b->event))) < 0;
}

static size_t position_in_7_3(const struct plan_info *info, const struct counter_info *counter)
{
	size_t position = 0;

	vec_for_each(other, &info->counters)
		position += other->has_row && precedes_in_7_3(other, counter);
	return position;
}

/* A merged row is found by its event, since its first counter may be absent from the scope. */
static size_t *row_showing(const struct row_builder *builder, const struct counter_info *counter)
{
	return counter->event->merged_label ?
		       &builder->merged_row_of[counter->event->id] :
		       &builder->row_of[counter - builder->info->counters.at];
}

static void add_counts(struct row_builder *builder, const struct scope *scope)
{
	vec_for_each(total, &scope->totals)
		builder->total_of[total->event->id] = total;
	vec_for_each(count, &scope->counters) {
		const struct event_info *event = count->event;
		size_t *index = row_showing(builder, count->counter);
		struct perf_row row = { count, count->counter->label };

		if (event->merged_label)
			row = (struct perf_row){ builder->total_of[event->id],
						 event->merged_label };
		if (*index != NO_INDEX)
			continue;
		if (has_defaults_of_7_3(builder->options))
			row.label = label_in_7_3(builder, &row);
		*index = add_row(builder, row,
				 builder->position_of[count->counter - builder->info->counters.at]);
	}
}

/* Headings follow all counts. The big cores come first, since their PMU has the lowest type. */
static void add_heading(struct row_builder *builder, const struct count *times)
{
	const struct pmu *pmu = times->counter->pmu;
	struct perf_row row = { times, "TopdownL1", true };

	if (plan_info_is_hybrid(builder->info))
		row.label = keep_label(builder, str_fmt("%s (%s)", row.label, pmu->name));
	vec_for_each(metric, &times->scope->metrics)
		if (metric->info->pmu == pmu && metric->info->kind == METRIC_DEFAULT_TOPDOWN)
			vec_push(&row.metrics, metric);
	add_row(builder, row, builder->info->counters.n + pmu->type);
}

/* A merged row shows ratios of totals, and a core type's own only where there is no such ratio. */
static bool stands_beside_a_count(const struct metric_value *value)
{
	const struct metric_info *metric = value->info;

	if (value->why_not || metric->kind == METRIC_DEFAULT_TOPDOWN)
		return false;
	if (!metric->shown_on->event->merged_label || metric->shown_on->event->nr_counters == 1)
		return !metric->over_pmus;
	return !metric->pmu || metric->kind >= METRIC_PER_RUN ||
	       (metric->kind == METRIC_REQUESTED && !metric->holds_for_totals);
}

static void add_scope(struct row_builder *builder, const struct scope *scope)
{
	for (size_t i = 0; i < builder->info->counters.n; i++)
		builder->row_of[i] = NO_INDEX;
	for (size_t id = 0; id < builder->info->events.n; id++)
		builder->merged_row_of[id] = NO_INDEX;
	add_counts(builder, scope);
	vec_for_each(times, &scope->topdown_times)
		add_heading(builder, times);
	vec_for_each(metric, &scope->metrics) {
		size_t index = stands_beside_a_count(metric) ?
				       *row_showing(builder, metric->info->shown_on) :
				       NO_INDEX;

		if (index != NO_INDEX)
			vec_push(&builder->rows.at[index].row.metrics, metric);
	}
}

/* The rows of a core's `percore` events, once for each of its CPUs. */
static void add_siblings(struct row_builder *builder, const struct scope *core)
{
	cpuset_for_each(cpu, core->siblings) {
		size_t first = builder->rows.n;

		add_scope(builder, core);
		for (size_t i = first; i < builder->rows.n; i++) {
			struct repeated_count *repeat = mem_new(1, struct repeated_count);
			struct perf_row *row = &builder->rows.at[i].row;

			*repeat = (struct repeated_count){ *row->count, *core };
			repeat->count.scope = &repeat->scope;
			repeat->scope.level = TOPO_CPU;
			repeat->scope.cpu = cpu;
			place_name(TOPO_CPU, &(struct topo_id){ .id = cpu.nr },
				   repeat->scope.place);
			vec_push(&builder->result->repeats, repeat);
			row->count = &repeat->count;
			builder->rows.at[i].sibling = cpu.nr;
		}
	}
}

static int by_rank(const void *left, const void *right)
{
	const struct sortable_row *a = left, *b = right;

	if (a->place_rank != b->place_rank)
		return ORDER(a->place_rank, b->place_rank);
	if (a->subject_rank != b->subject_rank)
		return ORDER(a->subject_rank, b->subject_rank);
	if (a->position != b->position)
		return ORDER(a->position, b->position);
	return ORDER(b->size, a->size)		     ?:
		       ORDER(a->sibling, b->sibling) ?:
						       ORDER(a->serial, b->serial);
}

/* With every thread of the system as the target, most have nothing to show. */
static bool is_idle_thread(const struct plan_info *info, const struct count *count)
{
	return info->target == &target_every_task && count->scope->subject &&
	       count_has_value(count) && count->value == 0;
}

static bool is_hidden(const struct row_builder *builder, const struct perf_row *row)
{
	const struct output_options *options = builder->options;
	const struct count *count = row->count;

	if (is_idle_thread(builder->info, count))
		return true;
	if (row->heading)
		return false;
	if (count_status(count) == STATUS_NOT_SUPPORTED)
		return has_defaults_of_7_3(options) && !options->verbose &&
		       !name_is_event(count->event->name, "cycles");
	/* A 0 that may be wrong keeps its row, and so its mark. */
	return options->hide_zero && count->value == 0 && count->quality != QUALITY_INCOMPLETE;
}

struct perf_rows perf_rows_of(const struct report *report, const struct output_options *options)
{
	const struct plan_info *info = report->info;
	scoped_mem const struct count **total_of = mem_new(info->events.n, const struct count *);
	scoped_mem size_t *merged_row_of = mem_new(info->events.n, size_t);
	scoped_mem size_t *row_of = mem_new(info->counters.n, size_t);
	scoped_mem size_t *position_of = mem_new(info->counters.n, size_t);
	struct perf_rows rows = {};
	struct row_builder builder = { info,
				       options,
				       &rows,
				       position_of,
				       .total_of = total_of,
				       .merged_row_of = merged_row_of,
				       .row_of = row_of };

	for (size_t i = 0; i < info->counters.n; i++)
		position_of[i] = has_defaults_of_7_3(options) && info->counters.at[i].has_row ?
					 position_in_7_3(info, &info->counters.at[i]) :
					 i;
	vec_for_each(scope, &report->scopes) {
		bool same_place =
			scope > report->scopes.at && str_equal(scope->place, scope[-1].place);

		builder.place_rank += !same_place;
		/* The rows that have no subject stand among those of the first subject. */
		builder.subject_rank = same_place ? builder.subject_rank + !!scope[-1].subject : 0;
		if (scope->siblings && options->percore_show_thread)
			add_siblings(&builder, scope);
		else
			add_scope(&builder, scope);
	}
	vec_sort(&builder.rows, by_rank);
	vec_for_each(sorted, &builder.rows) {
		if (is_hidden(&builder, &sorted->row))
			vec_deinit(&sorted->row.metrics);
		else
			vec_push(&rows, sorted->row);
	}
	vec_deinit(&builder.rows);
	return rows;
}

void perf_rows_deinit(struct perf_rows *rows)
{
	vec_for_each(row, rows)
		vec_deinit(&row->metrics);
	vec_deinit(rows);
	strings_deinit(&rows->labels);
	vec_for_each(repeat, &rows->repeats)
		free(*repeat);
	vec_deinit(&rows->repeats);
}
