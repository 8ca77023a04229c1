// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/terminal.h"

#include <sys/param.h>

#include "output/escape.h"

#define INDENT_STEP ((size_t)2)

/* The caller frees them. There cannot be more columns than there are cells. */
static size_t *column_widths(struct buffer *out, const struct table *table)
{
	size_t *widths = mem_new(table->cells.n, size_t);

	vec_for_each(cell, &table->cells) {
		size_t width = INDENT_STEP * cell->depth + printable_width(out, cell->text);

		if (cell->align != ALIGN_SPAN)
			widths[cell->column] = MAX(widths[cell->column], width);
	}
	return widths;
}

void put_table(struct buffer *out, const struct table *table, const char *indent)
{
	scoped_mem size_t *widths = column_widths(out, table);
	size_t row_start = 0;

	vec_for_each(cell, &table->cells) {
		size_t start;

		if (!cell->column)
			row_start = out->n;
		put(out, cell->column ? "  " : indent);
		start = out->n;
		put_repeated(out, ' ', INDENT_STEP * cell->depth);
		put_printable(out, cell->text);
		paint(out, start, cell->colour);
		if (cell->align == ALIGN_RIGHT)
			align_right(out, start, widths[cell->column]);
		else
			align_left(out, start, widths[cell->column]);
		if (cell + 1 < table->cells.at + table->cells.n && cell[1].column)
			continue;
		while (out->n > row_start && out->at[out->n - 1] == ' ')
			out->n--;
		put_char(out, '\n');
	}
}

void put_legend(struct buffer *out, const struct table *table, const char *indent)
{
	scoped_mem char *legend = table_legend(table);
	size_t start = out->n;

	if (!*legend)
		return;
	put(out, indent);
	put(out, legend);
	paint(out, start, COLOUR_DIM);
	put_char(out, '\n');
}
