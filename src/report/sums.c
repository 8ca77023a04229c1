// SPDX-License-Identifier: BSD-2-Clause
#include <sys/param.h>

#include "report/report.h"
#include "report/sums_private.h"

struct sums *sums_new(const struct plan *plan)
{
	struct sums *sums = mem_new(1, struct sums);

	sums->plan = plan;
	sums->offline = cpuset_new();
	vec_resize(&sums->subjects, 1);
	vec_resize(&sums->counted_ns, plan->counters.n);
	vec_resize(&sums->undivided, plan->counters.n);
	return sums;
}

void subject_sums_deinit(const struct sums *sums, struct subject_sums *own)
{
	vec_for_each(topo_unit_sums, &own->topo_units) {
		for (size_t i = 0; *topo_unit_sums && i < sums->plan->counters.n; i++) {
			vec_deinit(&(*topo_unit_sums)[i].of_runs);
			vec_deinit(&(*topo_unit_sums)[i].scheduling);
		}
		free(*topo_unit_sums);
	}
	vec_deinit(&own->topo_units);
	notices_deinit(&own->notices);
	free(own->subject.name);
}

void sums_free(struct sums *sums)
{
	if (!sums)
		return;
	vec_for_each(own, &sums->subjects)
		subject_sums_deinit(sums, own);
	vec_deinit(&sums->subjects);
	vec_deinit(&sums->counted_ns);
	vec_deinit(&sums->undivided);
	vec_deinit(&sums->waits);
	vec_deinit(&sums->run_elapsed_ns);
	lookup_deinit(&sums->subject_index);
	lookup_deinit(&sums->matched_index);
	notices_deinit(&sums->notices);
	cpuset_free(sums->offline);
	free(sums);
}

bool is_charged_to(const struct plan *plan, const struct counter *counter,
		   const struct subject *subject)
{
	if (!counter->target->subject_key ||
	    (counter->target->follows_tasks && !task_row_target(plan->selection)))
		return !subject->name;
	return subject->name && (!counter->cgroup || str_equal(counter->cgroup, subject->name));
}

static size_t index_subject(struct sums *sums, const struct subject *subject, size_t index)
{
	scoped_mem char *key = subject_key(subject);

	return lookup_add(&sums->subject_index, key, strlen(key), index);
}

static size_t find_or_add_subject(struct sums *sums, const struct subject *subject)
{
	size_t index = index_subject(sums, subject, sums->subjects.n);
	struct subject_sums *own =
		index < sums->subjects.n ? &sums->subjects.at[index] : vec_add(&sums->subjects);

	free(own->subject.name);
	own->subject = subject_copy(subject);
	own->seen_ns = sums->elapsed_ns;
	return index;
}

void sums_limit_cgroups(struct sums *sums, size_t max)
{
	sums->max_cgroups = max;
}

static size_t position_of_folded(struct sums *sums)
{
	size_t before = sums->subjects.n;
	size_t index = find_or_add_subject(
		sums, &(struct subject){ &target_cgroups, (char *)FOLDED_CGROUPS });

	if (index == before)
		plan_touch_all(
			sums->plan,
			notices_add(
				&sums->subjects.at[index].notices, NOTICE_CGROUPS_FOLDED,
				"the cgroups past the first %zu are added up as " FOLDED_CGROUPS,
				sums->max_cgroups));
	return index;
}

/* Where in sums->subjects a subject's readings go. */
static size_t position_of(struct sums *sums, const struct subject *subject)
{
	size_t before = sums->subjects.n, index = find_or_add_subject(sums, subject);

	if (index == before && sums->max_cgroups) {
		sums->subjects.at[index].folded = sums->nr_cgroups == sums->max_cgroups;
		sums->nr_cgroups += !sums->subjects.at[index].folded;
	}
	return sums->subjects.at[index].folded ? position_of_folded(sums) : index;
}

static struct sum *sum_of(struct sums *sums, struct subject_sums *own, size_t topo_unit,
			  size_t counter)
{
	if (topo_unit >= own->topo_units.n)
		vec_resize(&own->topo_units, topo_unit + 1);
	if (!own->topo_units.at[topo_unit])
		own->topo_units.at[topo_unit] = mem_new(sums->plan->counters.n, struct sum);
	return &own->topo_units.at[topo_unit][counter];
}

/* An event's counters stay together, or its total would be shown once in parts and once whole. */
static void mark_undivided(struct sums *sums, const struct counter *counter)
{
	const struct plan *plan = sums->plan;

	if (sums->undivided.at[counter - plan->counters.at])
		return;
	vec_for_each(other, &plan->counters)
		if (other->id == counter->id && other->role == counter->role)
			sums->undivided.at[other - plan->counters.at] = true;
}

/* Pass @reading to @use with the sum of its part, and with that of the whole if there is one. */
static void for_each_sum(struct sums *sums, const size_t *positions, const struct reading *reading,
			 void (*use)(struct sum *, const struct reading *))
{
	const struct counter *counter = &sums->plan->counters.at[reading->counter];
	struct subject_sums *own =
		&sums->subjects.at[reading->subject == NO_INDEX ? 0 : positions[reading->subject]];
	size_t topo_unit = plan_topo_unit(sums->plan, counter, reading->cpu);

	if (topo_unit == NO_INDEX)
		mark_undivided(sums, counter);
	else
		use(sum_of(sums, own, topo_unit, reading->counter), reading);
	if (topo_unit && sums->plan->rows.has_whole)
		use(sum_of(sums, own, 0, reading->counter), reading);
}

/* A span too short to be scheduled leaves no gap if the counter ran on that CPU in another. */
static void note_scheduling(struct sum *sum, const struct reading *reading)
{
	size_t slot = reading->cpu.nr + 1;

	if (slot >= sum->scheduling.n)
		vec_resize(&sum->scheduling, slot + 1);
	if (sum->scheduling.at[slot] != SCHEDULED)
		sum->scheduling.at[slot] = reading->running_ns ? SCHEDULED : NEVER_SCHEDULED;
}

bool sum_has_gap(const struct sum *sum)
{
	vec_for_each(scheduling, &sum->scheduling)
		if (*scheduling == NEVER_SCHEDULED)
			return true;
	return false;
}

static void add_reading(struct sum *sum, const struct reading *reading)
{
	uint64_t enabled_ns = MAX(reading->enabled_ns, reading->running_ns);

	sum->raw += reading->raw;
	sum->enabled_ns += enabled_ns;
	sum->running_ns += reading->running_ns;
	sum->runs += reading->runs;
	sum->counted_runs += reading->counted_runs;
	sum->overhead += reading->overhead;
	sum->overhead_ns += reading->overhead_ns;
	sum->fresh_raw += reading->raw;
	sum->fresh_running_ns += reading->running_ns;
	sum->scaled += reading->raw;
	if (reading->running_ns < enabled_ns)
		note_scheduling(sum, reading);
	if (!reading->running_ns)
		sum->starved_ns += enabled_ns;
	else if (reading->running_ns < enabled_ns)
		sum->scaled += (long double)reading->raw * (enabled_ns - reading->running_ns) /
			       reading->running_ns;
}

/* A snapshot is not scaled, and replaces the earlier snapshots of the same run. */
static void add_snapshot(struct sum *sum, const struct reading *reading)
{
	if (!sum->fresh_running_ns) {
		sum->scaled = sum->before_run;
		sum->raw = (uint64_t)sum->scaled;
	}
	sum->raw += reading->raw;
	sum->scaled += reading->raw;
	sum->enabled_ns += reading->running_ns;
	sum->running_ns += reading->running_ns;
	sum->fresh_running_ns += reading->running_ns;
}

/*
 * Time without any counter is filled in at the rate of the sum's other CPUs or threads in the same
 * span, or else at its rate so far. If it has no rate yet, the time is kept for a later call.
 */
static void estimate_gaps(struct sum *sum, const struct reading *reading)
{
	uint64_t raw = sum->fresh_running_ns ? sum->fresh_raw : sum->raw;
	uint64_t running_ns = sum->fresh_running_ns ?: sum->running_ns;

	if (sum->starved_ns && running_ns) {
		sum->scaled += (long double)raw * sum->starved_ns / running_ns;
		sum->starved_ns = 0;
	}
	sum->fresh_raw = sum->fresh_running_ns = 0;
}

static int longest_first(const void *a, const void *b)
{
	return ORDER(((const struct long_wait *)b)->ns, ((const struct long_wait *)a)->ns);
}

static void add_waits(struct sums *sums, const struct readings *readings)
{
	vec_for_each(wait, &readings->waits)
		vec_push(&sums->waits, *wait);
	vec_sort(&sums->waits, longest_first);
	sums->waits.n = MIN(sums->waits.n, REPORT_WAIT_LIMIT);
	sums->nr_waits += readings->waits.n + readings->shorter_waits + readings->lost_waits;
	sums->lost_waits += readings->lost_waits;
}

/* If a child's time was missing from one span and arrives in the next, the sum of both is right. */
static bool cancel_pending_child_time(struct sums *sums)
{
	struct notices *lists[] = { &sums->notices, &sums->subjects.at->notices };
	const struct notice *pending = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if ((pending = notices_find(lists[i], NOTICE_CHILD_TIME_PENDING)))
			notices_remove(lists[i], pending);
	return pending;
}

static bool lowers_quality(const struct sums *sums, const struct notice *notice,
			   const struct subject_sums *own)
{
	vec_for_each(index, &notice->counters)
		if (is_charged_to(sums->plan, &sums->plan->counters.at[*index], &own->subject))
			return notice_effect(notice->code) != QUALITY_EXACT;
	return false;
}

/* Where to keep a notice about one subject. A task without rows is in the sums of all tasks. */
static struct notices *notices_of(struct sums *sums, const struct notice *notice, const char *key)
{
	size_t index = lookup_get(&sums->subject_index, key, strlen(key));

	if (index != NO_INDEX)
		return &sums->subjects.at[index].notices;
	vec_for_each(counter, &notice->counters)
		if (sums->plan->counters.at[*counter].target->follows_tasks &&
		    lowers_quality(sums, notice, sums->subjects.at))
			return &sums->subjects.at->notices;
	return &sums->notices;
}

/* Each subject keeps its own copy, so that the notice does not mark one that appears later. */
void sums_notice(struct sums *sums, const struct notice *notice)
{
	if (notice->code == NOTICE_CHILD_TIME_ARRIVED && cancel_pending_child_time(sums))
		return;
	vec_for_each(key, &notice->subjects)
		notice_add_subject(notices_add_like(notices_of(sums, notice, *key), notice), *key);
	if (notice->subjects.n)
		return;
	notices_add_like(&sums->notices, notice);
	vec_for_each(own, &sums->subjects)
		if (lowers_quality(sums, notice, own))
			notices_add_like(&own->notices, notice);
}

void sums_add(struct sums *sums, const struct readings *readings)
{
	scoped_mem size_t *positions = mem_new(readings->subjects.n, size_t);

	sums->elapsed_ns += readings->elapsed_ns;
	sums->user_ns += readings->user_ns;
	sums->system_ns += readings->system_ns;
	sums->time_ns = readings->time_ns;
	for (size_t i = 0; i < sums->counted_ns.n; i++)
		sums->counted_ns.at[i] += i < readings->counted_ns.n ? readings->counted_ns.at[i] :
								       readings->elapsed_ns;
	for (size_t i = 0; i < readings->subjects.n; i++)
		positions[i] = position_of(sums, &readings->subjects.at[i]);

	vec_for_each(reading, &readings->values)
		for_each_sum(sums, positions, reading,
			     sums->plan->counters.at[reading->counter].encoding->snapshot ?
				     add_snapshot :
				     add_reading);
	vec_for_each(reading, &readings->values)
		for_each_sum(sums, positions, reading, estimate_gaps);
	add_waits(sums, readings);
	vec_for_each(notice, &readings->notices)
		sums_notice(sums, notice);
	cpuset_free(sums->offline);
	sums->offline = readings->offline ? cpuset_copy(readings->offline) : cpuset_new();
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

/* Keep one notice for each loss. Their texts hold numbers, so repeats would pile up for ever. */
static void thin_out(struct notices *notices)
{
	for (size_t i = notices->n; i--;)
		if (!notices->at[i].counters.n ||
		    notice_effect(notices->at[i].code) == QUALITY_EXACT ||
		    is_repeat(notices, &notices->at[i]))
			notices_remove(notices, &notices->at[i]);
}

void sums_forget(struct sums *sums, uint64_t absent_ns)
{
	size_t kept = 1;

	for (size_t i = 1; i < sums->subjects.n; i++) {
		struct subject_sums *own = &sums->subjects.at[i];

		if (sums->elapsed_ns - own->seen_ns <= absent_ns ||
		    str_equal(own->subject.name, FOLDED_CGROUPS)) {
			sums->subjects.at[kept++] = *own;
			continue;
		}
		sums->nr_cgroups -= sums->max_cgroups && !own->folded;
		subject_sums_deinit(sums, own);
	}
	if (kept < sums->subjects.n) {
		sums->subjects.n = kept;
		lookup_deinit(&sums->subject_index);
		for (size_t i = 1; i < kept; i++)
			index_subject(sums, &sums->subjects.at[i].subject, i);
	}
	vec_for_each(own, &sums->subjects)
		thin_out(&own->notices);
	notices_deinit(&sums->notices);
	sums->waits.n = sums->nr_waits = sums->lost_waits = 0;
}
