// SPDX-License-Identifier: BSD-2-Clause
#include "cli/compare.h"

#include <errno.h>
#include <signal.h>

#include "cli/compare_runs.h"
#include "cli/stat_run.h"
#include "compare/from_report.h"
#include "output/doc/comparison.h"
#include "output/format.h"
#include "output/record_json.h"
#include "output/sink.h"
#include "output/warnings.h"
#include "util/exit.h"
#include "util/file.h"

#define DEFAULT_RUNS 10

enum {
	KEY_COMPARE = KEY_LONG,
	KEY_WARMUP,
	KEY_SAVE,
	KEY_BASELINE,
	KEY_FAIL_IF,
	KEY_FAIL_UNSURE,
};

static const struct argp_option compare_table[] = {
	HEADING("Comparing:", 9),
	FLAG("compare", KEY_COMPARE, "Compare 'CMD A' 'CMD B'..., or core types on one"),
	VALUE("warmup", KEY_WARMUP, "N", "First run each command N times, uncounted"),
	VALUE("save", KEY_SAVE, "FILE", "Store the runs in FILE"),
	VALUE("baseline", KEY_BASELINE, "FILE", "Compare with the runs stored in FILE"),
	VALUE("fail-if", KEY_FAIL_IF, "EXPR", "Exit 123 if, say, 'instructions > +2%'"),
	FLAG("fail-unsure", KEY_FAIL_UNSURE, "Also exit 123 if the runs cannot decide a gate"),
	{ 0 },
};

static struct error *set_path(const char **path, const char *arg)
{
	*path = arg;
	return *arg ? NULL : error_new(EINVAL, NULL, "the file's name is empty");
}

static struct error *add_gate(struct gates *gates, const char *text)
{
	scoped_mem char *shown = str_excerpt(text);

	return error_prefix(gates_parse(gates, text), "'%s'", shown);
}

static struct error *apply(void *input, int key, const char *arg)
{
	struct compare_options *options = input;

	/* clang-format off */
	switch (key) {
	case KEY_WARMUP:      return option_int(arg, 0, RUN_LIMIT, &options->warmup);
	case KEY_SAVE:        return set_path(&options->save, arg);
	case KEY_BASELINE:    return set_path(&options->baseline, arg);
	case KEY_FAIL_IF:     return add_gate(&options->gates, arg);
	case KEY_FAIL_UNSURE: options->gates.fail_unsure = true; return NULL;
	default:              options->compare = true; return NULL;
	}
	/* clang-format on */
}

struct option_set compare_option_set(struct compare_options *options)
{
	return (struct option_set){ compare_table, apply, options };
}

void compare_options_deinit(struct compare_options *options)
{
	gates_deinit(&options->gates);
}

struct compare_session {
	const struct compare_options *options;
	struct bench bench;
	struct record loaded;
	const struct record *baseline; /* the above, or NULL */
	struct plan_info *info;
	struct warnings warnings;
	struct side names;
	struct gates gates; /* the options', once resolved; it borrows their strings */
	int first_failure;  /* the status of the first ordinary run that failed */
};

static void drop_session(struct compare_session *session)
{
	bench_deinit(&session->bench);
	record_deinit(&session->loaded);
	plan_info_free(session->info);
	warnings_deinit(&session->warnings);
	side_deinit(&session->names);
	vec_deinit(&session->gates);
}

static struct error *check_conflicts(const struct compare_options *options,
				     const struct run_options *run,
				     const struct output_options *output)
{
	bool table = compare_prints_table(options);
	bool keeps_runs = table || options->save || options->gates.n;
	const struct option_rule rules[] = {
		{ options->compare && !run->command, "--compare needs commands",
		  "quote each as one word: --compare 'gzip -1 f' 'gzip -9 f'" },
		{ options->warmup && !run->command, "--warmup needs a command", "leave it out" },
		{ keeps_runs && (run->repeat == RUN_FOREVER || run->repeat > RUN_LIMIT),
		  "comparing, saving and gates take up to 100000 runs", "give -r a number from 1" },
		{ table && run->interval_ns, "a comparison is of whole runs", "leave out -I" },
		{ table && !output->format->put_comparison,
		  "a comparison is printed as text or JSON", "use --format=json" },
		{ table && output->table, "--table is not for comparisons",
		  "--format=json has each run's values" },
		{ file_is_same(output->path, options->baseline), "-o would overwrite the baseline",
		  "give -o another file" },
		{ file_is_same(output->path, options->save), "-o and --save name the same file",
		  "give -o another file" },
	};

	return options_check(rules, ARRAY_SIZE(rules));
}

static struct error *resolve_gates(struct compare_session *session)
{
	const struct record *record = &session->bench.record;

	session->gates.fail_unsure = session->options->gates.fail_unsure;
	side_add_names(&session->names, session->info, record->sides.at[0].pin);
	vec_for_each(typed, &session->options->gates) {
		struct gate gate = *typed;
		struct error *err = gate_resolve(&gate, &session->names);

		if (!err && gate.kind != GATE_VALUE && !session->baseline && record->sides.n < 2)
			err = error_new(
				EINVAL, "add --baseline, or drop the sign to limit the value",
				"a limit with a sign is on a change, and there is nothing to compare with");
		TRY(error_prefix(err, "--fail-if '%s'", gate.text));
		vec_push(&session->gates, gate);
	}
	return NULL;
}

/* Find all that can be wrong before anything runs. */
static struct error *prepare(struct compare_session *session)
{
	const struct compare_options *options = session->options;
	struct bench *bench = &session->bench;

	TRY(check_conflicts(options, bench->run, bench->output));
	if (options->baseline) {
		TRY(saved_load(options->baseline, &session->loaded));
		session->baseline = &session->loaded;
	}
	if (options->save)
		TRY(saved_check_target(options->save));
	TRY(bench_add_sides(bench, options->compare, session->baseline));
	TRY(comparison_check(&bench->record, session->baseline));
	return resolve_gates(session);
}

static bool is_about(const struct kept_notice *notice, const struct series_id *id)
{
	vec_for_each(counter, &notice->counters)
		if (id->kind != SERIES_EVENT || str_equal(counter->event, id->name))
			return true;
	return !notice->counters.n;
}

static struct error *add_advice(struct error *err, const struct verdict *verdict)
{
	if (verdict->outcome == OUTCOME_UNSURE)
		return error_hint(err, "%s may decide it; without --fail-unsure it passes",
				  verdict->trust.has_gap ? "fewer events or a longer run" :
							   "more runs");
	if (verdict->outcome != OUTCOME_NOT_COUNTED || !verdict->stats)
		return err;
	if (verdict->stats->series->status == STATUS_INCOMPLETE)
		return error_hint(err, "a core type gave no count: name one that did, as in PMU/%s",
				  verdict->id->name);
	if (verdict->stats->series->trust.quality != QUALITY_INCOMPLETE)
		return err;
	vec_for_each(notice, &verdict->side->side->notices)
		if (notice->effect == QUALITY_INCOMPLETE && is_about(notice, verdict->id))
			return error_hint(err, "%s", notice->message);
	return err;
}

/* This ignores --quiet, since a CI job would take an unsure gate for a pass. */
static void warn_of_unsure_gates(struct warnings *warnings, const struct comparison *comparison)
{
	vec_for_each(verdict, &comparison->verdicts) {
		if (verdict->outcome != OUTCOME_UNSURE)
			continue;

		scoped_mem char *why = verdict_text(comparison, verdict);
		scoped_mem char *text =
			str_fmt("--fail-if '%s' is unsure: %s", verdict->gate->text, why);

		warnings_print(warnings, text);
	}
}

static struct error *failed_gates(const struct comparison *comparison)
{
	const struct verdict *first = NULL;
	scoped_mem char *why = NULL;
	struct error *err;
	size_t n = 0;

	vec_for_each(verdict, &comparison->verdicts)
		if (verdict->fails && !n++)
			first = verdict;
	if (!first)
		return NULL;
	why = verdict_text(comparison, first);
	err = error_new(0, NULL, "--fail-if '%s'%s: %s", first->gate->text,
			first->outcome == OUTCOME_UNSURE ? " is unsure" : "", why);
	err = add_advice(err, first);
	return n > 1 ? error_hint(err, "and %zu more failed", n - 1) : err;
}

static struct error *conclude(struct compare_session *session, const struct comparison *comparison,
			      int *status)
{
	const struct compare_options *options = session->options;
	struct error *unfit = take_ptr(&session->bench.failed_check);
	struct error *failed = failed_gates(comparison), *unsaved = NULL;

	/* No command starts after this, and a write that fails must be reported and undone. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	warn_of_unsure_gates(&session->warnings, comparison);
	/* A regression must not become the baseline that has just caught it. */
	if (options->save && (unfit || (failed && file_is_same(options->save, options->baseline))))
		warnings_print(&session->warnings, "nothing is saved, since a check failed");
	else if (options->save)
		unsaved = saved_store(options->save, comparison->record);
	if (!unsaved && (failed || unfit))
		*status = EXIT_CHECK_FAILED;
	return error_first(unsaved, error_first(failed, unfit)) ?:
								  take_ptr(&session->warnings.lost);
}

static struct error *compare_into(struct compare_session *session, struct sink *sink, int *status)
{
	struct bench *bench = &session->bench;
	const struct output_options *output = bench->output;
	scoped(comparison) struct comparison *comparison = NULL;
	const struct comparison_style style = { output->big_num, output->metric_only,
						session->info->merging != MERGING_OFF };
	int rounds = bench->run->repeat ?: (session->options->compare ? DEFAULT_RUNS : 1);

	output_verbose(output, bench->plan);
	TRY(bench_warm_up(bench, session->options->warmup, status));
	TRY(bench_run(bench, rounds, status));
	record_join_totals(&bench->record);
	comparison = comparison_new(&bench->record, session->baseline, &session->gates);
	if (!output->quiet)
		output->format->put_comparison(&sink->text, comparison, &style);
	TRY(sink_flush(sink));
	vec_for_each(warning, &comparison->warnings)
		warnings_print(&session->warnings, *warning);
	return conclude(session, comparison, status);
}

static struct error *compare(struct compare_session *session, int *status)
{
	struct sink *sink = NULL;
	struct error *err;

	TRY(output_open_sink(session->bench.output, &sink));
	err = compare_into(session, sink, status);
	return error_first(err, sink_close(sink));
}

static struct error *on_each_run(void *context, const struct report *report)
{
	struct compare_session *session = context;

	if (report->has_exit_status && !session->first_failure)
		session->first_failure = report->exit_status;
	bench_note_run(&session->bench, 0, report);
	return NULL;
}

static struct error *count_and_judge(struct compare_session *session, int *status)
{
	struct bench *bench = &session->bench;
	bool keeps_runs = session->options->save || session->gates.n;
	const struct stat_run_options ordinary = { bench->run, bench->output,
						   bench->strict && !keeps_runs,
						   keeps_runs ? on_each_run : NULL, session };
	scoped(comparison) struct comparison *comparison = NULL;

	TRY(bench_warm_up(bench, session->options->warmup, status));
	TRY(stat_run(bench->measure, &ordinary, status));
	if (!keeps_runs)
		return NULL;
	if (session->first_failure) {
		*status = session->first_failure;
		return error_new(ECANCELED, NULL,
				 "the command failed with status %d, so nothing is judged or saved",
				 *status);
	}
	if (bench->record.sides.at[0].runs < (size_t)(bench->run->repeat ?: 1)) {
		*status = *status ?: EXIT_SIGNAL_BASE + SIGINT;
		return error_new(EINTR, NULL, "interrupted, so nothing is judged or saved");
	}
	record_join_totals(&bench->record);
	comparison = comparison_new(&bench->record, NULL, &session->gates);
	return conclude(session, comparison, status);
}

struct error *compare_main(const struct compare_options *options, struct measure *measure,
			   const struct run_options *run_options,
			   const struct output_options *output_options, bool strict, int *status)
{
	scoped(session) struct compare_session session = {
		.options = options,
		.info = plan_info_new(measure_plan(measure)),
		.warnings = { "hstat" },
		.bench = { measure, measure_plan(measure), run_options, output_options, strict },
	};

	TRY(prepare(&session));
	return compare_prints_table(options) ? compare(&session, status) :
					       count_and_judge(&session, status);
}
