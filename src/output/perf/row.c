// SPDX-License-Identifier: BSD-2-Clause
#include "output/perf/row.h"

#define TITLES_EVERY 26 /* reports */

bool titles_are_due(const struct output_ctx *ctx)
{
	return ctx->options->interval_clear || ctx->nr_earlier % TITLES_EVERY == 0;
}

const char *row_mark(const struct count *count)
{
	static const char *const marks[NR_STATUSES] = {
		[STATUS_NOT_SUPPORTED] = "<not supported>",
		[STATUS_NOT_COUNTED] = "<not counted>",
	};

	return marks[count_status(count)];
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

/* Each place has a scope for every subject, so it is enough to compare the first two. */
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

bool rows_have_subjects(const struct output_ctx *ctx)
{
	return ctx->info->per_task || ctx->info->calls_of ||
	       (ctx->info->target == &target_progs && has_several_subjects(ctx->report));
}

const struct subject *row_subject(const struct output_ctx *ctx, const struct scope *scope)
{
	const struct subject *subject = scope->subject;

	return subject && subject->target != &target_cgroups && rows_have_subjects(ctx) ? subject :
											  NULL;
}

bool rows_have_cpus(const struct output_ctx *ctx)
{
	return ctx->info->level != TOPO_MACHINE && ctx->info->level != TOPO_CPU;
}

const char *cpus_title(const struct output_ctx *ctx)
{
	return speaks_7_3(ctx) ? "ctrs" : "cpus";
}

bool rows_have_noise(const struct output_ctx *ctx)
{
	return ctx->options->repeats || report_is_repeated(ctx->report);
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

static struct ratio named_ratio(const char *name, const char *unit, double value)
{
	if (!*unit)
		return (struct ratio){ value, 2, "", str_dup(name) };
	return (struct ratio){ value, 1, "", str_fmt("%s  %s", unit, name) };
}

struct ratio ratio_of(const struct metric_info *info, double value)
{
	const char *unit = info->unit;

	switch (info->style) {
	case STYLE_THREE_PLACES:
	case STYLE_UTILIZATION:
		return (struct ratio){ value, 3, "", str_dup(unit) };
	case STYLE_TWO_PLACES:
		return (struct ratio){ value, 2, " ", str_dup(unit) };
	case STYLE_PERCENT:
	case STYLE_MISS_RATE:
		return (struct ratio){ value, 2, "%", str_dup(str_after(unit, "% ") ?: unit) };
	case STYLE_RATE:
		return rate(value, unit);
	case STYLE_NAMED:
		break;
	}
	return named_ratio(info->name, unit, value);
}

struct ratio dialect_ratio(const struct output_ctx *ctx, const struct metric_info *info,
			   double value)
{
	const struct ratio_as_metric *as = speaks_7_3(ctx) ? ratio_in_7_3(info) : NULL;
	struct ratio ratio;

	if (!as)
		return ratio_of(info, value);
	ratio = named_ratio(as->name, as->unit, value * as->scale);
	if (as->good_to > 0)
		ratio.verdict =
			ratio.value >= as->good_from && ratio.value <= as->good_to ? "good" : "bad";
	return ratio;
}

struct ratio row_ratio(const struct output_ctx *ctx, const struct perf_row *row,
		       const struct metric_value *metric)
{
	struct ratio ratio = dialect_ratio(ctx, metric->info, metric->value);
	const struct count *count = row->count;

	if (!count->counter && metric->info->pmu && !metric->info->holds_for_totals &&
	    count->event->has_several_pmus)
		str_replace(&ratio.text, str_fmt("%s (%s)", ratio.text, metric->info->pmu->name));
	return ratio;
}

bool row_shows(const struct output_ctx *ctx, enum perf_format format,
	       const struct metric_value *metric)
{
	if (metric_is_extra(metric->info) &&
	    (format != PERF_TEXT || ctx->options->as_perf || speaks_7_3(ctx)))
		return false;
	/* A warning would break a script for the sake of a value that it never asked for. */
	if (ctx->options->as_perf && format != PERF_TEXT &&
	    metric->info->kind == METRIC_DEFAULT_TOPDOWN &&
	    (metric->quality == QUALITY_INCOMPLETE || metric->apart))
		return false;
	/* perf 7.3 has ratios only beside the default events. */
	if (speaks_7_3(ctx))
		return metric->info->kind != METRIC_RATIO ||
		       (ctx->options->default_events && ratio_in_7_3(metric->info));
	return metric->value != 0 || !metric_is_percentage(metric->info) || format == PERF_JSON;
}
