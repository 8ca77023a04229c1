// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/table.h"

#include <sys/param.h>

struct table_cell *table_add(struct table *table, enum align align, const char *fmt, ...)
{
	struct table_cell *cell = vec_add(&table->cells);
	scoped_mem char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = str_vfmt(fmt, args);
	va_end(args);
	cell->text = str_printable(text);
	cell->column = table->next_column++;
	cell->align = align;
	return cell;
}

void table_end_row(struct table *table)
{
	table->next_column = 0;
}

void table_titles(struct table *table, const char *titles)
{
	scoped(strings) struct strings list = {};

	strings_split(&list, titles, '|');
	vec_for_each(title, &list) {
		const char *right = str_after(*title, ">");

		table_add(table, right ? ALIGN_RIGHT : ALIGN_LEFT, "%s", right ?: *title)->colour =
			COLOUR_BOLD;
	}
	table_end_row(table);
}

/* Each column's width. No row has more cells than the table. */
static size_t *measure(const struct table *table)
{
	size_t *widths = mem_new(table->cells.n, size_t);

	vec_for_each(cell, &table->cells) {
		size_t width = text_width(cell->text, strlen(cell->text));

		if (cell->align != ALIGN_SPAN)
			widths[cell->column] = MAX(widths[cell->column], width);
	}
	return widths;
}

void put_table(struct buffer *out, const struct table *table, const char *indent)
{
	scoped_mem size_t *widths = measure(table);
	size_t row_start = 0;

	vec_for_each(cell, &table->cells) {
		size_t start;

		if (!cell->column)
			row_start = out->n;
		put(out, cell->column ? "  " : indent);
		start = out->n;
		put(out, cell->text);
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

void table_deinit(struct table *table)
{
	vec_for_each(cell, &table->cells)
		free(cell->text);
	vec_deinit(&table->cells);
	table->next_column = 0;
}
