// SPDX-License-Identifier: BSD-2-Clause
/* hstat-exporter: its options and its poll loop. One thread does all, so no sum is ever torn. */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>

#include "cli/setup.h"
#include "exporter/http.h"
#include "exporter/listener.h"
#include "output/output.h"
#include "output/warnings.h"
#include "run/file_limit.h"
#include "run/run.h"
#include "util/exit.h"

#define PROGRAM "hstat-exporter"
#define DEFAULT_ADDRESS "127.0.0.1:9747"
#define DEFAULT_REFRESH_S 5
#define DEFAULT_CLIENT_TIMEOUT_S 10
#define DAY_S (24 * 60 * 60)

struct options {
	struct request_options counting;
	const char *address;
	int refresh_s, forget_s, client_timeout_s, max_cgroups;
	enum series_set series;
};

struct exporter {
	struct measure *measure;
	enum series_set series;
	struct warnings warnings;
};

enum {
	KEY_LISTEN = KEY_LONG,
	KEY_REFRESH,
	KEY_FORGET,
	KEY_CLIENT_TIMEOUT,
	KEY_SERIES,
	KEY_MAX_CGROUPS,
};

static const struct argp_option option_table[] = {
	HEADING("Serving:", 7),
	VALUE("listen", KEY_LISTEN, "HOST:PORT", "Serve here (default " DEFAULT_ADDRESS ")"),
	VALUE("refresh", KEY_REFRESH, "S", "Look for cgroups every S seconds (default 5)"),
	VALUE("forget", KEY_FORGET, "S", "Drop a removed cgroup after S s (default 300)"),
	VALUE("client-timeout", KEY_CLIENT_TIMEOUT, "S",
	      "Hang up after S s of silence (default 10)"),
	VALUE("series", KEY_SERIES, "SET", "Serve all (the default), or only the counts"),
	VALUE("max-cgroups", KEY_MAX_CGROUPS, "N", "Add up the cgroups past the first N"),
	{ 0 },
};

static struct error *parse_series(const char *name, enum series_set *ret)
{
	scoped_mem char *shown = str_excerpt(name);

	if (!str_equal(name, "all") && !str_equal(name, "counts"))
		return error_new(EINVAL, NULL, "'%s' is neither all nor counts", shown);
	*ret = str_equal(name, "all") ? SERIES_ALL : SERIES_COUNTS_ONLY;
	return NULL;
}

static struct error *apply(void *input, int key, const char *arg)
{
	struct options *options = input;

	switch (key) {
	case KEY_REFRESH:
		return option_int(arg, 1, DAY_S, &options->refresh_s);
	case KEY_FORGET:
		return option_int(arg, 1, DAY_S, &options->forget_s);
	case KEY_CLIENT_TIMEOUT:
		return option_int(arg, 1, DAY_S, &options->client_timeout_s);
	case KEY_SERIES:
		return parse_series(arg, &options->series);
	case KEY_MAX_CGROUPS:
		return option_int(arg, 1, INT_MAX, &options->max_cgroups);
	default:
		options->address = arg;
		return NULL;
	}
}

static void drop_exporter(struct exporter *exporter)
{
	warnings_deinit(&exporter->warnings);
}

static void warn(struct exporter *exporter, const struct notices *notices)
{
	vec_for_each(notice, notices)
		warnings_print(&exporter->warnings, notice->text);
}

/* Add what was counted since the last call, find new cgroups, and drop those long gone. */
static struct error *refresh(struct exporter *exporter)
{
	TRY(measure_read(exporter->measure, NULL));
	warn(exporter, &measure_plan(exporter->measure)->notices);
	warn(exporter, measure_notices(exporter->measure));
	return NULL;
}

static struct error *start(struct exporter *exporter, struct measure *measure,
			   const struct options *options)
{
	exporter->measure = measure;
	exporter->series = options->series;
	measure_keep(measure, (struct keep){ .run = true,
					     .forget_ns = options->forget_s * NS_PER_S,
					     .max_cgroups = options->max_cgroups });
	TRY(measure_open(measure, 0, NULL));
	TRY(measure_enable(measure, NULL, true));
	return refresh(exporter);
}

static struct error *make_page(void *context, size_t *len, char **ret)
{
	struct exporter *exporter = context;
	scoped(report) struct report *report = NULL;

	TRY(refresh(exporter));
	report = measure_report(exporter->measure, SPAN_RUN);
	*ret = prometheus_text(report, exporter->series, len);
	return NULL;
}

/* Signals are blocked from here on, and the poll loop takes them. */
static struct error *open_signals(int *ret)
{
	sigset_t stops;

	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&stops);
	sigaddset(&stops, SIGTERM);
	sigaddset(&stops, SIGINT);
	sigprocmask(SIG_BLOCK, &stops, NULL);
	*ret = signalfd(-1, &stops, SFD_CLOEXEC);
	return *ret < 0 ? error_sys(errno, NULL, "cannot watch for signals") : NULL;
}

static struct error *open_timer(int period_s, int *ret)
{
	const struct itimerspec period = { { .tv_sec = period_s }, { .tv_sec = period_s } };

	*ret = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (*ret < 0 || timerfd_settime(*ret, 0, &period, NULL))
		return error_sys(errno, NULL, "cannot set a timer");
	return NULL;
}

static struct error *loop(struct exporter *exporter, struct http *http, int signals, int timer)
{
	enum {
		SIGNALS,
		COUNTERS,
		TIMER,
		HTTP
	};

	for (;;) {
		struct pollfd fds[] = {
			[SIGNALS] = { signals, POLLIN, 0 },
			[COUNTERS] = { measure_fd(exporter->measure), POLLIN, 0 },
			[TIMER] = { timer, POLLIN, 0 },
			[HTTP] = { http_fd(http), POLLIN, 0 },
		};
		uint64_t expiries;

		if (poll(fds, ARRAY_SIZE(fds), http_timeout_ms(http)) < 0 && errno != EINTR)
			return error_sys(errno, NULL, "cannot wait for a scrape");
		if (fds[SIGNALS].revents)
			return NULL;
		if (fds[COUNTERS].revents)
			TRY(measure_service(exporter->measure));
		if (fds[TIMER].revents && read(timer, &expiries, sizeof(expiries)) > 0)
			TRY(refresh(exporter));
		TRY(http_service(http));
	}
}

static struct error *serve(const struct options *options)
{
	scoped(setup) struct setup setup = { 0 };
	scoped(exporter) struct exporter exporter = { .warnings = { PROGRAM } };
	const struct http_options serving = { options->client_timeout_s, make_page, &exporter };
	scoped_fd int signals = -1, timer = -1, listener = -1;
	scoped(http) struct http *http = NULL;
	scoped_mem char *address = NULL;

	file_limit_lift();
	TRY(open_signals(&signals));
	TRY(open_timer(options->refresh_s, &timer));
	TRY(listener_open(options->address, &listener));
	address = listener_address(listener);
	TRY(setup_init(&setup, &options->counting));
	TRY(start(&exporter, setup.measure, options));
	TRY(http_open(&serving, take_fd(&listener), &http));
	fprintf(stderr, PROGRAM ": serving http://%s/metrics\n", address);
	return loop(&exporter, http, signals, timer);
}

static struct error *parse_and_serve(struct options *options, int argc, char **argv)
{
	const struct option_set sets[] = { request_option_set(&options->counting),
					   { option_table, apply, options } };
	const struct usage usage = {
		.program = PROGRAM,
		.doc = "Count events system-wide, on each core type, and serve them to Prometheus."
		       "\vSee hstat-exporter(1), and hstat(1) for events and cgroups.",
		.sets = sets,
		.nr_sets = ARRAY_SIZE(sets),
	};
	struct parsed parsed;

	TRY(options_parse(&usage, argc, argv, &parsed));
	if (parsed.answered)
		return NULL;
	TRY(request_options_finish(&options->counting, false));
	if (options->max_cgroups && !options->counting.request.selection.each_cgroup)
		return error_new(EINVAL, "add --for-each-cgroup",
				 "--max-cgroups limits the cgroups of --for-each-cgroup");
	options->counting.request.selection.keep_descriptors = HTTP_CONNECTION_LIMIT;
	return serve(options);
}

int main(int argc, char **argv)
{
	struct options options = {
		.address = DEFAULT_ADDRESS,
		.refresh_s = DEFAULT_REFRESH_S,
		.forget_s = RUN_FORGET_NS / NS_PER_S,
		.client_timeout_s = DEFAULT_CLIENT_TIMEOUT_S,
	};
	struct error *err = parse_and_serve(&options, argc, argv);
	int status = err ? EXIT_OWN_FAILURE : 0;

	if (err)
		error_print(err, PROGRAM);
	error_free(err);
	request_options_deinit(&options.counting);
	return status;
}
