// SPDX-License-Identifier: BSD-2-Clause
#include "output/perf/metric_columns.h"

#include <math.h>
#include <sys/param.h>

#include "output/perf/row.h"
#include "util/lookup.h"

/* A metric that gets a column, and the title that it has so far. */
struct column_title {
	const struct metric_info *metric;
	const struct pmu *pmu; /* NULL where each row has one core type anyway */
	char *title;
	bool clashes;
};

struct column_titles {
	VEC_FIELDS(struct column_title);
};

/* Whether it is one PMU's, and there is a version over all PMUs. */
static bool has_merged_version(const struct plan_info *info, const struct metric_info *metric)
{
	vec_for_each(other, &info->metrics)
		if (other->over_pmus && !metric->over_pmus &&
		    other->shown_on->event == metric->shown_on->event &&
		    str_equal(other->name, metric->name))
			return true;
	return false;
}

static bool has_requested_metric(const struct plan_info *info)
{
	vec_for_each(metric, &info->metrics)
		if (metric->kind == METRIC_REQUESTED)
			return true;
	return false;
}

static bool has_column(const struct output_ctx *ctx, const struct metric_info *metric, bool topdown)
{
	const struct plan_info *info = ctx->info;

	if (!metric->shown_on || metric_is_extra(metric) || (metric->topdown_level && !topdown))
		return false;
	if (info->merging == MERGING_ON ? has_merged_version(info, metric) : metric->over_pmus)
		return false;
	if (speaks_7_3(ctx) && metric->kind == METRIC_RATIO && has_requested_metric(info))
		return false;
	if (speaks_7_3(ctx) && ratio_in_7_3(metric))
		return true;
	/* perf 6.12 leaves out the ratios that depend on how long the run took. */
	return metric->kind == METRIC_REQUESTED ||
	       (metric->style != STYLE_RATE && metric->style != STYLE_UTILIZATION);
}

static struct column_title candidate_new(const struct output_ctx *ctx,
					 const struct metric_info *metric)
{
	const struct plan_info *info = ctx->info;
	scoped(ratio) struct ratio ratio = dialect_ratio(ctx, metric, 0);
	const struct counter_info *counter = metric->shown_on;
	struct column_title candidate = { metric, info->level < TOPO_CORE ? metric->pmu : NULL };

	if (metric->style == STYLE_MISS_RATE && !(speaks_7_3(ctx) && ratio_in_7_3(metric)))
		candidate.title = str_fmt(
			"%s %s", candidate.pmu ? counter->label : counter->event->name, ratio.text);
	else
		candidate.title = str_fmt("%s%s", ratio.text, metric->user_only ? ":u" : "");
	return candidate;
}

/* Whether one row could need two cells under one title. */
static bool clash(const struct column_title *a, const struct column_title *b)
{
	const struct pmu *a_pmu = a->metric->pmu, *b_pmu = b->metric->pmu;
	bool in_other_rows = !a->pmu && !b->pmu && a_pmu && b_pmu && a_pmu != b_pmu &&
			     a_pmu->kind == PMU_CORE && b_pmu->kind == PMU_CORE;

	return !in_other_rows && str_equal(a->title, b->title) &&
	       str_equal(a->metric->shown_on->cgroup, b->metric->shown_on->cgroup);
}

static const char *name_of_pmu(const struct column_title *candidate)
{
	return pmu_name(candidate->pmu);
}

static const char *name_of_event(const struct column_title *candidate)
{
	return candidate->metric->shown_on->event->name;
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
	struct metric_columns columns = { .info = ctx->info };
	scoped(lookup) struct lookup known = {};
	struct column_titles candidates = {};

	vec_for_each(metric, &ctx->info->metrics) {
		vec_push(&columns.column_of, NO_INDEX);
		if (has_column(ctx, metric, topdown))
			vec_push(&candidates, candidate_new(ctx, metric));
	}
	qualify(&candidates, name_of_pmu);
	qualify(&candidates, name_of_event);
	number_repeats(&candidates);
	vec_for_each(candidate, &candidates) {
		size_t column = lookup_add(&known, candidate->title, strlen(candidate->title),
					   columns.titles.n);

		columns.column_of.at[candidate->metric - ctx->info->metrics.at] = column;
		if (column == columns.titles.n)
			vec_push(&columns.titles, take_ptr(&candidate->title));
		free(candidate->title);
	}
	vec_deinit(&candidates);
	columns.cells = mem_new(columns.titles.n, const struct metric_value *);
	return columns;
}

void drop_metric_columns(struct metric_columns *columns)
{
	strings_deinit(&columns->titles);
	vec_deinit(&columns->column_of);
	free(take_ptr(&columns->cells));
}

int metric_columns_fill(struct metric_columns *columns, const struct scope *scope)
{
	int nr_cpus = 0;

	memset(columns->cells, 0, columns->titles.n * sizeof(*columns->cells));
	vec_for_each(metric, &scope->metrics) {
		size_t column = columns->column_of.at[metric->info - columns->info->metrics.at];

		if (column != NO_INDEX && !isnan(metric->value))
			columns->cells[column] = metric;
	}
	vec_for_each(total, &scope->totals)
		nr_cpus = MAX(nr_cpus, total->nr_cpus);
	return nr_cpus;
}
