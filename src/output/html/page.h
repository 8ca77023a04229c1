/* SPDX-License-Identifier: BSD-2-Clause */
/* page.h: draws headings, tables and notes as one HTML file that loads and runs nothing. */
#pragma once

#include "output/doc/table.h"

/* As text, both in an element and in a quoted attribute. */
void put_html(struct buffer *out, const char *text);
void html_element(struct buffer *out, const char *tag, const char *text);

/* Everything up to the first heading. The page needs no end, so it is whole at every flush. */
void html_begin(struct buffer *out, const char *title);

/* These put nothing if they have nothing to show. */
void html_table(struct buffer *out, const struct table *table);
void html_list(struct buffer *out, const struct strings *items);
