// SPDX-License-Identifier: BSD-2-Clause
#include "output/html/chart.h"

#include <math.h>
#include <sys/param.h>

#include "output/html/page.h"

/* In the units of the view box, which are about pixels on a phone. */
enum {
	WIDTH = 380,
	RIGHT = WIDTH - 22,
	TOP = 10,
	PLOT_HEIGHT = 140,
	PLACE_HEIGHT = 26,
	BAR_HEIGHT = 20,
	AXIS_HEIGHT = 22,
	LETTER_WIDTH = 7,
	NUMBER_WIDTH = 48,
};

#define NR_TICKS 4
#define NAME_LETTERS 18

void range_include(struct range *range, double value)
{
	if (!isfinite(value))
		return;
	range->low = fmin(range->low, value);
	range->high = fmax(range->high, value);
}

/* 1, 2 or 5 times a power of ten. */
static double tick_step(struct range range)
{
	double rough = (range.high / 2 - range.low / 2) / NR_TICKS * 2;
	double power = pow(10, floor(log10(rough)));

	return power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

static void fit_axis(struct axis *axis)
{
	struct range *range = &axis->range;
	double step;

	if (axis->names) {
		*range = (struct range){ -0.5, (double)axis->names->n - 0.5 };
		return;
	}
	/* A range that is too narrow for a double to have ticks in is widened. */
	if (range->high - range->low <= fabs(range->high) * 1e-9) {
		step = isnormal(range->high / 1e12) ? fabs(range->high) / 10 : 1;
		*range = (struct range){ range->low ? range->low - step : 0, range->high + step };
	}
	if (axis->is_exact)
		return;
	step = tick_step(*range);
	*range = (struct range){ floor(range->low / step) * step, ceil(range->high / step) * step };
}

static double share_of(const struct axis *axis, double value)
{
	return (value - axis->range.low) / (axis->range.high - axis->range.low);
}

static double x_at(const struct chart *chart, double x)
{
	return chart->left + share_of(&chart->x, x) * (RIGHT - chart->left);
}

/* Numbers grow upwards, and names are read downwards. */
static double y_at(const struct chart *chart, double y)
{
	double share = share_of(&chart->y, y);

	return TOP + (chart->y.names ? share : 1 - share) * chart->height;
}

static char *tick_text(const struct axis *axis, double value, double step)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	double size = fmax(fabs(axis->range.low), fabs(axis->range.high));
	int thousands = size < 1e4 ? 0 : MIN((int)log10(size) / 3, (int)ARRAY_SIZE(prefixes) - 1);

	if (fabs(value) < step / 2)
		return str_dup("0");
	return str_fmt("%.10g%s%s", value / pow(1000, thousands), prefixes[thousands],
		       axis->unit ?: "");
}

static void put_label(struct buffer *out, double x, double y, const char *attributes,
		      const char *text)
{
	put_fmt(out, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
	put_html(out, text);
	put(out, "</text>");
}

/* The end of a name is what tells it from its neighbours. */
static char *short_name(const char *name)
{
	const char *tail = name + strlen(name);

	for (int letters = 0; tail > name && letters < NAME_LETTERS;)
		letters += (*--tail & 0xc0) != 0x80;
	return str_fmt("%s%s", tail > name ? "\u2026" : "", tail);
}

static double names_width(const struct strings *names)
{
	size_t longest = 0;

	vec_for_each(name, names)
		longest = MAX(longest, MIN(strlen(*name), NAME_LETTERS + 1));
	return (double)(longest + 1) * LETTER_WIDTH;
}

static void put_tick(const struct chart *chart, const struct axis *axis, double value,
		     const char *text)
{
	if (axis == &chart->x)
		put_label(chart->out, x_at(chart, value), TOP + chart->height + AXIS_HEIGHT - 6,
			  "text-anchor=\"middle\"", text);
	else
		put_label(chart->out, chart->left - 6, y_at(chart, value) + 4,
			  "text-anchor=\"end\"", text);
}

static void put_names(const struct chart *chart, const struct axis *axis)
{
	double room = (RIGHT - chart->left) / (double)axis->names->n;
	size_t stride = axis == &chart->x ? (size_t)ceil(names_width(axis->names) / room) : 1;

	for (size_t i = 0; i < axis->names->n; i += stride) {
		scoped_mem char *name = short_name(axis->names->at[i]);

		put_tick(chart, axis, (double)i, name);
	}
}

static void put_numbers(const struct chart *chart, const struct axis *axis)
{
	double step = tick_step(axis->range), first = ceil(axis->range.low / step - 1e-6) * step;
	bool is_x = axis == &chart->x;

	for (int i = 0; i <= 2 * NR_TICKS && first + (i - 1e-6) * step <= axis->range.high; i++) {
		double value = first + i * step;
		scoped_mem char *text = tick_text(axis, value, step);

		put_tick(chart, axis, value, text);
		path_begin(chart, "grid", 0);
		path_move(chart, is_x ? value : chart->x.range.low,
			  is_x ? chart->y.range.low : value);
		path_line(chart, is_x ? value : chart->x.range.high,
			  is_x ? chart->y.range.high : value);
		path_end(chart);
	}
}

static void put_axis(const struct chart *chart, const struct axis *axis)
{
	if (axis->names)
		put_names(chart, axis);
	else
		put_numbers(chart, axis);
}

void chart_begin(struct chart *chart, const char *title, const struct strings *keys)
{
	const struct strings *rows = chart->y.names;
	struct buffer *out = chart->out;

	fit_axis(&chart->x);
	fit_axis(&chart->y);
	chart->left = rows ? fmax(names_width(rows), NUMBER_WIDTH / 2.0) : NUMBER_WIDTH;
	chart->height = rows ? (double)rows->n * PLACE_HEIGHT : PLOT_HEIGHT;
	put(out, "<figure><figcaption>");
	html_element(out, "b", title);
	for (size_t i = 0; keys && i < keys->n; i++) {
		if (!keys->at[i])
			continue;
		put_fmt(out, "<span class=\"c%zu\">", i % CHART_COLOURS);
		put_html(out, keys->at[i]);
		put(out, "</span>");
	}
	put_fmt(out, "</figcaption>\n<svg viewBox=\"0 0 %d %.0f\" role=\"img\" aria-label=\"",
		WIDTH, TOP + chart->height + AXIS_HEIGHT);
	put_html(out, title);
	put(out, "\">");
	put_axis(chart, &chart->x);
	put_axis(chart, &chart->y);
}

void chart_end(const struct chart *chart)
{
	put(chart->out, "</svg></figure>\n");
}

void path_begin(const struct chart *chart, const char *class, size_t colour)
{
	put_fmt(chart->out, "<path class=\"%s c%zu\" d=\"", class, colour % CHART_COLOURS);
}

void path_move(const struct chart *chart, double x, double y)
{
	put_fmt(chart->out, "M%.1f %.1f", x_at(chart, x), y_at(chart, y));
}

void path_line(const struct chart *chart, double x, double y)
{
	put_fmt(chart->out, "L%.1f %.1f", x_at(chart, x), y_at(chart, y));
}

/* A line of no length shows its round cap. */
void path_dot(const struct chart *chart, double x, double y)
{
	path_move(chart, x, y);
	put(chart->out, "h0");
}

void path_end(const struct chart *chart)
{
	put(chart->out, "\"/>\n");
}

void chart_bar(const struct chart *chart, size_t place, struct range x, size_t colour,
	       const char *label, const char *tip)
{
	double left = x_at(chart, x.low), width = x_at(chart, x.high) - left;
	double middle = y_at(chart, (double)place);

	put_fmt(chart->out,
		"<rect class=\"c%zu\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\">",
		colour % CHART_COLOURS, left, middle - BAR_HEIGHT / 2.0, width, BAR_HEIGHT);
	html_element(chart->out, "title", tip);
	put(chart->out, "</rect>");
	if (width > (double)(strlen(label) + 1) * LETTER_WIDTH)
		put_label(chart->out, left + width / 2, middle + 4,
			  "class=\"inside\" text-anchor=\"middle\"", label);
}

void charts_begin(struct buffer *out, const char *heading, const char *explanation)
{
	html_element(out, "h2", heading);
	html_element(out, "p", explanation);
	put(out, "<div class=\"charts\">\n");
}

void charts_end(struct buffer *out, size_t n)
{
	put(out, "</div>\n");
	if (n > CHART_LIMIT)
		put_fmt(out, "<p>Only the first %d charts are drawn.</p>\n", CHART_LIMIT);
}
