// SPDX-License-Identifier: BSD-2-Clause
#include "compare/record.h"

#include <math.h>

/* Messages hold numbers, so a loss in each of many runs would bring a new one each time. */
#define NOTICES_OF_ONE_CODE 32

const char *const series_kind_names[NR_SERIES_KINDS] = {
	[SERIES_TIME] = "time",
	[SERIES_EVENT] = "event",
	[SERIES_METRIC] = "metric",
	[SERIES_RESIDENCY] = "residency",
};

static struct series_id id_copy(const struct series_id *id)
{
	return (struct series_id){ id->kind,
				   str_printable(id->name),
				   str_printable(id->pmu),
				   str_printable(id->subject),
				   str_printable(id->place),
				   id->occurrence };
}

static void drop_id(struct series_id *id)
{
	free((char *)id->name);
	free((char *)id->pmu);
	free((char *)id->subject);
	free((char *)id->place);
}

/* Printable text has no tabs, so equal keys mean equal ids. */
char *series_key(const struct series_id *id)
{
	scoped(id) struct series_id safe = id_copy(id);

	return str_fmt("%d\t%s\t%s\t%s\t%s\t%d", id->kind, safe.name, safe.pmu ?: "",
		       safe.subject ?: "", safe.place ?: "", id->occurrence);
}

const struct series *side_find(const struct side *side, const struct series_id *id)
{
	scoped_mem char *key = series_key(id);
	size_t index = lookup_get(&side->index, key, strlen(key));

	return index == NO_INDEX ? NULL : &side->series.at[index];
}

struct series *side_series(struct side *side, const struct series_id *id, const char *unit)
{
	scoped_mem char *key = series_key(id);
	size_t index = lookup_add(&side->index, key, strlen(key), side->series.n);

	if (index == side->series.n)
		vec_push(&side->series,
			 (struct series){ .id = id_copy(id), .unit = str_printable(unit) });
	return &side->series.at[index];
}

static void fill_missing_runs(struct series *series, size_t runs)
{
	while (series->values.n < runs)
		vec_push(&series->values, NAN);
}

struct series *side_put(struct side *side, struct series_id id, const char *unit,
			enum status status, long double value)
{
	struct series *series;

	while ((series = side_series(side, &id, unit))->values.n > side->runs)
		id.occurrence++;
	fill_missing_runs(series, side->runs);
	vec_push(&series->values, value);
	if (status > series->status)
		series->status = status;
	return series;
}

void side_end_run(struct side *side)
{
	side->runs++;
	vec_for_each(series, &side->series)
		fill_missing_runs(series, side->runs);
}

void trust_lower(struct trust *trust, struct trust other)
{
	trust->quality = quality_worst(trust->quality, other.quality);
	trust->has_gap |= other.has_gap;
	if (other.coverage && (!trust->coverage || other.coverage < trust->coverage))
		trust->coverage = other.coverage;
}

/* A ratio rightly has no value in a run that never used its core type, but an event would be 0. */
enum quality series_quality(const struct series *series)
{
	size_t missing = 0;

	vec_for_each(value, &series->values)
		missing += !!isnan(*value);
	if (missing == series->values.n || (missing && series->id.kind == SERIES_EVENT))
		return QUALITY_INCOMPLETE;
	return series->trust.quality;
}

struct kept_notice *side_add_notice(struct side *side, const char *code, enum quality effect,
				    const char *message)
{
	scoped_mem char *safe_code = str_printable(code), *safe_message = str_printable(message);
	size_t alike = 0;

	vec_for_each(notice, &side->notices) {
		if (!str_equal(notice->code, safe_code))
			continue;
		if (str_equal(notice->message, safe_message) || ++alike == NOTICES_OF_ONE_CODE)
			return NULL;
	}
	vec_push(&side->notices,
		 (struct kept_notice){ take_ptr(&safe_code), take_ptr(&safe_message), effect });
	return &side->notices.at[side->notices.n - 1];
}

void kept_notice_touch(struct kept_notice *notice, const char *event, const char *pmu)
{
	vec_push(&notice->counters, (struct touched){ str_printable(event), str_printable(pmu) });
}

static void kept_notice_deinit(struct kept_notice *notice)
{
	vec_for_each(counter, &notice->counters) {
		free(counter->event);
		free(counter->pmu);
	}
	vec_deinit(&notice->counters);
	strings_deinit(&notice->subjects);
	free(notice->code);
	free(notice->message);
}

bool core_types_have(const char *pmu, const char *core_types)
{
	scoped_mem char *list = str_fmt("; %s", core_types ?: ""), *item = str_fmt("; %s ", pmu);

	return strstr(list, item);
}

void facts_add(struct facts *facts, const char *name, const char *value)
{
	vec_push(facts, (struct fact){ str_printable(name), str_printable(value) });
}

const char *facts_get(const struct facts *facts, const char *name)
{
	vec_for_each(fact, facts)
		if (str_equal(fact->name, name))
			return fact->value;
	return NULL;
}

bool facts_equal(const struct facts *a, const struct facts *b)
{
	vec_for_each(fact, a)
		if (!str_equal(fact->value, facts_get(b, fact->name)))
			return false;
	return a->n == b->n;
}

static void facts_deinit(struct facts *facts)
{
	vec_for_each(fact, facts) {
		free(fact->name);
		free(fact->value);
	}
	vec_deinit(facts);
}

void side_deinit(struct side *side)
{
	vec_for_each(series, &side->series) {
		drop_id(&series->id);
		free(series->unit);
		vec_deinit(&series->values);
	}
	vec_for_each(notice, &side->notices)
		kept_notice_deinit(notice);
	vec_deinit(&side->notices);
	vec_deinit(&side->series);
	lookup_deinit(&side->index);
	facts_deinit(&side->parameters);
	free(side->name);
	free(side->command);
	free(side->pin);
}

bool series_same_scope(const struct series_id *a, const struct series_id *b)
{
	return str_equal(a->subject, b->subject) && str_equal(a->place, b->place);
}

char *series_label(const struct series_id *id)
{
	scoped_mem char *copy = id->occurrence ? str_fmt("#%u", id->occurrence + 1U) : NULL;

	return str_fmt("%s%s%s%s%s%s%s%s", id->pmu ?: "", id->pmu ? "/" : "", id->name, copy ?: "",
		       id->subject ? " of " : "", id->subject ?: "", id->place ? " on " : "",
		       id->place ?: "");
}

bool record_is_by_core_type(const struct record *record)
{
	return record->sides.n > 1 && record->sides.at[0].pin && record->sides.at[1].pin &&
	       !str_equal(record->sides.at[0].pin, record->sides.at[1].pin);
}

void record_deinit(struct record *record)
{
	vec_for_each(side, &record->sides)
		side_deinit(side);
	vec_deinit(&record->sides);
	facts_deinit(&record->machine);
	facts_deinit(&record->setup);
	choice_deinit(&record->choice);
	str_replace(&record->time, NULL);
}
