// SPDX-License-Identifier: BSD-2-Clause
#include "measure/pause.h"

#include "util/clock.h"

void pause_init(struct pause *pause, const struct plan *plan)
{
	*pause = (struct pause){ plan, mem_new(plan->counters.n, bool) };
}

void pause_deinit(struct pause *pause)
{
	free(take_ptr(&pause->on));
}

static bool is_named(const struct counter *counter, const char *name)
{
	return !name || str_equal(counter->label, name) || str_equal(counter->event->name, name);
}

bool pause_knows(const struct pause *pause, const char *event)
{
	vec_for_each(counter, &pause->plan->counters)
		if (counter->role == ROLE_ROW && is_named(counter, event))
			return true;
	return !event;
}

/* The time on each core type is taken for as long as any event with a row is counted. */
void pause_switch(struct pause *pause, const char *event, bool on)
{
	const struct counter *counters = pause->plan->counters.at;
	bool any_row = false;

	for (size_t i = 0; i < pause->plan->counters.n; i++) {
		if (is_named(&counters[i], event))
			pause->on[i] = on;
		any_row |= pause->on[i] && counters[i].role == ROLE_ROW;
	}
	for (size_t i = 0; i < pause->plan->counters.n; i++)
		if (counters[i].role == ROLE_RESIDENCY)
			pause->on[i] = any_row;
}

struct readings_mark pause_mark(struct readings *readings)
{
	struct readings_mark mark = { readings->values.n, readings->waits.n,
				      readings->shorter_waits, readings->lost_waits,
				      readings->notices };

	readings->notices = (struct notices){};
	return mark;
}

/* A snapshot holds only until the next reading, so only those of a report are kept. */
static void filter_values(const struct pause *pause, struct readings *readings, size_t first,
			  enum collect_cause cause)
{
	size_t kept = first;

	for (size_t i = first; i < readings->values.n; i++) {
		size_t counter = readings->values.at[i].counter;

		if (pause->on[counter] &&
		    (cause == FOR_REPORT || !pause->plan->counters.at[counter].encoding->snapshot))
			readings->values.at[kept++] = readings->values.at[i];
	}
	readings->values.n = kept;
}

/* What a counter lost while it was paused is not missed. */
static void filter_notices(const struct pause *pause, struct notices *notices)
{
	for (size_t i = notices->n; i--;) {
		struct indexes *touched = &notices->at[i].counters;
		size_t before = touched->n;

		if (!before || notice_effect(notices->at[i].code) == QUALITY_EXACT)
			continue;
		touched->n = 0;
		for (size_t j = 0; j < before; j++)
			if (pause->on[touched->at[j]])
				touched->at[touched->n++] = touched->at[j];
		if (!touched->n)
			notices_remove(notices, &notices->at[i]);
	}
}

static bool wants_waits(const struct pause *pause)
{
	for (size_t i = 0; i < pause->plan->counters.n; i++)
		if (pause->on[i] && pause->plan->counters.at[i].method == METHOD_OFF_CPU)
			return true;
	return false;
}

void pause_filter(const struct pause *pause, struct readings *readings, struct readings_mark *mark,
		  enum collect_cause cause)
{
	filter_values(pause, readings, mark->nr_values, cause);
	if (!wants_waits(pause)) {
		readings->waits.n = mark->nr_waits;
		readings->shorter_waits = mark->shorter_waits;
		readings->lost_waits = mark->lost_waits;
	}
	filter_notices(pause, &readings->notices);
	notices_add_all(&mark->notices, &readings->notices);
	notices_deinit(&readings->notices);
	readings->notices = mark->notices;
}

void pause_add_time(struct pause *pause, struct readings *readings, enum collect_cause cause)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t span_ns = pause->collected_ns ? now_ns - pause->collected_ns : 0;

	readings->elapsed_ns += span_ns;
	vec_resize(&readings->counted_ns, pause->plan->counters.n);
	for (size_t i = 0; i < readings->counted_ns.n; i++)
		readings->counted_ns.at[i] += pause->on[i] ? span_ns : 0;
	if (pause->collected_ns || cause == FOR_SWITCH)
		pause->collected_ns = now_ns;
}
