/* SPDX-License-Identifier: BSD-2-Clause */
/* csv_row.h: the rows of a mapfile, which a spreadsheet may have saved. */
#pragma once

#include "util/str.h"

/* Where the comma is the decimal mark, spreadsheets save with semicolons. */
static inline char csv_separator(const char *text)
{
	return text[strcspn(text, ",;\t")];
}

/* Split the row at *@cursor and move past it. It may be quoted as in RFC 4180. */
must_check struct error *csv_split_row(const char **cursor, char separator, struct strings *cells);
bool csv_row_is_blank(const struct strings *cells);
