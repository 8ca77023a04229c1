/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * grid.h: the columns of --metric-only. They come from the plan, so they are the same in every
 * row and interval, and no two have the same title.
 */
#pragma once

#include "output/format.h"

struct grid {
	const struct plan *plan;
	struct strings titles;
	struct indexes column_of;	   /* by position in plan->metrics; NO_INDEX for none */
	const struct metric_value **cells; /* of one row, by column; NULL where it has no value */
};

/* With @topdown false, the top-down tree gets no columns. */
struct grid grid_new(const struct page *page, bool topdown);
void grid_deinit(struct grid *grid);

static inline void drop_grid(struct grid *grid)
{
	grid_deinit(grid);
}

/* Set the cells to a scope's values. Returns the number of its CPUs. */
int grid_fill(struct grid *grid, const struct section *section);
