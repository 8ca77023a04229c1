/* SPDX-License-Identifier: BSD-2-Clause */
/* output.h: writes reports in the format that the user chose. Does no arithmetic on counts. */
#pragma once

#include "output/perf/dialect.h"
#include "report/report.h"

struct output_format;

struct output_options {
	const struct output_format *format;
	const char *separator; /* of -x */
	const char *path;      /* -o, or NULL */
	bool append;
	int log_fd; /* or -1 */
	bool quiet;
	int verbose;
	bool big_num;
	bool metric_only;
	bool intervals, interval_clear, summary, no_csv_summary;
	bool table;
	bool repeats; /* With -r above 1, intervals get the noise field that their summary has. */
	char *const *command; /* for the header, or NULL */
	const char *preset;   /* HSTAT_OPTIONS, for -v and --explain; or NULL */

	/* These shape only a table that has a line for each subject. */
	const char *sort;
	int limit;	       /* 0 for none */
	bool has_table_events; /* The events were chosen for that table. */

	/* These shape only perf's formats. */
	bool as_perf; /* hstat runs under that name, so text has nothing that perf's lacks. */
	enum perf_dialect dialect;
	bool default_events;
	bool hide_zero, percore_show_thread;
};

/* Whether reports go to standard output, so that the command's own must not. */
bool output_owns_stdout(const struct output_options *options);

struct sink;

/* The destination alone (sink.h): -o, --log-fd, or else the stream that the format has. */
must_check struct error *output_open_sink(const struct output_options *options, struct sink **ret);

/* Whether --sort and --limit can be obeyed. @blank is any report of the plan. */
must_check struct error *output_check_ranking(const struct output_options *options,
					      const struct report *blank);

struct comparison;
struct output;

/* Opens the destination at once, so that a bad one fails before the command runs. */
must_check struct error *output_open(const struct output_options *options, struct output **ret);
/* Call it when counting starts. Only now is a file emptied, and given the date. */
must_check struct error *output_start(struct output *output);
/*
 * Writes and flushes. A failed write is an error. Warnings go to standard error, each once.
 * @judged has the verdicts of gates, or is NULL.
 */
must_check struct error *output_report(struct output *output, const struct report *report,
				       const struct comparison *judged);
/* Print those that have not been printed yet. */
void output_warn(struct output *output, const struct notices *notices);
/* Frees @output, and gives the error of a write that failed late. NULL is accepted. */
must_check struct error *output_close(struct output *output);

struct plan;

/* The other modes: text or JSON, on standard output unless -o or --log-fd says otherwise. */
must_check struct error *output_topology(const struct output_options *options,
					 const struct machine *machine, struct catalog *catalog,
					 const struct error *why_no_bpf);
must_check struct error *output_listing(const struct output_options *options,
					const struct listing *listing);
/* @pin has the CPUs of --pin, or is NULL. */
must_check struct error *output_explain(const struct output_options *options,
					const struct plan *plan, const struct cpuset *pin);

/* -v and -vv, on standard error: the plan's counters, and each one's perf_event_attr. */
void output_verbose(const struct output_options *options, const struct plan *plan);

enum series_set {
	SERIES_ALL,
	SERIES_COUNTS_ONLY, /* without times, statuses, and the qualities of exact counts */
};

/* The exposition text of a cumulative report, for hstat-exporter. The caller frees it. */
char *prometheus_text(const struct report *report, enum series_set series, size_t *len);
