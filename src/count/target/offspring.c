// SPDX-License-Identifier: BSD-2-Clause
#include "count/target/offspring.h"

void offspring_watch_init(struct offspring_watch *watch, const struct plan *plan,
			  const struct threads *threads)
{
	if (!task_row_target(plan->selection) || plan->selection->no_inherit)
		return;
	vec_for_each(thread, threads)
		drop_fd(&(int){ ring_open(vec_add(watch), DUMMY_ATTR(.task = true), thread->tid,
					  ANY_CPU, 1) });
}

void offspring_watch_deinit(struct offspring_watch *watch)
{
	vec_for_each(ring, watch)
		ring_close(ring);
	vec_deinit(watch);
}

/* The only other record is that of the thread's own exit, which comes last. */
static bool has_forked(const struct ring *ring)
{
	const struct perf_event_header *first = ring_first(ring);

	return first && first->type == PERF_RECORD_FORK;
}

struct notice *offspring_notice(const struct plan *plan, struct notices *notices)
{
	if (!plan->selection->own_rows)
		return notices_add(
			notices, NOTICE_SHARED_ROW,
			"a thread's row also holds the work of the threads and children that it made later; --format=table gives each its own");
	return notices_add(
		notices, NOTICE_SHARED_ROW,
		"a task's row also holds the work of tasks that it made; only BPF can tell them all apart, but %s",
		plan->fallback);
}

/* The first record does not say whether a process made only threads, which belong in its row. */
static struct notice *notice_for(const struct plan *plan, const struct ring *ring,
				 struct notices *notices)
{
	if (ring->header && !plan->selection->per_process)
		return offspring_notice(plan, notices);
	if (ring->header)
		return notices_add(
			notices, NOTICE_SHARED_ROW,
			"a process's row may also hold the work of its children; only BPF can tell them all apart, but %s",
			plan->fallback);
	return notices_add(
		notices, NOTICE_SHARED_ROW,
		"a task's row may also hold the work of tasks that it made, since hstat could not watch for them; raise ulimit -l");
}

void offspring_watch_report(const struct offspring_watch *watch, const struct plan *plan,
			    const size_t *subjects, size_t first, struct readings *readings)
{
	if (!watch->n)
		return;

	scoped_mem bool *gained = mem_new(readings->subjects.n, bool);
	scoped_mem bool *counted = mem_new(plan->counters.n, bool);
	scoped(indexes) struct indexes counters = {};

	for (size_t i = first; i < readings->values.n; i++) {
		const struct reading *reading = &readings->values.at[i];

		gained[reading->subject] |= reading->raw || reading->enabled_ns;
		counted[reading->counter] = true;
	}
	for (size_t i = 0; i < plan->counters.n; i++)
		if (counted[i])
			vec_push(&counters, i);
	for (size_t i = 0; i < watch->n; i++) {
		struct notice *notice;

		if (subjects[i] == NO_INDEX || !gained[subjects[i]] ||
		    (watch->at[i].header && !has_forked(&watch->at[i])))
			continue;
		notice = notice_for(plan, &watch->at[i], &readings->notices);
		notice_touch_all(notice, &counters);
		notice_name_subject(notice, &readings->subjects.at[subjects[i]]);
	}
}
