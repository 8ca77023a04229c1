// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/timing.h"

#include <sys/param.h>

#include "count/perf/contexts.h"

/* The brief rows by core type are not worth the time to open more events than this. */
#define BRIEF_DESCRIPTOR_LIMIT 8192

/* Each of these events takes a ring buffer, and is copied at every fork. */
#define HEIR_EVENT_LIMIT 1024

struct cpuset *timing_cpus_of(const struct timing *timing, size_t pmu)
{
	const struct cpuset *all = timing_residency(timing, pmu)->cpus;
	const struct core_type *type = timing->timed.at[pmu].type;

	return cpuset_and(all, type ? type->cpus : all);
}

size_t timing_pmu_of(const struct timing *timing, struct cpu cpu)
{
	vec_for_each(timed, &timing->timed)
		if (cpuset_has(timing->plan->counters.at[timed->residency].cpus, cpu) &&
		    (!timed->type || cpuset_has(timed->type->cpus, cpu)))
			return timed - timing->timed.at;
	return timing->timed.n;
}

void timing_refresh(struct timing *timing)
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
			if (timing_pmu_of(timing, cpu) == timing->timed.n)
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

		if (counter_is_timed(leader) && leader->role != ROLE_RESIDENCY &&
		    leader->pmu == pmu)
			return true;
	}
	return false;
}

/* Without dummies on its CPUs, a PMU with no other group is timed by its residency event. */
bool timing_opens(const struct timing *timing, const struct counter *leader)
{
	if (leader->role != ROLE_RESIDENCY)
		return counter_is_timed(leader);
	return timing->method == TIMING_TOTAL && !has_group_on(timing->plan, leader->pmu);
}

/*
 * The event to lead the dummy among the hardware events. NULL if there is none, or if one wants the
 * PMU to itself, and would have to take turns with that dummy.
 */
static const struct perf_event_attr *model_for_dummy(const struct plan *plan)
{
	const struct perf_event_attr *model = NULL;

	vec_for_each(group, &plan->groups) {
		const struct counter *leader = group_leader(plan, group);

		if (!counter_is_timed(leader) || leader->role == ROLE_RESIDENCY ||
		    leader->untried || leader->pmu->kind != PMU_CORE)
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
		scoped(cpuset) struct cpuset *cpus = timing_cpus_of(timing, pmu);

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

		if (!counter_is_timed(leader))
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
	timing_refresh(timing);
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
	/*
	 * Each PMU may need its residency event. The 3 are the total, the dummy among the hardware
	 * events, and its leader.
	 */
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

		if (!counter_is_timed(leader) || leader->role == ROLE_RESIDENCY)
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
