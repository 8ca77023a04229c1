// SPDX-License-Identifier: BSD-2-Clause
/* perf's view of a report: which rows merge, which metrics stand beside them, and in what order. */
#include "report/sums_private.h"

/* A line and its place in the order, most significant first. */
struct ranked {
	size_t rank[3];
	long double size; /* threads go by their counts, the largest first */
	size_t serial;
	struct line line;
};

struct event_rows {
	size_t nr_counters; /* that have rows */
	bool apart;
	const char *merged; /* the label of its one row, or NULL */
	/* In the present scope: */
	const struct count *total;
	size_t merged_line;
};

struct layout {
	struct report *report;
	struct event_rows *events;
	VEC(struct ranked) lines;
	/* In the present scope: */
	size_t *line_of; /* by counter */
	size_t site_rank, owner_rank;
};

static bool merges(const struct plan *plan, const struct counter *counter)
{
	const struct request *request = plan->request;

	if (request->level == TOPO_CPU || !counter->pmu)
		return false;
	if (counter->pmu->kind == PMU_CORE)
		return request->hybrid_merge && !counter->event->names_pmu &&
		       counter->event->encodings.n >= plan->machine->cores.n;
	return counter->event->encodings.n > 1;
}

static void choose_merges(struct layout *layout)
{
	const struct plan *plan = layout->report->plan;

	vec_for_each(counter, &plan->counters) {
		if (counter->hidden)
			continue;
		layout->events[counter->id].nr_counters++;
		layout->events[counter->id].apart |= !merges(plan, counter);
	}
	for (size_t id = 0; id < plan->events.n; id++) {
		if (layout->events[id].apart || !layout->events[id].nr_counters)
			continue;
		vec_push(&layout->report->labels,
			 event_label(&plan->events.at[id], NULL, plan->machine, false));
		layout->events[id].merged = layout->report->labels.at[layout->report->labels.n - 1];
	}
}

/* Units of the topology go first, then --for-each-cgroup's cgroups, then events. */
static size_t add_line(struct layout *layout, struct line line, size_t position)
{
	const struct request *request = layout->report->plan->request;
	struct ranked ranked = {
		.rank = { request->level == TOPO_CPU ? 0 : layout->site_rank,
			  request->selection.each_cgroup || request->selection.progs ?
				  layout->owner_rank :
				  0,
			  position },
		.size = request->selection.per_thread ? line.count->value : 0,
		.serial = layout->lines.n,
		.line = line,
	};

	vec_push(&layout->lines, ranked);
	return ranked.serial;
}

/* Where each of a report's lists stands: they all go scope by scope. */
struct cursor {
	size_t counter, total, metric, heading;
};

#define IN_SCOPE(list, i, wanted) ((i) < (list).n && (list).at[i].scope == (wanted))

static void add_rows(struct layout *layout, const struct scope *scope, struct cursor *at)
{
	const struct report *report = layout->report;

	for (; IN_SCOPE(report->totals, at->total, scope); at->total++) {
		const struct count *total = &report->totals.at[at->total];

		layout->events[total->id].total = total;
		layout->events[total->id].merged_line = NO_INDEX;
	}
	for (; IN_SCOPE(report->counters, at->counter, scope); at->counter++) {
		const struct count *count = &report->counters.at[at->counter];
		size_t index = count->counter - report->plan->counters.at;
		struct event_rows *event = &layout->events[count->id];

		if (event->merged && event->merged_line == NO_INDEX)
			event->merged_line = add_line(
				layout, (struct line){ event->total, event->merged }, index);
		layout->line_of[index] =
			event->merged ?
				event->merged_line :
				add_line(layout, (struct line){ count, count->counter->label },
					 index);
	}
}

/* After all rows, the big cores first, whose PMU has the lowest type. */
static void add_headings(struct layout *layout, const struct scope *scope, struct cursor *at)
{
	struct report *report = layout->report;
	const struct plan *plan = report->plan;

	for (; IN_SCOPE(report->headings, at->heading, scope); at->heading++) {
		const struct count *count = &report->headings.at[at->heading];
		const struct pmu *pmu = count->counter->pmu;
		size_t line;

		if (machine_is_hybrid(plan->machine))
			strings_addf(&report->labels, "TopdownL1 (%s)", pmu->name);
		else
			strings_addf(&report->labels, "TopdownL1");
		line = add_line(
			layout,
			(struct line){ count, report->labels.at[report->labels.n - 1], true },
			plan->counters.n + pmu->type);
		for (size_t i = at->metric; IN_SCOPE(report->metrics, i, scope); i++) {
			const struct metric_value *metric = &report->metrics.at[i];

			if (metric->pmu == pmu && metric->bound && metric->bound->by_default)
				vec_push(&layout->lines.at[line].line.metrics, metric);
		}
	}
}

/* A merged row shows ratios of totals, and a core type's own only where there is no such ratio. */
static bool stands_on_line(const struct layout *layout, const struct metric_value *metric)
{
	const struct bound_metric *bound = metric->bound;
	const struct event_rows *event;

	if (metric->why_not || (bound && bound->by_default))
		return false;
	event = &layout->events[layout->report->plan->counters.at[metric->host].id];
	if (!event->merged || event->nr_counters == 1)
		return !bound || !bound->over_pmus;
	return !metric->pmu || !bound || (bound->requested && !metric->formula->holds_for_totals);
}

/* A merged row may be there in a scope that its first counter is not in. */
static size_t line_of_host(const struct layout *layout, size_t host)
{
	const struct counter *counter = &layout->report->plan->counters.at[host];
	const struct event_rows *event = &layout->events[counter->id];

	return event->merged ? event->merged_line : layout->line_of[host];
}

static void add_scope(struct layout *layout, const struct scope *scope, struct cursor *at)
{
	const struct report *report = layout->report;

	for (size_t i = 0; i < report->plan->counters.n; i++)
		layout->line_of[i] = NO_INDEX;
	add_rows(layout, scope, at);
	add_headings(layout, scope, at);
	for (; IN_SCOPE(report->metrics, at->metric, scope); at->metric++) {
		const struct metric_value *metric = &report->metrics.at[at->metric];

		if (stands_on_line(layout, metric) &&
		    line_of_host(layout, metric->host) != NO_INDEX)
			vec_push(&layout->lines.at[line_of_host(layout, metric->host)].line.metrics,
				 metric);
	}
}

static int by_rank(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	for (size_t i = 0; i < ARRAY_SIZE(a->rank); i++)
		if (a->rank[i] != b->rank[i])
			return ORDER(a->rank[i], b->rank[i]);
	return ORDER(b->size, a->size) ?: ORDER(a->serial, b->serial);
}

/* With every thread of the system as the target, most have nothing to show. */
static bool is_idle_thread(const struct report *report, const struct count *count)
{
	return report->plan->target == &target_every_task && count->scope->subject &&
	       count->has_value && count->value == 0;
}

void report_add_lines(struct report *report)
{
	const struct plan *plan = report->plan;
	scoped_mem struct event_rows *events = mem_new(plan->events.n, struct event_rows);
	scoped_mem size_t *line_of = mem_new(plan->counters.n, size_t);
	struct layout layout = { report, events, .line_of = line_of };
	struct cursor at = {};

	choose_merges(&layout);
	/* Scopes go site by site, nobody first. Rows that have no subject stand with the first
	 * one's. */
	vec_for_each(scope, &report->scopes) {
		bool same_site = scope > report->scopes.at && scope->level == scope[-1].level &&
				 !memcmp(&scope->place, &scope[-1].place, sizeof(scope->place));

		layout.site_rank += !same_site;
		layout.owner_rank = same_site ? layout.owner_rank + !!scope[-1].subject : 0;
		add_scope(&layout, scope, &at);
	}
	vec_sort(&layout.lines, by_rank);
	vec_for_each(ranked, &layout.lines) {
		if (is_idle_thread(report, ranked->line.count))
			vec_deinit(&ranked->line.metrics);
		else
			vec_push(&report->lines, ranked->line);
	}
	vec_deinit(&layout.lines);
}
