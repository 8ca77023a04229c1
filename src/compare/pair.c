// SPDX-License-Identifier: BSD-2-Clause
#include "compare/pair.h"

#include <math.h>

#define LISTED_NAMES 8 /* in one warning */

const struct series_stats *side_stats(const struct compared_side *in, const struct series *of)
{
	const struct series *found = side_find(in->side, &of->id);

	if (!found || !str_equal(found->unit, of->unit))
		return NULL;
	return &in->stats.at[found - in->side->series.at];
}

static struct change no_change_known(void)
{
	const struct summary none = summary_of(&(struct values){ 0 });

	return stats_change(&none, &none);
}

static void add_row(struct side_pair *pair, const struct series_stats *before,
		    const struct series_stats *after)
{
	struct pair_row row = { (after ?: before)->series, before, after, no_change_known() };

	if (stats_are_counted(before) && stats_are_counted(after))
		row.change = stats_change(&before->summary, &after->summary);
	vec_push(&pair->rows, row);
}

/* A row, and where its scope and its name first appeared. */
struct ranked_row {
	size_t scope, name, position;
	struct pair_row row;
};

static size_t first_position(struct lookup *seen, const struct series_id *id, size_t position)
{
	scoped_mem char *key = series_key(id);

	return lookup_add(seen, key, strlen(key), position);
}

static int by_rank(const void *left, const void *right)
{
	const struct ranked_row *a = left, *b = right;
	const struct series_id *x = &a->row.series->id, *y = &b->row.series->id;
	const size_t ranks[][2] = {
		{ a->scope, b->scope }, { x->kind, y->kind },	      { a->name, b->name },
		{ !!x->pmu, !!y->pmu }, { a->position, b->position },
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranks); i++)
		if (ranks[i][0] != ranks[i][1])
			return ranks[i][0] < ranks[i][1] ? -1 : 1;
	return 0;
}

static bool pinned_apart(const struct side_pair *pair)
{
	const char *a = pair->before->side->pin, *b = pair->after->side->pin;

	return a && b && !str_equal(a, b);
}

/* This and the next take the @n sorted rows of one name, the total first. */
static void mark_redundant(const struct side_pair *pair, struct ranked_row *rows, size_t n)
{
	const struct series_id *first = &rows[0].row.series->id;
	bool pinned = pair->before->side->pin && pair->after->side->pin;

	for (size_t i = 0; i < n; i++) {
		const char *pmu = rows[i].row.series->id.pmu;

		if (first->kind == SERIES_RESIDENCY)
			rows[i].row.redundant = pinned;
		else if (pmu && !first->pmu)
			rows[i].row.redundant = pinned || n == 2;
	}
}

/* With --cputype or PMU/EVENT/ on one side, its total is only a part of the other's. */
static void mark_other_pmus(const struct side_pair *pair, struct ranked_row *rows, size_t n)
{
	struct pair_row *total = &rows[0].row;

	if (!pair->same_core_types || total->series->id.kind != SERIES_EVENT ||
	    total->series->id.pmu || !total->before || !total->after)
		return;
	for (size_t i = 1; i < n; i++)
		total->other_pmus |= !rows[i].row.before || !rows[i].row.after;
	if (total->other_pmus)
		total->change = no_change_known();
}

static void order_rows(struct side_pair *pair)
{
	scoped_mem struct ranked_row *ranked = mem_new(pair->rows.n, struct ranked_row);
	scoped(lookup) struct lookup scopes = { 0 }, names = { 0 };
	size_t n = pair->rows.n;

	for (size_t i = 0; i < n; i++) {
		struct series_id name = pair->rows.at[i].series->id;
		struct series_id scope = { .name = "",
					   .subject = name.subject,
					   .place = name.place };

		name.pmu = NULL;
		ranked[i] = (struct ranked_row){ first_position(&scopes, &scope, i),
						 first_position(&names, &name, i), i,
						 pair->rows.at[i] };
	}
	qsort(ranked, n, sizeof(*ranked), by_rank);
	for (size_t start = 0, end = 0; start < n; start = end) {
		while (end < n && ranked[end].name == ranked[start].name)
			end++;
		mark_redundant(pair, &ranked[start], end - start);
		mark_other_pmus(pair, &ranked[start], end - start);
	}
	for (size_t i = 0; i < n; i++)
		pair->rows.at[i] = ranked[i].row;
}

/* Name the events that only @side has. */
static void warn_of_own_events(const struct side_pair *pair, const struct compared_side *side,
			       struct strings *warnings)
{
	scoped(strings) struct strings labels = { 0 };
	scoped_mem char *list = NULL;
	size_t n = 0;

	vec_for_each(row, &pair->rows) {
		const struct series_id *id = &row->series->id;

		if (id->kind != SERIES_EVENT || id->pmu ||
		    (side == pair->before ? row->after : row->before))
			continue;
		if (n++ < LISTED_NAMES)
			vec_push(&labels, series_label(id));
	}
	if (n > LISTED_NAMES)
		strings_addf(&labels, "and %zu more", n - LISTED_NAMES);
	list = strings_join(&labels, ", ");
	if (n && pair->before->saved)
		strings_add_once(warnings, "the baseline has other events: %s %s",
				 side->saved ? "only it has" : "it lacks", list);
	else if (n)
		strings_add_once(warnings, "only %s has %s", side->name, list);
}

static void find_residency_shift(struct side_pair *pair, struct strings *warnings)
{
	const struct pair_row *last = NULL, *most = NULL;
	double moved = 0, most_moved = 0;

	vec_for_each(row, &pair->rows) {
		double step = fabs(row->change.difference.value);

		if (row->series->id.kind != SERIES_RESIDENCY || isnan(step))
			continue;
		if (!last || !series_same_scope(&last->series->id, &row->series->id))
			moved = 0;
		last = row;
		/* Time that moves shows in two rows, as a loss and as a gain. */
		moved += step / 2;
		pair->core_types_differ |= moved >= RESIDENCY_SHIFT_PERCENT;
		if (step > most_moved) {
			most = row;
			most_moved = step;
		}
	}
	if (most && pair->core_types_differ)
		strings_addf(
			warnings,
			"%s and %s ran on different core types (%.0Lf%% and %.0Lf%% of their time on %s), which alone changes times, cycles and ratios; --pin holds them to one",
			pair->before->name, pair->after->name, most->before->summary.mean,
			most->after->summary.mean, most->series->id.pmu ?: "one");
}

void pair_fill(struct side_pair *pair, struct strings *warnings)
{
	vec_for_each(after, &pair->after->stats)
		add_row(pair, side_stats(pair->before, after->series), after);
	vec_for_each(before, &pair->before->stats)
		if (!side_stats(pair->after, before->series))
			add_row(pair, before, NULL);
	order_rows(pair);
	warn_of_own_events(pair, pair->before, warnings);
	warn_of_own_events(pair, pair->after, warnings);
	if (!pinned_apart(pair) || pair->before->saved)
		find_residency_shift(pair, warnings);
}
