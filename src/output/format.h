/* SPDX-License-Identifier: BSD-2-Clause */
/* format.h: what a format provides and what it is given, and the list of all formats. */
#pragma once

#include "output/buffer.h"
#include "output/csv_layout.h"
#include "output/output.h"
#include "plan/request.h"
#include "report/names.h"

struct comparison;
struct timeline;

/* One report on its way out. */
struct output_ctx {
	struct buffer *out;
	const struct report *report;
	const struct plan_info *info; /* the report's */
	const struct output_options *options;
	struct strings *caveats; /* A format adds here what it has no place for, to be warned of. */
	struct digit_grouping *grouping;
	struct csv_layout *csv;
	struct timeline *timeline;	 /* the earlier intervals, if the format is_one_page */
	const struct comparison *judged; /* the gates' verdicts on the whole run, or NULL */
	uint64_t nr_earlier;		 /* the reports that went out before this one */
	size_t columns;			 /* of the terminal; 0 if the output is not one */
};

struct comparison_style;
struct document;

struct output_format {
	const char *name; /* for --format; NULL if an option of perf's selects it */
	void (*put_report)(const struct output_ctx *ctx);
	/* Each of these is NULL if the format does not offer it. */
	void (*put_comparison)(struct buffer *out, const struct comparison *comparison,
			       const struct comparison_style *style);
	void (*put_document)(struct buffer *out, const struct document *document, const void *data);
	/* Fit later rows to the header of the file that @sink appends to. */
	must_check struct error *(*prepare_append)(struct sink *sink, struct csv_layout *layout);

	enum breakdown breakdown; /* what it shows besides the rows */
	bool on_stdout;		  /* Otherwise reports go to standard error, as perf's do. */
	bool dated;		  /* A file begins with the date. */
	bool rows_are_parsed;	  /* A warning among its rows could break a script. */
	bool lists_waits;
	bool draws_tables; /* those of doc/report_tables.h */
	bool is_one_page;  /* It prints only at the end, so -I implies --summary. */
	bool cumulative;   /* Each report covers all since the start, and replaces the file. */
};

/* Each has a file that defines NAME_format. */
/* clang-format off */
#define FORMATS(X)	\
	X(text)		\
	X(table)	\
	X(perf_csv)	\
	X(perf_json)	\
	X(csv)		\
	X(json)		\
	X(markdown)	\
	X(html)		\
	X(prometheus)
/* clang-format on */

#define DECLARE_FORMAT(name) extern const struct output_format name##_format;
FORMATS(DECLARE_FORMAT)

/* From the argument of --format. */
must_check struct error *format_parse(const char *name, const struct output_format **ret);
