// SPDX-License-Identifier: BSD-2-Clause
/* The questions that later stages ask of a plan. */
#include "plan/plan.h"

const char *counter_backend(const struct counter *counter)
{
	return counter_needs_bpf(counter) ? "bpf" : "perf";
}

bool plan_uses(const struct plan *plan, enum method method, const struct target *target)
{
	vec_for_each(counter, &plan->counters)
		if (counter_uses(counter, method, target))
			return true;
	return false;
}

void plan_touch_users(const struct plan *plan, enum method method, const struct target *target,
		      struct notice *notice)
{
	vec_for_each(counter, &plan->counters)
		if (counter_uses(counter, method, target))
			notice_touch(notice, counter - plan->counters.at);
}

void plan_touch_all(const struct plan *plan, struct notice *notice)
{
	for (size_t i = 0; i < plan->counters.n; i++)
		notice_touch(notice, i);
}

/* The residency counter that has the most CPUs, or NULL if there is none. */
static const struct counter *plan_widest_residency(const struct plan *plan)
{
	const struct counter *widest = NULL;

	vec_for_each(counter, &plan->counters)
		if (counter->role == ROLE_RESIDENCY &&
		    (!widest || cpuset_count(counter->cpus) > cpuset_count(widest->cpus)))
			widest = counter;
	return widest;
}

size_t group_descriptors(const struct plan *plan, const struct group *group)
{
	const struct counter *leader = group_leader(plan, group);

	if (!counter_is_perf_event(leader))
		return 0;
	if (leader->role == ROLE_RESIDENCY && leader->method != METHOD_PERF)
		return 0;
	if (leader->role == ROLE_RESIDENCY && !plan_divides(plan, leader->pmu))
		return leader == plan_widest_residency(plan) ? 1 : cpuset_count(leader->cpus);
	if (leader->method == METHOD_PERF &&
	    (leader->target == &target_tasks || leader->target == &target_regions) &&
	    !plan_divides(plan, leader->pmu))
		return group->members.n;
	return group->members.n * cpuset_count(leader->cpus);
}

const char *group_opened_for(const struct plan *plan, const struct group *group)
{
	const struct counter *leader = group_leader(plan, group);

	return leader->method == METHOD_PERF && !leader->cgroup ? leader->target->opened_for : NULL;
}

void plan_free(struct plan *plan)
{
	if (!plan)
		return;
	vec_for_each(counter, &plan->counters) {
		free(counter->label);
		cpuset_free(counter->cpus);
		vec_deinit(&counter->unlike_namesakes);
	}
	vec_for_each(group, &plan->groups) {
		vec_deinit(&group->members);
		free(group->why);
	}
	vec_for_each(metric, &plan->metrics) {
		vec_deinit(&metric->operands);
		free(metric->why_not);
	}
	vec_for_each(topo_unit, &plan->topo_units)
		cpuset_free(topo_unit->cpus);
	vec_for_each(event, &plan->hidden_events) {
		event_deinit(*event);
		free(*event);
	}
	vec_deinit(&plan->counters);
	vec_deinit(&plan->groups);
	vec_deinit(&plan->metrics);
	vec_deinit(&plan->topo_units);
	vec_deinit(&plan->topo_unit_of);
	vec_deinit(&plan->core_topo_unit_of);
	vec_deinit(&plan->hidden_events);
	lookup_deinit(&plan->topo_unit_index);
	events_deinit(&plan->events);
	strings_deinit(&plan->cgroups);
	notices_deinit(&plan->notices);
	cpuset_free(plan->cpus);
	cpuset_free(plan->asked_cpus);
	core_choice_deinit(&plan->cputype);
	free(plan->fallback);
	metrics_free(plan->formulas);
	catalog_free(plan->catalog);
	free(plan);
}
