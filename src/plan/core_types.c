// SPDX-License-Identifier: BSD-2-Clause
/* What it takes to tell core types apart, where a PMU or a software event covers several. */
#include "plan/plan.h"

static bool has_offline_cpus(const struct machine *machine)
{
	return !cpuset_equal(machine->possible, machine->online);
}

bool plan_awaits(const struct plan *plan, const struct pmu *pmu)
{
	if (!pmu_is_core(pmu) || cpuset_count(pmu->cpus))
		return false;

	scoped(cpuset) struct cpuset *offline =
		cpuset_minus(plan->asked_cpus ?: plan->machine->possible, plan->machine->online);

	return cpuset_count(offline);
}

bool plan_narrows(const struct plan *plan, const struct pmu *pmu)
{
	return pmu_is_core(pmu) && core_choice_touches(&plan->cputype, pmu) &&
	       !core_choice_covers(&plan->cputype, plan->machine, pmu);
}

bool plan_divides(const struct plan *plan, const struct pmu *pmu)
{
	const struct machine *machine = plan->machine;

	if (plan_narrows(plan, pmu) || plan->has_narrow_terms)
		return true;
	if (plan->rows.parts != TOPO_CORE_TYPE)
		return false;
	if (pmu_is_core(pmu) && machine_shares_pmu(machine, pmu))
		return true;
	if (plan->rows.parts_in_brief || (pmu_is_core(pmu) && machine_is_hybrid(machine)))
		return false;
	/* A CPU that is offline may be of a type that has not been seen. */
	return machine->types.n > 1 || has_offline_cpus(machine);
}

bool group_is_spread(const struct plan *plan, const struct group *group)
{
	const struct counter *leader = group_leader(plan, group);

	return counter_uses(leader, METHOD_PERF, &target_tasks) && leader->role != ROLE_RESIDENCY &&
	       plan_divides(plan, leader->pmu);
}

struct cpuset *group_spread_cpus(const struct plan *plan, const struct group *group)
{
	struct cpuset *cpus = cpuset_minus(plan->machine->possible, plan->cpus);

	cpuset_add_all(cpus, group_leader(plan, group)->cpus);
	return cpus;
}

/* Each stand-in of these counts for one core or cluster, and so for one core type. */
static bool counts_cores(const struct pmu *pmu)
{
	return str_equal(pmu->name, "cstate_core") || str_equal(pmu->name, "cstate_module") ||
	       str_equal(pmu->name, "power_core");
}

bool counter_has_core_types(const struct plan *plan, const struct counter *counter)
{
	if (counter_is_one_figure(plan, counter) || counter->encoding->per_package)
		return false;
	return !counter->pmu || counter->pmu->kind != PMU_UNCORE || counts_cores(counter->pmu);
}
