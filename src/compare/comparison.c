// SPDX-License-Identifier: BSD-2-Clause
#include "compare/comparison.h"

#include <errno.h>

#define LETTERS 26

/* Several commands share each value, so the first with it faces the first, and so on. */
static size_t side_with_same_parameters(const struct record *record, size_t side,
					const struct record *baseline)
{
	const struct facts *wanted = &record->sides.at[side].parameters;
	size_t earlier = 0;

	for (size_t i = 0; i < side; i++)
		earlier += facts_equal(&record->sides.at[i].parameters, wanted);
	for (size_t i = 0; i < baseline->sides.n; i++)
		if (facts_equal(&baseline->sides.at[i].parameters, wanted) && !earlier--)
			return i;
	return NO_INDEX;
}

/* The side of @baseline that a side of @record faces, or NO_INDEX. */
static size_t reference_of(const struct record *record, size_t side, const struct record *baseline)
{
	if (baseline->sides.n == 1)
		return 0;
	if (record_is_sweep(record) && record_is_sweep(baseline))
		return side_with_same_parameters(record, side, baseline);
	if (!record_is_by_core_type(baseline))
		return baseline->sides.n == record->sides.n ? side : NO_INDEX;
	for (size_t i = 0; i < baseline->sides.n; i++)
		if (str_equal(baseline->sides.at[i].pin, record->sides.at[side].pin))
			return i;
	return NO_INDEX;
}

char *side_default_name(size_t index, size_t n)
{
	return n > LETTERS ? str_fmt("#%zu", index + 1) : str_fmt("%c", (char)('A' + index));
}

static char *side_name(const struct record *record, size_t index, bool saved)
{
	const struct side *side = &record->sides.at[index];
	const char *title = record->title ?: saved ? "baseline" : NULL;
	scoped_mem char *letter = side_default_name(index, record->sides.n);
	const char *own = side->name ?: record_is_by_core_type(record) ? side->pin : NULL;

	if (record->sides.n == 1 && (!own || record->title))
		return str_printable(title ?: "now");

	scoped_mem char *name = title ? str_fmt("%s %s", title, own ?: letter) : NULL;

	return str_printable(name ?: own ?: letter);
}

/* Pairs and verdicts know their sides by name. */
static struct error *check_names(const struct record *record, const struct record *baseline)
{
	scoped(strings) struct strings names = { 0 };

	for (size_t i = 0; baseline && i < baseline->sides.n; i++)
		vec_push(&names, side_name(baseline, i, true));
	for (size_t i = 0; i < record->sides.n; i++) {
		scoped_mem char *name = side_name(record, i, false), *shown = str_excerpt(name);

		if (strings_has(&names, name))
			return error_new(EINVAL, "give each a --name of its own",
					 "two sides are named '%s'", shown);
		vec_push(&names, take_ptr(&name));
	}
	return NULL;
}

struct error *comparison_check(const struct record *record, const struct record *baseline)
{
	TRY(check_names(record, baseline));
	for (size_t i = 0; baseline && i < record->sides.n; i++) {
		if (reference_of(record, i, baseline) != NO_INDEX)
			continue;
		if (record_is_sweep(record) && record_is_sweep(baseline))
			return error_new(EINVAL, "give --param values that it has",
					 "the baseline has no runs of %s",
					 record->sides.at[i].name ?: "one side");
		if (!record_is_by_core_type(baseline))
			return error_new(EINVAL, "give --compare as many, in the same order",
					 "the baseline has %zu commands, and this run has %zu",
					 baseline->sides.n, record->sides.n);
		if (record->sides.at[i].pin)
			return error_new(EINVAL, "save a baseline on this machine",
					 "the baseline has no runs on %s", record->sides.at[i].pin);
		return error_new(EINVAL, "use --compare with one command, or --pin",
				 "the baseline has one command on each core type");
	}
	return NULL;
}

static void add_sides(struct comparison *c, const struct record *record)
{
	vec_for_each(side, &record->sides) {
		struct compared_side *added = vec_add(&c->sides);

		added->side = side;
		added->saved = record == c->baseline;
		added->name = side_name(record, side - record->sides.at, added->saved);
		vec_for_each(series, &side->series) {
			struct series_stats *stats = vec_add(&added->stats);

			stats->series = series;
			stats->quality = series_quality(series);
			stats->summary = summary_of(&series->values);
			stats_outliers(&series->values, &stats->outliers);
		}
	}
}

/* Where the base is a core type of middle size, no other pair spans the machine's whole range. */
static void add_extremes(struct comparison *c)
{
	const struct compared_side *base = c->sides.at, *smallest = base, *biggest = base;

	vec_for_each(side, &c->sides) {
		smallest = side->side->rank > smallest->side->rank ? side : smallest;
		biggest = side->side->rank < biggest->side->rank ? side : biggest;
	}
	if (smallest != base && biggest != base)
		vec_push(&c->pairs, (struct side_pair){ smallest, biggest, true });
}

static void add_pairs(struct comparison *c)
{
	size_t first = c->sides.n - c->record->sides.n;
	bool same_core_types =
		!c->baseline || str_equal(facts_get(&c->baseline->machine, FACT_CORE_TYPES),
					  facts_get(&c->record->machine, FACT_CORE_TYPES));

	for (size_t i = c->baseline ? 0 : 1; i < c->record->sides.n; i++) {
		size_t before = c->baseline ? reference_of(c->record, i, c->baseline) : 0;

		vec_push(&c->pairs, (struct side_pair){ &c->sides.at[before],
							&c->sides.at[first + i], same_core_types });
	}
	if (!c->baseline)
		add_extremes(c);
	vec_for_each(pair, &c->pairs)
		pair_fill(pair, &c->warnings);
}

/* The first release did not note these, so one that is set now cannot be known to match. */
static bool must_be_noted(const struct fact *fact)
{
	static const char *const names[] = { "delay", "time_limit", "control" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (str_equal(fact->name, names[i]))
			return !str_equal(fact->value, FACT_NONE);
	return false;
}

/* Other facts that only one record has come from another release of hstat, and are passed over. */
static void warn_of_facts(struct comparison *c, const char *what, const struct facts *then,
			  const struct facts *now)
{
	scoped(strings) struct strings changes = { 0 };
	scoped_mem char *list = NULL;

	vec_for_each(fact, now) {
		const char *old = facts_get(then, fact->name);

		if (old && !str_equal(old, fact->value))
			strings_addf(&changes, "%s was \"%s\" and is \"%s\"", fact->name, old,
				     fact->value);
		else if (!old && must_be_noted(fact))
			strings_addf(&changes, "%s was not noted and is \"%s\"", fact->name,
				     fact->value);
	}
	list = strings_join(&changes, "; ");
	if (changes.n)
		strings_addf(&c->warnings, "the baseline %s: %s", what, list);
}

/* A baseline's notices still matter only if they make its values incomplete. */
static void warn_of_notices(struct comparison *c, const struct record *record)
{
	vec_for_each(side, &record->sides) {
		vec_for_each(notice, &side->notices) {
			if (record != c->baseline)
				strings_add_once(&c->warnings, "%s", notice->message);
			else if (notice->effect == QUALITY_INCOMPLETE)
				strings_add_once(&c->warnings, "in the baseline, %s",
						 notice->message);
		}
	}
}

static bool can_be_judged(const struct series_stats *stats)
{
	return stats_are_counted(stats) && stats->quality != QUALITY_INCOMPLETE &&
	       (stats->series->id.kind == SERIES_METRIC ||
		stats->summary.n == stats->series->values.n);
}

static struct trust trust_in(const struct series_stats *stats)
{
	struct trust trust = stats ? stats->series->trust : (struct trust){ 0 };

	trust.quality = stats ? stats->quality : QUALITY_INCOMPLETE;
	return trust;
}

/* What a CPU did while it never had a counter is a guess, which can be wrong either way. */
static void add_verdict(struct comparison *c, struct verdict verdict)
{
	verdict.trust = trust_in(verdict.stats);
	if (verdict.change)
		trust_lower(&verdict.trust, trust_in(verdict.reference));
	if (verdict.trust.has_gap && verdict.outcome <= OUTCOME_FAILED)
		verdict.outcome = OUTCOME_UNSURE;
	vec_push(&c->verdicts, verdict);
}

/* Tasks are divided by no other kind of place. */
static bool places_are_core_types(const struct record *record)
{
	const char *rows = facts_get(&record->setup, "aggregation");

	return str_equal(rows, level_name(TOPO_CORE_TYPE)) || str_equal(rows, "thread") ||
	       str_equal(rows, "process");
}

/* Whether @id is of a core type on which its subject never ran, so that no number is lacking. */
static bool was_never_there(const struct comparison *c, const struct compared_side *compared,
			    const struct series_id *id)
{
	const struct series *event = compared->side->series.at,
			    *end = event + compared->side->series.n;
	struct series_id total = { SERIES_EVENT, id->name, NULL, id->subject, id->place };

	if (!id->place || !places_are_core_types(c->record))
		return false;
	/* A metric that has no value does not say why, but any event beside it does. */
	while (event < end && event->id.kind != SERIES_EVENT)
		event++;
	if (id->kind == SERIES_METRIC && event < end)
		total.name = event->id.name;
	event = side_find(compared->side, &total);
	return event && event->status == STATUS_NOT_COUNTED &&
	       series_quality(event) == QUALITY_EXACT && event->values.at[0] == 0;
}

static void judge_values(struct comparison *c, const struct gate *gate,
			 const struct compared_side *side)
{
	vec_for_each(stats, &side->stats) {
		struct verdict verdict = { gate, side, &stats->series->id, stats };

		if (!gate_names(gate, verdict.id) || was_never_there(c, side, verdict.id))
			continue;
		verdict.outcome = can_be_judged(stats) ? gate_judge_value(gate, &stats->summary) :
							 OUTCOME_NOT_COUNTED;
		add_verdict(c, verdict);
	}
}

static void judge_changes(struct comparison *c, const struct gate *gate,
			  const struct side_pair *pair)
{
	vec_for_each(row, &pair->rows) {
		struct verdict verdict = { gate,       pair->after,  &row->series->id,
					   row->after, &row->change, row->before };

		if (!gate_names(gate, verdict.id) ||
		    (was_never_there(c, pair->before, verdict.id) &&
		     was_never_there(c, pair->after, verdict.id)))
			continue;
		if (!can_be_judged(row->after))
			verdict.outcome = OUTCOME_NOT_COUNTED;
		else if (!can_be_judged(row->before) || row->other_pmus)
			verdict.outcome = OUTCOME_NO_REFERENCE;
		else
			verdict.outcome = gate_judge_change(gate, &row->change);
		if (verdict.outcome == OUTCOME_UNSURE &&
		    gate_fails_in_every_run(gate, &row->before->summary, &row->after->summary)) {
			verdict.outcome = OUTCOME_FAILED;
			verdict.in_every_run = true;
		}
		add_verdict(c, verdict);
	}
}

/* If each side is one core type, a gate that names a type applies to that side alone. */
static bool is_about_another(const struct record *record, const struct gate *gate,
			     const struct side *side)
{
	const char *pin = gate->core_type ?: gate->id.pmu;

	if (!pin || !record_is_by_core_type(record) || str_equal(side->pin, pin))
		return false;
	vec_for_each(other, &record->sides)
		if (str_equal(other->pin, pin))
			return true;
	return false;
}

static const struct side_pair *pair_ending_in(const struct comparison *c,
					      const struct compared_side *side)
{
	vec_for_each(pair, &c->pairs)
		if (pair->after == side)
			return pair;
	return NULL;
}

static void judge(struct comparison *c, const struct gate *gate)
{
	vec_for_each(side, &c->sides) {
		const struct side_pair *pair = pair_ending_in(c, side);
		bool on_value = gate->kind == GATE_VALUE;
		size_t earlier = c->verdicts.n;

		if (side->saved || (!on_value && !pair) ||
		    ((on_value || c->baseline) && is_about_another(c->record, gate, side->side)))
			continue;
		if (on_value)
			judge_values(c, gate, side);
		else
			judge_changes(c, gate, pair);
		if (c->verdicts.n == earlier)
			vec_push(&c->verdicts, (struct verdict){ gate, side, &gate->id,
								 .trust = { QUALITY_INCOMPLETE },
								 .outcome = OUTCOME_NOT_COUNTED });
	}
}

struct comparison *comparison_new(const struct record *record, const struct record *baseline,
				  const struct gates *gates)
{
	struct comparison *c = mem_new(1, struct comparison);

	c->record = record;
	c->baseline = baseline;
	warn_of_notices(c, record);
	if (baseline) {
		warn_of_notices(c, baseline);
		warn_of_facts(c, "is from another machine", &baseline->machine, &record->machine);
		warn_of_facts(c, "was counted in another way", &baseline->setup, &record->setup);
		add_sides(c, baseline);
	}
	add_sides(c, record);
	add_pairs(c);
	vec_for_each(gate, gates)
		judge(c, gate);
	vec_for_each(verdict, &c->verdicts)
		verdict->fails = outcome_fails(gates, verdict->outcome);
	return c;
}

void comparison_free(struct comparison *comparison)
{
	if (!comparison)
		return;
	vec_for_each(side, &comparison->sides) {
		vec_for_each(stats, &side->stats)
			vec_deinit(&stats->outliers);
		vec_deinit(&side->stats);
		free(side->name);
	}
	vec_for_each(pair, &comparison->pairs)
		vec_deinit(&pair->rows);
	vec_deinit(&comparison->sides);
	vec_deinit(&comparison->pairs);
	vec_deinit(&comparison->verdicts);
	strings_deinit(&comparison->warnings);
	free(comparison);
}
