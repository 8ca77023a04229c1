// SPDX-License-Identifier: BSD-2-Clause
/* run.c: the repeats, the hooks around each, and the reports that follow them. */
#include <errno.h>

#include "run/runner.h"
#include "util/exit.h"

static struct error *run_hook(struct runner *runner, const char *option, const char *line)
{
	char *const argv[] = { "/bin/sh", "-c", (char *)line, NULL };
	const struct child_options options = {
		.argv = argv,
		.stdout_to_stderr = runner->options->stdout_to_stderr,
	};
	struct child shell = { 0 };

	if (!line)
		return NULL;
	TRY(child_hold(&shell, &options, &runner->process));

	struct error *err = child_release(&shell, "");
	struct ending ending = runner_wait(runner, &shell);

	err = err ?: child_exec_error(&shell, ending);
	if (err || !ending.status || runner->stop_signal)
		return error_prefix(err, "%s", option);

	scoped_mem char *shown = str_excerpt(line);

	return error_new(ECANCELED, "end it with '|| true' to go on regardless",
			 "%s '%s' failed with status %d", option, shown, ending.status);
}

static bool reports_totals(const struct run_options *options)
{
	return !options->interval_ns || options->summary;
}

static void note_of_runs(const struct runner *runner)
{
	scoped(notices) struct notices notices = {};

	if (runner->nr_runs < runner->options->repeat)
		notices_add(&notices, NOTICE_STOPPED_EARLY,
			    "stopped early: the means are of %d of %d runs", runner->nr_runs,
			    runner->options->repeat);
	if (runner->stop_signal && runner->options->interval_ns)
		plan_touch_all(measure_plan(runner->measure),
			       notices_add(&notices, NOTICE_CUT_SHORT,
					   "the means may include a run that was cut short"));
	if (runner->nr_failed)
		notices_add(&notices, NOTICE_COMMAND_FAILED, "the command failed in %d of %d runs",
			    runner->nr_failed, runner->nr_runs);
	measure_note_means(runner->measure, &notices);
}

static struct error *report_totals(const struct runner *runner, enum span span)
{
	enum report_kind kind = runner->options->interval_ns ? REPORT_SUMMARY : REPORT_TOTAL;
	scoped(report) struct report *report = runner_report(runner, span, kind);

	return runner_deliver(runner, report);
}

static struct error *report_run(const struct runner *runner)
{
	const struct run_listener *listener = runner->listener;

	if (listener->each_run && !(runner->stop_signal && runner->options->command)) {
		scoped(report) struct report *report =
			runner_report(runner, SPAN_RUN, REPORT_TOTAL);

		TRY(listener->each_run(listener->context, report));
	}
	if (!runner->has_means && reports_totals(runner->options) && listener->report)
		return report_totals(runner, SPAN_RUN);
	return NULL;
}

static struct error *run_once(struct runner *runner)
{
	const struct run_options *options = runner->options;
	int runs_before = runner->nr_runs;

	TRY(run_hook(runner, "--pre", options->pre));
	if (options->sync)
		sync();
	runner->command = COMMAND_PENDING;

	TRY(single_run(runner));
	if (runner->nr_runs == runs_before)
		return NULL;
	measure_end_run(runner->measure);
	runner->nr_failed += runner->command == COMMAND_FAILED;

	/* The counts are good even if --post fails. */
	struct error *err = runner->command == COMMAND_FAILED ?
				    NULL :
				    run_hook(runner, "--post", options->post);

	return error_first(err, report_run(runner));
}

static struct error *run_all(struct runner *runner)
{
	const struct run_options *options = runner->options;
	struct error *err;
	bool more;

	do {
		err = run_once(runner);
		more = options->repeat == RUN_FOREVER || runner->nr_runs < options->repeat;
	} while (more && !err && !runner->stop_signal);
	/* Whether the signal fell into a run or between two, the repeats were not finished. */
	if (more && !err && options->command && !runner->exit_status)
		runner->exit_status = EXIT_SIGNAL_BASE + runner->stop_signal;
	if (!runner->has_means || !runner->nr_runs)
		return err;
	note_of_runs(runner);
	return error_first(err, report_totals(runner, SPAN_MEANS));
}

static struct keep sums_needed(const struct runner *runner)
{
	const struct run_options *options = runner->options;
	bool needs_totals = reports_totals(options) || runner->listener->each_run;

	return (struct keep){ .run = needs_totals || options->cumulative,
			      .means = runner->has_means,
			      .forget_ns = needs_totals ? 0 : RUN_FORGET_NS };
}

struct error *run(struct measure *measure, const struct run_options *options,
		  const struct run_listener *listener, struct run_result *result)
{
	struct runner runner = { .measure = measure,
				 .options = options,
				 .listener = listener,
				 .has_means = options->repeat > 1 && reports_totals(options) };

	*result = (struct run_result){ 0 };
	TRY(process_open(&runner.process));

	struct error *err =
		options->control ? control_open(options->control, &runner.control) : NULL;

	measure_keep(measure, sums_needed(&runner));
	err = err ?: run_all(&runner);
	control_close(runner.control);

	int late_signal = process_close(&runner.process);

	result->exit_status = runner.exit_status;
	result->not_started = runner.command == COMMAND_NOT_STARTED;
	result->stop_signal = runner.stop_signal ?: late_signal;
	return err;
}
