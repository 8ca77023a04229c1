/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * metric_columns.h: the columns of --metric-only. They come from the plan, so they are the same in
 * every row and interval, and no two have the same title.
 */
#pragma once

#include "output/format.h"

struct metric_columns {
	const struct plan_info *info;
	struct strings titles;
	struct indexes column_of;	   /* by position in info->metrics; NO_INDEX for none */
	const struct metric_value **cells; /* of one row, by column; NULL where it has no value */
};

/* With @topdown false, the top-down tree gets no columns. */
struct metric_columns metric_columns_new(const struct output_ctx *ctx, bool topdown);
void drop_metric_columns(struct metric_columns *columns);

/* Set the cells to a scope's values. Returns the number of its CPUs. */
int metric_columns_fill(struct metric_columns *columns, const struct scope *scope);
