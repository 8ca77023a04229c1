// SPDX-License-Identifier: BSD-2-Clause
/* lap.c: one run, and its poll loop. */
#include <errno.h>
#include <poll.h>
#include <sys/timerfd.h>

#include "run/runner.h"
#include "run/targets.h"
#include "util/exit.h"

enum phase {
	PHASE_DELAYED, /* the clock has not started */
	PHASE_COUNTING,
	PHASE_TIMED_OUT,
	PHASE_ALL_SHOWN, /* --interval-count has had its last reading */
};

struct lap {
	struct runner *runner;
	const struct run_options *options;
	enum phase phase;
	struct child command;
	struct targets targets;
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
static struct error *set_enabled(struct lap *lap, const char *event, bool on)
{
	const struct run_options *options = lap->options;

	TRY(measure_enable(lap->runner->measure, event, on));
	lap->was_enabled |= on;
	if (!event)
		drop_fd(&lap->delay);
	if (lap->phase != PHASE_DELAYED)
		return NULL;
	lap->phase = PHASE_COUNTING;
	return start_timer(&lap->timer, options->interval_ns ?: options->timeout_ns,
			   options->interval_ns);
}

static void announce(const struct lap *lap, bool on)
{
	runner_notice(lap->runner, "Events %s", on ? "enabled" : "disabled");
}

static struct error *report_interval(struct lap *lap)
{
	struct runner *runner = lap->runner;
	scoped(report) struct report *report = runner_report(
		runner, lap->options->cumulative ? SPAN_RUN : SPAN_LAST_READ, REPORT_INTERVAL);

	report->since_start_ns = measure_elapsed_ns(runner->measure);
	return runner_deliver(runner, report);
}

static struct error *take_readings(struct lap *lap)
{
	struct measure *measure = lap->runner->measure;
	scoped(notices) struct notices notices = {};

	if (lap->why_idle)
		plan_touch_all(measure_plan(measure),
			       notices_add(&notices, NOTICE_NEVER_ENABLED,
					   "a run counted nothing: %s", lap->why_idle));
	return measure_read(measure, &notices);
}

static struct error *end_interval(struct lap *lap)
{
	TRY(take_readings(lap));
	return report_interval(lap);
}

/* Call it before the last reading, so that its report has the notice. */
static void note_if_idle(struct lap *lap)
{
	if (!lap->was_enabled)
		lap->why_idle =
			lap->delay >= 0 ? "it ended within --delay" : "no event was ever enabled";
}

static struct error *on_timer(struct lap *lap)
{
	uint64_t expiries;

	if (read(lap->timer, &expiries, sizeof(expiries)) < 0)
		return errno == EAGAIN ? NULL : error_sys(errno, NULL, "cannot read a timer");
	if (!lap->options->interval_ns)
		lap->phase = PHASE_TIMED_OUT;
	else if (++lap->nr_intervals == (uint64_t)lap->options->interval_count)
		lap->phase = PHASE_ALL_SHOWN;
	if (lap->phase == PHASE_ALL_SHOWN)
		note_if_idle(lap);
	return lap->options->interval_ns ? end_interval(lap) : NULL;
}

static struct error *switch_counters(struct lap *lap, const char *event, bool on)
{
	struct error *err = set_enabled(lap, event, on);

	if (err && event && err->errnum == ENOENT) {
		runner_notice(lap->runner, "--control: %s", err->cause);
		error_free(err);
		return NULL;
	}
	TRY(err);
	if (event)
		runner_notice(lap->runner, "Event %s %s", event, on ? "enabled" : "disabled");
	else
		announce(lap, on);
	return lap->options->interval_ns ? end_interval(lap) : NULL;
}

/* If --control has started the clock already, this is one more switch, and ends an interval. */
static struct error *end_delay(struct lap *lap)
{
	if (lap->phase != PHASE_DELAYED)
		return switch_counters(lap, NULL, true);
	announce(lap, true);
	return set_enabled(lap, NULL, true);
}

static void list_counters(const struct lap *lap)
{
	vec_for_each(counter, &measure_plan(lap->runner->measure)->counters)
		if (!counter->hidden)
			runner_notice(lap->runner, "%s", counter->label);
}

static struct error *obey(struct lap *lap, char *line)
{
	const char *verb = strsep(&line, " \t");
	const char *event = line ? str_trim(line) : NULL;

	if (str_equal(verb, "enable") || str_equal(verb, "disable")) {
		TRY(switch_counters(lap, event, str_equal(verb, "enable")));
	} else if (str_equal(verb, "evlist")) {
		list_counters(lap);
	} else if (!str_equal(verb, "ping") && !str_equal(verb, "stop")) {
		scoped_mem char *shown = str_excerpt(verb);

		runner_notice(lap->runner, "--control: '%s' is not enable, disable, evlist or ping",
			      shown);
		return NULL;
	}
	if (!control_ack(lap->runner->control) && !lap->lost_ack) {
		lap->lost_ack = true;
		runner_notice(lap->runner,
			      "--control: acks are being lost, since nothing reads them");
	}
	return NULL;
}

static struct error *on_control(struct lap *lap)
{
	struct control *control = lap->runner->control;

	TRY(control_receive(control));
	for (char *line; (line = control_next(control));)
		TRY(obey(lap, line));
	return NULL;
}

static bool is_over(struct lap *lap)
{
	const struct runner *runner = lap->runner;

	if (lap->options->command)
		return runner->leave_command || child_has_ended(&lap->command);
	return runner->stop_signal || (measure_plan(runner->measure)->target == &target_tasks &&
				       targets_gone(&lap->targets));
}

static struct error *poll_once(struct lap *lap)
{
	enum {
		SIGNALS,
		TARGETS,
		COUNTERS,
		CONTROL,
		DELAY,
		TIMER
	};
	struct pollfd fds[] = {
		[SIGNALS] = { lap->runner->process.signal_fd, POLLIN, 0 },
		[TARGETS] = { targets_fd(&lap->targets), POLLIN, 0 },
		[COUNTERS] = { measure_fd(lap->runner->measure), POLLIN, 0 },
		[CONTROL] = { control_fd(lap->runner->control), POLLIN, 0 },
		[DELAY] = { lap->delay, POLLIN, 0 },
		[TIMER] = { lap->timer, POLLIN, 0 },
	};

	if (poll(fds, ARRAY_SIZE(fds), targets_timeout_ms(&lap->targets)) < 0 && errno != EINTR)
		return error_sys(errno, NULL, "cannot wait for the run to end");
	if (fds[SIGNALS].revents)
		runner_take_signals(lap->runner, &lap->command);
	if (fds[COUNTERS].revents)
		TRY(measure_service(lap->runner->measure));
	if (fds[CONTROL].revents)
		TRY(on_control(lap));
	if (fds[DELAY].revents && lap->delay >= 0 && !is_over(lap))
		TRY(end_delay(lap));
	/* A run that is over gets one last interval, not a whole one and then a sliver. */
	return fds[TIMER].revents && !is_over(lap) ? on_timer(lap) : NULL;
}

static struct error *poll_until_over(struct lap *lap)
{
	while (lap->phase <= PHASE_COUNTING && !is_over(lap))
		TRY(poll_once(lap));
	note_if_idle(lap);
	return lap->phase == PHASE_DELAYED ? measure_enable(lap->runner->measure, NULL, false) :
					     NULL;
}

static struct error *await_command(struct lap *lap)
{
	struct runner *runner = lap->runner;

	if (!lap->command.pid)
		return NULL;

	struct ending ending = runner_wait(runner, &lap->command);

	runner->exit_status = ending.status;
	if (ending.errnum)
		runner->command = COMMAND_NOT_STARTED;
	else if (ending.status && lap->phase != PHASE_TIMED_OUT)
		runner->command = COMMAND_FAILED;
	else
		runner->command = COMMAND_ENDED;
	if (ending.signal)
		runner_notice(runner, "%s: %s", lap->command.name, strsignal(ending.signal));
	return child_exec_error(&lap->command, ending);
}

static struct error *open_lap(struct lap *lap)
{
	struct runner *runner = lap->runner;
	const struct run_options *options = lap->options;
	const struct child_options command = { options->command, options->pin,
					       options->stdout_to_stderr,
					       options->silence_command };

	if (options->command)
		TRY(child_hold(&lap->command, &command, &runner->process));
	else
		TRY(targets_init(&lap->targets, measure_plan(runner->measure)->request));
	return measure_open(runner->measure, lap->command.pid, options->pin);
}

static struct error *start_lap(struct lap *lap)
{
	const struct run_options *options = lap->options;
	const struct run_listener *listener = lap->runner->listener;

	if (listener->starting)
		TRY(listener->starting(listener->context, lap->runner->nr_runs));
	if (options->delay_ns || options->start_paused)
		announce(lap, false);
	TRY(options->delay_ns ? start_timer(&lap->delay, options->delay_ns, 0) :
				set_enabled(lap, NULL, !options->start_paused));
	return options->command ? child_release(&lap->command) : NULL;
}

static struct error *finish_lap(struct lap *lap)
{
	struct runner *runner = lap->runner;

	if (lap->phase != PHASE_ALL_SHOWN)
		TRY(take_readings(lap));
	measure_close(runner->measure);
	if (lap->phase == PHASE_TIMED_OUT)
		child_signal(&lap->command, SIGTERM);
	TRY(await_command(lap));
	/* A part of a run would falsify the means of whole ones, but intervals have been shown. */
	if (!lap->options->interval_ns && runner->has_means && runner->stop_signal &&
	    runner->nr_runs)
		return NULL;
	runner->nr_runs++;
	return !lap->options->interval_ns || lap->phase == PHASE_ALL_SHOWN ? NULL :
									     report_interval(lap);
}

static struct error *count_lap(struct lap *lap)
{
	struct runner *runner = lap->runner;

	TRY(open_lap(lap));
	runner_take_signals(runner, &lap->command);
	if (runner->stop_signal && lap->options->command) {
		runner->exit_status = EXIT_SIGNAL_BASE + runner->stop_signal;
		return NULL;
	}
	TRY(start_lap(lap));
	TRY(poll_until_over(lap));
	return finish_lap(lap);
}

struct error *lap_run(struct runner *runner)
{
	struct lap lap = { .runner = runner, .options = runner->options, .delay = -1, .timer = -1 };
	struct error *err = count_lap(&lap);

	measure_close(runner->measure);
	/* After a failure, leave nothing running that nobody counts or waits for. */
	if (lap.command.pid) {
		child_signal(&lap.command, SIGTERM);
		runner_wait(runner, &lap.command);
	}
	targets_deinit(&lap.targets);
	drop_fd(&lap.delay);
	drop_fd(&lap.timer);
	return err;
}
