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

static bool has_counter_on(const struct plan *plan, const struct pmu *pmu)
{
	vec_for_each(counter, &plan->counters)
		if (counter->pmu == pmu)
			return true;
	return false;
}

static bool would_count_on(const struct plan *plan, const struct counter *counter,
			   const struct pmu *core)
{
	if (counter->role == ROLE_RESIDENCY)
		return true;
	if (counter->event->names_pmu || !plan_counts_on(plan, core))
		return false;
	vec_for_each(encoding, &counter->event->encodings)
		if (encoding->pmu == core)
			return true;
	return false;
}

/* No counter is planned for a core type that has no CPU: its driver may refuse every group. */
static void mark_missed(struct plan *plan, const struct pmu *core)
{
	vec_for_each(counter, &plan->counters) {
		if (!would_count_on(plan, counter, core))
			continue;
		counter->partial = true;
		notices_add(
			&plan->notices, NOTICE_CORE_TYPE_MISSED,
			"%s is not counted, and totals lack it: its CPUs came online after the start",
			core->name);
	}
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
	vec_for_each(counter, &plan->counters)
		if (belongs_on(plan, counter, cpu))
			cpuset_add(counter->cpus, cpu);
	if (core && !has_counter_on(plan, core))
		mark_missed(plan, core);
}
