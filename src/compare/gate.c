// SPDX-License-Identifier: BSD-2-Clause
#include "compare/gate.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <strings.h>

#include "pmu/event/syntax.h"

#define SYNTAX_HINT "write it as in 'instructions > +2%' or 'cpu_core/ipc < 1.5'"

/* A name from name= may hold < and >, but a limit never does. */
static char *last_operator(char *text)
{
	char *found = NULL;

	for (; (text = strpbrk(text, "<>")); text++)
		found = text;
	return found;
}

static struct error *parse_limit(struct gate *gate, char *text)
{
	bool has_sign = *text == '+' || *text == '-', percent = str_ends_with(text, "%");
	const char *digits = text + has_sign;

	if (percent)
		text[strlen(text) - 1] = '\0';
	str_trim(text);
	if (!(isdigit((unsigned char)*digits) || *digits == '.') ||
	    !str_to_double(digits, &gate->limit))
		return error_new(EINVAL, SYNTAX_HINT, "its limit is not a number");
	/* Of branch misses, "5%" might be a share of all branches or a rise. */
	if (percent && !has_sign)
		return error_hint(error_new(EINVAL, NULL, "a percentage needs a sign"),
				  "write +%s%% or -%s%% for a change, or %s for the value itself",
				  text, text, text);
	if (*text == '-')
		gate->limit = -gate->limit;
	gate->kind = percent ? GATE_PERCENT : has_sign ? GATE_DIFFERENCE : GATE_VALUE;
	return NULL;
}

struct error *gates_parse(struct gates *gates, const char *text)
{
	scoped_mem char *name = str_dup(text);
	char *rest = last_operator(name);
	struct gate gate = { 0 };

	if (strlen(text) > GATE_TEXT_LIMIT)
		return error_new(EINVAL, NULL, "it is longer than the limit of %d bytes",
				 GATE_TEXT_LIMIT);
	if (!rest)
		return error_new(EINVAL, SYNTAX_HINT ", in quotes", "it has no < or >");
	gate.above = *rest == '>';
	*rest++ = '\0';
	gate.or_equal = *rest == '=';
	if (!*str_trim(name))
		return error_new(EINVAL, SYNTAX_HINT, "it names no event or metric");
	TRY(parse_limit(&gate, str_trim(rest + gate.or_equal)));
	gate.text = str_printable(text);
	gate.word = str_printable(name);
	vec_push(gates, gate);
	return NULL;
}

void gates_deinit(struct gates *gates)
{
	vec_for_each(gate, gates) {
		free(gate->text);
		free(gate->word);
	}
	vec_deinit(gates);
}

/* How well a word names a series, from not at all to best. */
enum gate_match {
	MATCH_NONE,
	MATCH_WITHOUT_BOTH,
	MATCH_WITHOUT_MODIFIERS, /* without privilege, "cycles" is counted as cycles:u */
	MATCH_WITHOUT_PMU,
	MATCH_ANY_CASE,
	MATCH_EXACT,
};

/* What follows "cpu_atom/" or "atom/", or NULL. */
static const char *after_pmu(const char *word, const char *pmu)
{
	const char *spellings[] = { pmu, str_after(pmu, "cpu_") ?: pmu };

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		size_t len = strlen(spellings[i]);

		if (!strncasecmp(word, spellings[i], len) && word[len] == '/')
			return word + len + 1;
	}
	return NULL;
}

static enum gate_match match(const char *word, const struct series_id *id)
{
	const char *rest = id->pmu ? after_pmu(word, id->pmu) : NULL;
	bool names_its_pmu = rest || !id->pmu;
	const char *name = rest ?: word;
	size_t len = strlen(name);

	/* As in perf's rows: cpu_atom/cycles/ */
	if (rest && str_ends_with(name, "/"))
		len--;
	if (strncasecmp(name, id->name, len) != 0)
		return MATCH_NONE;
	if (id->name[len] == ':' && syntax_is_modifiers(id->name + len + 1))
		return names_its_pmu ? MATCH_WITHOUT_MODIFIERS : MATCH_WITHOUT_BOTH;
	if (id->name[len])
		return MATCH_NONE;
	if (!names_its_pmu)
		return MATCH_WITHOUT_PMU;
	return strncmp(name, id->name, len) ? MATCH_ANY_CASE : MATCH_EXACT;
}

static struct error *not_among(const struct gate *gate, const struct side *names)
{
	struct error *err =
		error_new(ENOENT, "add it with -e or -M; a ratio needs all its events",
			  "%s is not among the events and metrics of this run", gate->word);
	struct nearest nearest = { .word = gate->word };

	vec_for_each(series, &names->series) {
		scoped_mem char *label = series_label(&series->id);

		nearest_offer(&nearest, label);
	}
	if (nearest.name)
		err = error_hint(err, "did you mean %s? If not, add it with -e or -M",
				 nearest.name);
	free(nearest.name);
	return err;
}

struct error *gate_resolve(struct gate *gate, const struct side *names)
{
	scoped(strings) struct strings labels = { 0 };
	scoped_mem char *choices = NULL;
	enum gate_match best = MATCH_NONE;

	vec_for_each(series, &names->series) {
		enum gate_match quality = match(gate->word, &series->id);

		if (quality > best) {
			strings_deinit(&labels);
			best = quality;
			gate->id = series->id;
		}
		if (quality == best && best != MATCH_NONE)
			vec_push(&labels, series_label(&series->id));
	}
	if (!labels.n)
		return not_among(gate, names);
	if (labels.n == 1)
		return NULL;
	choices = strings_join(&labels, " or ");
	return error_hint(error_new(EINVAL, NULL, "%s could mean several things", gate->word),
			  "name one: %s", choices);
}

bool gate_names(const struct gate *gate, const struct series_id *id)
{
	return id->kind == gate->id.kind && str_equal(id->name, gate->id.name) &&
	       str_equal(id->pmu, gate->id.pmu) &&
	       (!gate->core_type || !id->place || str_equal(id->place, gate->core_type));
}

/* It never holds for NaN. */
static bool holds(const struct gate *gate, double value)
{
	if (value == gate->limit)
		return gate->or_equal;
	return gate->above ? value > gate->limit : value < gate->limit;
}

enum outcome gate_judge_value(const struct gate *gate, const struct summary *summary)
{
	return holds(gate, (double)summary->mean) ? OUTCOME_FAILED : OUTCOME_PASSED;
}

enum outcome gate_judge_change(const struct gate *gate, const struct change *change)
{
	const struct estimate *e =
		gate->kind == GATE_PERCENT ? &change->percent : &change->difference;
	/*
	 * Noise is no excuse if every run changed, since one wild run would hide any regression.
	 * Nor is it where no change at all would fail too, as in 'cycles > -10%'.
	 */
	bool excused = change_is_unproven(change) && !change->apart && !holds(gate, 0);
	bool unbounded = isnan(e->low) && change->difference.low < change->difference.high;

	if (holds(gate, e->value))
		return excused ? OUTCOME_UNSURE : OUTCOME_FAILED;
	if (unbounded || holds(gate, e->low) || holds(gate, e->high))
		return OUTCOME_UNSURE;
	return OUTCOME_PASSED;
}

static bool holds_from(const struct gate *gate, long double before, long double after)
{
	long double step = after - before;

	return holds(
		gate,
		(double)(gate->kind == GATE_PERCENT && step ? 100 * step / fabsl(before) : step));
}

bool gate_fails_in_every_run(const struct gate *gate, const struct summary *before,
			     const struct summary *after)
{
	long double nearest = gate->above ? after->min : after->max;

	/* A percentage of an old value is monotonic on each side of 0, and has a pole there. */
	if (before->min < 0 && before->max > 0 && !holds_from(gate, 0, nearest))
		return false;
	return before->n >= ENOUGH_RUNS && after->n >= ENOUGH_RUNS &&
	       holds_from(gate, before->min, nearest) && holds_from(gate, before->max, nearest);
}
