// SPDX-License-Identifier: BSD-2-Clause
#include "output/csv_layout.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <sys/param.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define OTHER_SEPARATORS ";\t|"
#define SAVE_AS_CSV "save it as UTF-8 with commas between the fields, or name another file"
/* One title is not enough, since a row could hold it: "cpu" is also the name of a PMU. */
#define TITLES_IN_A_HEADER 2

/* The fields keep their quotes. */
static void split(const char *line, char separator, struct strings *fields)
{
	const char *start = line;
	bool quoted = false;

	for (;; line++) {
		quoted ^= *line == '"';
		if (*line && (quoted || *line != separator))
			continue;
		vec_push(fields, str_ndup(start, line - start));
		if (!*line)
			return;
		start = line + 1;
	}
}

static size_t find_title(char *field, const char *const *titles, size_t n)
{
	for (char *quote = field; (quote = strchr(quote, '"'));)
		*quote = ' ';
	field = str_trim(field);
	for (size_t i = 0; i < n; i++)
		if (!strcasecmp(field, titles[i]))
			return i;
	return NO_INDEX;
}

/* Leaves @columns empty unless @line is a header. */
static bool parse_header(const char *line, char separator, const char *const *titles, size_t n,
			 struct indexes *columns)
{
	scoped(strings) struct strings fields = {};
	size_t known = 0;

	split(str_after(line, BYTE_ORDER_MARK) ?: line, separator, &fields);
	vec_for_each(field, &fields) {
		size_t column = find_title(*field, titles, n);

		vec_push(columns, column);
		known += column != NO_INDEX;
	}
	if (known < MIN(fields.n, TITLES_IN_A_HEADER))
		columns->n = 0;
	return columns->n;
}

static struct error *find_header(FILE *file, const char *const *titles, size_t n,
				 struct csv_layout *layout)
{
	scoped_mem char *line = NULL;
	size_t room = 0;

	for (ssize_t len; (len = getline(&line, &room, file)) > 0;) {
		const char *carriage_return = strchr(line, '\r');

		if (strlen(line) != (size_t)len)
			return error_new(EINVAL, SAVE_AS_CSV, "it is not UTF-8 text");
		if (carriage_return && carriage_return[1] != '\n')
			return error_new(EINVAL, "save it with line feeds, or name another file",
					 "its lines end with a carriage return alone");
		if (parse_header(line, ',', titles, n, &layout->columns)) {
			layout->crlf = carriage_return;
			return NULL;
		}
		/* Such a file may have decimal commas too, so our numbers would be misread. */
		for (const char *other = OTHER_SEPARATORS; *other; other++)
			if (parse_header(line, *other, titles, n, &layout->columns))
				return error_new(EINVAL, SAVE_AS_CSV,
						 "its header has '%c' between the fields", *other);
	}
	return ferror(file) ? error_sys(errno, NULL, "cannot read its header") : NULL;
}

struct error *csv_layout_read(const char *path, const char *const *titles, size_t n,
			      struct csv_layout *layout)
{
	FILE *file = fopen(path, "re");
	struct error *err;

	if (!file)
		return error_sys(errno, "rows must fit the header, so the file must be readable",
				 "cannot read its header");
	err = find_header(file, titles, n, layout);
	layout->line_is_open = !fseek(file, -1, SEEK_END) && fgetc(file) != '\n';
	fclose(file);
	return err;
}

static void end_line(const struct csv_layout *layout, struct buffer *out)
{
	put(out, layout->crlf ? "\r\n" : "\n");
}

void csv_layout_begin(struct csv_layout *layout, struct buffer *out)
{
	if (layout->line_is_open)
		end_line(layout, out);
	layout->line_is_open = false;
}

void csv_layout_end_row(const struct csv_layout *layout, struct buffer *out, size_t start)
{
	if (layout->columns.n) {
		scoped_mem char *row = str_ndup(out->at + start, out->n - start);
		scoped(strings) struct strings fields = {};

		split(row, ',', &fields);
		out->n = start;
		vec_for_each(column, &layout->columns) {
			if (column > layout->columns.at)
				put_char(out, ',');
			if (*column < fields.n)
				put(out, fields.at[*column]);
		}
	}
	end_line(layout, out);
}
