// SPDX-License-Identifier: BSD-2-Clause
#include "cli/stat_options.h"

#include <limits.h>

#include "output/doc/subject_table.h"
#include "output/format.h"
#include "selftest/workload.h"
#include "util/file.h"

#define TIMEOUT_MIN_MS 10
#define TIMEOUT_SHORT_MS 100

enum {
	KEY_INTERVAL_COUNT = KEY_LONG,
	KEY_INTERVAL_CLEAR,
	KEY_SUMMARY,
	KEY_TIMEOUT,
	KEY_CONTROL,
	KEY_TABLE,
	KEY_PRE,
	KEY_POST,
	KEY_PIN,
	KEY_FORMAT,
	KEY_SORT,
	KEY_LIMIT,
	KEY_APPEND,
	KEY_LOG_FD,
	KEY_METRIC_ONLY,
	KEY_CSV_SUMMARY,
	KEY_QUIET,
	KEY_STRICT,
	KEY_MODE, /* plus an enum mode */
};

static const struct argp_option stat_table[] = {
	HEADING("Time and the command:", 7),
	VALUE("interval-print", 'I', "MS", "Print the counts of every MS milliseconds"),
	VALUE("interval-count", KEY_INTERVAL_COUNT, "N", "Stop after N intervals"),
	SWITCH("interval-clear", KEY_INTERVAL_CLEAR, "Clear the screen before each interval"),
	SWITCH("summary", KEY_SUMMARY, "Print the totals after the intervals"),
	VALUE("timeout", KEY_TIMEOUT, "MS", "Stop after MS, and terminate the command"),
	VALUE("delay", 'D', "MS", "Start counting after MS; -1 waits for --control"),
	VALUE("control", KEY_CONTROL, "CHANNEL", "Take commands: fifo:CTL[,ACK] or fd:CTL[,ACK]"),
	VALUE("repeat", 'r', "N", "Print the means of N runs; 0 repeats for ever"),
	SWITCH("table", KEY_TABLE, "List each run's elapsed time"),
	VALUE("pre", KEY_PRE, "CMD", "Run this shell command before each run"),
	VALUE("post", KEY_POST, "CMD", "Run this shell command after each run"),
	SWITCH("sync", 'S', "Flush file systems before each run"),
	VALUE("pin", KEY_PIN, "TYPES", "Run the command on these core types' CPUs"),

	HEADING("Output:", 8),
	VALUE("sort", KEY_SORT, "COLUMN", "Sort a table's tasks by COLUMN; +COLUMN upwards"),
	VALUE("limit", KEY_LIMIT, "N", "Show N of a table's tasks, and sum the rest"),
	VALUE("format", KEY_FORMAT, "NAME", "table, markdown, html, csv, json or prometheus"),
	VALUE("field-separator", 'x', "SEP", "Print perf's CSV, with this separator"),
	SWITCH("json-output", 'j', "Print perf's JSON lines"),
	VALUE("output", 'o', "FILE", "Write to FILE"),
	SWITCH("append", KEY_APPEND, "Add to the end of that file"),
	VALUE("log-fd", KEY_LOG_FD, "N", "Write to descriptor N"),
	SWITCH("metric-only", KEY_METRIC_ONLY, "Print ratios and metrics, without counts"),
	NO_SWITCH("csv-summary", KEY_CSV_SUMMARY, "Leave the word 'summary' out of -x rows"),
	FLAG("big-num", 'B', "Group digits as the locale does (default)"),
	FLAG("no-big-num", 'B' | KEY_NEGATED, "Do not group digits"),
	SWITCH("verbose", 'v', "Show the counters; twice, their attributes"),
	SWITCH("quiet", KEY_QUIET, "Print no counts"),
	SWITCH("strict", KEY_STRICT, "Exit 123 on a missing count or a fallback"),

	HEADING("Instead of counting:", 10),
	FLAG("explain", KEY_MODE + MODE_EXPLAIN, "Show what would be opened, where, and why"),
	OPTIONAL("list", KEY_MODE + MODE_LIST, "GLOB", "List events and metrics"),
	FLAG("topology", KEY_MODE + MODE_TOPOLOGY, "Show the core types and their PMUs"),
	FLAG("self-test", KEY_MODE + MODE_SELF_TEST, "Check hstat's counts of a known loop"),
	UNLISTED(WORKLOAD_OPTION, KEY_MODE + MODE_WORKLOAD, "SPEC"),
	{ 0 },
};

static struct error *set_ms(uint64_t *ns, const char *arg)
{
	int ms;

	TRY(option_ms(arg, 0, &ms));
	*ns = ms * NS_PER_MS;
	return NULL;
}

static struct error *set_delay(struct run_options *run, const char *arg)
{
	int ms;

	TRY(option_ms(arg, -1, &ms));
	run->start_paused = ms < 0;
	run->delay_ns = ms < 0 ? 0 : ms * NS_PER_MS;
	return NULL;
}

static struct error *set_repeat(struct run_options *run, const char *arg)
{
	TRY(option_int(arg, 0, INT_MAX, &run->repeat));
	run->repeat = run->repeat ?: RUN_FOREVER;
	return NULL;
}

/* As in perf, 0 is the default destination. */
static struct error *set_log_fd(struct output_options *output, const char *arg)
{
	TRY(option_int(arg, 0, INT_MAX, &output->log_fd));
	output->log_fd = output->log_fd ?: -1;
	return NULL;
}

static void set_mode(struct stat_options *state, enum mode mode, const char *arg)
{
	state->modes |= 1U << mode;
	state->invocation->mode = mode;
	if (mode == MODE_WORKLOAD)
		state->invocation->workload = arg;
	else if (arg)
		vec_push(&state->invocation->globs, arg);
}

static struct error *apply(void *input, int key, const char *arg)
{
	struct stat_options *state = input;
	struct run_options *run = &state->invocation->run;
	struct output_options *output = &state->invocation->output;
	bool on = !(key & KEY_NEGATED);

	/* clang-format off */
	switch (key & ~KEY_NEGATED) {
	case 'I':		 return set_ms(&run->interval_ns, arg);
	case KEY_INTERVAL_COUNT: return option_int(arg, 0, INT_MAX, &run->interval_count);
	case KEY_INTERVAL_CLEAR: output->interval_clear = on; break;
	case KEY_SUMMARY:	 run->summary = output->summary = on; break;
	case KEY_TIMEOUT:	 return set_ms(&run->timeout_ns, arg);
	case 'D':		 return set_delay(run, arg);
	case KEY_CONTROL:	 run->control = arg; break;
	case 'r':		 return set_repeat(run, arg);
	case KEY_TABLE:		 output->table = on; break;
	case KEY_PRE:		 run->pre = arg; break;
	case KEY_POST:		 run->post = arg; break;
	case 'S':		 run->sync = on; break;
	case KEY_PIN:		 state->invocation->pin = arg; break;
	case KEY_FORMAT:	 state->has_format = true; return format_parse(arg, &output->format);
	case KEY_SORT:		 output->sort = arg; break;
	case KEY_LIMIT:		 return option_int(arg, 0, INT_MAX, &output->limit);
	case 'x':		 output->separator = str_equal(arg, "\\t") ? "\t" : arg; break;
	case 'j':		 state->perf_json = on; break;
	case 'o':		 output->path = arg; break;
	case KEY_APPEND:	 output->append = on; break;
	case KEY_LOG_FD:	 return set_log_fd(output, arg);
	case KEY_METRIC_ONLY:	 state->metric_only = on; state->no_metric_only = !on; break;
	case KEY_CSV_SUMMARY:	 output->no_csv_summary = on; break;
	case 'B':		 state->big_num = output->big_num = on; break;
	case 'v':		 output->verbose = on ? output->verbose + 1 : 0; break;
	case KEY_QUIET:		 output->quiet = on; break;
	case KEY_STRICT:	 state->invocation->strict = on; break;
	default:		 set_mode(state, key - KEY_MODE, arg);
	}
	/* clang-format on */
	return NULL;
}

struct option_set stat_option_set(struct stat_options *state)
{
	return (struct option_set){ stat_table, apply, state };
}

static struct error *check_conflicts(const struct stat_options *state)
{
	const struct invocation *invocation = state->invocation;
	const struct request *request = &invocation->what.request;
	const struct run_options *run = &invocation->run;
	const struct output_options *output = &invocation->output;
	const struct option_rule rules[] = {
		{ __builtin_popcount(state->modes) + compare_wanted(&invocation->compare) > 1,
		  "--explain, --list, --topology, --self-test and comparing exclude each other",
		  "run hstat once for each" },
		{ invocation->mode == MODE_TOPOLOGY && run->command, "--topology runs no command",
		  "leave out one or the other" },
		{ invocation->mode == MODE_SELF_TEST && run->command,
		  "--self-test runs a loop of its own", "leave out the command" },
		{ invocation->mode == MODE_SELF_TEST &&
			  (request->events.n || request->metrics.n || invocation->pin ||
			   request->cputype || request->cpus || request->selection.pids.n ||
			   request->selection.tids.n),
		  "--self-test chooses its own events and CPUs",
		  "give it no options but those for the output; taskset limits its CPUs" },
		{ invocation->mode == MODE_SELF_TEST &&
			  (output->separator || !output->format->put_document),
		  "--self-test prints only text or JSON", "use --format=json" },
		{ state->has_format + state->perf_json + !!output->separator > 1,
		  "-x, -j and --format exclude each other", "choose one format" },
		{ state->big_num && output->separator, "-B and -x exclude each other",
		  "digits are grouped only in text: leave out -B" },
		{ output->path && output->log_fd >= 0, "-o and --log-fd exclude each other",
		  "choose one destination" },
		{ run->interval_count && !run->interval_ns, "--interval-count needs intervals",
		  "add -I MS" },
		{ run->timeout_ns && run->interval_ns, "--timeout and -I exclude each other",
		  "end intervals with --interval-count" },
		{ run->timeout_ns && run->timeout_ns < TIMEOUT_MIN_MS * NS_PER_MS,
		  "--timeout is below 10 ms", "its unit is milliseconds" },
		{ output->format->is_one_page &&
			  (output->append || output->interval_clear || run->repeat == RUN_FOREVER),
		  "--format=html writes one page, when counting ends",
		  "leave out --append, --interval-clear and -r 0" },
		{ output->table && run->repeat < 2, "--table lists repeated runs",
		  "add -r N, with N above 1" },
		{ state->metric_only && run->repeat > 1 &&
			  !compare_prints_table(&invocation->compare),
		  "--metric-only and -r exclude each other",
		  "leave out --metric-only: the rows have the metrics too" },
		{ state->metric_only && request->selection.per_thread,
		  "--metric-only and --per-thread exclude each other",
		  "leave out --metric-only: the rows have the metrics too" },
		{ state->metric_only && request->selection.per_process,
		  "--metric-only and --per-process exclude each other",
		  "leave out --metric-only: the rows have the metrics too" },
		{ invocation->compare.gates.fail_unsure && !invocation->compare.gates.n,
		  "--fail-unsure needs a gate", "add --fail-if EXPR" },
		{ invocation->pin && !run->command, "--pin needs a command to pin",
		  "to count on one core type only, use --cputype" },
	};

	return options_check(rules, ARRAY_SIZE(rules));
}

static struct error *check_not_an_input(const struct invocation *invocation, const char *option,
					const char *path)
{
	char *const *command = invocation->run.command;
	const char *input = NULL;

	vec_for_each(file, &invocation->what.request.metric_files)
		if (file_is_same(path, *file))
			input = "the --metric-file";
	if (command && strchr(command[0], '/') && file_is_same(path, command[0]))
		input = "the command";
	if (!input)
		return NULL;
	return error_hint(error_new(EINVAL, NULL, "%s would overwrite %s", option, input),
			  "give %s another file", option);
}

static void warn(struct invocation *invocation)
{
	const struct run_options *run = &invocation->run;

	if (run->timeout_ns && run->timeout_ns < TIMEOUT_SHORT_MS * NS_PER_MS)
		strings_addf(
			&invocation->what.warnings,
			"with --timeout below %d ms, starting and stopping may be much of the count",
			TIMEOUT_SHORT_MS);
	if (run->start_paused && !run->control)
		strings_addf(&invocation->what.warnings, "-D -1 counts nothing without --control");
}

static void choose_format(const struct stat_options *state)
{
	struct output_options *output = &state->invocation->output;

	if (!state->has_format && !output->as_perf &&
	    call_target(&state->invocation->what.request.selection))
		output->format = &table_format;
	if (output->separator)
		output->format = &perf_csv_format;
	if (state->perf_json)
		output->format = &perf_json_format;
}

/* With a table, --sort, --limit or --per-core-type, later tasks get rows of their own too. */
static void choose_task_table(const struct stat_options *state)
{
	struct invocation *invocation = state->invocation;
	struct request *request = &invocation->what.request;
	struct output_options *output = &invocation->output;
	bool has_format = state->has_format || state->perf_json || output->separator;

	if (!task_row_target(&request->selection))
		return;
	if (output->format->draws_tables || output->sort || output->limit ||
	    request->level == TOPO_CORE_TYPE)
		request->selection.own_rows = true;
	if (request->selection.own_rows && !has_format && !output->as_perf &&
	    !compare_prints_table(&invocation->compare))
		output->format = &table_format;
	/* Each event is read at each switch, so count only those that the table shows. */
	output->has_table_events = output->format->draws_tables && request_has_defaults(request) &&
				   !compare_wanted(&invocation->compare);
	if (output->has_table_events)
		vec_push(&request->events, (struct event_option){ SUBJECT_TABLE_EVENTS });
}

/* A breakdown can cost a task a descriptor for each CPU, so it is made only if it will be seen. */
static enum breakdown breakdown_shown(const struct invocation *invocation)
{
	const struct output_options *output = &invocation->output;
	bool has_footer = !output->as_perf && (!output->intervals || output->summary) &&
			  !task_row_target(&invocation->what.request.selection);

	if (output->quiet || compare_prints_table(&invocation->compare) ||
	    (output->format->breakdown == BREAKDOWN_BRIEF && !has_footer))
		return BREAKDOWN_NONE;
	return output->format->breakdown;
}

/* Only its time on each core type shows that a command left its pin, or moved between sides. */
static enum breakdown breakdown_needed(const struct invocation *invocation)
{
	bool watches_types = invocation->pin || compare_wanted(&invocation->compare);

	return breakdown_shown(invocation) ?: watches_types ? BREAKDOWN_BRIEF : BREAKDOWN_NONE;
}

/* What follows from several options together. */
static void derive_options(const struct stat_options *state)
{
	struct run_options *run = &state->invocation->run;
	struct output_options *output = &state->invocation->output;

	output->metric_only =
		state->metric_only ||
		(state->invocation->what.request.topdown_level && !state->no_metric_only);
	output->intervals = run->interval_ns;
	output->repeats = run->repeat > 1;
	output->command = run->command;
	output->default_events = request_has_defaults(&state->invocation->what.request);
	state->invocation->what.request.breakdown = breakdown_needed(state->invocation);
	run->summary |= output->format->is_one_page;
	run->cumulative = output->format->cumulative;
	run->stdout_to_stderr = output_owns_stdout(output);
}

struct error *stat_options_finish(const struct stat_options *state)
{
	struct invocation *invocation = state->invocation;

	TRY(request_options_finish(&invocation->what, invocation->run.command));
	TRY(check_conflicts(state));
	TRY(check_not_an_input(invocation, "-o", invocation->output.path));
	TRY(check_not_an_input(invocation, "--save", invocation->compare.save));
	choose_format(state);
	choose_task_table(state);
	TRY(compare_options_finish(&invocation->compare, &invocation->what.request,
				   &invocation->run, &invocation->output));
	derive_options(state);
	warn(invocation);
	return NULL;
}
