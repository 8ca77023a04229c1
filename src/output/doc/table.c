// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/table.h"

#include <sys/param.h>

struct table_cell *table_add(struct table *table, enum align align, const char *fmt, ...)
{
	struct table_cell *cell = vec_add(&table->cells);
	va_list args;

	va_start(args, fmt);
	cell->text = str_vfmt(fmt, args);
	va_end(args);
	cell->column = table->next_column++;
	cell->align = align;
	return cell;
}

void table_add_title(struct table *table, enum align align, const char *text)
{
	struct table_cell *cell = table_add(table, align, "%s", text);

	cell->colour = COLOUR_BOLD;
	cell->is_title = true;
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

		table_add_title(table, right ? ALIGN_RIGHT : ALIGN_LEFT, right ?: *title);
	}
	table_end_row(table);
}

const struct table_cell *table_row_end(const struct table *table, const struct table_cell *first)
{
	do
		first++;
	while (first < table->cells.at + table->cells.n && first->column);
	return first;
}

size_t table_nr_columns(const struct table *table)
{
	size_t n = 0;

	vec_for_each(cell, &table->cells)
		n = MAX(n, cell->column + 1);
	return n;
}

void table_deinit(struct table *table)
{
	vec_for_each(cell, &table->cells)
		free(cell->text);
	vec_deinit(&table->cells);
	table->next_column = 0;
}
