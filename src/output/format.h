/* SPDX-License-Identifier: BSD-2-Clause */
/* format.h: what a format is given, and what all of them need to know of a report. */
#pragma once

#include "output/buffer.h"
#include "output/csv_layout.h"
#include "output/output.h"

/* One report on its way out. */
struct output_ctx {
	struct buffer *out;
	const struct report *report;
	const struct plan *plan;
	const struct request *request;
	const struct output_options *options;
	struct grouping *grouping;
	struct csv_layout *csv;
	bool titles;	/* column titles are due */
	size_t columns; /* of the terminal; 0 if the output is not one */
};

void text_report(const struct output_ctx *ctx);
void perf_csv_report(const struct output_ctx *ctx);
void perf_json_report(const struct output_ctx *ctx);
void csv_report(const struct output_ctx *ctx);
void json_report(const struct output_ctx *ctx);
void prometheus_report(const struct output_ctx *ctx);

/* Fit later rows to the header of the file that @sink appends to. */
must_check struct error *csv_prepare_append(struct sink *sink, struct csv_layout *layout);

/* The parts of text that perf does not have. */
void text_topdown(const struct output_ctx *ctx);
void text_footer(const struct output_ctx *ctx);
void text_notes(const struct output_ctx *ctx);

static inline bool is_repeated(const struct report *report)
{
	return report->run_elapsed_ns.n > 1;
}

/* What a report says of one scope: slices of its arrays. */
struct section {
	const struct scope *scope;
	VEC(const struct count) counters, totals;
	VEC(const struct metric_value) metrics;
	VEC(const struct residency) residency;
};

/* Step from all zero to the first scope, or on to the next. False after the last. */
bool section_next(const struct report *report, struct section *section);

/* Declares @it, each struct section in turn. */
#define section_for_each(it, report) for (struct section it = {}; section_next(report, &(it));)

/* Whether a counter stands for its PMU's runs of a BPF program: one of each core type does. */
bool tells_runs(const struct section *section, const struct count *count);

/* "total", "interval", "summary". */
const char *report_kind_name(enum report_kind kind);
/* "cpu", "core", "socket" and so on; NULL for TOPO_MACHINE. */
const char *level_name(enum topo_level level);
/* "sleep", "blocked", "runqueue". */
const char *wait_kind_name(enum off_cpu_event kind);

/* A subject's name in hstat's own formats, where the root cgroup is always "/". */
const char *subject_name(const struct subject *subject);

static inline const char *pmu_name(const struct pmu *pmu)
{
	return pmu ? pmu->name : NULL;
}

/* The counter that a built-in ratio belongs to; NULL for a metric that stands by itself. */
const struct counter *metric_owner(const struct plan *plan, const struct metric_value *metric);

/* A count in hstat's own formats: whole, unless its scale is not or it is a mean. */
void put_value(const struct output_ctx *ctx, const struct count *count);
