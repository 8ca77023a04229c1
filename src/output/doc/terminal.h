/* SPDX-License-Identifier: BSD-2-Clause */
/* terminal.h: draws a table as text, in columns that are as wide as their cells. */
#pragma once

#include "output/doc/table.h"

/* Put each row after @indent, with two spaces between columns and none at the end. */
void put_table(struct buffer *out, const struct table *table, const char *indent);
/* The line that explains its marks, if it has any. */
void put_legend(struct buffer *out, const struct table *table, const char *indent);
