// SPDX-License-Identifier: BSD-2-Clause
#include "compare/guess_choice.h"

#include "pmu/event/syntax.h"

/* No machine has more, and a damaged file must not take long. */
#define PMUS_OF_ONE_EVENT 256

/* The series of one event. */
struct guess {
	const char *name;
	struct strings pmus;
};

struct guesses {
	VEC_FIELDS(struct guess);
};

/* The defaults are left to the planner, which adds top-down to them. They always start so. */
static bool are_defaults(const struct guesses *events)
{
	return events->n > 3 && strstr(events->at[0].name, "-clock") &&
	       str_after(events->at[1].name, "context-switches") &&
	       str_after(events->at[2].name, "cpu-migrations") &&
	       str_after(events->at[3].name, "page-faults");
}

static void add_on_pmu(struct choice *choice, const char *pmu, const char *name)
{
	const char *colon = strrchr(name, ':');
	const char *modifiers = colon && syntax_is_modifiers(colon + 1) ? colon + 1 : NULL;
	int len = modifiers ? colon - name : (int)strlen(name);
	scoped_mem char *list = str_fmt("%s/%.*s/%s", pmu, len, name, modifiers ?: "");

	choice_add_events(choice, list, NULL, SYNTAX_PERF);
}

static bool is_one_of_several_cores(const struct record *record, const char *pmu)
{
	const char *cores = facts_get(&record->machine, FACT_CORE_TYPES);

	return core_types_have(pmu, cores) && strchr(cores, ';');
}

/* A series is named without its PMU, which raw terms need, as does an event of one core type. */
static void add_event(struct record *record, const struct guess *event)
{
	if (strchr(event->name, '=') ||
	    (event->pmus.n == 1 && is_one_of_several_cores(record, event->pmus.at[0])))
		vec_for_each(pmu, &event->pmus)
			add_on_pmu(&record->choice, *pmu, event->name);
	else
		choice_add_events(&record->choice, event->name, NULL, SYNTAX_PERF);
}

void record_guess_choice(struct record *record)
{
	scoped(lookup) struct lookup seen = { 0 };
	struct guesses events = { 0 };

	vec_for_each(series, &record->sides.at[0].series) {
		const struct series_id *id = &series->id;

		if (id->kind != SERIES_EVENT)
			continue;

		size_t index = lookup_add(&seen, id->name, strlen(id->name), events.n);
		struct guess *event = index < events.n ? &events.at[index] : vec_add(&events);

		event->name = id->name;
		if (id->pmu && event->pmus.n < PMUS_OF_ONE_EVENT)
			strings_add_once(&event->pmus, "%s", id->pmu);
	}
	vec_for_each(event, &events) {
		if (!are_defaults(&events))
			add_event(record, event);
		strings_deinit(&event->pmus);
	}
	vec_deinit(&events);
}
