/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * value_cells.h: a report's values as the cells of a table, whatever its lines and columns are.
 * Each function adds one cell for @scope, which may be NULL for a blank.
 */
#pragma once

#include "output/doc/table.h"
#include "report/report.h"

/* The scope's share of the time in its whole, in percent. */
struct table_cell *table_add_share(struct table *table, const struct scope *scope);
/* Moves of its tasks to its core type, or in a whole between all. */
struct table_cell *table_add_moves(struct table *table, const struct scope *scope);
/* An event's total over its PMUs. */
struct table_cell *table_add_event(struct table *table, const struct scope *scope,
				   const struct event_info *event);
/* The scope's own version of @metric: that of its PMU, or else the one over all PMUs. */
struct table_cell *table_add_metric(struct table *table, const struct scope *scope,
				    const struct metric_info *metric);

/* What those cells show, or NULL. */
const struct count *scope_total(const struct scope *scope, const struct event_info *event);
const struct metric_value *scope_metric(const struct scope *scope,
					const struct metric_info *metric);

/* Whether two metrics are versions of one, for different PMUs. */
bool metrics_are_alike(const struct metric_info *a, const struct metric_info *b);
/* The event that a ratio stands under, or NULL for a metric that stands by itself. */
const struct event_info *metric_stands_under(const struct metric_info *metric);
