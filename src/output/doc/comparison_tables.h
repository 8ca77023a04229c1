/* SPDX-License-Identifier: BSD-2-Clause */
/* comparison_tables.h: a comparison as tables, which text, Markdown and HTML then draw. */
#pragma once

#include "output/doc/comparison.h"
#include "output/doc/table.h"

/* All zero is empty. */
struct comparison_tables {
	struct table sides;
	VEC(struct table) results; /* one for each pair, or one for a whole sweep */
	struct strings legend;
	struct table verdicts;
};

void comparison_tables_fill(struct comparison_tables *tables, const struct comparison *comparison,
			    const struct comparison_style *style);
void drop_comparison_tables(struct comparison_tables *tables);

/* A row for each verdict. */
void add_verdicts(struct table *table, const struct comparison *comparison);

struct main_series {
	VEC_FIELDS(const struct series *);
};

/* Of all sides, once each: the totals, and a PMU's series where it has no total. */
struct main_series comparison_main_series(const struct comparison *comparison,
					  const struct comparison_style *style);
