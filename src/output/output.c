// SPDX-License-Identifier: BSD-2-Clause
#include "output/output.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>

#include "output/doc/document.h"
#include "output/escape.h"
#include "output/perf/row.h"
#include "output/sink.h"
#include "util/lookup.h"

#define CLEAR_SCREEN "\033[H\033[2J"

enum {
	TITLES_EVERY = 26, /* intervals, as in perf */
	REMEMBERED_WARNINGS = 10000,
};

static const struct format_info {
	const char *name; /* for --format */
	void (*put_report)(const struct output_ctx *ctx);
	bool native;	 /* goes to standard output, where perf's go to standard error */
	bool started_on; /* a file begins with the date */
} formats[] = {
	[FORMAT_TEXT] = { "text", text_report, .started_on = true },
	[FORMAT_PERF_CSV] = { NULL, perf_csv_report, .started_on = true },
	[FORMAT_PERF_JSON] = { NULL, perf_json_report },
	[FORMAT_CSV] = { "csv", csv_report, .native = true },
	[FORMAT_JSON] = { "json", json_report, .native = true },
	[FORMAT_PROMETHEUS] = { "prometheus", prometheus_report, .native = true },
};

struct output {
	struct output_options options;
	struct sink *sink; /* NULL with --quiet */
	struct grouping grouping;
	uint64_t nr_reports;
	struct csv_layout csv; /* of the file that is appended to */
	bool rows_on_stderr;   /* Those of -x or -j go there, so a parser sees each warning. */
	struct lookup warned;
	size_t nr_warned;
	struct error *lost_warning;
};

struct error *format_parse(const char *name, enum format *ret)
{
	scoped_mem char *shown = str_excerpt(name);

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (str_equal(formats[i].name, name)) {
			*ret = i;
			return NULL;
		}
	}
	return error_new(EINVAL, "use text, csv, json or prometheus", "unknown format '%s'", shown);
}

/* `-o -` is the stream that the format has anyway. */
static struct destination destination_of(const struct output_options *options, int stream)
{
	return (struct destination){
		.path = str_equal(options->path, "-") ? NULL : options->path,
		.fd = options->log_fd >= 0 ? options->log_fd : stream,
		.append = options->append,
		.replace = options->format == FORMAT_PROMETHEUS,
	};
}

static struct destination report_destination(const struct output_options *options)
{
	return destination_of(options,
			      formats[options->format].native ? STDOUT_FILENO : STDERR_FILENO);
}

bool output_owns_stdout(const struct output_options *options)
{
	struct destination where = report_destination(options);

	if (options->quiet || !formats[options->format].native)
		return false;
	return where.path ? str_equal(where.path, "/dev/stdout") : where.fd == STDOUT_FILENO;
}

struct error *output_open_sink(const struct output_options *options, struct sink **ret)
{
	return sink_open(report_destination(options), ret);
}

struct error *output_document(const struct output_options *options, const char *mode,
			      const struct document *document, const void *subject)
{
	bool json = options->format == FORMAT_JSON || options->format == FORMAT_PERF_JSON;
	struct sink *sink;
	struct error *err;

	if (!json && options->format != FORMAT_TEXT)
		return error_new(EINVAL, "use --format=json", "%s prints only text or JSON", mode);
	TRY(sink_open(destination_of(options, STDOUT_FILENO), &sink));
	(json ? document->put_json : document->put_text)(&sink->text, subject);
	err = sink_flush(sink);
	return error_first(err, sink_close(sink));
}

static bool is_stderr(int fd)
{
	struct stat file, errors;

	return !fstat(fd, &file) && !fstat(STDERR_FILENO, &errors) &&
	       file.st_dev == errors.st_dev && file.st_ino == errors.st_ino;
}

static struct error *begin(struct output *output)
{
	const struct output_options *options = &output->options;

	if (options->append && options->format == FORMAT_PROMETHEUS)
		return error_new(EINVAL, "leave out --append",
				 "--format=prometheus replaces its file, and cannot append to it");
	TRY(output_open_sink(options, &output->sink));
	if (options->interval_clear && !output->sink->terminal)
		return error_new(ENOTTY, "leave out --interval-clear",
				 "--interval-clear needs a terminal, and %s is not one",
				 output->sink->name);
	if (options->format == FORMAT_PERF_CSV || options->format == FORMAT_PERF_JSON)
		output->rows_on_stderr = is_stderr(output->sink->fd);
	if (options->format == FORMAT_CSV && output->sink->had_text)
		TRY(csv_prepare_append(output->sink, &output->csv));
	return NULL;
}

struct error *output_start(struct output *output)
{
	char date[sizeof("Www Mmm dd hh:mm:ss yyyy\n")];
	time_t now = time(NULL);

	if (!output->sink)
		return NULL;
	if (output->sink->owns_fd && formats[output->options.format].started_on)
		put_fmt(&output->sink->text, "# started on %s\n", ctime_r(&now, date) ?: "\n");
	return sink_flush(output->sink);
}

struct error *output_open(const struct output_options *options, struct output **ret)
{
	struct output *output = mem_new(1, struct output);
	struct error *err;

	output->options = *options;
	output->grouping.wanted = options->big_num;
	err = options->quiet ? NULL : begin(output);
	if (err) {
		error_free(output_close(output));
		return err;
	}
	*ret = output;
	return NULL;
}

static bool is_new_warning(struct output *output, const char *warning)
{
	/* Rather repeat one than grow for ever under a churn of cgroups. */
	if (output->nr_warned == REMEMBERED_WARNINGS) {
		lookup_deinit(&output->warned);
		output->nr_warned = 0;
	}
	if (lookup_add(&output->warned, warning, strlen(warning), output->nr_warned) !=
	    output->nr_warned)
		return false;
	output->nr_warned++;
	return true;
}

static void say(struct output *output, const struct strings *warnings)
{
	scoped(buffer) struct buffer text = {};

	if (output->options.quiet || output->lost_warning)
		return;
	vec_for_each(warning, warnings) {
		if (!is_new_warning(output, *warning))
			continue;
		put(&text, "hstat: warning: ");
		put_printable(&text, *warning);
		put_char(&text, '\n');
	}
	output->lost_warning = sink_to_stderr(&text);
}

void output_warn(struct output *output, const struct notices *notices)
{
	scoped(strings) struct strings texts = {};

	vec_for_each(notice, notices)
		if (!output->rows_on_stderr || notice_interrupts_rows(notice->code))
			vec_push(&texts, str_dup(notice->text));
	say(output, &texts);
}

static bool titles_are_due(const struct output *output)
{
	if (output->options.interval_clear)
		return true;
	if (output->options.format == FORMAT_CSV)
		return !output->nr_reports && !output->csv.columns.n;
	return output->nr_reports % TITLES_EVERY == 0;
}

struct error *output_report(struct output *output, const struct report *report)
{
	const struct format_info *format = &formats[output->options.format];
	scoped(strings) struct strings caveats = {};
	struct output_ctx ctx;

	if (output->options.quiet)
		return NULL;
	ctx = (struct output_ctx){
		.out = &output->sink->text,
		.report = report,
		.plan = report->plan,
		.request = report->plan->request,
		.options = &output->options,
		.grouping = &output->grouping,
		.csv = &output->csv,
		.titles = titles_are_due(output),
		.columns = sink_columns(output->sink),
	};
	output_warn(output, &report->notices);
	if (!format->native)
		row_caveats(&ctx, &caveats);
	if (report->nr_waits && output->options.format != FORMAT_TEXT &&
	    output->options.format != FORMAT_JSON)
		strings_addf(&caveats,
			     "this format cannot list long waits: use text or --format=json");
	if (output->options.metric_only && !report->plan->metrics.n &&
	    report->plan->target != &target_progs)
		strings_addf(&caveats,
			     "--metric-only has nothing to show: these events give no ratio");
	say(output, &caveats);
	if (output->options.interval_clear && report->kind == REPORT_INTERVAL)
		put(ctx.out, CLEAR_SCREEN);
	format->put_report(&ctx);
	output->nr_reports++;
	return sink_flush(output->sink);
}

struct error *output_close(struct output *output)
{
	struct error *err;

	if (!output)
		return NULL;
	err = sink_close(output->sink) ?: take_ptr(&output->lost_warning);
	error_free(output->lost_warning);
	lookup_deinit(&output->warned);
	vec_deinit(&output->csv.columns);
	free(output);
	return err;
}
