// SPDX-License-Identifier: BSD-2-Clause
#include "top/options.h"

#include <errno.h>
#include <limits.h>

#define DEFAULT_INTERVAL_MS 1000
#define INTERVAL_MIN_MS 10

enum {
	KEY_METRIC_FILE = KEY_LONG,
	KEY_EVENT_DIR,
	KEY_CORE_TYPES,
	KEY_BY,
	KEY_SORT,
	KEY_MATCH,
	KEY_LIMIT,
	KEY_INTERVAL_COUNT,
	KEY_ONCE,
	KEY_FORMAT,
};

static const struct argp_option option_table[] = {
	HEADING("Columns:", 1),
	VALUE("event", 'e', "LIST", "Add columns for these events"),
	VALUE("metrics", 'M', "LIST", "Add columns for these metrics or metric groups"),
	VALUE("metric-file", KEY_METRIC_FILE, "FILE", "Read more metrics from FILE"),
	VALUE("event-dir", KEY_EVENT_DIR, "DIR",
	      "Read the vendor's event and metric lists from DIR"),
	VALUE("core-types", KEY_CORE_TYPES, "SPEC", "Say what the core types are: NAME=CPUS;..."),

	HEADING("Lines:", 2),
	VALUE("by", KEY_BY, "KIND", "process (default), thread or cgroup"),
	VALUE("sort", KEY_SORT, "COLUMN", "Sort by COLUMN; +COLUMN sorts upwards"),
	VALUE("match", KEY_MATCH, "TEXT", "Show only the names that hold TEXT"),
	VALUE("limit", KEY_LIMIT, "N", "Show at most N lines"),

	HEADING("Frames:", 3),
	VALUE("interval", 'I', "MS", "Show a frame every MS ms (default 1000)"),
	VALUE("interval-count", KEY_INTERVAL_COUNT, "N", "Stop after N frames"),
	FLAG("once", KEY_ONCE, "Print one frame as plain text, and stop"),
	VALUE("format", KEY_FORMAT, "NAME", "text or json"),
	{ 0 },
};

static struct error *unknown(const char *what, const char *arg, const char *hint)
{
	scoped_mem char *shown = str_excerpt(arg);

	return error_new(EINVAL, hint, "unknown %s '%s'", what, shown);
}

static struct error *set_grouping(struct view *view, const char *arg)
{
	for (view->by = 0; view->by < NR_GROUPINGS; view->by++)
		if (str_equal(grouping_target(view->by)->subject_key, arg))
			return NULL;
	return unknown("kind of line", arg, "use process, thread or cgroup");
}

static struct error *set_format(struct top_options *options, const char *arg)
{
	options->json = str_equal(arg, "json");
	return options->json || str_equal(arg, "text") ? NULL :
							 unknown("format", arg, "use text or json");
}

static struct error *apply(void *input, int key, const char *arg)
{
	struct top_options *options = input;
	struct request *request = &options->counting.request;

	/* clang-format off */
	switch (key) {
	case 'e':		 vec_push(&request->events, (struct event_option){ arg }); break;
	case 'M':		 vec_push(&request->metrics, arg); break;
	case KEY_METRIC_FILE:	 vec_push(&request->metric_files, arg); break;
	case KEY_EVENT_DIR:	 request->event_dir = arg; break;
	case KEY_CORE_TYPES:	 options->counting.core_types = arg; break;
	case KEY_BY:		 return set_grouping(&options->view, arg);
	case KEY_SORT:		 str_replace(&options->view.sort, str_dup(arg)); break;
	case KEY_MATCH:		 str_replace(&options->view.filter, str_dup(arg)); break;
	case KEY_LIMIT:		 return option_int(arg, 0, INT_MAX, &options->view.limit);
	case 'I':		 return option_int(arg, INTERVAL_MIN_MS, INT_MAX, &options->interval_ms);
	case KEY_INTERVAL_COUNT: return option_int(arg, 0, INT_MAX, &options->nr_frames);
	case KEY_ONCE:		 options->once = true; break;
	default:		 return set_format(options, arg);
	}
	/* clang-format on */
	return NULL;
}

struct error *top_options_parse(struct top_options *options, int argc, char **argv)
{
	const struct option_set set = { option_table, apply, options };
	const struct usage usage = {
		.program = PROGRAM,
		.doc = "Show which processes, threads or cgroups use each core type, and how well."
		       "\vThe key h lists the keys. The manual is 'man hstat-top'.",
		.sets = &set,
		.nr_sets = 1,
	};
	struct parsed parsed;

	*options = (struct top_options){ .interval_ms = DEFAULT_INTERVAL_MS };
	TRY(options_parse(&usage, argc, argv, &parsed));
	options->answered = parsed.answered;
	if (options->once && !options->nr_frames)
		options->nr_frames = 1;
	return NULL;
}

void top_options_deinit(struct top_options *options)
{
	request_options_deinit(&options->counting);
	view_deinit(&options->view);
}
