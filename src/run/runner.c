// SPDX-License-Identifier: BSD-2-Clause
#include "run/runner.h"

#include <poll.h>

#include "util/exit.h"

void runner_take_signals(struct runner *runner, const struct child *child)
{
	struct stop_signal stop;

	while (process_next_stop(&runner->process, &stop)) {
		runner->stop_signal = runner->stop_signal ?: stop.nr;
		if (stop.pass_on)
			child_signal(child, stop.nr);
		/* Scripts end `perf stat -I MS CMD &` with kill -INT, which spares CMD. */
		else if (runner->options->interval_ns && !stop.from_terminal)
			runner->leave_command = true;
	}
}

struct ending runner_wait(struct runner *runner, struct child *child)
{
	struct pollfd signals = { .fd = runner->process.signal_fd, .events = POLLIN };

	for (;;) {
		runner_take_signals(runner, child);
		if (child->held || child_has_ended(child))
			return child_reap(child);
		if (runner->leave_command) {
			child_abandon(child);
			return (struct ending){ .status = EXIT_SIGNAL_BASE + runner->stop_signal };
		}
		poll(&signals, 1, -1);
	}
}

struct report *runner_report(const struct runner *runner, enum span span, enum report_kind kind)
{
	struct report *report = measure_report(runner->measure, span);

	report->kind = kind;
	report->has_exit_status = runner->command != COMMAND_PENDING;
	report->exit_status = runner->exit_status;

	return report;
}

struct error *runner_deliver(const struct runner *runner, const struct report *report)
{
	const struct run_listener *listener = runner->listener;

	return listener->report ? listener->report(listener->context, report) : NULL;
}

void runner_notice(const struct runner *runner, const char *fmt, ...)
{
	if (!runner->listener->notice)
		return;

	scoped_mem char *text = STR_FMT_ARGS(fmt);
	scoped_mem char *printable = str_printable(text);

	runner->listener->notice(runner->listener->context, printable);
}
