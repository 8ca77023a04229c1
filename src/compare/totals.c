// SPDX-License-Identifier: BSD-2-Clause
/*
 * `-e big/x/,little/x/` asks for two events, and each has a total of one PMU. A gate on x means
 * their sum. Saved files of the first release have such totals too, which is why they are joined
 * here and not in the report.
 */
#include <math.h>
#include <sys/param.h>

#include "compare/record.h"

/* The series of one event's name in one scope. */
struct namesakes {
	size_t nr_totals;
	size_t nr_needed; /* the totals to keep: the most series that any one PMU has */
	const struct series *first_part;
	bool mixed; /* Its PMUs count different things, as a core and a cache both have "cycles". */
};

/* The length of a PMU's name without the number of its box. */
static size_t unit_length(const char *pmu)
{
	size_t len = strlen(pmu);

	while (len && strchr("0123456789", pmu[len - 1]))
		len--;
	return len;
}

static bool can_add_up(const struct series *a, const struct series *b, const char *core_types)
{
	const char *x = a->id.pmu, *y = b->id.pmu;

	return str_equal(a->unit, b->unit) &&
	       ((core_types_have(x, core_types) && core_types_have(y, core_types)) ||
		(unit_length(x) == unit_length(y) && !strncmp(x, y, unit_length(x))));
}

/* Fills @all, and gives for each series the index of its namesakes there. */
static size_t *find_namesakes(const struct side *side, const char *core_types,
			      struct namesakes *all)
{
	size_t *namesakes_of = mem_new(side->series.n, size_t);
	scoped(lookup) struct lookup known = { 0 };

	for (size_t i = 0; i < side->series.n; i++) {
		const struct series *series = &side->series.at[i];
		const struct series_id *id = &series->id;
		scoped_mem char *key = series_key(
			&(struct series_id){ id->kind, id->name, NULL, id->subject, id->place });
		struct namesakes *namesakes;

		namesakes_of[i] = lookup_add(&known, key, strlen(key), i);
		namesakes = &all[namesakes_of[i]];
		namesakes->nr_totals += !id->pmu;
		if (!id->pmu || id->kind != SERIES_EVENT)
			continue;
		namesakes->nr_needed = MAX(namesakes->nr_needed, (size_t)id->occurrence + 1);
		namesakes->first_part = namesakes->first_part ?: series;
		namesakes->mixed |= !can_add_up(namesakes->first_part, series, core_types);
	}
	return namesakes_of;
}

static bool is_split(const struct namesakes *namesakes)
{
	return namesakes->first_part && !namesakes->mixed &&
	       namesakes->nr_totals > namesakes->nr_needed;
}

static void add_part(struct side *side, const struct series *part)
{
	struct series_id id = part->id;
	struct series *total;

	id.pmu = NULL;
	total = side_series(side, &id, part->unit);
	vec_resize(&total->values, part->values.n);
	for (size_t run = 0; run < part->values.n; run++)
		total->values.at[run] += part->values.at[run];
	trust_lower(&total->trust, part->trust);
	if (part->unlike)
		total->trust.quality = QUALITY_INCOMPLETE;
	total->status = MAX(total->status, part->status);
}

static void add_copy(struct side *side, const struct series *series)
{
	struct series *copy = side_series(side, &series->id, series->unit);

	copy->status = series->status;
	copy->trust = series->trust;
	vec_resize(&copy->values, series->values.n);
	for (size_t run = 0; run < series->values.n; run++)
		copy->values.at[run] = series->values.at[run];
}

static void join_totals(struct side *side, const char *core_types)
{
	scoped_mem struct namesakes *all = mem_new(side->series.n, struct namesakes);
	scoped_mem size_t *namesakes_of = find_namesakes(side, core_types, all);
	scoped(side) struct side old = { .series = side->series, .index = side->index };

	side->series = (typeof(side->series)){ 0 };
	side->index = (struct lookup){ 0 };
	for (size_t i = 0; i < old.series.n; i++) {
		const struct series *series = &old.series.at[i];
		const struct namesakes *namesakes = &all[namesakes_of[i]];

		if (series->id.pmu || !is_split(namesakes))
			add_copy(side, series);
		else if ((size_t)series->id.occurrence < namesakes->nr_needed)
			side_series(side, &series->id, series->unit); /* It keeps its place. */
		if (series->id.pmu && is_split(namesakes))
			add_part(side, series);
		vec_deinit(&old.series.at[i].values); /* A large file must not be held twice. */
	}
	vec_for_each(series, &side->series) {
		/* Only a damaged file has a total without parts. */
		while (series->values.n < side->runs)
			vec_push(&series->values, NAN);
		if (series->status == STATUS_COUNTED && !summary_of(&series->values).n)
			series->status = STATUS_INCOMPLETE;
	}
}

void record_join_totals(struct record *record)
{
	vec_for_each(side, &record->sides)
		join_totals(side, facts_get(&record->machine, FACT_CORE_TYPES));
}
