// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/markdown.h"

#include <ctype.h>

/* Hosts make these a mention, a link or an emoji after they have undone the backslashes. */
static bool needs_code_span(const char *word)
{
	const char *colon = strchr(word, ':'), *hash = strchr(word, '#');

	return strchr(word, '@') || strcasestr(word, "www.") || strstr(word, "://") ||
	       strstr(word, "GH-") || (hash && hash[1]) || (colon && strchr(colon + 1, ':'));
}

static void put_code_span(struct buffer *out, const char *word, bool in_table)
{
	const char *padding = strchr(word, '`') ? " " : "";
	size_t fence = 1;

	for (const char *at = word; *at; at++)
		fence += *at == '`';
	put_repeated(out, '`', fence);
	put(out, padding);
	for (; *word; word++) {
		if (*word == '|' && in_table)
			put_char(out, '\\');
		put_char(out, *word);
	}
	put(out, padding);
	put_repeated(out, '`', fence);
}

/* Only what can be markup is escaped, since people also read the source. */
static bool is_markup(const char *word, const char *at)
{
	if (*at == '_')
		return at == word || !isalnum((unsigned char)at[-1]) ||
		       !isalnum((unsigned char)at[1]);
	if (*at == '(')
		return at > word && at[-1] == ']';
	if (*at == '[')
		return !at[1] || !strchr("+-", at[1]); /* an interval is no task and no footnote */
	return strchr("\\`*<|&~$#", *at);
}

static void put_text(struct buffer *out, const char *text, bool in_table)
{
	scoped_mem char *printable = str_printable(text);
	char *rest = printable;

	for (char *word; (word = strsep(&rest, " ")); put(out, rest ? " " : "")) {
		if (needs_code_span(word)) {
			put_code_span(out, word, in_table);
			continue;
		}
		for (const char *at = word; *at; at++) {
			if (is_markup(word, at))
				put_char(out, '\\');
			put_char(out, *at);
		}
	}
}

void markdown_heading(struct buffer *out, const char *text)
{
	put(out, "### ");
	put_text(out, text, false);
	put(out, "\n\n");
}

static void put_line(struct buffer *out, const char *text)
{
	text += strspn(text, " ");
	/* An entity that shows nothing keeps "1." or "-" from starting a list. */
	if (*text && strchr("0123456789+-=>", *text))
		put(out, "&#8288;");
	put_text(out, text, false);
	put_char(out, '\n');
}

void markdown_paragraph(struct buffer *out, const char *text)
{
	put_line(out, text);
	put_char(out, '\n');
}

static void put_cell(struct buffer *out, const struct table_cell *cell)
{
	const char *text = cell->text + strspn(cell->text, " ");
	bool strong = *text && !cell->is_title && !str_ends_with(text, " ") &&
		      (cell->colour == COLOUR_BOLD || cell->colour == COLOUR_RED ||
		       cell->colour == COLOUR_CYAN);

	for (size_t indent = cell->depth + (text - cell->text) / 2; *text && indent--;)
		put(out, "&emsp;");
	put(out, strong ? "**" : "");
	put_text(out, text, true);
	put(out, strong ? "**" : "");
}

/* The cells from @first to @end, and empty ones for the columns that they leave. */
static void put_row(struct buffer *out, const struct table_cell *first,
		    const struct table_cell *end, size_t columns)
{
	for (size_t i = 0; i < columns; i++) {
		put(out, "| ");
		if (i < (size_t)(end - first))
			put_cell(out, &first[i]);
		put_char(out, ' ');
	}
	put(out, "|\n");
}

/* The cells from @first to @end give their columns' alignment. */
static void put_rule(struct buffer *out, const struct table_cell *first,
		     const struct table_cell *end, size_t columns)
{
	for (size_t i = 0; i < columns; i++) {
		bool right = i < (size_t)(end - first) && *first[i].text &&
			     first[i].align == ALIGN_RIGHT;

		put(out, right ? "| --: " : "| :-- ");
	}
	put(out, "|\n");
}

/* A Markdown table has one row of titles, at its top. So each such row starts a table. */
void markdown_table(struct buffer *out, const struct table *table)
{
	const struct table_cell *first = table->cells.at, *end;
	size_t columns = table_nr_columns(table);

	if (!columns)
		return;
	if (!first->is_title) {
		put_row(out, first, first, columns);
		put_rule(out, first, table_row_end(table, first), columns);
	}
	for (const struct table_cell *row = first; row < first + table->cells.n; row = end) {
		end = table_row_end(table, row);
		if (row->is_title && row > first)
			put_char(out, '\n');
		if (end > row + 1 || *row->text)
			put_row(out, row, end, columns);
		if (row->is_title)
			put_rule(out, row, end, columns);
	}
	put_char(out, '\n');
}

void markdown_list(struct buffer *out, const struct strings *items)
{
	vec_for_each(item, items) {
		put(out, "- ");
		put_line(out, *item);
	}
	if (items->n)
		put_char(out, '\n');
}
