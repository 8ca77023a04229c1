// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * A PMU that belongs to a package or a core is read through one of its CPUs, the
 * stand-in. As in the RAPL, uncore and cstate drivers, an event that is opened on
 * any of those CPUs goes to the stand-in, and moves on when that goes offline.
 */
#include <linux/cpuhotplug.h>

#include "simpmu.h"

static enum cpuhp_state hotplug_state;

/* The online CPUs that share this CPU's instance of the PMU. */
static const struct cpumask *sharers(const struct sim_pmu *p, unsigned int cpu)
{
	return p->kind >= CSTATE_CORE ? topology_sibling_cpumask(cpu) : topology_core_cpumask(cpu);
}

int sim_standin_redirect(struct perf_event *event)
{
	const struct sim_pmu *p = to_sim(event->pmu);
	unsigned int standin;

	if (event->cpu < 0)
		return -EINVAL;
	standin = cpumask_first_and(&p->cpus, sharers(p, event->cpu));
	if (standin >= nr_cpu_ids)
		return -ENODEV;
	event->cpu = standin;
	return 0;
}

static int cpu_came(unsigned int cpu, struct hlist_node *node)
{
	struct sim_pmu *p = container_of(node, struct sim_pmu, hotplug);

	if (!cpumask_intersects(&p->cpus, sharers(p, cpu)))
		cpumask_set_cpu(cpu, &p->cpus);
	return 0;
}

static int cpu_leaves(unsigned int cpu, struct hlist_node *node)
{
	struct sim_pmu *p = container_of(node, struct sim_pmu, hotplug);
	unsigned int heir = cpumask_any_but(sharers(p, cpu), cpu);

	if (cpumask_test_and_clear_cpu(cpu, &p->cpus) && heir < nr_cpu_ids) {
		cpumask_set_cpu(heir, &p->cpus);
		perf_pmu_migrate_context(&p->pmu, cpu, heir);
	}
	return 0;
}

/* Gives a stand-in to each package or core that has none, now and whenever a CPU comes or goes. */
int sim_standins_track(struct sim_pmu *p)
{
	unsigned int cpu;

	for_each_cpu(cpu, &p->cpus)
		if (cpumask_first_and(&p->cpus, sharers(p, cpu)) != cpu)
			return -EINVAL;
	return cpuhp_state_add_instance(hotplug_state, &p->hotplug);
}

int sim_standins_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "simpmu/standin:online", cpu_came,
					    cpu_leaves);

	hotplug_state = state;
	return state < 0 ? state : 0;
}
