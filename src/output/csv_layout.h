/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * csv_layout.h: the columns of a CSV file that is appended to. Another release may have begun it,
 * or a spreadsheet may have saved it since. What the columns mean is left to csv.c.
 */
#pragma once

#include "output/buffer.h"

/* All zero is a file with no header, which takes rows as they are. */
struct csv_layout {
	struct indexes columns; /* For each of the file's columns, one of ours, or NO_INDEX. */
	bool crlf;
	bool line_is_open; /* The file's last line has no end. */
};

/* Find the first line of @path that names some of the @n @titles. */
must_check struct error *csv_layout_read(const char *path, const char *const *titles, size_t n,
					 struct csv_layout *layout);

/* Call it before each report. It ends the file's last line, if that is open. */
void csv_layout_begin(struct csv_layout *layout, struct buffer *out);
/* Bring the fields since out->n was @start into the file's order, and end the line. */
void csv_layout_end_row(const struct csv_layout *layout, struct buffer *out, size_t start);
