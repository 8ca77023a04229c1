/* SPDX-License-Identifier: BSD-2-Clause */
/* call_table.h: a line for each subject and core type, for any target that has calls. */
#pragma once

#include "output/doc/table.h"
#include "output/output.h"

/* Fill an empty table with its titles and lines. The report must have a whole. */
void call_table_fill(struct table *table, const struct report *report,
		     const struct output_options *options);
