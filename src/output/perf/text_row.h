/* SPDX-License-Identifier: BSD-2-Clause */
/* text_row.h: the rows of text output, in perf's columns. */
#pragma once

#include "output/doc/table.h"
#include "output/perf/row.h"

enum {
	COUNT_WIDTH = 18,
	CGROUP_WIDTH = 16,
};

/* The column of units is as wide as the plan's longest. */
size_t text_unit_width(const struct plan_info *info);

/* What a row starts with: its time, its thread, its place and that place's CPUs. */
void put_row_start(const struct output_ctx *ctx, const struct scope *scope, int nr_cpus);
/* The titles over those columns; with -I they begin with '#'. */
void put_row_start_titles(const struct output_ctx *ctx);
/* A count with its ratios and marks, on as many lines as it has ratios. */
void put_row(const struct output_ctx *ctx, const struct perf_row *row, size_t unit_width);

/* Put @mark after @space, in colour, unless it is empty. */
void put_mark(struct buffer *out, const char *space, const char *mark);

/* The value with its sign, coloured if it is a high share of misses or stalls. */
void put_ratio_value(struct buffer *out, const struct metric_info *info, const struct ratio *ratio);

/* What was counted: "'make -j'", "process id '273'", "'system wide'". */
void put_target(struct buffer *out, const struct output_ctx *ctx);

/* What perf does not print. An interval ends with the notes, others with the footer. */
void text_topdown(const struct output_ctx *ctx);
void text_bottlenecks(const struct output_ctx *ctx);
void waits_table_fill(struct table *table, const struct report *report);
void text_waits(const struct output_ctx *ctx);
void text_notes(const struct output_ctx *ctx);
void text_footer(const struct output_ctx *ctx);
