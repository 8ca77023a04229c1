// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/comparison_words.h"

#include <math.h>
#include <sys/param.h>

#define SIGNIFICANT_DIGITS 4
#define MAX_DECIMALS 9
#define HEADLINE_CHANGES 3

static const char *const finding_names[] = {
	[FINDING_NO_VALUE] = "no-value", [FINDING_NO_INTERVAL] = "no-interval",
	[FINDING_SAME] = "same",	 [FINDING_WITHIN_NOISE] = "within-noise",
	[FINDING_CHANGED] = "changed",	 [FINDING_TOO_FEW_RUNS] = "too-few-runs",
};

static const char *const outcome_names[] = {
	[OUTCOME_PASSED] = "passed",
	[OUTCOME_UNSURE] = "unsure",
	[OUTCOME_FAILED] = "failed",
	[OUTCOME_NOT_COUNTED] = "not-counted",
	[OUTCOME_NO_REFERENCE] = "no-reference",
};

const char *finding_name(enum finding finding)
{
	return finding_names[finding];
}

const char *outcome_name(enum outcome outcome)
{
	return outcome_names[outcome];
}

char *series_title(const struct series *series, bool scoped)
{
	struct series_id id = series->id;
	/* A ratio's unit, such as "insn per cycle", only repeats its name. */
	const char *unit = *series->unit == '%'	    ? "%" :
			   id.kind == SERIES_METRIC ? "" :
						      series->unit;
	scoped_mem char *label = NULL;

	if (!scoped)
		id.subject = id.place = NULL;
	label = series_label(&id);
	return str_fmt(*unit ? "%s (%s)" : "%s%s", label, unit);
}

/* The decimals that show @digits significant digits. */
static int decimals_for(long double value, int digits)
{
	/* Rounding may add a digit: 9.99996 becomes 10.00. */
	long double size = fabsl(value) * (1 + powl(10, -digits) / 2);
	int exponent = isnormal(size) ? (int)floorl(log10l(size)) : 0;

	return MIN(MAX(digits - 1 - exponent, 0), MAX_DECIMALS);
}

int mean_decimals(const struct summary *s, enum series_kind kind)
{
	if (kind == SERIES_RESIDENCY)
		return 1;
	if (kind == SERIES_EVENT && s->mean == floorl(s->mean))
		return 0;
	return decimals_for(s->mean, SIGNIFICANT_DIGITS);
}

/* A value that rounds to zero gets a plus sign. */
static char *signed_text(double value, int decimals, const char *unit)
{
	bool vanishes = fabs(value) * pow(10, decimals) < 0.5;

	return str_fmt("%+.*f%s", decimals, vanishes ? 0 : value, unit);
}

struct change_text describe_change(const struct change *change, bool percent_wanted)
{
	bool in_percent = percent_wanted && isfinite(change->percent.value);
	const struct estimate *e = in_percent ? &change->percent : &change->difference;
	const char *unit = in_percent ? "%" : "";
	/* One decimal, or as many as keep a real change from reading as 0.0. */
	int decimals =
		change_is_unproven(change) && in_percent ? 1 : MAX(1, decimals_for(e->value, 1));
	scoped_mem char *low = signed_text(e->low, decimals, unit);
	scoped_mem char *high = signed_text(e->high, decimals, unit);
	struct change_text text = { isnan(e->value) ? str_dup("") :
						      signed_text(e->value, decimals, unit) };

	if (change->finding != FINDING_CHANGED && !change_is_unproven(change))
		text.interval = str_dup("");
	else
		text.interval =
			isnan(e->low) ? str_dup("[unbounded]") : str_fmt("[%s, %s]", low, high);
	return text;
}

const char *why_no_value(const struct series_stats *stats)
{
	static const char *const words[NR_STATUSES] = {
		[STATUS_NOT_SUPPORTED] = "not supported",
		[STATUS_NOT_COUNTED] = "not counted",
		[STATUS_INCOMPLETE] = "incomplete",
		[STATUS_COUNTED] = "not counted",
	};

	return stats ? words[stats->series->status] : "not counted";
}

const char *noise_note(const struct change *change)
{
	if (change->finding == FINDING_TOO_FEW_RUNS)
		return "too few runs for a firm interval";
	if (change->finding != FINDING_WITHIN_NOISE)
		return NULL;
	return change->apart ? "within noise, yet every run differs" : "within noise";
}

static bool is_spoilt(const struct series_stats *stats)
{
	return stats_are_counted(stats) && stats->series->trust.quality == QUALITY_INCOMPLETE;
}

static char *estimate_note(const struct verdict *v)
{
	const char *gap = v->trust.has_gap ? ", and some CPU never had a counter" : "";

	if (v->trust.quality != QUALITY_ESTIMATED || v->outcome > OUTCOME_FAILED)
		return str_dup("");
	if (!v->trust.coverage)
		return str_fmt(" (estimated%s)", gap);
	/* Rounded down, since 100.0% would read as no estimate. */
	return str_fmt(" (estimated from a coverage of %.1f%%%s)",
		       floor(1000 * v->trust.coverage) / 10, gap);
}

static char *verdict_detail(const struct verdict *v)
{
	if (v->outcome == OUTCOME_NO_REFERENCE)
		return str_fmt("has %s count to be compared with",
			       is_spoilt(v->reference) ? "only an incomplete" : "no");
	if (v->outcome == OUTCOME_NOT_COUNTED && is_spoilt(v->stats))
		return str_dup("is incomplete");
	if (v->outcome == OUTCOME_NOT_COUNTED && stats_are_counted(v->stats))
		return str_fmt("was counted in only %zu of %zu runs", v->stats->summary.n,
			       v->side->side->runs);
	if (v->outcome == OUTCOME_NOT_COUNTED)
		return str_fmt("is %s", why_no_value(v->stats));
	if (v->gate->kind == GATE_VALUE)
		return str_fmt("is %.*Lf", mean_decimals(&v->stats->summary, v->id->kind),
			       v->stats->summary.mean);

	bool from_zero = isinf(v->change->percent.value);
	const char *noise =
		v->in_every_run ? "and every run is past the limit" : noise_note(v->change);
	scoped(change_text) struct change_text text =
		describe_change(v->change, v->gate->kind == GATE_PERCENT);

	return str_fmt("changed by %s%s%s%s%s%s", text.value, from_zero ? " from 0" : "",
		       *text.interval ? " " : "", text.interval, noise ? ", " : "", noise ?: "");
}

char *verdict_text(const struct comparison *comparison, const struct verdict *verdict)
{
	scoped_mem char *label = series_label(verdict->id), *detail = verdict_detail(verdict);
	scoped_mem char *note = estimate_note(verdict);

	if (comparison->record->sides.n == 1)
		return str_fmt("%s %s%s", label, detail, note);
	return str_fmt("in %s, %s %s%s", verdict->side->name, label, detail, note);
}

static char *gates_headline(const struct comparison *comparison)
{
	size_t failed = 0, unsure = 0, n = comparison->verdicts.n;
	const char *checks = n == 1 ? "check" : "checks";

	vec_for_each(verdict, &comparison->verdicts) {
		failed += verdict->fails;
		unsure += verdict->outcome == OUTCOME_UNSURE;
	}
	if (failed)
		return str_fmt("Failed: %zu of %zu %s", failed, n, checks);
	if (unsure)
		return str_fmt("Unsure: the runs cannot decide %zu of %zu %s", unsure, n, checks);
	return str_fmt("Passed: %zu of %zu %s", n, n, checks);
}

/* What the times and totals of all pairs found. */
struct tally {
	struct strings listed;
	size_t changed, unproven, incomplete;
};

static void tally_row(struct tally *tally, const struct comparison *comparison,
		      const struct side_pair *pair, const struct pair_row *row)
{
	enum finding finding = row->change.finding;
	bool several = comparison->pairs.n > 1;

	if (row_quality(row) == QUALITY_INCOMPLETE) {
		tally->incomplete++;
		return;
	}
	tally->unproven += finding == FINDING_NO_INTERVAL || finding == FINDING_TOO_FEW_RUNS;
	if (finding != FINDING_CHANGED || tally->changed++ >= HEADLINE_CHANGES)
		return;

	scoped(change_text) struct change_text text = describe_change(&row->change, true);
	scoped_mem char *label = series_label(&row->series->id);

	strings_addf(&tally->listed, "%s %s%s%s%s", label, text.value,
		     row_quality(row) == QUALITY_ESTIMATED ? " (estimated)" : "",
		     several ? " in " : "", several ? pair->after->name : "");
}

static char *changes_headline(const struct comparison *comparison)
{
	struct tally tally = { 0 };
	scoped_mem char *list = NULL;

	vec_for_each(pair, &comparison->pairs)
		vec_for_each(row, &pair->rows)
			if (!row->series->id.pmu && row->series->id.kind <= SERIES_EVENT)
				tally_row(&tally, comparison, pair, row);
	if (tally.changed > HEADLINE_CHANGES)
		strings_addf(&tally.listed, "and %zu more", tally.changed - HEADLINE_CHANGES);
	list = strings_join(&tally.listed, ", ");
	strings_deinit(&tally.listed);
	return str_fmt("%s%s%s",
		       tally.changed	   ? "Changed: " :
		       tally.unproven	   ? "Too few runs to tell a change from noise" :
		       comparison->pairs.n ? "No time or total changed beyond noise" :
					     "One side, so nothing is compared",
		       list, tally.incomplete ? "; some counts are missing or incomplete" : "");
}

char *comparison_headline(const struct comparison *comparison)
{
	return comparison->verdicts.n ? gates_headline(comparison) : changes_headline(comparison);
}
