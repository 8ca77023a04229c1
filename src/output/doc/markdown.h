/* SPDX-License-Identifier: BSD-2-Clause */
/* markdown.h: draws headings, tables and notes in GitHub's Markdown. All text stays text. */
#pragma once

#include "output/doc/table.h"

/* Each ends with an empty line, and puts nothing if it has nothing to show. */
void markdown_heading(struct buffer *out, const char *text);
void markdown_paragraph(struct buffer *out, const char *text);
void markdown_table(struct buffer *out, const struct table *table);
void markdown_list(struct buffer *out, const struct strings *items);
