/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * escape.h: puts a name from outside so that it stays text. In every format a byte that is not
 * UTF-8 becomes \xNN, and so does a control character unless the format can spell it.
 */
#pragma once

#include "output/buffer.h"

/* For a terminal. */
void put_printable(struct buffer *out, const char *text);
/* The same, between two texts of hstat's own. */
void put_between(struct buffer *out, const char *before, const char *name, const char *after);
/* The same, padded on the right to @width columns. */
void put_left(struct buffer *out, const char *text, size_t width);
/* The columns that put_printable() would take. It leaves @out as it was. */
size_t printable_width(struct buffer *out, const char *text);
/* Printable words, in lines from column @indent, where the caller stands, to column @columns. */
void put_wrapped(struct buffer *out, const char *text, size_t indent, size_t columns);
/* For -x, whose readers split at @separator and know no quoting: it becomes \xNN too. */
void put_unquoted_field(struct buffer *out, const char *text, const char *separator);
/* RFC 4180. Here and for -x, what a spreadsheet would take for a formula gets a ' in front. */
void put_csv_field(struct buffer *out, const char *text);
/* These two put the quotes as well. Different names give different label values. */
void put_json_string(struct buffer *out, const char *text);
void put_label_value(struct buffer *out, const char *text);
