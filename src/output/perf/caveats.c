// SPDX-License-Identifier: BSD-2-Clause
#include "output/perf/caveats.h"

#include <sys/param.h>

#define NAMES_IN_A_WARNING 4

/* Metrics that have the same trouble for the same reason, and so share a line. */
struct complaint {
	const char *trouble, *why;
	const struct pmu *pmu;
	struct strings names;
};

struct complaints {
	VEC_FIELDS(struct complaint);
};

static void complain(struct complaints *all, const struct metric_value *metric, const char *trouble,
		     const char *why)
{
	struct complaint *same = NULL;

	vec_for_each(complaint, all)
		if (complaint->pmu == metric->info->pmu && str_equal(complaint->why, why))
			same = complaint;
	if (!same) {
		same = vec_add(all);
		*same = (struct complaint){ trouble, why, metric->info->pmu };
	}
	if (!strings_has(&same->names, metric->info->name))
		vec_push(&same->names, str_dup(metric->info->name));
}

static char *name_some(const struct strings *names)
{
	struct strings first = { .at = names->at, .n = MIN(names->n, NAMES_IN_A_WARNING) };
	char *text = strings_join(&first, ", ");

	if (first.n < names->n)
		str_replace(&text, str_fmt("%s and %zu more", text, names->n - first.n));
	return text;
}

static bool is_on_a_row(const struct output_ctx *ctx, const struct metric_value *metric)
{
	return !metric_is_extra(metric->info) &&
	       (!metric->info->over_pmus || ctx->info->merging == MERGING_ON);
}

/* Whether the metric can have only one row, so that no other row may have a value for it. */
static bool has_one_answer(const struct output_ctx *ctx, const struct metric_value *metric)
{
	return !metric->info->shown_on || (ctx->report->scopes.n == 1 && !ctx->options->intervals);
}

static void add_metric_caveats(const struct output_ctx *ctx, enum perf_format format)
{
	struct complaints all = {};

	vec_for_each(metric, &ctx->report->metrics) {
		if (!is_on_a_row(ctx, metric))
			continue;
		if (metric->why_not)
			complain(&all, metric,
				 has_one_answer(ctx, metric) ? "no value" : "no value in some rows",
				 metric->why_not);
		else if (metric->apart && format != PERF_TEXT &&
			 (ctx->options->metric_only || row_shows(ctx, format, metric)))
			complain(&all, metric, "inexact value",
				 "the events were not counted over the same time");
	}
	vec_for_each(complaint, &all) {
		scoped_mem char *names = name_some(&complaint->names);

		strings_addf(ctx->caveats, "%s%s%s for %s: %s", complaint->trouble,
			     complaint->pmu ? " on " : "", pmu_name(complaint->pmu) ?: "", names,
			     complaint->why);
		strings_deinit(&complaint->names);
	}
	vec_deinit(&all);
}

/* A script that adds up an event's rows gets the total that the footer would have marked. */
static void add_total_caveats(const struct output_ctx *ctx)
{
	vec_for_each(total, &ctx->report->totals)
		if (total->parts != PARTS_ALL && !row_mark(total) && !total->event->merged_label)
			strings_add_once(
				ctx->caveats,
				"the sum of the rows of %s is incomplete: one of its PMUs has no value",
				total->event->name);
}

void add_perf_caveats(const struct output_ctx *ctx, enum perf_format format,
		      const struct perf_rows *rows)
{
	add_metric_caveats(ctx, format);
	if (format == PERF_TEXT && ctx->options->as_perf && !ctx->options->metric_only)
		add_total_caveats(ctx);
	if (format == PERF_TEXT)
		return;
	vec_for_each(row, rows)
		if (row->count->parts != PARTS_ALL && !row_mark(row->count))
			strings_add_once(ctx->caveats,
					 "%s is incomplete: one of its PMUs has no value",
					 row->label);
	if (ctx->info->calls_of)
		strings_addf(
			ctx->caveats,
			"-x and -j have no field for calls: use --format=csv or --format=json");
	if (ctx->info->target->has_runs)
		strings_addf(
			ctx->caveats,
			"-x and -j have no field for a program's runs: use text or --format=json");
}
