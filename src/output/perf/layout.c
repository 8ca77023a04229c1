// SPDX-License-Identifier: BSD-2-Clause
#include "output/perf/layout.h"

/* A row, and the keys that it is sorted by, the most significant first. */
struct sortable_row {
	size_t place_rank, subject_rank, position;
	long double size; /* Threads go by their counts, the largest first. */
	size_t serial;
	struct perf_row row;
};

struct row_builder {
	const struct plan_info *info;
	struct strings *headings;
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
			 .size = info->per_thread ? row.count->value : 0,
			 .serial = builder->rows.n,
			 .row = row,
		 });
	return builder->rows.n - 1;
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
		if (*index == NO_INDEX)
			*index = add_row(builder, row, count->counter - builder->info->counters.at);
	}
}

/* Headings follow all counts. The big cores come first, since their PMU has the lowest type. */
static void add_heading(struct row_builder *builder, const struct count *times)
{
	const struct pmu *pmu = times->counter->pmu;
	struct perf_row row = { times, "TopdownL1", true };

	if (plan_info_is_hybrid(builder->info)) {
		strings_addf(builder->headings, "%s (%s)", row.label, pmu->name);
		row.label = builder->headings->at[builder->headings->n - 1];
	}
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
	return !metric->pmu || metric->kind == METRIC_PER_RUN ||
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

static int by_rank(const void *left, const void *right)
{
	const struct sortable_row *a = left, *b = right;

	if (a->place_rank != b->place_rank)
		return ORDER(a->place_rank, b->place_rank);
	if (a->subject_rank != b->subject_rank)
		return ORDER(a->subject_rank, b->subject_rank);
	if (a->position != b->position)
		return ORDER(a->position, b->position);
	return ORDER(b->size, a->size) ?: ORDER(a->serial, b->serial);
}

/* With every thread of the system as the target, most have nothing to show. */
static bool is_idle_thread(const struct plan_info *info, const struct count *count)
{
	return info->target == &target_every_task && count->scope->subject &&
	       count_has_value(count) && count->value == 0;
}

struct perf_rows perf_rows_of(const struct report *report)
{
	const struct plan_info *info = report->info;
	scoped_mem const struct count **total_of = mem_new(info->events.n, const struct count *);
	scoped_mem size_t *merged_row_of = mem_new(info->events.n, size_t);
	scoped_mem size_t *row_of = mem_new(info->counters.n, size_t);
	struct perf_rows rows = {};
	struct row_builder builder = { info, &rows.headings, .total_of = total_of,
				       .merged_row_of = merged_row_of, .row_of = row_of };

	vec_for_each(scope, &report->scopes) {
		bool same_place =
			scope > report->scopes.at && str_equal(scope->place, scope[-1].place);

		builder.place_rank += !same_place;
		/* The rows that have no subject stand among those of the first subject. */
		builder.subject_rank = same_place ? builder.subject_rank + !!scope[-1].subject : 0;
		add_scope(&builder, scope);
	}
	vec_sort(&builder.rows, by_rank);
	vec_for_each(sorted, &builder.rows) {
		if (is_idle_thread(info, sorted->row.count))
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
	strings_deinit(&rows->headings);
}
