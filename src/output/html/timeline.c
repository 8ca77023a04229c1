// SPDX-License-Identifier: BSD-2-Clause
#include "output/html/timeline.h"

#include <inttypes.h>
#include <math.h>

#include "output/doc/value_cells.h"
#include "output/html/chart.h"
#include "report/names.h"
#include "util/clock.h"
#include "util/lookup.h"

/* When the points are used up, each two become one. So the number is even. */
#define NR_POINTS 240
#define TOTAL_LINE (CHART_COLOURS - 1)

/* One value over one or more intervals. All zero has none. */
struct point {
	double sum, weight; /* of the values, by the lengths of their intervals */
	struct range range;
	enum quality quality;
};

/* One ratio or share, with a line for each core type. */
struct trend {
	char *title;
	struct point lines[CHART_COLOURS][NR_POINTS];
};

struct timeline {
	VEC(struct trend) trends;
	struct lookup by_title;
	struct strings parts; /* Each has the same line, and so the same colour, in every trend. */
	bool has_more;	      /* than CHART_LIMIT trends, or than CHART_COLOURS lines in one */
	double ends[NR_POINTS]; /* of each point, in seconds of counting */
	double seconds;
	uint64_t nr_intervals, intervals_per_point;
};

struct timeline *timeline_new(void)
{
	struct timeline *timeline = mem_new(1, struct timeline);

	timeline->intervals_per_point = 1;
	return timeline;
}

void timeline_free(struct timeline *timeline)
{
	if (!timeline)
		return;
	vec_for_each(trend, &timeline->trends)
		free(trend->title);
	strings_deinit(&timeline->parts);
	vec_deinit(&timeline->trends);
	lookup_deinit(&timeline->by_title);
	free(timeline);
}

static struct point joined(struct point a, struct point b)
{
	if (!a.weight || !b.weight)
		return a.weight ? a : b;
	range_include(&a.range, b.range.low);
	range_include(&a.range, b.range.high);
	return (struct point){ a.sum + b.sum, a.weight + b.weight, a.range,
			       quality_worst(a.quality, b.quality) };
}

static void halve(struct timeline *timeline)
{
	for (size_t i = 0; i < NR_POINTS / 2; i++)
		timeline->ends[i] = timeline->ends[2 * i + 1];
	vec_for_each(trend, &timeline->trends) {
		for (size_t key = 0; key < CHART_COLOURS; key++) {
			struct point *line = trend->lines[key];

			for (size_t i = 0; i < NR_POINTS; i++)
				line[i] = i < NR_POINTS / 2 ? joined(line[2 * i], line[2 * i + 1]) :
							      (struct point){ 0 };
		}
	}
	timeline->intervals_per_point *= 2;
}

/* NULL if there is no room for it. */
static struct trend *find_trend(struct timeline *timeline, const char *title)
{
	size_t index = lookup_get(&timeline->by_title, title, strlen(title));

	if (index == NO_INDEX && timeline->trends.n == CHART_LIMIT)
		return NULL;
	if (index == NO_INDEX) {
		index = lookup_add(&timeline->by_title, title, strlen(title), timeline->trends.n);
		vec_add(&timeline->trends)->title = str_dup(title);
	}
	return &timeline->trends.at[index];
}

/* One value of an interval. */
struct sample {
	const char *name;
	const struct scope *scope; /* of the whole machine or subject */
	size_t line;
	double value;
	enum quality quality;
};

static void add_sample(struct timeline *timeline, const struct report *interval,
		       struct sample sample)
{
	if (!isfinite(sample.value))
		return;

	scoped_mem char *scope = scope_title(sample.scope);
	scoped_mem char *title = str_fmt("%s%s%s", sample.name, *scope ? " of " : "", scope);
	struct trend *trend = find_trend(timeline, title);
	struct point *line = trend ? trend->lines[sample.line] : NULL;
	size_t at = timeline->nr_intervals / timeline->intervals_per_point;
	double weight = (double)interval->elapsed_ns;

	timeline->has_more |= !line;
	if (line)
		line[at] = joined(line[at], (struct point){ sample.value * weight,
							    weight,
							    { sample.value, sample.value },
							    sample.quality });
}

/* A built-in ratio needs its event, since cycles:u and cycles:k each have one of that name. */
static char *metric_title(const struct metric_info *metric)
{
	const struct event_info *event = metric_event(metric);

	if (event && metric->style == STYLE_RATE)
		return str_fmt("%s per second", event->name);
	return str_fmt("%s%s%s%s", metric->name, *metric->unit == '%' ? " (%)" : "",
		       event ? " from " : "", event ? event->name : "");
}

/* @scope is @whole, or the part of it that has @line. */
static void add_scope(struct timeline *timeline, const struct report *interval,
		      const struct scope *whole, const struct scope *scope, size_t line)
{
	if (scope != whole)
		add_sample(timeline, interval,
			   (struct sample){ "share of the time (%)", whole, line,
					    100 * scope->time_share, scope->time_quality });
	vec_for_each(metric, &scope->metrics) {
		/* The table has one cell for all versions of a metric, and a chart has one line. */
		if (metric != scope_metric(scope, metric->info))
			continue;

		scoped_mem char *name = metric_title(metric->info);

		add_sample(timeline, interval,
			   (struct sample){ name, whole, line, metric->value, metric->quality });
	}
}

void timeline_add(struct timeline *timeline, const struct report *interval)
{
	if (timeline->nr_intervals == NR_POINTS * timeline->intervals_per_point)
		halve(timeline);
	vec_for_each(whole, &interval->whole->scopes) {
		for (size_t i = 0; whole->parts.n > 1 && i < whole->parts.n; i++) {
			size_t line = strings_index(&timeline->parts, whole->parts.at[i]->place);

			if (line < TOTAL_LINE)
				add_scope(timeline, interval, whole, whole->parts.at[i], line);
			else
				timeline->has_more = true;
		}
		add_scope(timeline, interval, whole, whole, TOTAL_LINE);
	}
	timeline->seconds += (double)interval->elapsed_ns / NS_PER_S;
	timeline->ends[timeline->nr_intervals++ / timeline->intervals_per_point] =
		timeline->seconds;
}

static double mean_of(const struct point *point)
{
	return point->sum / point->weight;
}

static void put_line(const struct chart *chart, const struct timeline *timeline,
		     const struct point *line, size_t colour)
{
	path_begin(chart, "range", colour);
	for (size_t i = 0; i < NR_POINTS; i++) {
		if (line[i].range.low == line[i].range.high)
			continue;
		path_move(chart, timeline->ends[i], line[i].range.low);
		path_line(chart, timeline->ends[i], line[i].range.high);
	}
	path_end(chart);
	path_begin(chart, "line", colour);
	for (size_t i = 0; i < NR_POINTS; i++)
		if (line[i].weight)
			(i && line[i - 1].weight ? path_line : path_dot)(chart, timeline->ends[i],
									 mean_of(&line[i]));
	path_end(chart);
}

/* The marks go along the foot of the chart, where they hide no line. */
static void put_marks(const struct chart *chart, const struct timeline *timeline,
		      const struct trend *trend, enum quality quality)
{
	path_begin(chart, quality_name(quality), 0);
	for (size_t i = 0; i < NR_POINTS; i++) {
		enum quality worst = QUALITY_EXACT;

		for (size_t key = 0; key < CHART_COLOURS; key++)
			worst = quality_worst(worst, trend->lines[key][i].quality);
		if (worst == quality)
			path_dot(chart, timeline->ends[i], chart->y.range.low);
	}
	path_end(chart);
}

static void put_trend(struct buffer *out, const struct timeline *timeline,
		      const struct trend *trend)
{
	struct chart chart = { out, .x = { { 0, timeline->seconds }, " s", .is_exact = true } };
	scoped(strings) struct strings keys = { 0 };

	vec_resize(&keys, CHART_COLOURS);
	for (size_t key = 0; key < CHART_COLOURS; key++) {
		for (const struct point *point = trend->lines[key];
		     point < trend->lines[key] + NR_POINTS; point++) {
			range_include(&chart.y.range, point->range.low);
			range_include(&chart.y.range, point->range.high);
			if (point->weight && !keys.at[key])
				keys.at[key] = str_dup(key == TOTAL_LINE ? "total" :
									   timeline->parts.at[key]);
		}
	}
	chart_begin(&chart, trend->title, &keys);
	/* The total goes under the core types, which it often coincides with. */
	for (size_t key = CHART_COLOURS; key--;)
		if (keys.at[key])
			put_line(&chart, timeline, trend->lines[key], key);
	put_marks(&chart, timeline, trend, QUALITY_ESTIMATED);
	put_marks(&chart, timeline, trend, QUALITY_INCOMPLETE);
	chart_end(&chart);
}

void html_timeline(struct buffer *out, const struct timeline *timeline)
{
	scoped_mem char *explanation = str_fmt(
		"%" PRIu64
		" intervals. %sA dot at the foot is yellow where a value is an estimate, "
		"and red where one is incomplete.",
		timeline->nr_intervals,
		timeline->intervals_per_point == 1 ?
			"" :
			"A line joins the means of several, and the pale band reaches their lowest and highest. ");

	if (!timeline->trends.n)
		return;
	charts_begin(out, "Over time", explanation);
	vec_for_each(trend, &timeline->trends)
		put_trend(out, timeline, trend);
	charts_end(out, 0);
	if (timeline->has_more)
		put(out,
		    "<p>There are more values than are drawn. --format=json has them all.</p>\n");
}
