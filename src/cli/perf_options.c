// SPDX-License-Identifier: BSD-2-Clause
#include "cli/perf_options.h"

enum {
	KEY_DIALECT = KEY_LONG,
	KEY_PMU_FILTER,
	KEY_HIDE_ZERO,
	KEY_SHOW_THREAD,
	KEY_HINT,		     /* plus a number, since each option needs a key of its own */
	KEY_REFUSED = KEY_HINT + 16, /* likewise */
};

/* perf's options that hstat does not have. A hidden option's doc is free to hold the advice. */
#define NOT_OFFERED(name, key, advice)                                        \
	{                                                                     \
		name, key, "", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, advice, 0 \
	}

static const struct argp_option perf_table[] = {
	HEADING("For scripts written for perf:", 20),
	VALUE("perf-dialect", KEY_DIALECT, "VERSION", "Print as perf 6.12 (default) or 7.3 does"),
	VALUE("pmu-filter", KEY_PMU_FILTER, "PMU", "Of an event's PMUs, count on those that match"),
	SWITCH("hide-zero-events", KEY_HIDE_ZERO, "Leave out the rows that counted 0"),
	SWITCH("percore-show-thread", KEY_SHOW_THREAD, "With -A, put a core's sum on each CPU"),

	/* These tune how perf schedules and reads events. None changes what a count means. */
	SWITCH("metric-no-group", KEY_HINT, "Accepted, and has no effect"),
	SWITCH("metric-no-merge", KEY_HINT + 1, "Accepted, and has no effect"),
	SWITCH("metric-no-threshold", KEY_HINT + 2, "Accepted, and has no effect"),
	NO_SWITCH("affinity", KEY_HINT + 3, "Accepted, and has no effect"),

	NOT_OFFERED("transaction", 'T', "use -e tx-start,tx-commit,tx-abort,cycles-t"),
	NOT_OFFERED("smi-cost", KEY_REFUSED, "use -a -e msr/smi/,msr/aperf/,cycles"),
	NOT_OFFERED("iostat", KEY_REFUSED + 1, "use -a -e with the events of the uncore_iio PMUs"),
	NOT_OFFERED("record-tpebs", KEY_REFUSED + 2, "hstat takes no samples, so use perf"),
	NOT_OFFERED("tpebs-mode", KEY_REFUSED + 3, "hstat takes no samples, so use perf"),
	{ 0 },
};

static struct error *set_dialect(struct output_options *output, const char *arg)
{
	for (enum perf_dialect dialect = 0; dialect < NR_PERF_DIALECTS; dialect++) {
		if (str_equal(arg, perf_dialect_name(dialect))) {
			output->dialect = dialect;
			return NULL;
		}
	}

	scoped_mem char *shown = str_excerpt(arg);

	return error_new(EINVAL, "the dialects are 6.12 and 7.3", "'%s' is not a dialect", shown);
}

static struct error *refuse(int key)
{
	const struct argp_option *option = perf_table;

	while (option->key != key)
		option++;
	return error_new(ENOTSUP, NULL, "not offered; %s", option->doc);
}

static struct error *apply(void *input, int key, const char *arg)
{
	struct invocation *invocation = input;
	struct output_options *output = &invocation->output;
	bool on = !(key & KEY_NEGATED);

	/* clang-format off */
	switch (key & ~KEY_NEGATED) {
	case KEY_DIALECT:		   return set_dialect(output, arg);
	case KEY_PMU_FILTER:		   invocation->what.request.pmu_filter = arg; break;
	case KEY_HIDE_ZERO:		   output->hide_zero = on; break;
	case KEY_SHOW_THREAD:		   output->percore_show_thread = on; break;
	case KEY_HINT ... KEY_REFUSED - 1: break;
	default:			   return refuse(key);
	}
	/* clang-format on */
	return NULL;
}

struct option_set perf_option_set(struct invocation *invocation)
{
	return (struct option_set){ perf_table, apply, invocation };
}
