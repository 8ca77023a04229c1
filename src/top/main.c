// SPDX-License-Identifier: BSD-2-Clause
/* hstat-top: its poll loop, which sends each frame to the screen or to standard output. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>

#include "output/sink.h"
#include "output/warnings.h"
#include "run/file_limit.h"
#include "top/draw.h"
#include "top/options.h"
#include "top/plain.h"
#include "top/screen.h"
#include "util/clock.h"
#include "util/exit.h"

/* On the screen, the first frame of a grouping comes this soon. */
#define FIRST_FRAME_MS 250

struct top {
	struct top_options *options;
	struct meters meters;
	struct controls controls;
	struct sink *sink; /* NULL if frames go to the screen */
	struct warnings warnings;
	int signals, timer;
	int nr_frames;
};

static struct error *open_signals(struct top *top)
{
	static const int taken[] = { SIGINT, SIGTERM, SIGHUP, SIGWINCH };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		sigaddset(&set, taken[i]);
	if (!top->sink)
		sigaddset(&set, SIGTSTP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	top->signals = signalfd(-1, &set, SFD_CLOEXEC);
	return top->signals < 0 ? error_sys(errno, NULL, "cannot watch for signals") : NULL;
}

static struct timespec from_ms(int ms)
{
	return (struct timespec){ ms / 1000, (long)(ms % 1000 * NS_PER_MS) };
}

static struct error *restart_timer(struct top *top)
{
	int ms = top->options->interval_ms;
	const struct itimerspec times = { from_ms(ms),
					  from_ms(top->sink ? ms : MIN(ms, FIRST_FRAME_MS)) };

	if (top->timer < 0)
		top->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (top->timer < 0 || timerfd_settime(top->timer, 0, &times, NULL))
		return error_sys(errno, NULL, "cannot set a timer");
	return NULL;
}

static struct error *print_frame(struct top *top, struct frame *frame)
{
	struct buffer *out = &top->sink->text;

	frame_cut(frame, top->options->view.limit, !top->options->json);
	if (top->options->json) {
		put_frame_json(out, frame);
	} else {
		put(out, top->nr_frames > 1 ? "\n" : "");
		put_frame_text(out, frame);
	}
	vec_for_each(notice, &frame->notices)
		warnings_print(&top->warnings, notice->text);
	return sink_flush(top->sink);
}

static struct error *show(struct top *top)
{
	scoped(frame) struct frame frame = {};

	TRY(frame_init(&frame, &top->meters, &top->options->view));
	if (top->sink)
		return print_frame(top, &frame);
	draw_frame(&frame, &top->controls);
	return NULL;
}

static struct error *check_sort(const struct top *top)
{
	scoped(frame) struct frame frame = {};

	return frame_init(&frame, &top->meters, &top->options->view);
}

/* A grouping that cannot be counted, or that lacks the column to sort by, is no reason to quit. */
static struct error *regroup(struct top *top, enum grouping_by before)
{
	struct view *view = &top->options->view;
	struct error *err = meters_regroup(&top->meters, view->by);

	if (err) {
		view->by = before;
		str_replace(&top->controls.complaint, take_ptr(&err->cause));
		error_free(err);
		return NULL;
	}
	err = check_sort(top);
	if (err)
		str_replace(&view->sort, NULL);
	error_free(err);
	top->controls.paused = false;
	return restart_timer(top);
}

static struct error *on_keys(struct top *top)
{
	struct view *view = &top->options->view;

	for (int key; !top->controls.quits && (key = screen_key()) != PRESSED_NOTHING;) {
		scoped(frame) struct frame frame = {};
		enum grouping_by before = view->by;

		TRY(frame_init(&frame, &top->meters, view));
		controls_press(&top->controls, &frame, key);
		if (view->by != before)
			TRY(regroup(top, before));
	}
	return show(top);
}

static struct error *on_signal(struct top *top)
{
	struct signalfd_siginfo info;

	if (read(top->signals, &info, sizeof(info)) < 0)
		return error_sys(errno, NULL, "cannot read a signal");
	if (info.ssi_signo != SIGWINCH && info.ssi_signo != SIGTSTP)
		top->controls.quits = true;
	if (top->controls.quits || top->sink)
		return NULL;
	(info.ssi_signo == SIGWINCH ? screen_resize : screen_suspend)();
	return show(top);
}

/* A pause goes on reading, so that the frame after it covers one interval like any other. */
static struct error *on_timer(struct top *top)
{
	uint64_t expiries;

	if (read(top->timer, &expiries, sizeof(expiries)) < 0)
		return NULL;
	TRY(meters_read(&top->meters, !top->controls.paused));
	if (top->controls.paused)
		return NULL;
	top->controls.quits |= ++top->nr_frames == top->options->nr_frames;
	return show(top);
}

static struct error *poll_once(struct top *top)
{
	enum {
		SIGNALS,
		TYPES,
		LINES,
		KEYS,
		TIMER
	};
	struct measure *types = top->meters.types->setup.measure;
	struct measure *lines = top->meters.lines->setup.measure;
	struct pollfd fds[] = {
		[SIGNALS] = { top->signals, POLLIN, 0 },
		[TYPES] = { measure_fd(types), POLLIN, 0 },
		[LINES] = { measure_fd(lines), POLLIN, 0 },
		[KEYS] = { top->sink ? -1 : STDIN_FILENO, POLLIN, 0 },
		[TIMER] = { top->timer, POLLIN, 0 },
	};

	if (poll(fds, ARRAY_SIZE(fds), -1) < 0 && errno != EINTR)
		return error_sys(errno, NULL, "cannot wait for the next frame");
	if (fds[TYPES].revents)
		TRY(measure_service(types));
	if (fds[LINES].revents)
		TRY(measure_service(lines));
	if (fds[SIGNALS].revents)
		return on_signal(top);
	if (fds[KEYS].revents & ~POLLIN)
		top->controls.quits = true;
	else if (fds[KEYS].revents)
		TRY(on_keys(top));
	return fds[TIMER].revents ? on_timer(top) : NULL;
}

static struct error *run(struct top *top)
{
	const struct top_options *options = top->options;

	file_limit_lift();
	if (options->once || options->json || !screen_is_possible())
		TRY(sink_open((struct destination){ .fd = STDOUT_FILENO }, &top->sink));
	TRY(open_signals(top));
	TRY(meters_open(&top->meters, &options->counting, options->view.by));
	TRY(check_sort(top));
	TRY(restart_timer(top));
	if (!top->sink) {
		TRY(screen_open());
		TRY(show(top));
	}
	while (!top->controls.quits)
		TRY(poll_once(top));
	return NULL;
}

static struct error *run_and_clean_up(struct top_options *options)
{
	struct top top = { options, .controls = { &options->view }, .warnings = { PROGRAM },
			   .signals = -1, .timer = -1 };
	struct error *err = run(&top);

	screen_close();
	meters_close(&top.meters);
	warnings_deinit(&top.warnings);
	free(top.controls.complaint);
	drop_fd(&top.signals);
	drop_fd(&top.timer);
	return error_first(err, sink_close(top.sink));
}

int main(int argc, char **argv)
{
	struct top_options options;
	struct error *err = top_options_parse(&options, argc, argv);

	if (!err && !options.answered)
		err = run_and_clean_up(&options);
	if (err)
		error_print(err, PROGRAM);

	int status = err ? EXIT_OWN_FAILURE : 0;

	error_free(err);
	top_options_deinit(&options);
	return status;
}
