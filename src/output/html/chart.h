/* SPDX-License-Identifier: BSD-2-Clause */
/* chart.h: a figure of inline SVG, with its caption, its axes, and the paths on them. */
#pragma once

#include "output/buffer.h"

/* A page draws no more, so that it stays small. Its tables have the rest. */
#define CHART_LIMIT 24
#define CHART_COLOURS 6

/* All zero holds only 0. */
struct range {
	double low, high;
};

/* A value that is not finite is passed over. */
void range_include(struct range *range, double value);

/* Either axis is a range of numbers, or places 0, 1 and so on that have names. */
struct axis {
	struct range range;
	const char *unit;	     /* after each number, or NULL */
	const struct strings *names; /* or NULL */
	bool is_exact;		     /* Otherwise its range is rounded out to whole ticks. */
};

struct chart {
	struct buffer *out;
	struct axis x, y;
	double left, height; /* set by chart_begin() */
};

/* Start a figure. @keys name the colours in turn, and it or any of them may be NULL. */
void chart_begin(struct chart *chart, const char *title, const struct strings *keys);
void chart_end(const struct chart *chart);

/* Start a path, with a class of the page's style. */
void path_begin(const struct chart *chart, const char *class, size_t colour);
void path_move(const struct chart *chart, double x, double y);
void path_line(const struct chart *chart, double x, double y);
void path_dot(const struct chart *chart, double x, double y);
void path_end(const struct chart *chart);

/* One part of a bar at a place of the y axis. @label is shown if it fits, and @tip on hovering. */
void chart_bar(const struct chart *chart, size_t place, struct range x, size_t colour,
	       const char *label, const char *tip);

/* Around a group of figures. If @n is more than CHART_LIMIT, the end says so. */
void charts_begin(struct buffer *out, const char *heading, const char *explanation);
void charts_end(struct buffer *out, size_t n);
