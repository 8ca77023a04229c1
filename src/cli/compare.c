// SPDX-License-Identifier: BSD-2-Clause
#include "cli/compare.h"

#include <errno.h>
#include <signal.h>

#include "cli/compare_runs.h"
#include "cli/compare_types.h"
#include "cli/compare_verdicts.h"
#include "cli/stat_run.h"
#include "compare/from_report.h"
#include "output/record_json.h"
#include "util/exit.h"
#include "util/file.h"

#define DEFAULT_RUNS 10

struct compare_session {
	const struct compare_options *options;
	struct bench bench;
	const struct record *baseline; /* or NULL */
	struct plan_info *info;
	struct warnings warnings;
	struct side names;
	struct gates gates;	   /* the options', once resolved; it borrows their strings */
	struct strings words;	   /* of those that name a core type */
	struct comparison *judged; /* an ordinary run, once it is over */
	int first_failure;	   /* the status of the first ordinary run that failed */
};

static void drop_session(struct compare_session *session)
{
	comparison_free(session->judged);
	bench_deinit(&session->bench);
	plan_info_free(session->info);
	warnings_deinit(&session->warnings);
	side_deinit(&session->names);
	vec_deinit(&session->gates);
	strings_deinit(&session->words);
}

static struct error *name_core_type(struct compare_session *session, struct gate *gate)
{
	const struct record *record = &session->bench.record;

	TRY(gate_name_core_type(gate, session->bench.plan, record, &session->names,
				&session->words));
	if (gate->core_type && gate->kind != GATE_VALUE && !session->baseline &&
	    record_is_by_core_type(record))
		return error_new(EINVAL, "leave out the core type, or add --baseline",
				 "a change from one core type to another is not of one type");
	return NULL;
}

static struct error *resolve_gates(struct compare_session *session)
{
	bool has_pairs = session->baseline || session->bench.record.sides.n > 1;

	session->gates.fail_unsure = session->options->gates.fail_unsure;
	vec_for_each(typed, &session->options->gates) {
		struct gate gate = *typed;

		TRY(error_prefix(name_core_type(session, &gate), "--fail-if '%s'", gate.text));
		vec_push(&session->gates, gate);
	}
	vec_for_each(gate, &session->gates)
		TRY(gate_prepare(gate, &session->names, has_pairs));
	return NULL;
}

/* Find all that can be wrong before anything runs. */
static struct error *prepare(struct compare_session *session)
{
	const struct compare_options *options = session->options;
	struct bench *bench = &session->bench;

	if (options->save)
		TRY(saved_check_target(options->save));
	TRY(bench_add_sides(bench, options));
	TRY(comparison_check(&bench->record, session->baseline));
	side_add_names(&session->names, session->info, bench->record.sides.at[0].pin);
	return resolve_gates(session);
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
	int rounds = bench->run->repeat ?: (session->options->compare ? DEFAULT_RUNS : 1);

	output_verbose(output, bench->plan);
	TRY(bench_warm_up(bench, session->options->warmup, status));
	TRY(bench_run(bench, rounds, status));
	record_join_totals(&bench->record);
	comparison = comparison_new(&bench->record, session->baseline, &session->gates);
	TRY(print_comparison(sink, &session->warnings, comparison, output,
			     session->info->merging != MERGING_OFF));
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

static bool has_all_runs(const struct bench *bench)
{
	return bench->record.sides.at[0].runs >= (size_t)(bench->run->repeat ?: 1);
}

/* NULL if a run failed or is missing. */
static const struct comparison *judge(void *context)
{
	struct compare_session *session = context;
	struct record *record = &session->bench.record;

	if (!session->judged && !session->first_failure && has_all_runs(&session->bench)) {
		record_join_totals(record);
		session->judged = comparison_new(record, NULL, &session->gates);
	}
	return session->judged;
}

static struct error *count_and_judge(struct compare_session *session, int *status)
{
	struct bench *bench = &session->bench;
	bool keeps_runs = session->options->save || session->gates.n;
	const struct stat_run_options ordinary = { bench->run,
						   bench->output,
						   bench->strict && !keeps_runs,
						   keeps_runs ? on_each_run : NULL,
						   session,
						   session->gates.n ? judge : NULL };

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
	if (!has_all_runs(bench)) {
		*status = *status ?: EXIT_SIGNAL_BASE + SIGINT;
		return error_new(EINTR, NULL, "interrupted, so nothing is judged or saved");
	}
	return conclude(session, judge(session), status);
}

struct error *compare_main(const struct compare_options *options, struct measure *measure,
			   const struct run_options *run_options,
			   const struct output_options *output_options, bool strict, int *status)
{
	scoped(session) struct compare_session session = {
		.options = options,
		.baseline = options->baseline ? &options->loaded : NULL,
		.info = plan_info_new(measure_plan(measure)),
		.warnings = { "hstat" },
		.bench = { measure, measure_plan(measure), run_options, output_options, strict },
	};

	TRY(prepare(&session));
	return compare_prints_table(options) ? compare(&session, status) :
					       count_and_judge(&session, status);
}
