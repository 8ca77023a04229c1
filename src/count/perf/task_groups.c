// SPDX-License-Identifier: BSD-2-Clause
/*
 * A running task's events cannot all start, or be read, at one instant. So each opens after those
 * that it times and is read before them: the groups, the dummies of the CPUs, and then the total.
 * A time is then never too long, and a group that was not multiplexed is never scaled.
 */
#include "count/perf/task_groups.h"

#include <errno.h>
#include <sys/param.h>

#include "count/perf/contexts.h"
#include "count/perf/dummy.h"
#include "count/perf/pmu_time.h"
#include "count/refusal.h"
#include "util/clock.h"

/* A child that is forked while we attach has only some of the events. Most of those end soon. */
#define HALF_COUNTED_CHILD_NS (100 * NS_PER_MS)

static const struct counter *leader_of(const struct open_group *group)
{
	return group_leader(group->plan, group->group);
}

static size_t pmu_of_group(const struct timing *timing, const struct open_group *group)
{
	size_t pmu = 0;

	if (spread_is_sum(group))
		return timing_pmu_of(timing, group->cpu);
	while (pmu < timing->timed.n && timing_residency(timing, pmu)->pmu != leader_of(group)->pmu)
		pmu++;
	return pmu;
}

static struct error *add_dummy(struct task_groups *task, int fd, pid_t tid)
{
	if (fd < 0)
		return refusal_explain(errno, "the time on each core type",
				       &(struct perf_event_attr){ .exclude_kernel = true }, tid,
				       ANY_CPU);
	vec_push(&task->dummies, fd);
	return NULL;
}

struct error *task_groups_open(struct task_groups *task, const struct timing *timing, pid_t tid,
			       bool on_exec)
{
	const struct plan *plan = timing->plan;
	const struct perf_event_attr base = { .inherit = !plan->selection->no_inherit,
					      .inherit_stat = timing->heirs_leave_totals,
					      .enable_on_exec = on_exec };
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	vec_for_each(group, &plan->groups) {
		struct open_group open;

		if (!timing_opens(timing, group_leader(plan, group)))
			continue;
		if (group_leader(plan, group)->untried) {
			vec_push(&task->postponed, group - plan->groups.at);
			continue;
		}
		if (timing->heirs_leave_totals ||
		    (timing->spreads && group_is_spread(plan, group))) {
			TRY(spread_open(&task->parts, plan, group, base, tid));
			continue;
		}
		TRY(open_group_init(&open, plan, group, base, tid, ANY_CPU, 0));
		vec_push(&task->groups, open);
	}
	cpuset_for_each(cpu, timing->cpus)
		TRY(add_dummy(task, dummy_open(&base, tid, cpu, 0), tid));
	if (timing->hardware)
		TRY(add_dummy(task, dummy_open_among_hardware(&base, timing->hardware, tid), tid));
	if (timing->method != TIMING_KERNEL)
		TRY(add_dummy(task, dummy_open(&base, tid, ANY_CPU, 0), tid));
	task->opening_ns = on_exec ? 0 : clock_ns(CLOCK_MONOTONIC) - start_ns;
	return NULL;
}

struct error *task_groups_catch_up(struct task_groups *task, const struct timing *timing, pid_t tid)
{
	const struct plan *plan = timing->plan;
	const struct perf_event_attr base = { .inherit = !plan->selection->no_inherit };

	vec_for_each(index, &task->postponed) {
		const struct group *group = &plan->groups.at[*index];
		struct open_group open;

		if (group_leader(plan, group)->untried ||
		    indexes_find(&task->late, *index) != NO_INDEX)
			continue;
		vec_push(&task->late, *index);

		struct error *err = open_group_init(&open, plan, group, base, tid, ANY_CPU, 0);

		/* A task that is gone may have left children, and check_late() finds their time. */
		if (err && err->errnum != ESRCH)
			return err;
		if (!err)
			vec_push(&task->groups, open);
		error_free(err);
	}
	return NULL;
}

void task_groups_deinit(struct task_groups *task)
{
	vec_for_each(fd, &task->dummies)
		close(*fd);
	vec_for_each(group, &task->groups)
		open_group_deinit(group);
	vec_for_each(part, &task->parts)
		open_group_deinit(part);
	vec_deinit(&task->parts);
	vec_deinit(&task->postponed);
	vec_deinit(&task->late);
	vec_deinit(&task->dummies);
	vec_deinit(&task->groups);
	vec_deinit(&task->delivered_ns);
	*task = (struct task_groups){};
}

size_t task_groups_descriptors(const struct task_groups *task)
{
	size_t n = task->dummies.n;

	vec_for_each(group, &task->groups)
		n += spread_is_sum(group) ? 0 : group->members.n;
	vec_for_each(part, &task->parts)
		n += part->members.n;
	return n;
}

bool task_groups_are_whole(const struct task_groups *task)
{
	vec_for_each(group, &task->groups)
		if (!open_group_is_whole(group))
			return false;
	vec_for_each(part, &task->parts)
		if (!open_group_is_whole(part))
			return false;
	return true;
}

static struct error *read_dummy(const struct task_groups *task, size_t i, struct totals *ret)
{
	if (!task->ended_dummies)
		return dummy_read(task->dummies.at[i], ret);
	*ret = task->ended_dummies[i];
	return NULL;
}

static struct error *read_other_dummies(const struct task_groups *task, const struct timing *timing,
					struct pmu_times *times)
{
	size_t next = 0;
	uint64_t others_ns = 0;
	struct totals totals;

	if (timing->hardware) {
		TRY(read_dummy(task, task->dummies.n - 2, &totals));
		times->hardware_ns = totals.enabled_ns;
	}
	cpuset_for_each(cpu, timing->cpus) {
		size_t pmu = timing_pmu_of(timing, cpu);

		TRY(read_dummy(task, next++, &totals));
		times->at[pmu].clock_ns += totals.running_ns;
		others_ns += pmu == timing->widest ? 0 : totals.running_ns;
	}
	times->at[timing->widest].clock_ns = excess(times->task_ns, others_ns);
	return NULL;
}

/* Any group on a core PMU, or NULL. */
static const struct open_group *any_hardware(const struct task_groups *task)
{
	for (size_t i = task->groups.n; i--;)
		if (leader_of(&task->groups.at[i])->pmu->kind == PMU_CORE)
			return &task->groups.at[i];
	return NULL;
}

static struct error *read_groups(struct task_groups *task, const struct timing *timing,
				 struct pmu_times *times)
{
	TRY(spread_read(&task->parts, &task->groups));
	for (size_t i = task->groups.n; i--;) {
		struct open_group *group = &task->groups.at[i];
		struct pmu_time *pmu = &times->at[pmu_of_group(timing, group)];

		if (!spread_is_sum(group))
			TRY(open_group_read(group));
		if (leader_of(group)->pmu->kind == PMU_CORE)
			pmu->longest_ns =
				MAX(pmu->longest_ns, open_group_totals(group)->running_ns);
	}
	return NULL;
}

static uint64_t missed_ns(const struct open_group *group, const struct timing *timing,
			  const struct pmu_times *times)
{
	if (timing->method == TIMING_KERNEL || leader_of(group)->pmu->kind != PMU_CORE)
		return open_group_missed_ns(group);
	return pmu_times_missed_ns(times, pmu_of_group(timing, group),
				   open_group_totals(group)->running_ns);
}

static void guess_if_need_be(const struct timing *timing, struct pmu_times *times)
{
	if (timing->method == TIMING_TOTAL && timing->timed.n)
		pmu_times_guess(times);
}

static uint64_t most_missed_ns(const struct task_groups *task, const struct timing *timing,
			       const struct pmu_times *times)
{
	uint64_t most_ns = 0;

	vec_for_each(group, &task->groups)
		most_ns = MAX(most_ns, missed_ns(group, timing, times));
	return most_ns;
}

/* Ask the kernel about its contexts only once the answer matters. */
static void allow_for_drift(const struct task_groups *task, struct timing *timing,
			    struct pmu_times *times, uint64_t slack_ns)
{
	const struct open_group *hardware = any_hardware(task);

	if (!hardware || (!most_missed_ns(task, timing, times) && pmu_times_agree(times, slack_ns)))
		return;
	if (!timing->probed)
		timing->split = contexts_are_split(&leader_of(hardware)->attr);
	timing->probed = true;
	times->split = timing->split;
	guess_if_need_be(timing, times);
}

static void mark(const struct timing *timing, size_t subject, struct readings *readings,
		 struct notice *notice)
{
	vec_for_each(counter, &timing->plan->counters)
		if (counter_is_timed(counter) && counter->pmu && counter->pmu->kind == PMU_CORE)
			notice_touch(notice, counter - timing->plan->counters.at);
	if (subject != NO_INDEX)
		notice_name_subject(notice, &readings->subjects.at[subject]);
}

static void check_times(struct task_groups *task, const struct timing *timing,
			const struct pmu_times *times, uint64_t slack_ns, size_t subject,
			struct readings *readings)
{
	uint64_t unexplained_ns = times->guessed ? pmu_times_unexplained_ns(times) : 0;

	/* Without the hardware's clock, a stall between the contexts looks like multiplexing. */
	if (times->split && timing->no_room_for_hardware)
		unexplained_ns = MAX(unexplained_ns, most_missed_ns(task, timing, times));
	if (advance(&task->unexplained_ns, unexplained_ns))
		mark(timing, subject, readings,
		     notices_add(
			     &readings->notices, NOTICE_NO_CLOCK,
			     "the time on each core type is estimated, since there are too few descriptors to measure it; raise ulimit -Hn"));
	if (!pmu_times_agree(times, slack_ns))
		mark(timing, subject, readings,
		     notices_add(
			     &readings->notices, NOTICE_TIME_MISMATCH,
			     "the kernel's times for the core types do not add up to the task's time, so its counts cannot be trusted"));
}

/* The dummies were there from the start, so they show what the late groups have missed. */
static void check_late(struct task_groups *task, const struct timing *timing,
		       const struct pmu_times *times, size_t subject, struct readings *readings)
{
	struct notice *notice;
	uint64_t missed_ns = 0;

	vec_for_each(index, &task->late) {
		const struct group *group = &timing->plan->groups.at[*index];
		size_t pmu = timing_pmu_of(timing,
					   cpuset_first(group_leader(timing->plan, group)->cpus));

		missed_ns =
			MAX(missed_ns, pmu_times_missed_ns(times, pmu, times->at[pmu].longest_ns));
	}
	if (!advance(&task->late_ns, missed_ns))
		return;
	notice = notices_add(
		&readings->notices, NOTICE_CORE_TYPE_MISSED,
		"a core type came online after the start, and tasks ran there that had no counters for it; --bpf-counters follows them all");
	vec_for_each(index, &task->late)
		notice_touch_all(notice, &timing->plan->groups.at[*index].members);
	if (subject != NO_INDEX)
		notice_name_subject(notice, &readings->subjects.at[subject]);
}

static void deliver_residency(struct task_groups *task, const struct timing *timing,
			      const struct pmu_times *times, size_t subject,
			      struct readings *readings)
{
	vec_resize(&task->delivered_ns, timing->timed.n);
	for (size_t pmu = 0; pmu < timing->timed.n; pmu++) {
		const struct timed_cpus *timed = &timing->timed.at[pmu];
		uint64_t ns = advance(&task->delivered_ns.at[pmu], pmu_times_spent_ns(times, pmu));
		scoped(cpuset) struct cpuset *cpus =
			timed->type ? timing_cpus_of(timing, pmu) : NULL;

		if (ns && counter_is_timed(timing_residency(timing, pmu)))
			vec_push(&readings->values,
				 (struct reading){ timed->residency,
						   cpus ? cpuset_first(cpus) : ANY_CPU, subject, 0,
						   ns, ns });
	}
}

/* How far apart two times can be, merely because they were not taken at the same instant. */
static uint64_t skew_ns(const struct task_groups *task, const struct timing *timing,
			uint64_t reading_ns)
{
	return (task->opening_ns + reading_ns) * cpuset_count(timing->plan->machine->online) +
	       (task->opening_ns ? HALF_COUNTED_CHILD_NS : 0);
}

struct error *task_groups_read(struct task_groups *task, struct timing *timing, size_t subject,
			       struct readings *readings)
{
	timing_refresh(timing);

	scoped_mem struct pmu_time *by_pmu = mem_new(timing->timed.n + 1, struct pmu_time);
	struct pmu_times times = { by_pmu, timing->timed.n + 1 };
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	struct totals total;

	if (task->dummies.n) {
		TRY(read_dummy(task, task->dummies.n - 1, &total));
		/* Most threads of a large process sleep, and then nothing else can have changed. */
		if (task->was_read && total.running_ns == task->total_ns)
			return NULL;
		task->was_read = true;
		times.task_ns = task->total_ns = total.running_ns;
		TRY(read_other_dummies(task, timing, &times));
	}
	TRY(read_groups(task, timing, &times));

	if (task->dummies.n) {
		uint64_t slack_ns = skew_ns(task, timing, clock_ns(CLOCK_MONOTONIC) - start_ns);

		guess_if_need_be(timing, &times);
		allow_for_drift(task, timing, &times, slack_ns);
		check_times(task, timing, &times, slack_ns, subject, readings);
		check_late(task, timing, &times, subject, readings);
		deliver_residency(task, timing, &times, subject, readings);
	}
	vec_for_each(group, &task->groups)
		if (leader_of(group)->role != ROLE_RESIDENCY)
			open_group_deliver(group, missed_ns(group, timing, &times), subject,
					   readings);
	return NULL;
}
