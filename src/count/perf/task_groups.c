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

/* A footer is not worth the time that it takes to open more events than this. */
#define BRIEF_DESCRIPTOR_LIMIT 8192

/* Each of these events takes a ring buffer, and is copied at every fork. */
#define HEIR_EVENT_LIMIT 1024

static bool is_ours(const struct counter *leader)
{
	return leader->method == METHOD_PERF && leader->target == &target_tasks;
}

static const struct counter *residency_at(const struct timing *timing, size_t pmu)
{
	return &timing->plan->counters.at[timing->timed.at[pmu].residency];
}

/* The caller frees them. */
static struct cpuset *timed_cpus_at(const struct timing *timing, size_t pmu)
{
	const struct cpuset *all = residency_at(timing, pmu)->cpus;
	const struct core_type *type = timing->timed.at[pmu].type;

	return cpuset_and(all, type ? type->cpus : all);
}

/* One number past the last stands for all that has none, which on a uniform machine is all. */
static size_t pmu_of_cpu(const struct timing *timing, struct cpu cpu)
{
	vec_for_each(timed, &timing->timed)
		if (cpuset_has(timing->plan->counters.at[timed->residency].cpus, cpu) &&
		    (!timed->type || cpuset_has(timed->type->cpus, cpu)))
			return timed - timing->timed.at;
	return timing->timed.n;
}

static const struct counter *leader_of(const struct open_group *group)
{
	return group_leader(group->plan, group->group);
}

static size_t pmu_of_group(const struct timing *timing, const struct open_group *group)
{
	size_t pmu = 0;

	if (spread_is_sum(group))
		return pmu_of_cpu(timing, group->cpu);
	while (pmu < timing->timed.n && residency_at(timing, pmu)->pmu != leader_of(group)->pmu)
		pmu++;
	return pmu;
}

/* Add what is not timed yet. Hotplug can bring a new core type. */
static void find_timed_cpus(struct timing *timing)
{
	const struct plan *plan = timing->plan;

	if (timing->nr_timed_cpus == cpuset_count(plan->cpus))
		return;
	timing->nr_timed_cpus = cpuset_count(plan->cpus);
	vec_for_each(counter, &plan->counters) {
		if (counter->role != ROLE_RESIDENCY)
			continue;

		/* Without a core PMU, nothing but a CPU's own dummy says where a task ran. */
		bool by_type = timing->spreads &&
			       (plan_divides(plan, counter->pmu) || !pmu_is_core(counter->pmu));

		cpuset_for_each(cpu, counter->cpus)
			if (pmu_of_cpu(timing, cpu) == timing->timed.n)
				vec_push(&timing->timed,
					 (struct timed_cpus){
						 counter - plan->counters.at,
						 by_type ? machine_type_of(plan->machine, cpu) :
							   NULL });
	}
}

static bool has_group_on(const struct plan *plan, const struct pmu *pmu)
{
	vec_for_each(group, &plan->groups) {
		const struct counter *leader = group_leader(plan, group);

		if (is_ours(leader) && leader->role != ROLE_RESIDENCY && leader->pmu == pmu)
			return true;
	}
	return false;
}

/* Without dummies on its CPUs, a PMU that has no other group is timed by its residency counter's
 * event. */
static bool is_opened(const struct timing *timing, const struct counter *leader)
{
	if (leader->role != ROLE_RESIDENCY)
		return is_ours(leader);
	return timing->method == TIMING_TOTAL && !has_group_on(timing->plan, leader->pmu);
}

/* An event that wants the PMU to itself would have to take turns with that dummy. */
static const struct perf_event_attr *model_for_dummy(const struct plan *plan)
{
	const struct perf_event_attr *model = NULL;

	vec_for_each(group, &plan->groups) {
		const struct counter *leader = group_leader(plan, group);

		if (!is_ours(leader) || leader->role == ROLE_RESIDENCY || leader->untried ||
		    leader->pmu->kind != PMU_CORE)
			continue;
		if (leader->attr.exclusive && !leader->attr.pinned)
			return NULL;
		model = &leader->attr;
	}
	return model;
}

/* The descriptors that spreading adds for each task, with a dummy on every CPU. */
static size_t cost_of_spreading(const struct plan *plan)
{
	size_t descriptors = cpuset_count(plan->machine->possible);

	vec_for_each(group, &plan->groups) {
		if (!group_is_spread(plan, group))
			continue;

		scoped(cpuset) struct cpuset *cpus = group_spread_cpus(plan, group);

		descriptors += group->members.n * (cpuset_count(cpus) - 1);
	}
	return descriptors;
}

/* What --cputype or cpu= leaves out of a PMU cannot be left out in any other way. */
static bool must_spread(const struct plan *plan)
{
	vec_for_each(core, &plan->machine->cores)
		if (plan_narrows(plan, *core))
			return true;
	return plan->has_narrow_terms;
}

/* Every possible CPU gets a dummy, but those of the widest. */
static void choose_widest(struct timing *timing)
{
	scoped(cpuset) struct cpuset *widest = cpuset_new();

	for (size_t pmu = 0; pmu < timing->timed.n; pmu++) {
		scoped(cpuset) struct cpuset *cpus = timed_cpus_at(timing, pmu);

		if (cpuset_count(cpus) <= cpuset_count(widest))
			continue;
		cpuset_free(widest);
		widest = take_ptr(&cpus);
		timing->widest = pmu;
	}
	timing->cpus = cpuset_minus(timing->plan->machine->possible, widest);
}

void timing_init(struct timing *timing, const struct plan *plan, size_t nr_tasks,
		 size_t descriptors)
{
	bool has_residency = false, has_hardware = false;
	size_t members = 0;

	*timing = (struct timing){ plan };
	descriptors /= nr_tasks ?: 1;
	vec_for_each(group, &plan->groups) {
		const struct counter *leader = group_leader(plan, group);

		if (!is_ours(leader))
			continue;
		has_residency |= leader->role == ROLE_RESIDENCY;
		has_hardware |= leader->pmu->kind == PMU_CORE;
		members += leader->role == ROLE_RESIDENCY ? 0 : group->members.n;
	}
	if (plan->rows.parts == TOPO_CORE_TYPE || must_spread(plan)) {
		size_t cost = cost_of_spreading(plan);

		timing->spreads =
			must_spread(plan) ||
			(members + cost < descriptors &&
			 (!plan->rows.parts_in_brief || cost * nr_tasks <= BRIEF_DESCRIPTOR_LIMIT));
		members += timing->spreads ? cost - cpuset_count(plan->machine->possible) : 0;
	}
	find_timed_cpus(timing);
	if (has_residency) {
		choose_widest(timing);
		timing->method =
			timing->spreads || members + cpuset_count(timing->cpus) < descriptors ?
				TIMING_PER_CPU :
				TIMING_TOTAL;
	} else if (has_hardware && members < descriptors) {
		timing->method = TIMING_TOTAL;
	}
	if (timing->method != TIMING_PER_CPU) {
		cpuset_free(timing->cpus);
		timing->cpus = cpuset_new();
	}
	/* The witnesses of the PMUs, the total, that dummy and its leader. */
	timing->no_room_for_hardware =
		members + cpuset_count(timing->cpus) + timing->timed.n + 3 > descriptors;
	if (contexts_may_be_split() && !timing->no_room_for_hardware)
		timing->hardware = model_for_dummy(plan);
}

void timing_follow_heirs(struct timing *timing, size_t nr_tasks, size_t descriptors)
{
	const struct plan *plan = timing->plan;
	size_t needed = cpuset_count(plan->machine->possible) + 1;

	vec_for_each(group, &plan->groups) {
		const struct counter *leader = group_leader(plan, group);
		scoped(cpuset) struct cpuset *cpus = NULL;

		if (!is_ours(leader) || leader->role == ROLE_RESIDENCY)
			continue;
		cpus = group_spread_cpus(plan, group);
		needed += group->members.n * cpuset_count(cpus);
	}
	if (needed * nr_tasks > MIN(descriptors, HEIR_EVENT_LIMIT))
		return;
	timing->heirs_leave_totals = true;
	timing->method = TIMING_PER_CPU;
	timing->hardware = NULL;
	cpuset_add_all(timing->cpus, plan->machine->possible);
}

void timing_deinit(struct timing *timing)
{
	vec_deinit(&timing->timed);
	cpuset_free(take_ptr(&timing->cpus));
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

		if (!is_opened(timing, group_leader(plan, group)))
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
		size_t pmu = pmu_of_cpu(timing, cpu);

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
		if (is_ours(counter) && counter->pmu && counter->pmu->kind == PMU_CORE)
			notice_touch(notice, counter - timing->plan->counters.at);
	if (subject != NO_INDEX)
		notice_name_subject(notice, &readings->subjects.at[subject]);
}

static void check_times(struct task_groups *task, const struct timing *timing,
			const struct pmu_times *times, uint64_t slack_ns, size_t subject,
			struct readings *readings)
{
	uint64_t unexplained_ns = times->guessed ? pmu_times_unexplained_ns(times) : 0;

	/* Without the hardware's own clock, a stall between the contexts looks like multiplexing.
	 */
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
		size_t pmu =
			pmu_of_cpu(timing, cpuset_first(group_leader(timing->plan, group)->cpus));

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
			timed->type ? timed_cpus_at(timing, pmu) : NULL;

		if (ns && is_ours(residency_at(timing, pmu)))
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
	find_timed_cpus(timing);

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
