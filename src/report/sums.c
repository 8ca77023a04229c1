// SPDX-License-Identifier: BSD-2-Clause
#include <sys/param.h>

#include "report/sums_private.h"

struct tally *tally_new(const struct plan *plan)
{
	struct tally *tally = mem_new(1, struct tally);

	tally->plan = plan;
	tally->offline = cpuset_new();
	vec_resize(&tally->owners, 1);
	vec_resize(&tally->counted_ns, plan->counters.n);
	return tally;
}

static void owner_deinit(const struct tally *tally, struct owner *owner)
{
	vec_for_each(cells, &owner->sites) {
		for (size_t i = 0; *cells && i < tally->plan->counters.n; i++) {
			vec_deinit(&(*cells)[i].after_run);
			vec_deinit(&(*cells)[i].turns);
		}
		free(*cells);
	}
	vec_deinit(&owner->sites);
	notices_deinit(&owner->notices);
	free(owner->subject.name);
}

void tally_free(struct tally *tally)
{
	if (!tally)
		return;
	vec_for_each(owner, &tally->owners)
		owner_deinit(tally, owner);
	vec_deinit(&tally->owners);
	vec_deinit(&tally->counted_ns);
	vec_deinit(&tally->waits);
	vec_deinit(&tally->elapsed_after_run);
	lookup_deinit(&tally->owner_index);
	notices_deinit(&tally->notices);
	cpuset_free(tally->offline);
	free(tally);
}

/* Each run of a command has a new tid, and is the same thread to the user. */
static size_t key_length(const struct tally *tally, const char *key)
{
	return tally->plan->target == &target_command ? 0 : strlen(key);
}

static size_t index_owner(struct tally *tally, const struct subject *subject, size_t index)
{
	scoped_mem char *key = subject_key(subject);

	return lookup_add(&tally->owner_index, key, key_length(tally, key), index);
}

static size_t meet_owner(struct tally *tally, const struct subject *subject)
{
	size_t index = index_owner(tally, subject, tally->owners.n);
	struct owner *owner =
		index < tally->owners.n ? &tally->owners.at[index] : vec_add(&tally->owners);

	free(owner->subject.name);
	owner->subject = (struct subject){ subject->target, str_dup(subject->name), subject->id };
	owner->seen_ns = tally->elapsed_ns;
	return index;
}

static struct cell *cell_of(struct tally *tally, const size_t *owners,
			    const struct reading *reading)
{
	struct owner *owner =
		&tally->owners.at[reading->subject == NO_INDEX ? 0 : owners[reading->subject]];
	size_t site =
		plan_site(tally->plan, &tally->plan->counters.at[reading->counter], reading->cpu);

	if (site >= owner->sites.n)
		vec_resize(&owner->sites, site + 1);
	if (!owner->sites.at[site])
		owner->sites.at[site] = mem_new(tally->plan->counters.n, struct cell);
	return &owner->sites.at[site][reading->counter];
}

/* An interval or a thread too short for a turn leaves no gap, if its CPU had one at another time.
 */
static void note_turns(struct cell *cell, const struct reading *reading)
{
	size_t slot = reading->cpu.nr + 1;

	if (slot >= cell->turns.n)
		vec_resize(&cell->turns, slot + 1);
	if (cell->turns.at[slot] != TURNS_SOME)
		cell->turns.at[slot] = reading->running_ns ? TURNS_SOME : TURNS_NONE;
}

bool cell_has_gap(const struct cell *cell)
{
	vec_for_each(turns, &cell->turns)
		if (*turns == TURNS_NONE)
			return true;
	return false;
}

static void add_reading(struct cell *cell, const struct reading *reading)
{
	uint64_t enabled_ns = MAX(reading->enabled_ns, reading->running_ns);

	cell->raw += reading->raw;
	cell->enabled_ns += enabled_ns;
	cell->running_ns += reading->running_ns;
	cell->runs += reading->runs;
	cell->counted_runs += reading->counted_runs;
	cell->fresh_raw += reading->raw;
	cell->fresh_running_ns += reading->running_ns;
	cell->scaled += reading->raw;
	if (reading->running_ns < enabled_ns)
		note_turns(cell, reading);
	if (!reading->running_ns)
		cell->starved_ns += enabled_ns;
	else if (reading->running_ns < enabled_ns)
		cell->scaled += (long double)reading->raw * (enabled_ns - reading->running_ns) /
				reading->running_ns;
}

/* A level is not scaled, and replaces the one before; with -r, that of the same run. */
static void add_level(struct cell *cell, const struct reading *reading)
{
	if (!cell->fresh_running_ns) {
		cell->scaled = cell->after_run.n ? cell->after_run.at[cell->after_run.n - 1] : 0;
		cell->raw = (uint64_t)cell->scaled;
	}
	cell->raw += reading->raw;
	cell->scaled += reading->raw;
	cell->enabled_ns += reading->running_ns;
	cell->running_ns += reading->running_ns;
	cell->fresh_running_ns += reading->running_ns;
}

/*
 * Time without any counter is filled in at the rate of the cell's other CPUs or threads in the same
 * span, or else at its rate so far. If it has never run, the debt waits until it does.
 */
static void settle(struct cell *cell)
{
	uint64_t raw = cell->fresh_running_ns ? cell->fresh_raw : cell->raw;
	uint64_t running_ns = cell->fresh_running_ns ?: cell->running_ns;

	if (cell->starved_ns && running_ns) {
		cell->scaled += (long double)raw * cell->starved_ns / running_ns;
		cell->starved_ns = 0;
	}
	cell->fresh_raw = cell->fresh_running_ns = 0;
}

static int longest_first(const void *a, const void *b)
{
	return ORDER(((const struct long_wait *)b)->ns, ((const struct long_wait *)a)->ns);
}

static void add_waits(struct tally *tally, const struct readings *readings)
{
	vec_for_each(wait, &readings->waits)
		vec_push(&tally->waits, *wait);
	vec_sort(&tally->waits, longest_first);
	tally->waits.n = MIN(tally->waits.n, REPORT_WAIT_LIMIT);
	tally->nr_waits += readings->waits.n + readings->shorter_waits + readings->lost_waits;
	tally->lost_waits += readings->lost_waits;
}

/* Time that one span lacked and the next one brought leaves their sum right. */
static bool settle_child_time(struct tally *tally)
{
	struct notices *lists[] = { &tally->notices, &tally->owners.at->notices };
	const struct notice *pending = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if ((pending = notices_find(lists[i], NOTICE_CHILD_TIME_PENDING)))
			notices_remove(lists[i], pending);
	return pending;
}

static bool spoils(const struct tally *tally, const struct notice *notice,
		   const struct owner *owner)
{
	vec_for_each(index, &notice->counters)
		if (is_charged_to(tally->plan, &tally->plan->counters.at[*index], owner))
			return notice_effect(notice->code) != QUALITY_EXACT;
	return false;
}

/* A task that has no rows of its own is a part of the sums of all tasks. */
static struct notices *notices_of(struct tally *tally, const struct notice *notice, const char *key)
{
	size_t index = lookup_get(&tally->owner_index, key, key_length(tally, key));

	if (index != NO_INDEX)
		return &tally->owners.at[index].notices;
	vec_for_each(counter, &notice->counters)
		if (tally->plan->counters.at[*counter].target == &target_tasks &&
		    spoils(tally, notice, tally->owners.at))
			return &tally->owners.at->notices;
	return &tally->notices;
}

/* Each subject keeps its own copy, so that one which comes later starts clean. */
void tally_notice(struct tally *tally, const struct notice *notice)
{
	if (notice->code == NOTICE_CHILD_TIME_ARRIVED && settle_child_time(tally))
		return;
	vec_for_each(key, &notice->subjects)
		notice_add_subject(notices_add_like(notices_of(tally, notice, *key), notice), *key);
	if (notice->subjects.n)
		return;
	notices_add_like(&tally->notices, notice);
	vec_for_each(owner, &tally->owners)
		if (spoils(tally, notice, owner))
			notices_add_like(&owner->notices, notice);
}

void tally_add(struct tally *tally, const struct readings *readings)
{
	scoped_mem size_t *owners = mem_new(readings->subjects.n, size_t);

	tally->elapsed_ns += readings->elapsed_ns;
	tally->user_ns += readings->user_ns;
	tally->system_ns += readings->system_ns;
	tally->time_ns = readings->time_ns;
	for (size_t i = 0; i < tally->counted_ns.n; i++)
		tally->counted_ns.at[i] += i < readings->counted_ns.n ? readings->counted_ns.at[i] :
									readings->elapsed_ns;
	for (size_t i = 0; i < readings->subjects.n; i++)
		owners[i] = meet_owner(tally, &readings->subjects.at[i]);

	vec_for_each(reading, &readings->values) {
		if (tally->plan->counters.at[reading->counter].encoding->snapshot)
			add_level(cell_of(tally, owners, reading), reading);
		else
			add_reading(cell_of(tally, owners, reading), reading);
	}
	vec_for_each(reading, &readings->values)
		settle(cell_of(tally, owners, reading));

	add_waits(tally, readings);
	vec_for_each(notice, &readings->notices)
		tally_notice(tally, notice);
	cpuset_free(tally->offline);
	tally->offline = readings->offline ? cpuset_copy(readings->offline) : cpuset_new();
}

void tally_end_run(struct tally *tally)
{
	size_t run = tally->elapsed_after_run.n;

	vec_push(&tally->elapsed_after_run, tally->elapsed_ns);
	vec_for_each(owner, &tally->owners)
		vec_for_each(cells, &owner->sites)
			for (size_t i = 0; *cells && i < tally->plan->counters.n; i++) {
				struct cell *cell = &(*cells)[i];

				vec_resize(&cell->after_run, run + 1);
				cell->after_run.at[run] = cell_shown(tally->plan, cell);
			}
}

static bool is_repeat(const struct notices *notices, const struct notice *notice)
{
	for (const struct notice *earlier = notices->at; earlier < notice; earlier++)
		if (earlier->code == notice->code && earlier->cpu.nr == notice->cpu.nr &&
		    earlier->counters.n == notice->counters.n &&
		    !memcmp(earlier->counters.at, notice->counters.at,
			    notice->counters.n * sizeof(size_t)))
			return true;
	return false;
}

/* Sentences hold numbers, so a loss that keeps happening would grow the list for ever. */
static void thin_out(struct notices *notices)
{
	for (size_t i = notices->n; i--;)
		if (!notices->at[i].counters.n ||
		    notice_effect(notices->at[i].code) == QUALITY_EXACT ||
		    is_repeat(notices, &notices->at[i]))
			notices_remove(notices, &notices->at[i]);
}

void tally_forget(struct tally *tally, uint64_t absent_ns)
{
	size_t kept = 1;

	for (size_t i = 1; i < tally->owners.n; i++) {
		struct owner *owner = &tally->owners.at[i];

		if (tally->elapsed_ns - owner->seen_ns > absent_ns)
			owner_deinit(tally, owner);
		else
			tally->owners.at[kept++] = *owner;
	}
	if (kept < tally->owners.n) {
		tally->owners.n = kept;
		lookup_deinit(&tally->owner_index);
		for (size_t i = 1; i < kept; i++)
			index_owner(tally, &tally->owners.at[i].subject, i);
	}
	vec_for_each(owner, &tally->owners)
		thin_out(&owner->notices);
	notices_deinit(&tally->notices);
	tally->waits.n = tally->nr_waits = tally->lost_waits = 0;
}
