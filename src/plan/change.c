// SPDX-License-Identifier: BSD-2-Clause
/* The two ways in which a finished plan changes. */
#include "plan/planner.h"

void plan_fall_back(struct plan *plan, const char *why)
{
	vec_for_each(counter, &plan->counters)
		if (counter_can_fall_back(counter))
			counter->method = METHOD_PERF;
	str_replace(&plan->fallback, str_dup(why));
	/* Own rows try BPF unasked, and any row that suffers from its absence is marked. */
	if (plan->wants_bpf || !plan->selection->own_rows)
		notices_add(&plan->notices, NOTICE_BPF_FALLBACK, "BPF counters are not used: %s",
			    why);
}

static bool belongs_on(const struct plan *plan, const struct counter *counter, struct cpu cpu)
{
	scoped(cpuset) struct cpuset *allowed = event_allowed_cpus(counter->event, plan->cpus);

	if (counter->role != ROLE_RESIDENCY && !cpuset_has(allowed, cpu))
		return false;
	if (counter_is_one_figure(plan, counter) || counter->encoding->per_package)
		return false;
	if (!counter->pmu)
		return true;
	/* A stand-in that merely took over from another is counted already: its events moved. */
	if (counter->pmu->kind == PMU_UNCORE &&
	    cpuset_count(counter->pmu->cpus) <= cpuset_count(counter->cpus))
		return false;
	return cpuset_has(counter->pmu->cpus, cpu) && counter_may_use(plan, counter, cpu);
}

/* Whether @counter's event, or its residency, is counted on a core PMU or known to be lacking. */
static bool has_sibling_on(const struct plan *plan, const struct counter *counter,
			   const struct pmu *core)
{
	vec_for_each(other, &plan->counters)
		if (other->pmu == core && other->id == counter->id &&
		    other->role == counter->role && !counter_is_waiting(other))
			return true;
	return false;
}

static bool would_count_on(const struct plan *plan, const struct counter *counter,
			   const struct pmu *core)
{
	if (counter->role == ROLE_RESIDENCY)
		return true;
	if (counter->role != ROLE_ROW || counter->event->names_pmu || !plan_counts_on(plan, core))
		return false;
	vec_for_each(encoding, &counter->event->encodings)
		if (encoding->pmu == core)
			return true;
	return false;
}

static void mark_missed(struct plan *plan, const struct pmu *core)
{
	vec_for_each(counter, &plan->counters) {
		if (counter->pmu == core || !would_count_on(plan, counter, core) ||
		    has_sibling_on(plan, counter, core))
			continue;
		counter->partial = true;
		notices_add(
			&plan->notices, NOTICE_CORE_TYPE_MISSED,
			"some events are not counted on %s, and their totals lack it: its CPUs came online after the start",
			core->name);
	}
}

/* The back ends have their groups by now, so one that the driver refuses cannot be made anew. */
static void try_group(struct plan *plan, const struct group *group, struct cpu cpu)
{
	scoped_mem struct perf_event_attr *attrs =
		mem_new(group->members.n, struct perf_event_attr);
	const struct counter *leader = group_leader(plan, group);
	struct trial trial = { attrs, group->members.n, cpu, leader->target == &target_tasks };
	size_t failed;

	for (size_t i = 0; i < group->members.n; i++)
		attrs[i] = plan->counters.at[group->members.at[i]].attr;
	if (leader->role != ROLE_RESIDENCY && plan->probe->open(plan->probe, &trial, &failed))
		return;
	vec_for_each(member, &group->members)
		plan->counters.at[*member].untried = false;
}

void plan_add_cpu(struct plan *plan, struct cpu cpu)
{
	const struct pmu *core = machine_core_of(plan->machine, cpu);
	scoped(cpuset) struct cpuset *newcomer = cpuset_new();

	if (cpuset_has(plan->cpus, cpu) || (plan->asked_cpus && !cpuset_has(plan->asked_cpus, cpu)))
		return;
	cpuset_add(plan->cpus, cpu);
	cpuset_add(newcomer, cpu);
	plan_add_topo_units(plan, newcomer);
	vec_for_each(group, &plan->groups)
		if (group_leader(plan, group)->untried && group_leader(plan, group)->pmu == core)
			try_group(plan, group, cpu);
	vec_for_each(counter, &plan->counters)
		if (!counter->untried && belongs_on(plan, counter, cpu))
			cpuset_add(counter->cpus, cpu);
	if (core)
		mark_missed(plan, core);
}
