// SPDX-License-Identifier: BSD-2-Clause
#include "output/html/runs.h"

#include <math.h>

#include "output/doc/comparison_tables.h"
#include "output/doc/comparison_words.h"
#include "output/html/chart.h"

/* Dots that are closer than this share of the range would cover each other, so one is drawn. */
#define NR_LEVELS 500
#define DOT_LIMIT 2000 /* in a chart, before its sides get fewer levels */
#define JITTER 0.22

/* One series on all sides. A sweep has its values along x; other sides have a row each. */
struct plot {
	struct chart chart;
	const struct comparison *comparison;
	const struct series *series;
	bool is_sweep;
	struct strings places, keys;
	struct indexes place_of, colour_of; /* by side */
};

static void drop_plot(struct plot *plot)
{
	strings_deinit(&plot->places);
	strings_deinit(&plot->keys);
	vec_deinit(&plot->place_of);
	vec_deinit(&plot->colour_of);
}

static const struct series_stats *stats_on(const struct plot *plot, size_t side)
{
	const struct series_stats *stats =
		side_stats(&plot->comparison->sides.at[side], plot->series);

	return stats_are_counted(stats) ? stats : NULL;
}

static struct range interval_of(const struct summary *summary)
{
	double error = summary->n > 1 ?
			       stats_t95((double)summary->n - 1) * summary_standard_error(summary) :
			       0;

	return (struct range){ (double)summary->mean - error, (double)summary->mean + error };
}

/* Sides with the same values share a place, and each earlier one there has taken a colour. */
static void place_in_sweep(struct plot *plot, const struct compared_side *side)
{
	scoped(strings) struct strings values = { 0 };
	scoped_mem char *name = NULL;
	size_t place, colour = 0;

	vec_for_each(parameter, &side->side->parameters)
		strings_addf(&values, "%s=%s", parameter->name, parameter->value);
	name = strings_join(&values, " ");
	place = strings_index(&plot->places, name);
	vec_for_each(earlier, &plot->place_of)
		colour += *earlier == place;
	vec_push(&plot->place_of, place);
	vec_push(&plot->colour_of, colour);
	if (colour == plot->keys.n)
		vec_push(&plot->keys,
			 str_ndup(side->name,
				  strlen(side->name) -
					  (str_ends_with(side->name, name) ? strlen(name) : 0)));
}

static void lay_out(struct plot *plot)
{
	struct axis *values = plot->is_sweep ? &plot->chart.y : &plot->chart.x;
	struct axis *places = plot->is_sweep ? &plot->chart.x : &plot->chart.y;

	/* A sweep starts at 0, to show how the value scales. A row of dots shows the noise. */
	if (!plot->is_sweep)
		values->range = (struct range){ INFINITY, -INFINITY };
	places->names = &plot->places;
	vec_for_each(side, &plot->comparison->sides) {
		size_t index = side - plot->comparison->sides.at;
		const struct series_stats *stats = stats_on(plot, index);

		if (plot->is_sweep) {
			place_in_sweep(plot, side);
		} else {
			strings_addf(&plot->places, "%s", side->name);
			vec_push(&plot->place_of, index);
			vec_push(&plot->colour_of, index);
		}
		if (!stats)
			continue;
		range_include(&values->range, (double)stats->summary.min);
		range_include(&values->range, (double)stats->summary.max);
		range_include(&values->range, interval_of(&stats->summary).low);
		range_include(&values->range, interval_of(&stats->summary).high);
	}
}

static void pen(const struct plot *plot, void (*draw)(const struct chart *, double, double),
		double place, double value)
{
	draw(&plot->chart, plot->is_sweep ? place : value, plot->is_sweep ? value : place);
}

static void put_dots(const struct plot *plot, size_t side, const struct series_stats *stats)
{
	const struct range range = plot->is_sweep ? plot->chart.y.range : plot->chart.x.range;
	size_t share = DOT_LIMIT / plot->comparison->sides.n;
	size_t levels = share < NR_LEVELS ? share : NR_LEVELS;
	bool taken[NR_LEVELS + 1] = { false };

	path_begin(&plot->chart, "dots", plot->colour_of.at[side]);
	vec_for_each(value, &stats->series->values) {
		double at = (double)((*value - range.low) / (range.high - range.low));
		/* The golden ratio spreads any number of runs evenly across the row. */
		double offset = fmod((double)(value - stats->series->values.at) * 0.618, 1) * 2 - 1;

		if (!(at >= 0 && at <= 1) ||
		    (stats->summary.n > levels && taken[lrint(at * (double)levels)]))
			continue;
		taken[lrint(at * (double)levels)] = true;
		pen(plot, path_dot, (double)plot->place_of.at[side] + JITTER * offset,
		    (double)*value);
	}
	path_end(&plot->chart);
}

static void put_mean(const struct plot *plot, size_t side, const struct series_stats *stats)
{
	struct range interval = interval_of(&stats->summary);
	double place = (double)plot->place_of.at[side], mean = (double)stats->summary.mean;

	path_begin(&plot->chart,
		   stats->quality == QUALITY_EXACT ? "interval" : quality_name(stats->quality), 0);
	pen(plot, path_move, place, interval.low);
	pen(plot, path_line, place, interval.high);
	pen(plot, path_move, place - JITTER * 1.4, mean);
	pen(plot, path_line, place + JITTER * 1.4, mean);
	path_end(&plot->chart);
}

static void join_means(const struct plot *plot, size_t colour)
{
	bool drawing = false;

	path_begin(&plot->chart, "line", colour);
	for (size_t side = 0; side < plot->comparison->sides.n; side++) {
		const struct series_stats *stats = stats_on(plot, side);

		if (plot->colour_of.at[side] != colour)
			continue;
		if (stats)
			pen(plot, drawing ? path_line : path_move, (double)plot->place_of.at[side],
			    (double)stats->summary.mean);
		drawing = stats;
	}
	path_end(&plot->chart);
}

/* False if no side has a value to draw. */
static bool put_plot(struct buffer *out, const struct comparison *comparison,
		     const struct series *series)
{
	scoped(plot) struct plot plot = {
		{ out }, comparison, series, record_is_sweep(comparison->record)
	};
	scoped_mem char *title = series_title(series, true);
	size_t first = 0;

	while (first < comparison->sides.n && !stats_on(&plot, first))
		first++;
	if (first == comparison->sides.n)
		return false;
	lay_out(&plot);
	chart_begin(&plot.chart, title, plot.keys.n > 1 ? &plot.keys : NULL);
	for (size_t colour = 0; colour < plot.keys.n; colour++)
		join_means(&plot, colour);
	for (size_t side = first; side < comparison->sides.n; side++) {
		const struct series_stats *stats = stats_on(&plot, side);

		if (!stats)
			continue;
		put_dots(&plot, side, stats);
		put_mean(&plot, side, stats);
	}
	chart_end(&plot.chart);
	return true;
}

void html_runs(struct buffer *out, const struct comparison *comparison,
	       const struct comparison_style *style)
{
	struct main_series all = comparison_main_series(comparison, style);
	size_t n = 0;

	charts_begin(
		out, "Runs",
		"Each dot is a run. A cross is the mean with its 95% interval; it is yellow for an "
		"estimate, and red for what is incomplete.");
	vec_for_each(series, &all)
		n += n >= CHART_LIMIT || put_plot(out, comparison, *series);
	charts_end(out, n);
	vec_deinit(&all);
}
