// SPDX-License-Identifier: BSD-2-Clause
#include "output/perf/metric_columns.h"

#include <math.h>
#include <sys/param.h>

#include "output/perf/row.h"
#include "util/lookup.h"

/* A metric that is looking for a title of its own. */
struct column_title {
	const struct bound_metric *bound;
	const struct counter *host;
	const struct pmu *pmu; /* NULL where each row has one core type anyway */
	char *title;
	bool clashes;
};

struct column_titles {
	VEC_FIELDS(struct column_title);
};

/* Whether it is one PMU's, and there is a version over all PMUs. */
static bool has_merged_version(const struct plan *plan, const struct bound_metric *bound)
{
	vec_for_each(other, &plan->metrics)
		if (other->over_pmus && !bound->over_pmus &&
		    plan->counters.at[other->host].id == plan->counters.at[bound->host].id &&
		    str_equal(other->formula->name, bound->formula->name))
			return true;
	return false;
}

static bool has_column(const struct output_ctx *ctx, const struct bound_metric *bound, bool topdown)
{
	const struct formula *formula = bound->formula;

	if (bound->host == NO_INDEX || bound->extra || (formula->topdown_level && !topdown))
		return false;
	if (rows_are_merged(ctx) ? has_merged_version(ctx->plan, bound) : bound->over_pmus)
		return false;
	return bound->requested ||
	       (formula->style != STYLE_RATE && !str_equal(formula->unit, "CPUs utilized"));
}

static struct column_title candidate_new(const struct output_ctx *ctx,
					 const struct bound_metric *bound)
{
	scoped(ratio) struct ratio ratio = ratio_of(bound->formula, 0);
	struct column_title candidate = { .bound = bound,
					  .host = &ctx->plan->counters.at[bound->host] };

	if (ctx->request->level < TOPO_CORE)
		candidate.pmu = bound->pmu;
	if (str_after(ratio.text, "of all"))
		candidate.title =
			str_fmt("%s %s",
				candidate.pmu ? candidate.host->label : candidate.host->event->name,
				ratio.text);
	else
		candidate.title = str_fmt("%s%s", ratio.text,
					  metric_is_user_only(ctx->plan, bound) ? ":u" : "");
	return candidate;
}

/* Whether one row could need two cells under one title. */
static bool clash(const struct column_title *a, const struct column_title *b)
{
	const struct pmu *a_pmu = a->bound->pmu, *b_pmu = b->bound->pmu;
	bool in_other_rows = !a->pmu && !b->pmu && a_pmu && b_pmu && a_pmu != b_pmu &&
			     a_pmu->kind == PMU_CORE && b_pmu->kind == PMU_CORE;

	return !in_other_rows && str_equal(a->title, b->title) &&
	       str_equal(a->host->cgroup, b->host->cgroup);
}

static const char *name_of_pmu(const struct column_title *candidate)
{
	return pmu_name(candidate->pmu);
}

static const char *name_of_event(const struct column_title *candidate)
{
	return candidate->host->event->name;
}

/* Where it tells clashing metrics apart, add a name to their titles: "GHz (cpu_atom)". */
static void qualify(struct column_titles *candidates,
		    const char *(*name)(const struct column_title *))
{
	vec_for_each(candidate, candidates) {
		candidate->clashes = false;
		vec_for_each(other, candidates)
			if (!str_equal(name(candidate), name(other)) && clash(candidate, other))
				candidate->clashes = true;
	}
	vec_for_each(candidate, candidates)
		if (candidate->clashes && name(candidate))
			str_replace(&candidate->title,
				    str_fmt("%s (%s)", candidate->title, name(candidate)));
}

static bool clashes_with_earlier(const struct column_titles *candidates,
				 const struct column_title *candidate)
{
	for (const struct column_title *other = candidates->at; other < candidate; other++)
		if (clash(candidate, other))
			return true;
	return false;
}

/* The same event was asked for twice: "GHz #2". */
static void number_repeats(struct column_titles *candidates)
{
	vec_for_each(candidate, candidates) {
		scoped_mem char *base = str_dup(candidate->title);

		for (int n = 2; clashes_with_earlier(candidates, candidate); n++)
			str_replace(&candidate->title, str_fmt("%s #%d", base, n));
	}
}

struct metric_columns metric_columns_new(const struct output_ctx *ctx, bool topdown)
{
	struct metric_columns columns = { .plan = ctx->plan };
	scoped(lookup) struct lookup known = {};
	struct column_titles candidates = {};

	vec_for_each(bound, &ctx->plan->metrics) {
		vec_push(&columns.column_of, NO_INDEX);
		if (has_column(ctx, bound, topdown))
			vec_push(&candidates, candidate_new(ctx, bound));
	}
	qualify(&candidates, name_of_pmu);
	qualify(&candidates, name_of_event);
	number_repeats(&candidates);
	vec_for_each(candidate, &candidates) {
		size_t column = lookup_add(&known, candidate->title, strlen(candidate->title),
					   columns.titles.n);

		columns.column_of.at[candidate->bound - ctx->plan->metrics.at] = column;
		if (column == columns.titles.n)
			vec_push(&columns.titles, take_ptr(&candidate->title));
		free(candidate->title);
	}
	vec_deinit(&candidates);
	columns.cells = mem_new(columns.titles.n, const struct metric_value *);
	return columns;
}

void metric_columns_deinit(struct metric_columns *columns)
{
	strings_deinit(&columns->titles);
	vec_deinit(&columns->column_of);
	free(take_ptr(&columns->cells));
}

int metric_columns_fill(struct metric_columns *columns, const struct section *section)
{
	int nr_cpus = 0;

	memset(columns->cells, 0, columns->titles.n * sizeof(*columns->cells));
	vec_for_each(metric, &section->metrics) {
		size_t column = NO_INDEX;

		if (metric->bound && !isnan(metric->value))
			column = columns->column_of.at[metric->bound - columns->plan->metrics.at];
		if (column != NO_INDEX)
			columns->cells[column] = metric;
	}
	vec_for_each(total, &section->totals)
		nr_cpus = MAX(nr_cpus, total->nr_cpus);
	return nr_cpus;
}
