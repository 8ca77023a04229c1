// SPDX-License-Identifier: BSD-2-Clause
#include "output/html/topdown.h"

#include <math.h>

#include "output/html/chart.h"
#include "report/names.h"

/* A top-down value, and the name of its bar. */
struct slice {
	const struct metric_value *metric;
	const char *bar;
};

struct slices {
	VEC_FIELDS(struct slice);
};

static void add_slices(struct slices *slices, const struct scope *scope, const char *bar)
{
	vec_for_each(metric, &scope->metrics) {
		const char *pmu = pmu_name(metric->info->pmu) ?: "all";

		if (metric->info->topdown_level && isfinite(metric->value))
			vec_push(slices, (struct slice){ metric, bar ?: pmu });
	}
}

static struct slices slices_of(const struct scope *whole)
{
	struct slices slices = { 0 };

	for (size_t i = 0; whole->parts.n > 1 && i < whole->parts.n; i++)
		add_slices(&slices, whole->parts.at[i], whole->parts.at[i]->place);
	if (!slices.n)
		add_slices(&slices, whole, NULL);
	return slices;
}

/* @parent is NULL for the roots. */
static bool is_child(const struct slice *slice, const char *parent)
{
	return str_equal(slice->metric->info->parent, parent);
}

/* Draw it from *@end, and move that on. */
static void put_slice(const struct chart *chart, const struct metric_value *metric, size_t bar,
		      size_t colour, double *end)
{
	struct range part = { *end, *end + fmax(metric->value, 0) };
	scoped_mem char *label = str_fmt("%s%.0f%%", quality_sign(metric->quality), metric->value);
	scoped_mem char *tip = str_fmt("%s: %.1f%%, %s", metric->info->name, metric->value,
				       quality_name(metric->quality));

	chart_bar(chart, bar, part, colour, label, tip);
	*end = part.high;
}

static void put_children(struct buffer *out, const struct scope *scope, const struct slices *slices,
			 const char *parent)
{
	scoped(strings) struct strings bars = { 0 }, nodes = { 0 };
	scoped_mem char *where = scope_title(scope);
	scoped_mem char *title =
		str_fmt("%s%s%s", parent ?: "all slots", *where ? " of " : "", where);
	scoped_mem double *ends = mem_new(slices->n, double);
	struct chart chart = { out, .x = { { 0, 100 }, "%", .is_exact = true }, .y.names = &bars };

	vec_for_each(slice, slices) {
		if (!is_child(slice, parent))
			continue;
		strings_index(&nodes, slice->metric->info->name);
		ends[strings_index(&bars, slice->bar)] += fmax(slice->metric->value, 0);
	}
	/* Rounding must not stretch the axis, but shares that are wrong may. */
	for (size_t i = 0; i < bars.n; i++) {
		range_include(&chart.x.range, floor(ends[i]));
		ends[i] = 0;
	}
	chart_begin(&chart, title, &nodes);
	for (size_t node = 0; node < nodes.n; node++) {
		vec_for_each(slice, slices) {
			if (!is_child(slice, parent) ||
			    !str_equal(slice->metric->info->name, nodes.at[node]))
				continue;

			size_t bar = strings_index(&bars, slice->bar);

			put_slice(&chart, slice->metric, bar, node, &ends[bar]);
		}
	}
	chart_end(&chart);
}

static bool is_first_child(const struct slices *slices, const struct slice *slice)
{
	const struct slice *first = slices->at;

	while (!is_child(first, slice->metric->info->parent))
		first++;
	return first == slice;
}

void html_topdown(struct buffer *out, const struct report *report)
{
	size_t n = 0;

	vec_for_each(whole, &report->whole->scopes) {
		struct slices slices = slices_of(whole);

		vec_for_each(slice, &slices) {
			if (!is_first_child(&slices, slice))
				continue;
			if (!n)
				charts_begin(
					out, "Top-down",
					"Where the pipeline's slots went. ~ marks an estimate, and ! what is incomplete.");
			if (n++ < CHART_LIMIT)
				put_children(out, whole, &slices, slice->metric->info->parent);
		}
		vec_deinit(&slices);
	}
	if (n)
		charts_end(out, n);
}
