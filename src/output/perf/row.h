/* SPDX-License-Identifier: BSD-2-Clause */
/* perf_row.h: the parts of a row that perf's text, -x and -j have in common. */
#pragma once

#include "output/format.h"

/* "<not counted>" or "<not supported>"; NULL if the row has a number. */
const char *row_mark(const struct count *count);
/* "(incomplete)", "(estimated)", or "" for an exact value. */
const char *quality_mark(enum quality quality);
/* The same, but "(inexact)" for an estimate from operands that ran apart. */
const char *metric_mark(const struct metric_value *metric);
/* Running over enabled time; 100 for a counter that was never enabled. */
long double row_running_percent(const struct count *count);

/* Whether rows start with a thread, or with one of several BPF programs. */
bool rows_have_owners(const struct output_ctx *ctx);
/* That thread or program; NULL too for an event that is nobody's. */
const struct subject *row_owner(const struct output_ctx *ctx, const struct scope *scope);
/* Whether rows give the number of their place's CPUs. */
bool rows_have_cpus(const struct output_ctx *ctx);
bool rows_have_cgroups(const struct output_ctx *ctx);
bool rows_have_noise(const struct output_ctx *ctx);
/* Whether an event's core types share one row. */
bool rows_are_merged(const struct output_ctx *ctx);
/* "" for an event that is in no cgroup. */
const char *row_cgroup(const struct scope *scope);

/* A metric as perf shows it. */
struct ratio {
	double value;
	int decimals;
	const char *sign; /* follows the value in text: "%", " " or "" */
	char *text;	  /* "insn per cycle", "of all branches", "%  tma_retiring" */
};

struct ratio ratio_of(const struct formula *formula, double value);

/* The same, with its PMU named if it is one PMU's on a row that sums several. */
struct ratio row_ratio(const struct line *line, const struct metric_value *metric);

static inline void drop_ratio(struct ratio *ratio)
{
	free(ratio->text);
}

/* Whether the row has it. A built-in percentage of 0 shows only in -j, as in perf. */
bool row_shows(const struct output_ctx *ctx, const struct metric_value *metric);

/*
 * Append what the format has no place to mark: a metric without a value and, in -x and -j,
 * a ratio of operands that ran apart, a total that lacks a PMU, and a program's runs.
 */
void row_caveats(const struct output_ctx *ctx, struct strings *caveats);
