// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * Builds the machine that the module's parameters describe; ../../README.md explains them.
 * The module stays for the life of the guest, so nothing is ever undone.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "simpmu.h"

#define MAX_CORE_PMUS 5
#define MAX_PMUS (MAX_CORE_PMUS + 4)

struct sim_options sim_options;
module_param_named(wave_ms, sim_options.wave_ms, uint, 0444);
module_param_named(guest_percent, sim_options.guest_percent, uint, 0444);
module_param_named(idle, sim_options.idle, bool, 0444);
module_param_named(constraints, sim_options.constraints, bool, 0444);
module_param_named(offcore, sim_options.offcore, bool, 0444);
module_param_named(tsc, sim_options.tsc, bool, 0444);
module_param_named(fractions, sim_options.fractions, bool, 0444);

static char *pmus = "cpu_core:0-1:4000:2000:4;cpu_atom:2-3:2000:500:3", *uncore = "0";
module_param(pmus, charp, 0444);
module_param(uncore, charp, 0444);

static bool amd, cstate, watchdog;
module_param(amd, bool, 0444);
module_param(cstate, bool, 0444);
module_param(watchdog, bool, 0444);

static struct sim_pmu sim[MAX_PMUS];
static unsigned int nr_sim;

DEFINE_PER_CPU(struct sim_speed, sim_speeds);

/* The spec is NAME:CPUS:MHZ:MILLI_IPC:COUNTERS. With the name before it, it adds to that PMU. */
static int __init add_core(char *spec)
{
	struct sim_pmu *p = &sim[nr_sim];
	char *name = strsep(&spec, ":"), *cpus = strsep(&spec, ":");
	struct sim_speed speed;
	int cpu;

	if (!spec || cpulist_parse(cpus, &p->cpus) ||
	    sscanf(spec, "%u:%u:%u", &speed.mhz, &speed.milli_ipc, &p->counters) != 3 ||
	    p->counters > MAX_GENERAL_COUNTERS)
		return -EINVAL;
	for_each_cpu(cpu, &p->cpus)
		per_cpu(sim_speeds, cpu) = speed;
	if (nr_sim && !strcmp(name, p[-1].pmu.name)) {
		cpumask_or(&p[-1].cpus, &p[-1].cpus, &p->cpus);
		return 0;
	}
	if (nr_sim == (amd ? 1 : MAX_CORE_PMUS))
		return -EINVAL;
	sim_options.hybrid = nr_sim;
	p->kind = amd ? AMD : nr_sim ? SMALL : BIG;
	nr_sim++;
	return sim_pmu_register(p, name);
}

static int __init add_cores(void)
{
	char *rest = kstrdup(pmus, GFP_KERNEL), *spec;
	int err = rest ? 0 : -ENOMEM;

	while (!err && (spec = strsep(&rest, ";")))
		err = add_core(spec);
	return err;
}

static int __init add_uncore(enum kind kind, const char *name, const char *standins)
{
	struct sim_pmu *p = &sim[nr_sim++];

	p->kind = kind;
	/* The counters of each core run freely, so many events can read them at once. */
	p->counters = kind >= CSTATE_CORE ? MAX_GENERAL_COUNTERS : 4;
	if (cpulist_parse(standins, &p->cpus))
		return -EINVAL;
	return sim_pmu_register(p, name) ?: sim_standins_track(p);
}

static int __init add_uncores(void)
{
	int err = 0;

	if (!amd) {
		err = add_uncore(IMC, "uncore_imc_0", uncore);
		err = err ?: add_uncore(IMC, "uncore_imc_1", uncore);
	}
	err = err ?: add_uncore(POWER, "power", uncore);
	if (amd)
		return err ?: add_uncore(POWER_CORE, "power_core", "");
	if (cstate)
		return err ?: add_uncore(CSTATE_CORE, "cstate_core", "");
	return err;
}

static int __init simpmu_init(void)
{
	int err = sim_options.guest_percent > 100 ? -EINVAL : 0;

	err = err ?: sim_clock_init();
	err = err ?: sim_work_init();
	err = err ?: sim_stats_init();
	err = err ?: sim_standins_init();
	err = err ?: add_cores();
	if (watchdog)
		err = err ?: sim_watchdog_init(sim, nr_sim);
	return err ?: add_uncores();
}
module_init(simpmu_init);

MODULE_DESCRIPTION("Simulated hybrid PMUs for hstat's tests");
MODULE_LICENSE("Dual BSD/GPL");
