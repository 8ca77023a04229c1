// SPDX-License-Identifier: BSD-2-Clause
/* single_run.c: one run, and its poll loop. */
#include <errno.h>
#include <poll.h>
#include <sys/timerfd.h>

#include "run/runner.h"
#include "count/target/task_ends.h"
#include "util/exit.h"

enum phase {
	PHASE_DELAYED, /* the clock has not started */
	PHASE_COUNTING,
	PHASE_TIMED_OUT,
	PHASE_ALL_SHOWN, /* --interval-count has had its last reading */
};

struct single_run {
	struct runner *runner;
	const struct run_options *options;
	enum phase phase;
	struct child command;
	struct task_ends ends;
	int delay; /* a timer, until -D is over or cancelled; else -1 */
	int timer; /* ends each interval, or the timeout */
	uint64_t nr_intervals;
	bool was_enabled, lost_ack;
	const char *why_idle; /* once the run is over, if it never enabled an event */
};

static struct timespec to_timespec(uint64_t ns)
{
	return (struct timespec){ .tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S };
}

/* The kernel keeps a periodic timer on its grid, however late each expiry is read. */
static struct error *start_timer(int *timer, uint64_t after_ns, uint64_t period_ns)
{
	struct itimerspec when = { to_timespec(period_ns), to_timespec(after_ns) };

	if (!after_ns)
		return NULL;
	*timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (*timer < 0 || timerfd_settime(*timer, 0, &when, NULL) < 0)
		return error_sys(errno, NULL, "cannot set a timer");
	return NULL;
}

/* Switch one event, or with NULL all, which ends the delay. The first call starts the clock. */
static struct error *set_enabled(struct single_run *self, const char *event, bool on)
{
	const struct run_options *options = self->options;

	TRY(measure_enable(self->runner->measure, event, on));
	self->was_enabled |= on;
	if (!event)
		drop_fd(&self->delay);
	if (self->phase != PHASE_DELAYED)
		return NULL;
	self->phase = PHASE_COUNTING;
	return start_timer(&self->timer, options->interval_ns ?: options->timeout_ns,
			   options->interval_ns);
}

static void announce(const struct single_run *self, bool on)
{
	runner_notice(self->runner, "Events %s", on ? "enabled" : "disabled");
}

static struct error *report_interval(struct single_run *self)
{
	struct runner *runner = self->runner;
	scoped(report) struct report *report = runner_report(
		runner, self->options->cumulative ? SPAN_RUN : SPAN_LAST_READ, REPORT_INTERVAL);

	report->since_start_ns = measure_elapsed_ns(runner->measure);
	return runner_deliver(runner, report);
}

static struct error *take_readings(struct single_run *self)
{
	struct measure *measure = self->runner->measure;
	scoped(notices) struct notices notices = {};

	if (self->why_idle)
		plan_touch_all(measure_plan(measure),
			       notices_add(&notices, NOTICE_NEVER_ENABLED,
					   "a run counted nothing: %s", self->why_idle));
	return measure_read(measure, &notices);
}

static struct error *end_interval(struct single_run *self)
{
	TRY(take_readings(self));
	return report_interval(self);
}

/* Call it before the last reading, so that its report has the notice. */
static void note_the_end(struct single_run *self)
{
	measure_expect_end(self->runner->measure);
	if (!self->was_enabled)
		self->why_idle =
			self->delay >= 0 ? "it ended within --delay" : "no event was ever enabled";
}

static struct error *on_timer(struct single_run *self)
{
	uint64_t expiries;

	if (read(self->timer, &expiries, sizeof(expiries)) < 0)
		return errno == EAGAIN ? NULL : error_sys(errno, NULL, "cannot read a timer");
	if (!self->options->interval_ns)
		self->phase = PHASE_TIMED_OUT;
	else if (++self->nr_intervals == (uint64_t)self->options->interval_count)
		self->phase = PHASE_ALL_SHOWN;
	if (self->phase == PHASE_ALL_SHOWN)
		note_the_end(self);
	return self->options->interval_ns ? end_interval(self) : NULL;
}

static struct error *switch_counters(struct single_run *self, const char *event, bool on)
{
	struct error *err = set_enabled(self, event, on);

	if (err && event && err->errnum == ENOENT) {
		runner_notice(self->runner, "--control: %s", err->cause);
		error_free(err);
		return NULL;
	}
	TRY(err);
	if (event)
		runner_notice(self->runner, "Event %s %s", event, on ? "enabled" : "disabled");
	else
		announce(self, on);
	return self->options->interval_ns ? end_interval(self) : NULL;
}

/* If --control has started the clock already, this is one more switch, and ends an interval. */
static struct error *end_delay(struct single_run *self)
{
	if (self->phase != PHASE_DELAYED)
		return switch_counters(self, NULL, true);
	announce(self, true);
	return set_enabled(self, NULL, true);
}

static void list_counters(const struct single_run *self)
{
	vec_for_each(counter, &measure_plan(self->runner->measure)->counters)
		if (counter->role == ROLE_ROW)
			runner_notice(self->runner, "%s", counter->label);
}

static struct error *obey(struct single_run *self, char *line)
{
	const char *verb = strsep(&line, " \t");
	const char *event = line ? str_trim(line) : NULL;

	if (str_equal(verb, "enable") || str_equal(verb, "disable")) {
		TRY(switch_counters(self, event, str_equal(verb, "enable")));
	} else if (str_equal(verb, "evlist")) {
		list_counters(self);
	} else if (!str_equal(verb, "ping") && !str_equal(verb, "stop")) {
		scoped_mem char *shown = str_excerpt(verb);

		runner_notice(self->runner,
			      "--control: '%s' is not enable, disable, evlist or ping", shown);
		return NULL;
	}
	if (!control_ack(self->runner->control) && !self->lost_ack) {
		self->lost_ack = true;
		runner_notice(self->runner,
			      "--control: acks are being lost, since nothing reads them");
	}
	return NULL;
}

static struct error *on_control(struct single_run *self)
{
	struct control *control = self->runner->control;

	TRY(control_receive(control));
	for (char *line; (line = control_next(control));)
		TRY(obey(self, line));
	return NULL;
}

static bool is_over(struct single_run *self)
{
	const struct runner *runner = self->runner;

	if (self->options->command)
		return runner->leave_command || child_has_ended(&self->command);
	return runner->stop_signal || (measure_plan(runner->measure)->target == &target_tasks &&
				       task_ends_reached(&self->ends));
}

static struct error *poll_once(struct single_run *self)
{
	enum {
		SIGNALS,
		TASK_ENDS,
		COUNTERS,
		CONTROL,
		DELAY,
		TIMER
	};
	struct pollfd fds[] = {
		[SIGNALS] = { self->runner->process.signal_fd, POLLIN, 0 },
		[TASK_ENDS] = { task_ends_fd(&self->ends), POLLIN, 0 },
		[COUNTERS] = { measure_fd(self->runner->measure), POLLIN, 0 },
		[CONTROL] = { control_fd(self->runner->control), POLLIN, 0 },
		[DELAY] = { self->delay, POLLIN, 0 },
		[TIMER] = { self->timer, POLLIN, 0 },
	};

	if (poll(fds, ARRAY_SIZE(fds), task_ends_timeout_ms(&self->ends)) < 0 && errno != EINTR)
		return error_sys(errno, NULL, "cannot wait for the run to end");
	if (fds[SIGNALS].revents)
		runner_take_signals(self->runner, &self->command);
	if (fds[COUNTERS].revents)
		TRY(measure_service(self->runner->measure));
	if (fds[CONTROL].revents)
		TRY(on_control(self));
	if (fds[DELAY].revents && self->delay >= 0 && !is_over(self))
		TRY(end_delay(self));
	/* If the run ended together with an interval, the two make one last report. */
	return fds[TIMER].revents && !is_over(self) ? on_timer(self) : NULL;
}

static struct error *poll_until_over(struct single_run *self)
{
	while (self->phase <= PHASE_COUNTING && !is_over(self))
		TRY(poll_once(self));
	note_the_end(self);
	return self->phase == PHASE_DELAYED ? measure_enable(self->runner->measure, NULL, false) :
					      NULL;
}

static struct error *await_command(struct single_run *self)
{
	struct runner *runner = self->runner;

	if (!self->command.pid)
		return NULL;

	struct ending ending = runner_wait(runner, &self->command);

	runner->exit_status = ending.status;
	if (ending.errnum)
		runner->command = COMMAND_NOT_STARTED;
	else if (ending.status && self->phase != PHASE_TIMED_OUT)
		runner->command = COMMAND_FAILED;
	else
		runner->command = COMMAND_ENDED;
	if (ending.signal)
		runner_notice(runner, "%s: %s", self->command.name, strsignal(ending.signal));
	return child_exec_error(&self->command, ending);
}

static struct error *open_run(struct single_run *self)
{
	struct runner *runner = self->runner;
	const struct run_options *options = self->options;
	const struct child_options command = { options->command, options->pin,
					       options->stdout_to_stderr, options->silence_command,
					       options->variables };

	if (options->command)
		TRY(child_hold(&self->command, &command, &runner->process));
	else
		TRY(task_ends_init(&self->ends, measure_plan(runner->measure)->selection));
	measure_set_program(runner->measure, self->command.name);
	return measure_open(runner->measure, self->command.pid, options->pin);
}

static struct error *start_run(struct single_run *self)
{
	const struct run_options *options = self->options;
	const struct run_listener *listener = self->runner->listener;

	if (listener->starting)
		TRY(listener->starting(listener->context, self->runner->nr_runs));
	if (options->delay_ns || options->start_paused)
		announce(self, false);
	TRY(options->delay_ns ? start_timer(&self->delay, options->delay_ns, 0) :
				set_enabled(self, NULL, !options->start_paused));
	return options->command ? child_release(&self->command,
						measure_variable(self->runner->measure) ?: "") :
				  NULL;
}

static struct error *finish_run(struct single_run *self)
{
	struct runner *runner = self->runner;

	if (self->phase != PHASE_ALL_SHOWN)
		TRY(take_readings(self));
	measure_close(runner->measure);
	if (self->phase == PHASE_TIMED_OUT)
		child_signal(&self->command, SIGTERM);
	TRY(await_command(self));
	/* An interrupted run would falsify the means, so it counts only if it had intervals. */
	if (!self->options->interval_ns && runner->has_means && runner->stop_signal &&
	    runner->nr_runs)
		return NULL;
	runner->nr_runs++;
	return !self->options->interval_ns || self->phase == PHASE_ALL_SHOWN ?
		       NULL :
		       report_interval(self);
}

static struct error *count_run(struct single_run *self)
{
	struct runner *runner = self->runner;

	TRY(open_run(self));
	runner_take_signals(runner, &self->command);
	if (runner->stop_signal && self->options->command) {
		runner->exit_status = EXIT_SIGNAL_BASE + runner->stop_signal;
		return NULL;
	}
	TRY(start_run(self));
	TRY(poll_until_over(self));
	return finish_run(self);
}

struct error *single_run(struct runner *runner)
{
	struct single_run self = {
		.runner = runner, .options = runner->options, .delay = -1, .timer = -1
	};
	struct error *err = count_run(&self);

	measure_close(runner->measure);
	/* After a failure, leave nothing running that nobody counts or waits for. */
	if (self.command.pid) {
		child_signal(&self.command, SIGTERM);
		runner_wait(runner, &self.command);
	}
	task_ends_deinit(&self.ends);
	drop_fd(&self.delay);
	drop_fd(&self.timer);
	return err;
}
