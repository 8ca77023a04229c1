/* SPDX-License-Identifier: BSD-2-Clause */
/* row.h: the parts of a row that perf's text, -x and -j have in common. */
#pragma once

#include "output/format.h"
#include "output/perf/layout.h"

enum perf_format {
	PERF_TEXT,
	PERF_CSV,  /* -x */
	PERF_JSON, /* -j */
};

static inline bool speaks_7_3(const struct output_ctx *ctx)
{
	return ctx->options->dialect == PERF_7_3;
}

/* As in perf, intervals repeat the titles of their columns now and then. */
bool titles_are_due(const struct output_ctx *ctx);

/* "<not counted>" or "<not supported>"; NULL if the row has a number. */
const char *row_mark(const struct count *count);
/* "(incomplete)", "(estimated)", or "" for an exact value. */
const char *quality_mark(enum quality quality);
/* The same, but "(inexact)" for an estimate from operands that ran apart. */
const char *metric_mark(const struct metric_value *metric);
/* Running over enabled time; 100 for a counter that was never enabled. */
long double row_running_percent(const struct count *count);

/* Whether rows start with a task, a function, a region, or one of several BPF programs. */
bool rows_have_subjects(const struct output_ctx *ctx);
/* That subject, or NULL. A cgroup is named later in the row. */
const struct subject *row_subject(const struct output_ctx *ctx, const struct scope *scope);
/* The place that a row starts with, if rows have one. */
static inline const char *row_place(const struct scope *scope)
{
	return *scope->place ? scope->place : ALL_CORE_TYPES;
}

/* Whether rows give the number of their place's CPUs. */
bool rows_have_cpus(const struct output_ctx *ctx);
/* The title of that column. */
const char *cpus_title(const struct output_ctx *ctx);
bool rows_have_noise(const struct output_ctx *ctx);
/* "" for an event that is in no cgroup. */
const char *row_cgroup(const struct scope *scope);

/* Whether perf would not print it. */
static inline bool metric_is_extra(const struct metric_info *info)
{
	return info->kind == METRIC_EXTRA_RATIO || info->kind >= METRIC_PER_RUN;
}

static inline bool metric_is_percentage(const struct metric_info *info)
{
	return info->style == STYLE_PERCENT || info->style == STYLE_MISS_RATE;
}

/* A metric as perf shows it. */
struct ratio {
	double value;
	int decimals;
	const char *sign;    /* follows the value in text: "%", " " or "" */
	char *text;	     /* "insn per cycle", "of all branches", "%  tma_retiring" */
	const char *verdict; /* "good" or "bad" where perf 7.3 has a threshold; else NULL */
};

struct ratio ratio_of(const struct metric_info *info, double value);
/* The same in the dialect that was asked for. */
struct ratio dialect_ratio(const struct output_ctx *ctx, const struct metric_info *info,
			   double value);

/* The same, with its PMU named if it is one PMU's on a row that sums several. */
struct ratio row_ratio(const struct output_ctx *ctx, const struct perf_row *row,
		       const struct metric_value *metric);

static inline void drop_ratio(struct ratio *ratio)
{
	free(ratio->text);
}

/* Whether the row has it. A built-in percentage of 0 shows only in -j, as in perf. */
bool row_shows(const struct output_ctx *ctx, enum perf_format format,
	       const struct metric_value *metric);
