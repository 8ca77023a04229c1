// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/table.h"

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

void table_deinit(struct table *table)
{
	vec_for_each(cell, &table->cells)
		free(cell->text);
	vec_deinit(&table->cells);
	table->next_column = 0;
}
