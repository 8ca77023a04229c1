// SPDX-License-Identifier: BSD-2-Clause
#include "output/output.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>

#include "output/doc/document.h"
#include "output/format.h"
#include "output/html/timeline.h"
#include "output/sink.h"
#include "output/warnings.h"

#define CLEAR_SCREEN "\033[H\033[2J"

struct output {
	struct output_options options;
	struct sink *sink; /* NULL with --quiet */
	struct digit_grouping grouping;
	uint64_t nr_reports;
	struct csv_layout csv; /* of the file that is appended to */
	bool rows_on_stderr;   /* Those of -x or -j go there, so a parser sees each warning. */
	struct warnings warnings;
	struct timeline *timeline;
};

/* `-o -` is the stream that the format has anyway. */
static struct destination destination_of(const struct output_options *options, int stream)
{
	return (struct destination){
		.path = str_equal(options->path, "-") ? NULL : options->path,
		.fd = options->log_fd >= 0 ? options->log_fd : stream,
		.append = options->append,
		.replace = options->format->cumulative,
	};
}

static struct destination report_destination(const struct output_options *options)
{
	return destination_of(options, options->format->on_stdout ? STDOUT_FILENO : STDERR_FILENO);
}

bool output_owns_stdout(const struct output_options *options)
{
	struct destination where = report_destination(options);

	if (options->quiet || !options->format->on_stdout)
		return false;
	return where.path ? str_equal(where.path, "/dev/stdout") : where.fd == STDOUT_FILENO;
}

struct error *output_open_sink(const struct output_options *options, struct sink **ret)
{
	return sink_open(report_destination(options), ret);
}

struct error *output_document(const struct output_options *options, const char *mode,
			      const struct document *document, const void *data)
{
	struct sink *sink;
	struct error *err;

	if (!options->format->put_document)
		return error_new(EINVAL, "use --format=json", "%s prints only text or JSON", mode);
	TRY(sink_open(destination_of(options, STDOUT_FILENO), &sink));
	options->format->put_document(&sink->text, document, data);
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

	if (options->append && options->format->cumulative)
		return error_new(EINVAL, "leave out --append",
				 "--format=%s replaces its file, and cannot append to it",
				 options->format->name);
	TRY(output_open_sink(options, &output->sink));
	if (options->format->is_one_page)
		output->timeline = timeline_new();
	if (options->interval_clear && !output->sink->terminal)
		return error_new(ENOTTY, "leave out --interval-clear",
				 "--interval-clear needs a terminal, and %s is not one",
				 output->sink->name);
	output->rows_on_stderr = options->format->rows_are_parsed && is_stderr(output->sink->fd);
	if (options->format->prepare_append && output->sink->had_text)
		TRY(options->format->prepare_append(output->sink, &output->csv));
	return NULL;
}

struct error *output_start(struct output *output)
{
	char date[sizeof("Www Mmm dd hh:mm:ss yyyy\n")];
	time_t now = time(NULL);

	if (!output->sink)
		return NULL;
	if (output->sink->owns_fd && output->options.format->dated)
		put_fmt(&output->sink->text, "# started on %s\n", ctime_r(&now, date) ?: "\n");
	return sink_flush(output->sink);
}

struct error *output_open(const struct output_options *options, struct output **ret)
{
	struct output *output = mem_new(1, struct output);
	struct error *err;

	output->options = *options;
	output->warnings.program = "hstat";
	output->grouping.wanted = options->big_num;
	err = options->quiet ? NULL : begin(output);
	if (err) {
		error_free(output_close(output));
		return err;
	}
	*ret = output;
	return NULL;
}

/*
 * Under the name perf, the rows of -x and -j already say <not counted>, and leave out a default
 * top-down metric that is wrong.
 */
static bool rows_make_it_moot(const struct output_options *options, enum notice_code code)
{
	if (!options->as_perf || options->metric_only)
		return false;
	return code == NOTICE_NO_FREE_COUNTER ||
	       (options->default_events && code == NOTICE_OUT_OF_RANGE);
}

void output_warn(struct output *output, const struct notices *notices)
{
	if (output->options.quiet)
		return;
	vec_for_each(notice, notices)
		if (!output->rows_on_stderr || (notice_interrupts_rows(notice->code) &&
						!rows_make_it_moot(&output->options, notice->code)))
			warnings_print(&output->warnings, notice->text);
}

static void add_caveats(const struct output_ctx *ctx)
{
	if (ctx->report->nr_waits && !ctx->options->format->lists_waits)
		strings_addf(ctx->caveats,
			     "this format cannot list long waits: use text or --format=json");
	if (ctx->options->metric_only && !ctx->info->metrics.n && !ctx->info->target->has_runs)
		strings_addf(ctx->caveats,
			     "--metric-only has nothing to show: these events give no ratio");
}

struct error *output_report(struct output *output, const struct report *report,
			    const struct comparison *judged)
{
	if (output->options.quiet)
		return NULL;

	scoped(strings) struct strings caveats = {};
	const struct output_ctx ctx = {
		.out = &output->sink->text,
		.report = report,
		.info = report->info,
		.options = &output->options,
		.caveats = &caveats,
		.grouping = &output->grouping,
		.csv = &output->csv,
		.timeline = output->timeline,
		.judged = judged,
		.nr_earlier = output->nr_reports++,
		.columns = sink_columns(output->sink),
	};

	if (output->options.interval_clear && report->kind == REPORT_INTERVAL)
		put(ctx.out, CLEAR_SCREEN);
	output->options.format->put_report(&ctx);
	add_caveats(&ctx);
	/* The report is still in memory, so the warnings appear above it. */
	output_warn(output, &report->notices);
	vec_for_each(caveat, &caveats)
		warnings_print(&output->warnings, *caveat);
	return sink_flush(output->sink);
}

struct error *output_close(struct output *output)
{
	struct error *err;

	if (!output)
		return NULL;
	err = sink_close(output->sink) ?: take_ptr(&output->warnings.lost);
	warnings_deinit(&output->warnings);
	vec_deinit(&output->csv.columns);
	timeline_free(output->timeline);
	free(output);
	return err;
}
