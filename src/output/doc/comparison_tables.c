// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/comparison_tables.h"

#include <math.h>

#include "output/doc/comparison_words.h"

#define LISTED_OUTLIERS 3

static bool is_main(const struct side *side, const struct series *series,
		    const struct comparison_style *style)
{
	struct series_id total = series->id;

	total.pmu = NULL;
	if (series->id.kind == SERIES_RESIDENCY)
		return !side->pin;
	if (series->id.kind == SERIES_EVENT && style->metrics_only)
		return false;
	return !series->id.pmu || !side_find(side, &total);
}

struct main_series comparison_main_series(const struct comparison *comparison,
					  const struct comparison_style *style)
{
	scoped(lookup) struct lookup seen = { 0 };
	struct main_series found = { 0 };

	vec_for_each(compared, &comparison->sides) {
		vec_for_each(series, &compared->side->series) {
			scoped_mem char *key = series_key(&series->id);

			if (is_main(compared->side, series, style) &&
			    lookup_add(&seen, key, strlen(key), found.n) == found.n)
				vec_push(&found, series);
		}
	}
	return found;
}

static const char *const legends[] = {
	[QUALITY_ESTIMATED] =
		"marks an estimate: its counters were multiplexed, or a warning says why.",
	[QUALITY_INCOMPLETE] =
		"marks what is incomplete: a run lacks it, or a warning says what is wrong.",
};

struct comparison_ctx {
	struct comparison_tables *tables;
	const struct comparison *comparison;
	const struct comparison_style *style;
	struct digit_grouping grouping;
	bool has_outliers;
	bool shown[ARRAY_SIZE(legends)]; /* by quality */
};

static void add_sides(struct comparison_ctx *ctx)
{
	struct table *table = &ctx->tables->sides;

	vec_for_each(compared, &ctx->comparison->sides) {
		const struct side *side = compared->side;
		const struct record *record =
			compared->saved ? ctx->comparison->baseline : ctx->comparison->record;
		bool shows_pin = side->pin && !str_ends_with(compared->name, side->pin);
		bool shows_time = compared->saved || record->title;

		table_add(table, ALIGN_LEFT, "%s", compared->name)->colour = COLOUR_BOLD;
		table_add(table, ALIGN_LEFT, "%zu run%s%s%s%s%s%s%s", side->runs,
			  side->runs == 1 ? "" : "s", shows_pin ? " on " : "",
			  shows_pin ? side->pin : "", shows_time ? " at " : "",
			  shows_time ? record->time : "", side->command ? ": " : "",
			  side->command ?: "");
		table_end_row(table);
	}
}

static void add_stats(struct comparison_ctx *ctx, struct table *table,
		      const struct series_stats *stats)
{
	scoped(buffer) struct buffer mean = { 0 };
	const struct summary *s;

	if (!stats_are_counted(stats)) {
		table_add(table, ALIGN_RIGHT, stats ? "<%s>" : "-", why_no_value(stats))->colour =
			COLOUR_DIM;
		table_add_blank(table);
		return;
	}
	s = &stats->summary;
	put_grouped(&mean, &ctx->grouping, s->mean, mean_decimals(s, stats->series->id.kind));
	table_add(table, ALIGN_RIGHT, "%s%.*s", quality_sign(stats->quality), (int)mean.n, mean.at);
	ctx->shown[stats->quality] = true;
	if (isfinite(s->spread))
		table_add(table, ALIGN_RIGHT, "%.1f%%", s->spread);
	else
		table_add_blank(table);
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
	scoped_mem char *title = series_title(series, false);

	table_add(table, ALIGN_LEFT, "%s", title);
}

static void add_change(struct table *table, const struct change *change, bool percent_wanted)
{
	scoped(change_text) struct change_text text = describe_change(change, percent_wanted);

	table_add(table, ALIGN_RIGHT, "%s", text.value)->colour =
		change->finding == FINDING_CHANGED ? COLOUR_BOLD : COLOUR_NONE;
	table_add(table, ALIGN_RIGHT, "%s", text.interval);
}

static void add_scope(struct table *table, const struct series_id *id)
{
	table_add(table, ALIGN_SPAN, "%s%s%s:", id->subject ?: "",
		  id->subject && id->place ? " on " : "",
		  id->place ?: (id->subject ? "" : "system-wide"))
		->colour = COLOUR_CYAN;
	table_end_row(table);
}

static void add_pair(struct comparison_ctx *ctx, const struct side_pair *pair)
{
	const char *titles[] = { "",	   pair->before->name, "spread",      pair->after->name,
				 "spread", "change",	       "95% interval" };
	struct table *table = vec_add(&ctx->tables->results);
	const struct pair_row *total = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		table_add_title(table, ALIGN_RIGHT, titles[i]);
	table_end_row(table);
	vec_for_each(row, &pair->rows) {
		const struct series_id *id = &row->series->id;

		if (row > pair->rows.at && !series_same_scope(id, &row[-1].series->id)) {
			add_scope(table, id);
			total = NULL;
		}
		if (row->redundant || (ctx->style->totals_only && is_part_of(row, total)) ||
		    (ctx->style->metrics_only && id->kind == SERIES_EVENT))
			continue;
		if (is_part_of(row, total))
			table_add(table, ALIGN_LEFT, "  %s", id->pmu);
		else
			add_name(table, row->series);
		add_stats(ctx, table, row->before);
		add_stats(ctx, table, row->after);
		add_change(table, &row->change, id->kind != SERIES_RESIDENCY);
		add_notes(ctx, table, pair, row);
		table_end_row(table);
		total = id->pmu ? total : row;
	}
}

static void add_sweep_line(struct comparison_ctx *ctx, struct table *table,
			   const struct compared_side *side, const struct main_series *columns)
{
	const struct change *elapsed = NULL;

	table_add(table, ALIGN_LEFT, "%s", side->name)->colour = COLOUR_BOLD;
	vec_for_each(column, columns)
		add_stats(ctx, table, side_stats(side, *column));
	vec_for_each(pair, &ctx->comparison->pairs)
		vec_for_each(row, &pair->rows)
			if (pair->after == side && row->series->id.kind == SERIES_TIME)
				elapsed = &row->change;
	if (elapsed) {
		add_change(table, elapsed, true);
		table_add(table, ALIGN_SPAN, "%s", noise_note(elapsed) ?: "")->colour = COLOUR_DIM;
	}
	table_end_row(table);
}

static void add_sweep(struct comparison_ctx *ctx)
{
	struct table *table = vec_add(&ctx->tables->results);
	struct main_series columns = comparison_main_series(ctx->comparison, ctx->style);

	table_add_title(table, ALIGN_LEFT, "");
	vec_for_each(column, &columns) {
		scoped_mem char *title = series_title(*column, true);

		table_add_title(table, ALIGN_RIGHT, title);
		table_add_title(table, ALIGN_RIGHT, "spread");
	}
	if (ctx->comparison->pairs.n) {
		table_add_title(table, ALIGN_RIGHT, "elapsed change");
		table_add_title(table, ALIGN_RIGHT, "95% interval");
	}
	table_end_row(table);
	vec_for_each(side, &ctx->comparison->sides)
		add_sweep_line(ctx, table, side, &columns);
	vec_deinit(&columns);
}

static void add_legend(const struct comparison_ctx *ctx)
{
	struct strings *legend = &ctx->tables->legend;

	vec_for_each(side, &ctx->comparison->sides)
		if (side->side->runs == 1)
			strings_add_once(
				legend,
				"One run says nothing of noise: -r gives each change an interval.");
	for (size_t i = 0; i < ARRAY_SIZE(legends); i++)
		if (ctx->shown[i] && legends[i])
			strings_addf(legend, "%s %s", quality_sign(i), legends[i]);
	if (ctx->has_outliers)
		strings_addf(
			legend,
			"Outliers stay in the means. --warmup or a quieter machine may avoid them.");
}

void add_verdicts(struct table *table, const struct comparison *comparison)
{
	vec_for_each(verdict, &comparison->verdicts) {
		scoped_mem char *why = verdict_text(comparison, verdict);
		bool failed = verdict->fails;
		bool unsure = verdict->outcome == OUTCOME_UNSURE;

		table_add(table, ALIGN_LEFT, "%s",
			  failed ? "FAILED" :
			  unsure ? "unsure" :
				   "passed")
			->colour = failed ? COLOUR_RED :
				   unsure ? COLOUR_YELLOW :
					    COLOUR_GREEN;
		table_add(table, ALIGN_LEFT, "--fail-if '%s'", verdict->gate->text);
		table_add(table, ALIGN_SPAN, "%s", why);
		table_end_row(table);
	}
}

void comparison_tables_fill(struct comparison_tables *tables, const struct comparison *comparison,
			    const struct comparison_style *style)
{
	struct comparison_ctx ctx = { tables, comparison, style, { .wanted = style->big_num } };

	add_sides(&ctx);
	/* Against a baseline, each value has a pair of its own to show. */
	if (record_is_sweep(comparison->record) && !comparison->baseline)
		add_sweep(&ctx);
	else
		vec_for_each(pair, &comparison->pairs)
			add_pair(&ctx, pair);
	add_legend(&ctx);
	add_verdicts(&tables->verdicts, comparison);
}

void drop_comparison_tables(struct comparison_tables *tables)
{
	vec_for_each(table, &tables->results)
		table_deinit(table);
	vec_deinit(&tables->results);
	table_deinit(&tables->sides);
	table_deinit(&tables->verdicts);
	strings_deinit(&tables->legend);
}
