/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * ranking.h: sorts a table's rows, and cuts them to a limit. It serves any table that has one row
 * of titles and then its entries. A row whose first cell is set in belongs to the entry above it.
 */
#pragma once

#include "output/doc/table.h"

struct sort_order {
	size_t column;
	bool ascending;
};

/* A column's name for --sort and in JSON: "IPC P" is "ipc-p". The caller frees it. */
char *column_key(const struct table_cell *title);

/* Numbers go from the highest down, and text from A to Z. */
struct sort_order natural_order(const struct table *table, size_t column);

/* @text is a column's key, or the start of one. A + before it sorts upwards, and a - downwards. */
must_check struct error *sort_order_parse(const struct table *table, const char *text,
					  struct sort_order *ret);

/* Entries that are equal keep their order, and those without a value come last. */
void table_sort(struct table *table, struct sort_order order);

/* What table_cut() adds below the entries that it keeps. */
enum summing {
	SUM_NOTHING,
	SUM_REST, /* a line for those that it cut */
	SUM_REST_AND_ALL,
};

/* Keep the first @limit entries, or all if that is 0. */
void table_cut(struct table *table, size_t limit, enum summing summing);
