// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/comparison_tables.h"
#include "output/doc/terminal.h"

static void put_paragraph(struct buffer *out, const struct table *table)
{
	if (table->cells.n)
		put_char(out, '\n');
	put_table(out, table, " ");
}

void put_comparison_text(struct buffer *out, const struct comparison *comparison,
			 const struct comparison_style *style)
{
	scoped(comparison_tables) struct comparison_tables tables = { 0 };

	comparison_tables_fill(&tables, comparison, style);
	put_paragraph(out, &tables.sides);
	vec_for_each(table, &tables.results)
		put_paragraph(out, table);
	if (tables.legend.n)
		put_char(out, '\n');
	vec_for_each(line, &tables.legend)
		put_fmt(out, " %s\n", *line);
	put_paragraph(out, &tables.verdicts);
	put_char(out, '\n');
}
