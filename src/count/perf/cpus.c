// SPDX-License-Identifier: BSD-2-Clause
/* The plain back end for all that happens on some CPUs. */
#include "count/perf/cpu_groups.h"

struct perf_cpus {
	struct backend base;
	struct cpu_groups groups;
};

static struct cpu_groups *groups_of(struct backend *state)
{
	return &container_of(state, struct perf_cpus, base)->groups;
}

static struct error *cpus_open(struct backend *state)
{
	return cpu_groups_add(groups_of(state), state->plan, NULL, -1, ANY_CPU, ALL_GROUPS);
}

static struct error *cpus_read(struct backend *state, struct readings *readings)
{
	return cpu_groups_read(groups_of(state), NO_INDEX, readings);
}

static struct error *cpus_hotplug(struct backend *state, struct cpu cpu, bool online)
{
	if (!online)
		return NULL;
	cpu_groups_retire(groups_of(state), cpu);
	return cpu_groups_add(groups_of(state), state->plan, NULL, -1, cpu, ALL_GROUPS);
}

static void cpus_close(struct backend *state)
{
	cpu_groups_deinit(groups_of(state));
}

const struct backend_ops perf_cpus_backend = {
	.method = METHOD_PERF,
	.target = &target_cpus,
	.hotplug_loss = HOTPLUG_LOSES_RETURN,
	.size = sizeof(struct perf_cpus),
	.open = cpus_open,
	.read = cpus_read,
	.hotplug = cpus_hotplug,
	.close = cpus_close,
};
