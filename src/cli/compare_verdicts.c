// SPDX-License-Identifier: BSD-2-Clause
#include "cli/compare_verdicts.h"

#include <errno.h>

#include "output/doc/comparison.h"
#include "output/doc/comparison_words.h"
#include "output/format.h"

struct error *gate_prepare(struct gate *gate, const struct side *names, bool has_pairs)
{
	struct error *err = gate_resolve(gate, names);

	if (!err && gate->kind != GATE_VALUE && !has_pairs)
		err = error_new(
			EINVAL, "add --baseline, or drop the sign to limit the value",
			"a limit with a sign is on a change, and there is nothing to compare with");
	return error_prefix(err, "--fail-if '%s'", gate->text);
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

void warn_of_unsure_gates(struct warnings *warnings, const struct comparison *comparison)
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

struct error *failed_gates(const struct comparison *comparison)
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

struct error *print_comparison(struct sink *sink, struct warnings *warnings,
			       const struct comparison *comparison,
			       const struct output_options *output, bool totals_only)
{
	const struct comparison_style style = { output->big_num, output->metric_only, totals_only };

	if (!output->quiet)
		output->format->put_comparison(&sink->text, comparison, &style);
	TRY(sink_flush(sink));
	vec_for_each(warning, &comparison->warnings)
		warnings_print(warnings, *warning);
	return NULL;
}
