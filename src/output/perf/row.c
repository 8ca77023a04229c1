// SPDX-License-Identifier: BSD-2-Clause
#include "output/perf/row.h"

#include <sys/param.h>

#define NAMES_IN_A_WARNING 4

const char *row_mark(const struct count *count)
{
	static const char *const marks[] = {
		[STATUS_NOT_SUPPORTED] = "<not supported>",
		[STATUS_NOT_COUNTED] = "<not counted>",
	};

	return marks[count->status];
}

const char *quality_mark(enum quality quality)
{
	static const char *const marks[] = {
		[QUALITY_EXACT] = "",
		[QUALITY_ESTIMATED] = "(estimated)",
		[QUALITY_INCOMPLETE] = "(incomplete)",
	};

	return marks[quality];
}

const char *metric_mark(const struct metric_value *metric)
{
	return metric->quality == QUALITY_ESTIMATED && metric->apart ?
		       "(inexact)" :
		       quality_mark(metric->quality);
}

long double row_running_percent(const struct count *count)
{
	if (count->running_ns >= count->enabled_ns)
		return 100;
	return 100.0L * count->running_ns / count->enabled_ns;
}

/* Each place has a scope for each subject, so the first two tell. */
static bool has_several_subjects(const struct report *report)
{
	const struct subject *first = NULL;

	vec_for_each(scope, &report->scopes) {
		if (first && scope->subject)
			return scope->subject != first;
		first = first ?: scope->subject;
	}
	return false;
}

bool rows_have_owners(const struct output_ctx *ctx)
{
	return ctx->request->selection.per_thread ||
	       (ctx->plan->target == &target_progs && has_several_subjects(ctx->report));
}

const struct subject *row_owner(const struct output_ctx *ctx, const struct scope *scope)
{
	const struct subject *subject = scope->subject;

	return subject && subject->target != &target_cgroups && rows_have_owners(ctx) ? subject :
											NULL;
}

bool rows_have_cpus(const struct output_ctx *ctx)
{
	return ctx->request->level != TOPO_MACHINE && ctx->request->level != TOPO_CPU;
}

bool rows_have_cgroups(const struct output_ctx *ctx)
{
	return ctx->request->cgroups.n || ctx->request->selection.each_cgroup;
}

bool rows_have_noise(const struct output_ctx *ctx)
{
	return ctx->options->repeats || is_repeated(ctx->report);
}

bool rows_are_merged(const struct output_ctx *ctx)
{
	return ctx->request->hybrid_merge && ctx->request->level != TOPO_CPU;
}

const char *row_cgroup(const struct scope *scope)
{
	return scope->subject && scope->subject->target == &target_cgroups ? scope->subject->name :
									     "";
}

static struct ratio rate(double value, const char *unit)
{
	static const char *const prefixes[] = { "", "K", "M", "G" };
	scoped(buffer) struct buffer text = {};
	size_t step = 0;

	for (; value > 1000 && step + 1 < ARRAY_SIZE(prefixes); step++)
		value /= 1000;
	put(&text, prefixes[step]);
	put(&text, unit);
	return (struct ratio){ value, 3, "", buffer_take(&text, NULL) };
}

struct ratio ratio_of(const struct formula *formula, double value)
{
	const char *unit = formula->unit;

	switch (formula->style) {
	case STYLE_THREE_PLACES:
		return (struct ratio){ value, 3, "", str_dup(unit) };
	case STYLE_TWO_PLACES:
		return (struct ratio){ value, 2, " ", str_dup(unit) };
	case STYLE_PERCENT:
		return (struct ratio){ value, 2, "%", str_dup(str_after(unit, "% ") ?: unit) };
	case STYLE_RATE:
		return rate(value, unit);
	case STYLE_NAMED:
		break;
	}
	if (!*unit)
		return (struct ratio){ value, 2, "", str_dup(formula->name) };
	return (struct ratio){ value, 1, "", str_fmt("%s  %s", unit, formula->name) };
}

struct ratio row_ratio(const struct line *line, const struct metric_value *metric)
{
	struct ratio ratio = ratio_of(metric->formula, metric->value);
	const struct count *count = line->count;

	if (!count->counter && metric->pmu && !metric->formula->holds_for_totals &&
	    count->event->encodings.n > 1)
		str_replace(&ratio.text, str_fmt("%s (%s)", ratio.text, metric->pmu->name));
	return ratio;
}

bool row_shows(const struct output_ctx *ctx, const struct metric_value *metric)
{
	enum format format = ctx->options->format;

	if (metric->extra && format != FORMAT_TEXT)
		return false;
	return metric->value != 0 || metric->formula->style != STYLE_PERCENT ||
	       format == FORMAT_PERF_JSON;
}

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
		if (complaint->pmu == metric->pmu && str_equal(complaint->why, why))
			same = complaint;
	if (!same) {
		same = vec_add(all);
		*same = (struct complaint){ trouble, why, metric->pmu };
	}
	if (!strings_has(&same->names, metric->formula->name))
		vec_push(&same->names, str_dup(metric->formula->name));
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
	return !metric->extra && (!metric->bound->over_pmus || rows_are_merged(ctx));
}

static bool has_one_answer(const struct output_ctx *ctx, const struct metric_value *metric)
{
	return metric->host == NO_INDEX || (ctx->report->scopes.n == 1 && !ctx->options->intervals);
}

static void add_metric_caveats(const struct output_ctx *ctx, struct strings *caveats)
{
	struct complaints all = {};

	vec_for_each(metric, &ctx->report->metrics) {
		if (!is_on_a_row(ctx, metric))
			continue;
		if (metric->why_not)
			complain(&all, metric,
				 has_one_answer(ctx, metric) ? "no value" : "no value in some rows",
				 metric->why_not);
		else if (metric->apart && ctx->options->format != FORMAT_TEXT)
			complain(&all, metric, "inexact value",
				 "the events were not counted over the same time");
	}
	vec_for_each(complaint, &all) {
		scoped_mem char *names = name_some(&complaint->names);

		strings_addf(caveats, "%s%s%s for %s: %s", complaint->trouble,
			     complaint->pmu ? " on " : "", pmu_name(complaint->pmu) ?: "", names,
			     complaint->why);
		strings_deinit(&complaint->names);
	}
	vec_deinit(&all);
}

void row_caveats(const struct output_ctx *ctx, struct strings *caveats)
{
	const struct report *report = ctx->report;

	add_metric_caveats(ctx, caveats);
	if (ctx->options->format == FORMAT_TEXT)
		return;
	vec_for_each(line, &report->lines)
		if (line->count->lacks_part && !row_mark(line->count))
			strings_add_once(caveats, "%s is incomplete: one of its PMUs has no value",
					 line->label);
	if (ctx->plan->target == &target_progs)
		strings_addf(
			caveats,
			"-x and -j have no field for a program's runs: use text or --format=json");
}
