/* SPDX-License-Identifier: BSD-2-Clause */
/* tree.h: one core type's top-down tree, of the built-in nodes and the vendor's together. */
#pragma once

#include "pmu/metric/builder.h"

/* Append the names of the nodes that may lie below @parent, or with NULL of those of level 1. */
void tree_children(const struct library *library, const struct library_core *core,
		   const char *parent, struct strings *names);

/* Give a node what a search for the bottleneck needs: a threshold, a meaning and has_children. */
void tree_describe(const struct library *library, const struct library_core *core,
		   struct formula_binding *binding);

/* Fill the empty @threshold from @def's, if it has one. @table has the metrics that it names. */
void threshold_bind(const struct definition *def, const struct metric_table *table,
		    struct threshold *threshold);
