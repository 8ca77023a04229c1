// SPDX-License-Identifier: BSD-2-Clause
/* lap.c: one run, and its poll loop. */
#include <errno.h>
#include <poll.h>
#include <sys/timerfd.h>

#include "count/counters.h"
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
	struct counters *counters;
	struct targets targets;
	int delay;		 /* a timer, until -D is over or cancelled; else -1 */
	int timer;		 /* ends each interval, or the timeout */
	uint64_t since_start_ns; /* what the readings have covered */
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

	TRY(counters_enable(lap->counters, event, on));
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

static struct error *report_interval(struct lap *lap, const struct readings *readings)
{
	struct runner *runner = lap->runner;
	scoped(tally) struct tally *alone = NULL;

	if (!lap->options->cumulative) {
		alone = tally_new(runner->plan);
		tally_add(alone, readings);
	}

	scoped(report) struct report *report =
		runner_report(runner, alone ?: runner->tally, REPORT_INTERVAL);

	lap->since_start_ns += readings->elapsed_ns;
	report->since_start_ns = lap->since_start_ns;
	return runner_deliver(runner, report);
}

/* Sums that nobody will read are not kept: they would grow with each new thread and cgroup. */
static struct error *record_interval(struct lap *lap, const struct readings *readings)
{
	struct runner *runner = lap->runner;
	bool needs_totals = lap->options->summary || runner->listener->each_run;

	if (needs_totals || lap->options->cumulative)
		tally_add(runner->tally, readings);
	if (runner->means)
		tally_add(runner->means, readings);
	TRY(report_interval(lap, readings));
	if (lap->options->cumulative && !needs_totals)
		tally_forget(runner->tally, RUN_FORGET_NS);
	return NULL;
}

/* A command may change its own affinity, and so leave the core type that it was pinned to. */
static void check_pin(const struct lap *lap, struct readings *readings)
{
	const struct plan *plan = lap->runner->plan;

	vec_for_each(reading, &readings->values) {
		const struct counter *counter = &plan->counters.at[reading->counter];

		if (!counter->clock || !reading->enabled_ns)
			continue;

		scoped(cpuset) struct cpuset *allowed =
			cpuset_and(counter->cpus, lap->options->pin);

		if (!cpuset_count(allowed))
			plan_touch_all(
				plan,
				notices_add(
					&readings->notices, NOTICE_WRONG_CORE_TYPE,
					"the command changed its own affinity, and ran on %s though it was pinned elsewhere",
					counter->pmu->name));
	}
}

static struct error *take_readings(struct lap *lap, struct readings *readings)
{
	const struct plan *plan = lap->runner->plan;

	TRY(counters_read(lap->counters, readings));
	if (lap->options->pin && plan->target == &target_command)
		check_pin(lap, readings);
	if (lap->why_idle)
		plan_touch_all(plan, notices_add(&readings->notices, NOTICE_NEVER_ENABLED,
						 "a run counted nothing: %s", lap->why_idle));
	return NULL;
}

static struct error *end_interval(struct lap *lap)
{
	scoped(readings) struct readings readings = { 0 };

	TRY(take_readings(lap, &readings));
	return record_interval(lap, &readings);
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
	vec_for_each(counter, &lap->runner->plan->counters)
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
	return runner->stop_signal ||
	       (runner->plan->target == &target_tasks && targets_gone(&lap->targets));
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
		[COUNTERS] = { counters_fd(lap->counters), POLLIN, 0 },
		[CONTROL] = { control_fd(lap->runner->control), POLLIN, 0 },
		[DELAY] = { lap->delay, POLLIN, 0 },
		[TIMER] = { lap->timer, POLLIN, 0 },
	};

	if (poll(fds, ARRAY_SIZE(fds), targets_timeout_ms(&lap->targets)) < 0 && errno != EINTR)
		return error_sys(errno, NULL, "cannot wait for the run to end");
	if (fds[SIGNALS].revents)
		runner_take_signals(lap->runner, &lap->command);
	if (fds[COUNTERS].revents)
		TRY(counters_service(lap->counters));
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
	return lap->phase == PHASE_DELAYED ? counters_enable(lap->counters, NULL, false) : NULL;
}

static struct error *await_command(struct lap *lap)
{
	struct runner *runner = lap->runner;

	if (!lap->command.pid)
		return NULL;

	struct ending ending = runner_wait(runner, &lap->command);

	runner->exit_status = ending.status;
	runner->has_exit_status = true;
	runner->failed = ending.status && lap->phase != PHASE_TIMED_OUT;
	if (ending.signal)
		runner_notice(runner, "%s: %s", lap->command.name, strsignal(ending.signal));
	runner->not_started = ending.errnum;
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
		TRY(targets_init(&lap->targets, runner->plan->request));
	return counters_open(runner->plan, lap->command.pid, &lap->counters);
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

static void record_run(struct runner *runner, const struct readings *readings)
{
	/* A part of a run would falsify the means of whole ones. */
	if (runner->means && runner->stop_signal && runner->nr_runs)
		return;
	tally_add(runner->tally, readings);
	if (runner->means)
		tally_add(runner->means, readings);
	runner->nr_runs++;
}

static struct error *finish_lap(struct lap *lap)
{
	scoped(readings) struct readings readings = { 0 };

	if (lap->phase != PHASE_ALL_SHOWN)
		TRY(take_readings(lap, &readings));
	counters_close(take_ptr(&lap->counters));
	if (lap->phase == PHASE_TIMED_OUT)
		child_signal(&lap->command, SIGTERM);
	TRY(await_command(lap));
	if (!lap->options->interval_ns) {
		record_run(lap->runner, &readings);
		return NULL;
	}
	lap->runner->nr_runs++;
	return lap->phase == PHASE_ALL_SHOWN ? NULL : record_interval(lap, &readings);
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

	if (lap.counters)
		counters_close(lap.counters);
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
