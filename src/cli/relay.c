// SPDX-License-Identifier: BSD-2-Clause
#include "cli/relay.h"

#include <stdio.h>

#include "cli/progress.h"
#include "util/exit.h"

struct relay {
	const struct relay_options *options;
	const struct plan *plan;
	struct output *output;
	struct progress progress;
	struct error *failed_check; /* the first, for --strict */
};

static struct error *on_starting(void *context, int run)
{
	struct relay *relay = context;

	/* Only now, since opening the counters may have made the plan fall back. */
	if (run == 0) {
		TRY(output_start(relay->output));
		output_warn(relay->output, &relay->plan->notices);
		output_verbose(relay->options->output, relay->plan);
	}
	progress_show(&relay->progress, "run %d of %d", run + 1, relay->options->run->repeat);
	return NULL;
}

static void on_notice(void *context, const char *text)
{
	struct relay *relay = context;

	progress_clear(&relay->progress);
	if (!relay->options->output->quiet)
		fprintf(stderr, "%s\n", text);
}

static struct error *on_report(void *context, const struct report *report)
{
	struct relay *relay = context;

	progress_clear(&relay->progress);
	if (relay->options->strict && !relay->failed_check)
		relay->failed_check = report_check(report);
	return output_report(relay->output, report);
}

static struct error *on_each_run(void *context, const struct report *report)
{
	const struct relay *relay = context;

	return relay->options->each_run(relay->options->context, report);
}

struct error *relay_run(struct measure *measure, const struct relay_options *options, int *status)
{
	bool silent_for_long = options->run->repeat > 1 && !options->run->interval_ns;
	struct relay relay = {
		.options = options,
		.plan = measure_plan(measure),
		.progress = progress_start(silent_for_long && !options->output->quiet),
	};
	const struct run_listener listener = {
		.report = on_report,
		.each_run = options->each_run ? on_each_run : NULL,
		.starting = on_starting,
		.notice = on_notice,
		.context = &relay,
	};
	struct run_result result;

	TRY(output_open(options->output, &relay.output));

	struct error *err = run(measure, options->run, &listener, &result);

	progress_clear(&relay.progress);
	err = error_first(err, output_close(relay.output));
	if (!err || result.not_started)
		*status = result.exit_status;
	if (!err && !result.exit_status && relay.failed_check)
		*status = EXIT_CHECK_FAILED;
	return error_first(err, relay.failed_check);
}
