// SPDX-License-Identifier: BSD-2-Clause
#include "cli/diff.h"

#include <strings.h>

#include "cli/compare_verdicts.h"
#include "compare/saved.h"
#include "util/exit.h"

struct diff {
	struct record before, after;
	VEC(struct side) names; /* for each gate, those that it may mean */
	struct gates gates;	/* the options', once resolved */
	struct comparison *comparison;
	struct warnings warnings;
};

static void drop_diff(struct diff *diff)
{
	comparison_free(diff->comparison);
	vec_deinit(&diff->gates);
	vec_for_each(names, &diff->names)
		side_deinit(names);
	vec_deinit(&diff->names);
	record_deinit(&diff->before);
	record_deinit(&diff->after);
	warnings_deinit(&diff->warnings);
}

static struct error *load(const struct invocation *invocation, struct diff *diff)
{
	const struct compare_options *options = &invocation->compare;
	char *const *paths = invocation->run.command;

	TRY(saved_load(paths[0], &diff->before));
	TRY(saved_load(paths[1], &diff->after));
	if (!str_equal(paths[0], paths[1]))
		diff->before.title = paths[0];
	diff->after.title = paths[1];
	if (options->names.n > 0)
		diff->before.title = options->names.at[0];
	if (options->names.n > 1)
		diff->after.title = options->names.at[1];
	return comparison_check(&diff->after, &diff->before);
}

static bool leads(const char *name, const char *word)
{
	return name && !strncasecmp(word, name, strlen(name)) && word[strlen(name)] == '/';
}

/* A file knows a core type only as the place of some series, or as what a side was held to. */
static const char *core_type_of(const struct record *record, const char *word)
{
	vec_for_each(side, &record->sides) {
		vec_for_each(series, &side->series) {
			if (leads(series->id.pmu, word))
				return NULL;
			if (leads(series->id.place, word))
				return series->id.place;
		}
		if (leads(side->pin, word))
			return side->pin;
	}
	return NULL;
}

static struct error *resolve(struct diff *diff, struct gate gate)
{
	struct side *names = vec_add(&diff->names);

	gate.core_type = core_type_of(&diff->after, gate.word);
	if (gate.core_type)
		gate.word += strlen(gate.core_type) + 1;
	vec_for_each(side, &diff->after.sides) {
		vec_for_each(series, &side->series) {
			const struct series_id *id = &series->id;

			if (!gate.core_type || !id->place || str_equal(id->place, gate.core_type))
				side_series(names,
					    &(struct series_id){ id->kind, id->name, id->pmu }, "");
		}
	}
	TRY(error_hint(gate_prepare(&gate, names, true),
		       "without gates, --diff lists the names that the files have"));
	vec_push(&diff->gates, gate);
	return NULL;
}

/* A ratio rightly has no value on a core type that was never used. */
static struct error *check_strictly(const struct comparison *comparison)
{
	vec_for_each(side, &comparison->sides) {
		vec_for_each(stats, &side->stats) {
			const struct series *series = stats->series;

			if (stats->quality != QUALITY_INCOMPLETE ||
			    (series->id.kind != SERIES_EVENT &&
			     series->trust.quality != QUALITY_INCOMPLETE))
				continue;

			scoped_mem char *label = series_label(&series->id);

			return error_new(0, NULL, "--strict: in %s, %s is missing or incomplete",
					 side->name, label);
		}
	}
	return NULL;
}

static struct error *print(const struct invocation *invocation, struct diff *diff)
{
	struct sink *sink;
	struct error *err;

	TRY(output_open_sink(&invocation->output, &sink));
	err = print_comparison(sink, &diff->warnings, diff->comparison, &invocation->output,
			       invocation->what.request.hybrid_merge);
	return error_first(err, sink_close(sink));
}

struct error *diff_main(const struct invocation *invocation, int *status)
{
	scoped(diff) struct diff diff = { .warnings = { "hstat" } };
	struct error *failed;

	TRY(load(invocation, &diff));
	diff.gates.fail_unsure = invocation->compare.gates.fail_unsure;
	vec_for_each(gate, &invocation->compare.gates)
		TRY(resolve(&diff, *gate));
	diff.comparison = comparison_new(&diff.after, &diff.before, &diff.gates);
	TRY(print(invocation, &diff));
	warn_of_unsure_gates(&diff.warnings, diff.comparison);
	failed = failed_gates(diff.comparison);
	if (!failed && invocation->strict)
		failed = check_strictly(diff.comparison);
	if (failed)
		*status = EXIT_CHECK_FAILED;
	return failed ?: take_ptr(&diff.warnings.lost);
}
