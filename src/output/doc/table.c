// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/table.h"

#include <sys/param.h>

#include "report/names.h"

struct table_cell *table_add(struct table *table, enum align align, const char *fmt, ...)
{
	struct table_cell *cell = vec_add(&table->cells);

	cell->text = STR_FMT_ARGS(fmt);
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

struct table_cell *table_add_number(struct table *table, long double value, int decimals,
				    enum quality quality)
{
	scoped(buffer) struct buffer digits = {};
	struct table_cell *cell;

	put_grouped(&digits, table->grouping ?: &(struct digit_grouping){}, value, decimals);
	cell = table_add(table, ALIGN_RIGHT, "%s%.*s", quality_sign(quality), (int)digits.n,
			 digits.at);
	cell->kind = CELL_NUMBER;
	cell->value = value;
	cell->decimals = decimals;
	cell->quality = quality;
	cell->colour = quality == QUALITY_INCOMPLETE ? COLOUR_YELLOW : COLOUR_NONE;
	return cell;
}

void table_cell_set_suffix(struct table_cell *cell, const char *suffix)
{
	cell->suffix = suffix;
	if (suffix)
		str_replace(&cell->text, str_fmt("%s%s", cell->text, suffix));
}

struct table_cell *table_add_blank(struct table *table)
{
	return table_add(table, ALIGN_RIGHT, "%s", "");
}

struct table_cell *table_add_absent(struct table *table)
{
	struct table_cell *cell = table_add(table, ALIGN_RIGHT, "-");

	cell->kind = CELL_ABSENT;
	cell->colour = COLOUR_DIM;
	return cell;
}

struct table_cell *table_add_missing(struct table *table, const char *why)
{
	struct table_cell *cell = table_add(table, ALIGN_RIGHT, "<%s>", why);

	cell->kind = CELL_MISSING;
	cell->quality = QUALITY_INCOMPLETE;
	cell->colour = COLOUR_YELLOW;
	return cell;
}

void table_add_gap(struct table *table)
{
	table_add(table, ALIGN_SPAN, "%s", "");
	table_end_row(table);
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

char *table_legend(const struct table *table)
{
	scoped(strings) struct strings items = {};
	bool used[QUALITY_INCOMPLETE + 1] = {}, absent = false;

	vec_for_each(cell, &table->cells) {
		used[cell->quality] |= cell->kind == CELL_NUMBER;
		absent |= cell->kind == CELL_ABSENT;
	}
	if (absent)
		strings_addf(&items, "- did not run there");
	for (enum quality quality = QUALITY_ESTIMATED; quality <= QUALITY_INCOMPLETE; quality++)
		if (used[quality])
			strings_addf(&items, "%s %s", quality_sign(quality), quality_name(quality));
	return strings_join(&items, "   ");
}

void table_deinit(struct table *table)
{
	vec_for_each(cell, &table->cells)
		free(cell->text);
	vec_deinit(&table->cells);
	table->next_column = 0;
}
