// SPDX-License-Identifier: BSD-2-Clause
#include "cli/perf_list.h"

#include "output/format.h"

enum {
	KEY_RAW = KEY_LONG,
	KEY_DETAILS,
	KEY_UNIT,
	KEY_CPUTYPE,
	KEY_DEPRECATED,
	KEY_DEBUG,
};

static const struct argp_option list_table[] = {
	SWITCH("json", 'j', "Print an array of JSON objects"),
	SWITCH("raw-dump", KEY_RAW, "Print only the names"),
	FLAG("desc", 'd', "Describe events and metrics (default)"),
	FLAG("no-desc", 'd' | KEY_NEGATED, "Do not describe them"),
	SWITCH("long-desc", 'v', "Show each box of an uncore unit"),
	SWITCH("details", KEY_DETAILS, "Show each event's encoding"),
	VALUE("unit", KEY_UNIT, "PMU", "List only what this PMU has; it may be a glob"),
	VALUE("cputype", KEY_CPUTYPE, "TYPE", "List only what this core type has"),
	VALUE("output", 'o', "FILE", "Write to FILE"),
	/* hstat lists every name that it takes, and has nothing more to say. */
	UNLISTED("deprecated", KEY_DEPRECATED, NULL),
	UNLISTED("debug", KEY_DEBUG, NULL),
	{ 0 },
};

static struct error *apply(void *input, int key, const char *arg)
{
	struct invocation *invocation = input;
	struct perf_list_options *options = &invocation->perf_list;
	bool on = !(key & KEY_NEGATED);

	/* clang-format off */
	switch (key & ~KEY_NEGATED) {
	case 'j':	  options->json = on; break;
	case KEY_RAW:	  options->names_only = on; break;
	case 'd':	  options->no_descriptions = !on; break;
	case 'v':	  options->each_box = on; break;
	case KEY_DETAILS: options->details = on; break;
	case KEY_UNIT:	  options->pmu = arg; break;
	case KEY_CPUTYPE: invocation->what.request.cputype = arg; break;
	case 'o':	  invocation->output.path = arg; break;
	default:	  break;
	}
	/* clang-format on */
	return NULL;
}

struct error *perf_list_parse(struct invocation *invocation, int argc, char **argv)
{
	struct output_options *output = &invocation->output;
	struct parsed parsed;
	const struct usage usage = {
		.program = "perf list",
		.args = "[hw|sw|cache|tracepoint|pmu|pfm|metric|metricgroup|GLOB]...",
		.doc = "List the events and metrics that hstat can count, in perf's formats.",
		.sets = &(struct option_set){ list_table, apply, invocation },
		.nr_sets = 1,
	};

	/* Of HSTAT_OPTIONS, only the dialect and the files that hold names are for a list. */
	*output = (struct output_options){ &text_format, .log_fd = -1, .dialect = output->dialect };
	invocation->what.request.cputype = NULL;
	TRY(options_parse(&usage, argc, argv, &parsed));
	invocation->mode = parsed.answered ? MODE_ANSWERED : MODE_PERF_LIST;
	invocation->perf_list.words = parsed.args;
	return request_options_finish(&invocation->what, false);
}

struct error *perf_list_run(const struct invocation *invocation, const struct machine *machine,
			    struct catalog *catalog)
{
	const struct request *request = &invocation->what.request;
	scoped(metrics) struct metrics *metrics = metrics_new(machine, catalog);
	struct perf_list_options options = invocation->perf_list;
	scoped(listing) struct listing listing = { 0 };
	const struct pmu *core;

	if (request->cputype && !options.pmu) {
		TRY(machine_core_type(machine, request->cputype, &core));
		options.pmu = core->name;
	}
	vec_for_each(path, &request->metric_files)
		TRY(metrics_load(metrics, *path));
	TRY(catalog_list(catalog, NULL, &listing));
	TRY(metrics_list(metrics, NULL, &listing));
	return output_perf_list(&invocation->output, &options, machine, catalog, &listing);
}
