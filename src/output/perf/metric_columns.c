// SPDX-License-Identifier: BSD-2-Clause
#include "output/perf/metric_columns.h"

#include <math.h>
#include <sys/param.h>

#include "output/perf/row.h"
#include "util/lookup.h"

/* A metric that is looking for a title of its own. */
struct claim {
	const struct bound_metric *bound;
	const struct counter *host;
	const struct pmu *pmu; /* NULL where each row has one core type anyway */
	char *title;
	bool clashes;
};

struct claims {
	VEC_FIELDS(struct claim);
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

static bool has_column(const struct page *page, const struct bound_metric *bound, bool topdown)
{
	const struct formula *formula = bound->formula;

	if (bound->host == NO_INDEX || bound->extra || (formula->topdown_level && !topdown))
		return false;
	if (rows_are_merged(page) ? has_merged_version(page->plan, bound) : bound->over_pmus)
		return false;
	return bound->requested ||
	       (formula->style != STYLE_RATE && !str_equal(formula->unit, "CPUs utilized"));
}

static struct claim claim_new(const struct page *page, const struct bound_metric *bound)
{
	scoped(ratio) struct ratio ratio = ratio_of(bound->formula, 0);
	struct claim claim = { .bound = bound, .host = &page->plan->counters.at[bound->host] };

	if (page->request->level < TOPO_CORE)
		claim.pmu = bound->pmu;
	if (str_after(ratio.text, "of all"))
		claim.title =
			str_fmt("%s %s", claim.pmu ? claim.host->label : claim.host->event->name,
				ratio.text);
	else
		claim.title = str_fmt("%s%s", ratio.text,
				      metric_is_user_only(page->plan, bound) ? ":u" : "");
	return claim;
}

/* Whether one row could need two cells under one title. */
static bool clash(const struct claim *a, const struct claim *b)
{
	const struct pmu *a_pmu = a->bound->pmu, *b_pmu = b->bound->pmu;
	bool in_other_rows = !a->pmu && !b->pmu && a_pmu && b_pmu && a_pmu != b_pmu &&
			     a_pmu->kind == PMU_CORE && b_pmu->kind == PMU_CORE;

	return !in_other_rows && str_equal(a->title, b->title) &&
	       str_equal(a->host->cgroup, b->host->cgroup);
}

static const char *name_of_pmu(const struct claim *claim)
{
	return pmu_name(claim->pmu);
}

static const char *name_of_event(const struct claim *claim)
{
	return claim->host->event->name;
}

/* Where it tells clashing metrics apart, add a name to their titles: "GHz (cpu_atom)". */
static void qualify(struct claims *claims, const char *(*name)(const struct claim *))
{
	vec_for_each(claim, claims) {
		claim->clashes = false;
		vec_for_each(other, claims)
			if (!str_equal(name(claim), name(other)) && clash(claim, other))
				claim->clashes = true;
	}
	vec_for_each(claim, claims)
		if (claim->clashes && name(claim))
			str_replace(&claim->title, str_fmt("%s (%s)", claim->title, name(claim)));
}

static bool clashes_with_earlier(const struct claims *claims, const struct claim *claim)
{
	for (const struct claim *other = claims->at; other < claim; other++)
		if (clash(claim, other))
			return true;
	return false;
}

/* The same event was asked for twice: "GHz #2". */
static void number_repeats(struct claims *claims)
{
	vec_for_each(claim, claims) {
		scoped_mem char *base = str_dup(claim->title);

		for (int n = 2; clashes_with_earlier(claims, claim); n++)
			str_replace(&claim->title, str_fmt("%s #%d", base, n));
	}
}

struct grid grid_new(const struct page *page, bool topdown)
{
	struct grid grid = { .plan = page->plan };
	scoped(lookup) struct lookup columns = {};
	struct claims claims = {};

	vec_for_each(bound, &page->plan->metrics) {
		vec_push(&grid.column_of, NO_INDEX);
		if (has_column(page, bound, topdown))
			vec_push(&claims, claim_new(page, bound));
	}
	qualify(&claims, name_of_pmu);
	qualify(&claims, name_of_event);
	number_repeats(&claims);
	vec_for_each(claim, &claims) {
		size_t column =
			lookup_add(&columns, claim->title, strlen(claim->title), grid.titles.n);

		grid.column_of.at[claim->bound - page->plan->metrics.at] = column;
		if (column == grid.titles.n)
			vec_push(&grid.titles, take_ptr(&claim->title));
		free(claim->title);
	}
	vec_deinit(&claims);
	grid.cells = mem_new(grid.titles.n, const struct metric_value *);
	return grid;
}

void grid_deinit(struct grid *grid)
{
	strings_deinit(&grid->titles);
	vec_deinit(&grid->column_of);
	free(take_ptr(&grid->cells));
}

int grid_fill(struct grid *grid, const struct section *section)
{
	int nr_cpus = 0;

	memset(grid->cells, 0, grid->titles.n * sizeof(*grid->cells));
	vec_for_each(metric, &section->metrics) {
		size_t column = NO_INDEX;

		if (metric->bound && !isnan(metric->value))
			column = grid->column_of.at[metric->bound - grid->plan->metrics.at];
		if (column != NO_INDEX)
			grid->cells[column] = metric;
	}
	vec_for_each(total, &section->totals)
		nr_cpus = MAX(nr_cpus, total->nr_cpus);
	return nr_cpus;
}
