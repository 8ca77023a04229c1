/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * table.h: rows of cells, before they are drawn for a terminal, Markdown or HTML. The text of a
 * cell is as it came, so whatever draws the table must escape it. All zero is empty.
 */
#pragma once

#include "output/buffer.h"
#include "plan/notice.h"

enum align {
	ALIGN_LEFT,
	ALIGN_RIGHT,
	ALIGN_SPAN, /* runs on to the end of its row, and widens no column */
};

enum cell_kind {
	CELL_TEXT,
	CELL_NUMBER,
	CELL_ABSENT,  /* a dash: the target was never there */
	CELL_MISSING, /* It should have a number, and its text says why it has none. */
};

struct table_cell {
	char *text; /* of a number too, rounded and with the mark of its quality */
	enum cell_kind kind;
	long double value; /* of a number, for sorting and for charts */
	int decimals;
	const char *suffix; /* after its digits, or NULL */
	/* In a line of totals, these numbers are added up, or averaged if they have weights. */
	bool adds_up;
	double weight;
	enum quality quality;
	size_t column;
	enum align align;
	enum colour colour;
	int depth;     /* how far it is set in, under the row that it belongs to */
	bool is_title; /* of its column */
};

struct table {
	VEC(struct table_cell) cells;
	size_t next_column;
	struct digit_grouping *grouping; /* for its numbers; may be NULL */
};

/* Add a cell to the current row. The result is valid until the next one, for setting a colour. */
struct table_cell *table_add(struct table *table, enum align align, const char *fmt, ...)
	printf_like(3, 4);
void table_add_title(struct table *table, enum align align, const char *text);
struct table_cell *table_add_number(struct table *table, long double value, int decimals,
				    enum quality quality);
/* @suffix must outlive the table, and may be NULL. */
void table_cell_set_suffix(struct table_cell *cell, const char *suffix);
struct table_cell *table_add_blank(struct table *table);
struct table_cell *table_add_absent(struct table *table);
struct table_cell *table_add_missing(struct table *table, const char *why);
/* The next cell starts a row. */
void table_end_row(struct table *table);
/* An empty row, between blocks. */
void table_add_gap(struct table *table);
/* A whole row of bold titles, split at '|'. One that starts with '>' is aligned right. */
void table_titles(struct table *table, const char *titles);

/* The cell after the last of the row that starts at @first. */
const struct table_cell *table_row_end(const struct table *table, const struct table_cell *first);
size_t table_nr_columns(const struct table *table);
/* A line that explains the marks in its cells, or "" if it has none. The caller frees it. */
char *table_legend(const struct table *table);

void table_deinit(struct table *table);
DEFINE_SCOPED_STRUCT(table, table_deinit)
