// SPDX-License-Identifier: BSD-2-Clause
#include "cli/stat_run.h"

#include <stdio.h>

#include "cli/progress.h"
#include "util/exit.h"

struct stat_state {
	const struct stat_run_options *options;
	const struct plan *plan;
	struct output *output;
	struct progress progress;
	struct error *failed_check; /* the first, for --strict */
};

static struct error *on_starting(void *context, int run)
{
	struct stat_state *state = context;

	/* The notices are printed only now, because opening may have made the plan fall back. */
	if (run == 0) {
		TRY(output_start(state->output));
		output_warn(state->output, &state->plan->notices);
		output_verbose(state->options->output, state->plan);
	}
	progress_show(&state->progress, "run %d of %d", run + 1, state->options->run->repeat);
	return NULL;
}

static void on_notice(void *context, const char *text)
{
	struct stat_state *state = context;

	progress_clear(&state->progress);
	if (!state->options->output->quiet)
		fprintf(stderr, "%s\n", text);
}

static struct error *on_report(void *context, const struct report *report)
{
	struct stat_state *state = context;
	const struct comparison *judged = NULL;
	struct report linked = *report;

	linked.earlier = state->options->earlier;
	progress_clear(&state->progress);
	if (state->options->strict && !state->failed_check)
		state->failed_check = report_check(report);
	if (report->kind != REPORT_INTERVAL && state->options->judge)
		judged = state->options->judge(state->options->context);
	return output_report(state->output, &linked, judged);
}

static struct error *on_each_run(void *context, const struct report *report)
{
	const struct stat_state *state = context;

	return state->options->each_run(state->options->context, report);
}

static struct error *check_ranking(struct measure *measure, const struct output_options *output)
{
	if (!output->sort && !output->limit)
		return NULL;

	scoped(report) struct report *blank = measure_report(measure, SPAN_LAST_READ);

	return output_check_ranking(output, blank);
}

struct error *stat_run(struct measure *measure, const struct stat_run_options *options, int *status)
{
	bool silent_for_long = options->run->repeat > 1 && !options->run->interval_ns;
	struct stat_state state = {
		.options = options,
		.plan = measure_plan(measure),
		.progress = progress_start(silent_for_long && !options->output->quiet),
	};
	const struct run_listener listener = {
		.report = on_report,
		.each_run = options->each_run ? on_each_run : NULL,
		.starting = on_starting,
		.notice = on_notice,
		.context = &state,
	};
	struct run_result result;

	TRY(check_ranking(measure, options->output));
	TRY(output_open(options->output, &state.output));

	struct error *err = run(measure, options->run, &listener, &result);

	progress_clear(&state.progress);
	err = error_first(err, output_close(state.output));
	if (!err || result.not_started)
		*status = result.exit_status;
	if (!err && !result.exit_status && state.failed_check)
		*status = EXIT_CHECK_FAILED;
	return error_first(err, state.failed_check);
}
