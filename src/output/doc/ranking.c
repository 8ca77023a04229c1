// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/ranking.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>
#include <sys/param.h>

/* A row, with those that are set in under it. */
struct entry {
	const struct table_cell *first, *end;
	const struct table_cell *key; /* NULL if it has no value in the column that is sorted by */
};

struct entries {
	VEC_FIELDS(struct entry);
};

DEFINE_SCOPED_STRUCT(entries, vec_deinit)

static size_t nr_titles(const struct table *table)
{
	return table_row_end(table, table->cells.at) - table->cells.at;
}

static struct entries entries_of(const struct table *table)
{
	struct entries entries = {};

	for (size_t i = nr_titles(table); i < table->cells.n; i++) {
		const struct table_cell *cell = &table->cells.at[i];

		if (!entries.n || (!cell->column && !cell->depth))
			vec_push(&entries, (struct entry){ cell });
		entries.at[entries.n - 1].end = cell + 1;
	}
	return entries;
}

static char *key_of(const char *text)
{
	scoped(buffer) struct buffer key = {};

	for (; *text; text++) {
		if (*text == ' ')
			put_char(&key, '-');
		else if (*text == '%')
			put(&key, "percent");
		else
			put_char(&key, (char)tolower((unsigned char)*text));
	}
	return buffer_take(&key, NULL);
}

char *column_key(const struct table_cell *title)
{
	return key_of(title->text);
}

struct sort_order natural_order(const struct table *table, size_t column)
{
	return (struct sort_order){ column, table->cells.at[column].align == ALIGN_LEFT };
}

struct error *sort_order_parse(const struct table *table, const char *text, struct sort_order *ret)
{
	bool has_sign = *text == '+' || *text == '-';
	scoped_mem char *wanted = key_of(text + has_sign), *shown = str_excerpt(text), *list = NULL;
	scoped(strings) struct strings keys = {};
	size_t column = 0, nr_matches = 0;

	for (size_t i = 0; i < nr_titles(table); i++)
		vec_push(&keys, column_key(&table->cells.at[i]));

	bool is_whole = strings_has(&keys, wanted);

	for (size_t i = keys.n; i--;) {
		if (is_whole ? !str_equal(keys.at[i], wanted) : !str_after(keys.at[i], wanted))
			continue;
		column = i;
		nr_matches++;
	}
	if (is_whole || nr_matches == 1) {
		*ret = has_sign ? (struct sort_order){ column, *text == '+' } :
				  natural_order(table, column);
		return NULL;
	}
	list = strings_join(&keys, ", ");
	return error_hint(error_new(EINVAL, NULL, "--sort: '%s' names %s", shown,
				    nr_matches ? "several columns" : "no column"),
			  "the columns are %s", list);
}

static const struct table_cell *value_in(const struct entry *entry, size_t column)
{
	for (const struct table_cell *cell = entry->first; cell < entry->end; cell++)
		if (cell->column == column &&
		    (cell->kind == CELL_NUMBER || (cell->kind == CELL_TEXT && *cell->text)))
			return cell;
	return NULL;
}

static int compare_entries(const void *left, const void *right, void *context)
{
	const struct entry *a = left, *b = right;
	const struct sort_order *order = context;
	int upwards = 0;

	if (!a->key != !b->key)
		return a->key ? -1 : 1;
	if (a->key)
		upwards = a->key->kind == CELL_NUMBER ? ORDER(a->key->value, b->key->value) :
							strcasecmp(a->key->text, b->key->text);
	return (order->ascending ? upwards : -upwards) ?: ORDER(a->first, b->first);
}

void table_sort(struct table *table, struct sort_order order)
{
	scoped(entries) struct entries entries = entries_of(table);
	struct table_cell *sorted, *next;

	if (!entries.n)
		return;
	vec_for_each(entry, &entries)
		entry->key = value_in(entry, order.column);
	qsort_r(entries.at, entries.n, sizeof(*entries.at), compare_entries, &order);
	sorted = mem_new(table->cells.room, struct table_cell);
	next = mempcpy(sorted, table->cells.at, nr_titles(table) * sizeof(*sorted));
	vec_for_each(entry, &entries)
		next = mempcpy(next, entry->first, (entry->end - entry->first) * sizeof(*sorted));
	free(table->cells.at);
	table->cells.at = sorted;
}

/* The cells of one column, taken together. */
struct column_sum {
	long double sum, weight;
	int decimals;
	const char *suffix;
	enum quality quality;
	bool has_number;
	bool has_presence; /* Some cell is no dash. */
};

static void add_cell(struct column_sum *column, const struct table_cell *cell)
{
	if (cell->kind == CELL_MISSING)
		column->quality = QUALITY_INCOMPLETE;
	column->has_presence |= cell->kind != CELL_ABSENT;
	column->weight += cell->weight;
	if (cell->kind != CELL_NUMBER || !(cell->adds_up || cell->weight))
		return;
	column->has_number = true;
	column->suffix = cell->suffix;
	column->sum += cell->adds_up ? cell->value : cell->value * cell->weight;
	column->decimals = MAX(column->decimals, cell->decimals);
	column->quality = quality_worst(column->quality, cell->quality);
}

/* Add a row to @sums for the entries from @first on. */
static void add_sum(struct table *sums, const struct table *table, const struct entries *entries,
		    size_t first, const char *label)
{
	size_t n = nr_titles(table);
	scoped_mem struct column_sum *columns = mem_new(n, struct column_sum);

	/* The rows that are set in are parts of their entry's first, which has them all. */
	for (const struct entry *entry = &entries->at[first]; entry < entries->at + entries->n;
	     entry++)
		for (const struct table_cell *cell = entry->first,
					     *end = table_row_end(table, cell);
		     cell < end; cell++)
			add_cell(&columns[cell->column], cell);
	table_add(sums, ALIGN_LEFT, "%s", label)->colour = COLOUR_BOLD;
	for (const struct column_sum *column = columns + 1; column < columns + n; column++) {
		if (column->has_number)
			table_cell_set_suffix(table_add_number(sums,
							       column->sum / (column->weight ?: 1),
							       column->decimals, column->quality),
					      column->suffix);
		else if (!column->has_presence)
			table_add_absent(sums);
		else
			table_add_blank(sums);
	}
	table_end_row(sums);
}

void table_cut(struct table *table, size_t limit, enum summing summing)
{
	scoped(entries) struct entries entries = entries_of(table);
	struct table sums = { .grouping = table->grouping };
	size_t nr_cut = limit && limit < entries.n ? entries.n - limit : 0;
	scoped_mem char *rest = str_fmt("%zu other%s", nr_cut, nr_cut == 1 ? "" : "s");

	if (nr_cut && summing != SUM_NOTHING)
		add_sum(&sums, table, &entries, limit, rest);
	if (entries.n > 1 && summing == SUM_REST_AND_ALL)
		add_sum(&sums, table, &entries, 0, "total");
	while (nr_cut && table->cells.at + table->cells.n > entries.at[limit].first)
		free(table->cells.at[--table->cells.n].text);
	vec_for_each(cell, &sums.cells)
		vec_push(&table->cells, *cell);
	vec_deinit(&sums.cells);
}
