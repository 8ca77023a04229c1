/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * table.h: rows of cells, before they are drawn. The text of a cell is as it came, so whatever
 * draws the table must escape it. All zero is empty.
 */
#pragma once

#include "output/buffer.h"

enum align {
	ALIGN_LEFT,
	ALIGN_RIGHT,
	ALIGN_SPAN, /* runs on to the end of its row, and widens no column */
};

struct table_cell {
	char *text;
	size_t column;
	enum align align;
	enum colour colour;
	bool is_title; /* of its column */
};

struct table {
	VEC(struct table_cell) cells;
	size_t next_column;
};

/* Add a cell to the current row. The result is valid until the next one, for setting a colour. */
struct table_cell *table_add(struct table *table, enum align align, const char *fmt, ...)
	printf_like(3, 4);
void table_add_title(struct table *table, enum align align, const char *text);
/* The next cell starts a row. */
void table_end_row(struct table *table);
/* A whole row of bold titles, split at '|'. One that starts with '>' is aligned right. */
void table_titles(struct table *table, const char *titles);

/* The cell after the last of the row that starts at @first. */
const struct table_cell *table_row_end(const struct table *table, const struct table_cell *first);
size_t table_nr_columns(const struct table *table);

void table_deinit(struct table *table);

static inline void drop_table(struct table *table)
{
	table_deinit(table);
}
