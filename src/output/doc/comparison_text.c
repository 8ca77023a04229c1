// SPDX-License-Identifier: BSD-2-Clause
#include <math.h>
#include <sys/param.h>

#include "output/doc/comparison.h"
#include "output/doc/terminal.h"

#define SIGNIFICANT_DIGITS 4
#define MAX_DECIMALS 9
#define LISTED_OUTLIERS 3

static const struct {
	const char *sign, *legend;
} marks[] = {
	[QUALITY_EXACT] = { "" },
	[QUALITY_ESTIMATED] = { "~", "marks an estimate: its counters were multiplexed." },
	[QUALITY_INCOMPLETE] = { "!",
				 "marks what is incomplete: a run lacks it, or a warning says what is wrong." },
};

struct comparison_ctx {
	struct buffer *out;
	const struct comparison *comparison;
	const struct comparison_style *style;
	struct digit_grouping grouping;
	bool has_outliers;
	bool shown[ARRAY_SIZE(marks)]; /* by quality */
};

/* The decimals that show @digits significant digits. */
static int decimals_for(long double value, int digits)
{
	/* Rounding may add a digit: 9.99996 becomes 10.00. */
	long double size = fabsl(value) * (1 + powl(10, -digits) / 2);
	int exponent = isnormal(size) ? (int)floorl(log10l(size)) : 0;

	return MIN(MAX(digits - 1 - exponent, 0), MAX_DECIMALS);
}

static int mean_decimals(const struct summary *s, enum series_kind kind)
{
	if (kind == SERIES_RESIDENCY)
		return 1;
	if (kind == SERIES_EVENT && s->mean == floorl(s->mean))
		return 0;
	return decimals_for(s->mean, SIGNIFICANT_DIGITS);
}

struct change_text {
	char *value, *interval;
};

static void drop_change_text(struct change_text *text)
{
	free(text->value);
	free(text->interval);
}

/* A value that rounds to zero gets a plus sign. */
static char *signed_text(double value, int decimals, const char *unit)
{
	bool vanishes = fabs(value) * pow(10, decimals) < 0.5;

	return str_fmt("%+.*f%s", decimals, vanishes ? 0 : value, unit);
}

/* A change from 0 has no percentage, so it is given as a difference. */
static struct change_text describe_change(const struct change *change, bool percent_wanted)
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

static const char *why_no_value(const struct series_stats *stats)
{
	static const char *const words[NR_STATUSES] = {
		[STATUS_NOT_SUPPORTED] = "not supported",
		[STATUS_NOT_COUNTED] = "not counted",
		[STATUS_INCOMPLETE] = "incomplete",
		[STATUS_COUNTED] = "not counted",
	};

	return stats ? words[stats->series->status] : "not counted";
}

static const char *noise_note(const struct change *change)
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

static void put_sides(struct comparison_ctx *ctx)
{
	scoped(table) struct table table = { 0 };

	vec_for_each(compared, &ctx->comparison->sides) {
		const struct side *side = compared->side;
		bool shows_pin = side->pin && !str_ends_with(compared->name, side->pin);

		table_add(&table, ALIGN_LEFT, "%s", compared->name)->colour = COLOUR_BOLD;
		table_add(&table, ALIGN_LEFT, "%zu run%s%s%s%s%s%s%s", side->runs,
			  side->runs == 1 ? "" : "s", shows_pin ? " on " : "",
			  shows_pin ? side->pin : "", compared->saved ? " at " : "",
			  compared->saved ? ctx->comparison->baseline->time : "",
			  side->command ? ": " : "", side->command ?: "");
		table_end_row(&table);
	}
	put_char(ctx->out, '\n');
	put_table(ctx->out, &table, " ");
}

static void add_stats(struct comparison_ctx *ctx, struct table *table,
		      const struct series_stats *stats)
{
	scoped(buffer) struct buffer mean = { 0 };
	const struct summary *s;

	if (!stats_are_counted(stats)) {
		table_add(table, ALIGN_RIGHT, stats ? "<%s>" : "-", why_no_value(stats))->colour =
			COLOUR_DIM;
		table_add(table, ALIGN_RIGHT, "%s", "");
		return;
	}
	s = &stats->summary;
	put_grouped(&mean, &ctx->grouping, s->mean, mean_decimals(s, stats->series->id.kind));
	table_add(table, ALIGN_RIGHT, "%s%.*s", marks[stats->quality].sign, (int)mean.n, mean.at);
	ctx->shown[stats->quality] = true;
	if (isfinite(s->spread))
		table_add(table, ALIGN_RIGHT, "%.1f%%", s->spread);
	else
		table_add(table, ALIGN_RIGHT, "%s", "");
}

static void note_outliers(struct comparison_ctx *ctx, struct strings *notes,
			  const struct compared_side *side, const struct series_stats *stats)
{
	scoped(strings) struct strings runs = { 0 };
	scoped_mem char *list = NULL;
	size_t n = stats ? stats->outliers.n : 0;

	if (!n)
		return;
	vec_for_each(run, &stats->outliers)
		strings_addf(&runs, "%zu", *run + 1);
	list = strings_join(&runs, ", ");
	if (n > LISTED_OUTLIERS)
		strings_addf(notes, "%zu outliers in %s", n, side->name);
	else
		strings_addf(notes, n > 1 ? "outliers in %s: runs %s" : "outlier in %s: run %s",
			     side->name, list);
	ctx->has_outliers = true;
}

static bool lacks_runs(const struct series_stats *stats)
{
	return stats && stats->summary.n && stats->summary.n < stats->series->values.n;
}

static void add_notes(struct comparison_ctx *ctx, struct table *table, const struct side_pair *pair,
		      const struct pair_row *row)
{
	scoped(strings) struct strings notes = { 0 };
	scoped_mem char *text = NULL;

	if (noise_note(&row->change))
		strings_addf(&notes, "%s", noise_note(&row->change));
	if (row->change.finding == FINDING_SAME)
		strings_addf(&notes, "same");
	if (row->other_pmus)
		strings_addf(&notes, "over different PMUs");
	if (lacks_runs(row->before) || lacks_runs(row->after))
		strings_addf(&notes, "from %zu and %zu runs",
			     row->before ? row->before->summary.n : 0,
			     row->after ? row->after->summary.n : 0);
	/* Only times and totals list outliers, since other rows would repeat them. */
	if (!row->series->id.pmu && row->series->id.kind <= SERIES_EVENT) {
		note_outliers(ctx, &notes, pair->before, row->before);
		note_outliers(ctx, &notes, pair->after, row->after);
	}
	text = strings_join(&notes, "; ");
	table_add(table, ALIGN_SPAN, "%s", text)->colour = COLOUR_DIM;
}

/* @total is the last row of a total, or NULL. */
static bool is_part_of(const struct pair_row *row, const struct pair_row *total)
{
	const struct series_id *id = &row->series->id;

	return id->pmu && total && total->series->id.kind == id->kind &&
	       str_equal(total->series->id.name, id->name);
}

static void add_name(struct table *table, const struct series *series)
{
	struct series_id id = series->id;
	/* A ratio's unit, such as "insn per cycle", only repeats its name. */
	const char *unit = *series->unit == '%'	    ? "%" :
			   id.kind == SERIES_METRIC ? "" :
						      series->unit;
	scoped_mem char *label = NULL;

	id.subject = id.place = NULL;
	label = series_label(&id);
	table_add(table, ALIGN_LEFT, *unit ? "%s (%s)" : "%s%s", label, unit);
}

static void add_row(struct comparison_ctx *ctx, struct table *table, const struct side_pair *pair,
		    const struct pair_row *row)
{
	const struct change *change = &row->change;
	scoped(change_text) struct change_text text =
		describe_change(change, row->series->id.kind != SERIES_RESIDENCY);

	add_stats(ctx, table, row->before);
	add_stats(ctx, table, row->after);
	table_add(table, ALIGN_RIGHT, "%s", text.value)->colour =
		change->finding == FINDING_CHANGED ? COLOUR_BOLD : COLOUR_NONE;
	table_add(table, ALIGN_RIGHT, "%s", text.interval);
	add_notes(ctx, table, pair, row);
	table_end_row(table);
}

static void add_scope(struct table *table, const struct series_id *id)
{
	table_add(table, ALIGN_SPAN, "%s%s%s:", id->subject ?: "",
		  id->subject && id->place ? " on " : "",
		  id->place ?: (id->subject ? "" : "system-wide"))
		->colour = COLOUR_CYAN;
	table_end_row(table);
}

static void put_pair(struct comparison_ctx *ctx, const struct side_pair *pair)
{
	const char *titles[] = { "",	   pair->before->name, "spread",      pair->after->name,
				 "spread", "change",	       "95% interval" };
	scoped(table) struct table table = { 0 };
	const struct pair_row *total = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		table_add(&table, ALIGN_RIGHT, "%s", titles[i])->colour = COLOUR_BOLD;
	table_end_row(&table);
	vec_for_each(row, &pair->rows) {
		const struct series_id *id = &row->series->id;

		if (row > pair->rows.at && !series_same_scope(id, &row[-1].series->id)) {
			add_scope(&table, id);
			total = NULL;
		}
		if (row->redundant || (ctx->style->totals_only && is_part_of(row, total)) ||
		    (ctx->style->metrics_only && id->kind == SERIES_EVENT))
			continue;
		if (is_part_of(row, total))
			table_add(&table, ALIGN_LEFT, "  %s", id->pmu);
		else
			add_name(&table, row->series);
		add_row(ctx, &table, pair, row);
		total = id->pmu ? total : row;
	}
	put_char(ctx->out, '\n');
	put_table(ctx->out, &table, " ");
}

static void put_legend(const struct comparison_ctx *ctx)
{
	bool one_run = false;

	vec_for_each(side, &ctx->comparison->sides)
		one_run |= side->side->runs == 1;
	if (one_run || ctx->shown[QUALITY_ESTIMATED] || ctx->shown[QUALITY_INCOMPLETE] ||
	    ctx->has_outliers)
		put_char(ctx->out, '\n');
	if (one_run)
		put(ctx->out,
		    " One run says nothing of noise: -r gives each change an interval.\n");
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (ctx->shown[i] && marks[i].legend)
			put_fmt(ctx->out, " %s %s\n", marks[i].sign, marks[i].legend);
	if (ctx->has_outliers)
		put(ctx->out,
		    " Outliers stay in the means. --warmup or a quieter machine may avoid them.\n");
}

static void put_verdicts(const struct comparison_ctx *ctx)
{
	scoped(table) struct table table = { 0 };

	vec_for_each(verdict, &ctx->comparison->verdicts) {
		scoped_mem char *why = verdict_text(ctx->comparison, verdict);
		bool failed = verdict->fails;
		bool unsure = verdict->outcome == OUTCOME_UNSURE;

		table_add(&table, ALIGN_LEFT, "%s",
			  failed ? "FAILED" :
			  unsure ? "unsure" :
				   "passed")
			->colour = failed ? COLOUR_RED :
				   unsure ? COLOUR_YELLOW :
					    COLOUR_GREEN;
		table_add(&table, ALIGN_LEFT, "--fail-if '%s'", verdict->gate->text);
		table_add(&table, ALIGN_SPAN, "%s", why);
		table_end_row(&table);
	}
	if (table.cells.n)
		put_char(ctx->out, '\n');
	put_table(ctx->out, &table, " ");
}

void put_comparison_text(struct buffer *out, const struct comparison *comparison,
			 const struct comparison_style *style)
{
	struct comparison_ctx ctx = { out, comparison, style, { .wanted = style->big_num } };

	put_sides(&ctx);
	vec_for_each(pair, &comparison->pairs)
		put_pair(&ctx, pair);
	put_legend(&ctx);
	put_verdicts(&ctx);
	put_char(out, '\n');
}
