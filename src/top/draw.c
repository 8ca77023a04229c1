// SPDX-License-Identifier: BSD-2-Clause
#include "top/draw.h"

#include <math.h>
#include <sys/param.h>

#include "top/screen.h"

enum {
	GAP = 2,
	BAR_WIDTH_MIN = 7,
	BAR_WIDTH_MAX = 52,
	NAME_WIDTH_MIN = 15, /* as long as a task's name can be */
	KEYS_WIDTH = 10,
	/* The header gives way if it would leave the table less than its titles and two lines. */
	TABLE_LINES_MIN = 3,
};

static const struct pen plain = { COLOUR_NONE }, bold = { COLOUR_BOLD }, dim = { COLOUR_DIM };

/* The caller frees them. */
static int *column_widths(const struct table *table)
{
	int *widths = mem_new(table_nr_columns(table), int);

	vec_for_each(cell, &table->cells)
		widths[cell->column] = MAX(widths[cell->column], screen_width(cell->text));
	return widths;
}

static void draw_cell(int line, int column, int width, struct pen pen,
		      const struct table_cell *cell)
{
	int padding = cell->align == ALIGN_RIGHT ? MAX(width - screen_width(cell->text), 0) : 0;

	screen_put(line, column, padding, pen, "");
	screen_put(line, column + padding, width - padding, pen, cell->text);
}

static void draw_bar(int line, int column, int width, const struct table_cell *busy)
{
	double share = busy->kind == CELL_NUMBER ? fmin(fmax(busy->value / 100, 0), 1) : 0;
	int filled = (int)lround(share * (width - 2));
	struct pen pen = { share < 0.6 ? COLOUR_GREEN : share < 0.9 ? COLOUR_YELLOW : COLOUR_RED };
	char marks[BAR_WIDTH_MAX] = "";

	memset(marks, '|', filled);
	screen_put(line, column, 1, dim, "[");
	screen_put(line, column + 1, width - 2, pen, marks);
	screen_put(line, column + width - 1, 1, dim, "]");
}

/* A number is shown whole or not at all, since a part of one would be another number. */
static void draw_types(const struct table *types, int line, int columns)
{
	scoped_mem int *widths = column_widths(types);
	int column = 0, bar = columns;

	for (int i = 0; i < NR_TYPE_COLUMNS; i++)
		bar -= widths[i] + GAP;
	vec_for_each(cell, &types->cells) {
		int width = widths[cell->column];

		if (column + width <= columns)
			draw_cell(line, column, width, (struct pen){ cell->colour }, cell);
		column += width + GAP;
		if (cell->column != NR_TYPE_COLUMNS - 1)
			continue;
		if (!cell->is_title && bar >= BAR_WIDTH_MIN)
			draw_bar(line, column, MIN(bar, BAR_WIDTH_MAX),
				 &cell[TYPE_BUSY - TYPE_IPC]);
		column = 0;
		line++;
	}
}

/*
 * Set the width of each column that does not fit to 0. Names are shortened first. Then columns go
 * from the right, but the one that is sorted by stays.
 */
static void fit_columns(int *widths, size_t n, size_t sorted, int columns)
{
	int excess = -GAP - columns;

	for (size_t i = 0; i < n; i++)
		excess += widths[i] + GAP;

	int spare = MAX(widths[0] - MAX(NAME_WIDTH_MIN, columns / 3), 0);

	for (size_t i = n - 1; i && excess > spare; i--) {
		if (i == sorted)
			continue;
		excess -= widths[i] + GAP;
		widths[i] = 0;
	}
	widths[0] -= MAX(excess, 0);
	if (widths[0] < 1) {
		widths[sorted] = 0;
		widths[0] = columns;
	}
}

static void draw_lines(const struct frame *frame, int line, int columns)
{
	scoped_mem int *widths = column_widths(&frame->lines);
	int column = 0;

	fit_columns(widths, table_nr_columns(&frame->lines), frame->order.column, columns);
	screen_put(line--, 0, columns, (struct pen){ .reversed = true }, "");
	vec_for_each(cell, &frame->lines.cells) {
		struct pen pen = { cell->colour, cell->is_title };

		if (cell->is_title)
			pen.colour =
				cell->column == frame->order.column ? COLOUR_CYAN : COLOUR_NONE;
		if (!cell->column) {
			column = 0;
			line++;
		}
		if (!widths[cell->column])
			continue;
		draw_cell(line, column, widths[cell->column], pen, cell);
		column += widths[cell->column] + GAP;
	}
}

/* The title is cut at a space, so that no number loses its last digits. */
static void draw_title(const struct frame *frame, const struct controls *controls, int columns)
{
	scoped_mem char *facts = frame_title(frame);
	scoped_mem char *key = column_key(&frame->lines.cells.at[frame->order.column]);
	scoped_mem char *title = str_fmt("%s%s  sort: %c%s", controls->paused ? "PAUSED  " : "",
					 facts, frame->order.ascending ? '+' : '-', key);

	for (char *space; screen_width(title) > columns && (space = strrchr(title, ' '));)
		*space = '\0';
	screen_put(0, 0, columns, bold, title);
}

static void draw_status(const struct frame *frame, const struct controls *controls,
			struct screen_size size)
{
	const char *filter = controls->view->filter;
	const struct notice *worst = frame->notices.at;
	const char *warning = controls->complaint ?: worst ? worst->text : NULL;
	scoped_mem char *left = controls->edits_filter ? str_fmt("/%s_", filter) :
				filter		       ? str_fmt("/%s", filter) :
							 str_dup("h: help");
	int column = screen_width(left) + GAP;

	screen_put(size.lines - 1, 0, column, filter ? bold : dim, left);
	if (warning)
		screen_put(size.lines - 1, column, size.columns, (struct pen){ COLOUR_YELLOW },
			   warning);
}

/* Returns the line after the last. */
static int draw_paragraph(int line, int columns, struct pen pen, const char *text)
{
	scoped(strings) struct strings words = {};
	int column = 0;

	strings_split(&words, text, ' ');
	vec_for_each(word, &words) {
		int width = screen_width(*word);

		if (column && column + width > columns) {
			column = 0;
			line++;
		}
		screen_put(line, column, width, pen, *word);
		column += width + 1;
	}
	return line + 1;
}

static void draw_help(const struct frame *frame, int columns)
{
	int line = 2;

	screen_put(0, 0, columns, bold, "hstat-top: any key closes this help");
	for (const struct binding *binding = bindings; binding->act; binding++, line++) {
		screen_put(line, 0, KEYS_WIDTH, bold, binding->keys);
		screen_put(line, KEYS_WIDTH, columns, plain, binding->meaning);
	}
	line = draw_paragraph(
		line + 1, columns, plain,
		"CPU % is a share of one CPU, and 'on' divides that time among the core types. A ~ marks an estimate, a ! a number that is incomplete, and a - a core type that was not used.");
	vec_for_each(notice, &frame->notices)
		line = draw_paragraph(line + 1, columns, (struct pen){ COLOUR_YELLOW },
				      notice->text);
}

/* The titles take one of @room lines, and the sum of the rest another. */
static void cut_to_fit(struct frame *frame, size_t limit, int room)
{
	size_t fitting = MAX(room - 1, 1);

	if (frame->nr_lines > fitting && fitting > 1)
		fitting--;
	frame_cut(frame, MIN(limit ?: fitting, fitting), room > 2);
}

void draw_frame(struct frame *frame, const struct controls *controls)
{
	struct screen_size size = screen_begin();
	int nr_type_lines = (int)(frame->types.cells.n / NR_TYPE_COLUMNS), line = 1;

	if (controls->shows_help) {
		draw_help(frame, size.columns);
		screen_show();
		return;
	}
	draw_title(frame, controls, size.columns);
	if (size.lines >= line + nr_type_lines + 1 + TABLE_LINES_MIN + 1) {
		draw_types(&frame->types, line, size.columns);
		line += nr_type_lines + 1;
	}
	cut_to_fit(frame, controls->view->limit, size.lines - line - 1);
	draw_lines(frame, line, size.columns);
	if (size.lines > line + 2)
		draw_status(frame, controls, size);
	screen_show();
}
