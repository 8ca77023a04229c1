// SPDX-License-Identifier: BSD-2-Clause
/*
 * Which stand-in CPU of an uncore PMU counts for a given CPU. Most drivers do not say how far a
 * stand-in reaches, so it is taken from the narrowest unit around the CPU that holds one.
 */
#include "pmu/machine/sysfs.h"

/* The files that list the CPUs of each unit around a CPU, narrowest first. */
static const char *const unit_files[] = {
	"topology/thread_siblings_list", /* cstate_core, power_core */
	"topology/cluster_cpus_list",	 /* cstate_module */
	"cache/index3/shared_cpu_list",	 /* amd_l3 */
	"topology/die_cpus_list",	 /* Intel's uncore and RAPL */
	"topology/package_cpus_list",
};

/* A stand-in is normally the first CPU of what it counts for. */
static struct cpu nearest_below(const struct cpuset *stand_ins, struct cpu cpu)
{
	struct cpu nearest = cpuset_first(stand_ins);

	cpuset_for_each(each, stand_ins)
		if (each.nr <= cpu.nr)
			nearest = each;
	return nearest;
}

/* Add the stand-in of @cpu to @chosen. Add the CPUs that need no further search to @covered. */
static void choose_for(const struct machine *machine, const struct pmu *pmu, struct cpu cpu,
		       struct cpuset *chosen, struct cpuset *covered)
{
	for (size_t i = 0; i < ARRAY_SIZE(unit_files); i++) {
		scoped(cpuset) struct cpuset *unit = sysfs_cpu_peers(machine, cpu, unit_files[i]);
		scoped(cpuset) struct cpuset *held = cpuset_and(unit, pmu->cpus);
		int count = cpuset_count(held);

		if (count <= 1)
			cpuset_add_all(covered, unit);
		if (count) {
			cpuset_add(chosen, nearest_below(held, cpu));
			return;
		}
	}
}

/* Arm's DSU and some other drivers list the CPUs that their one stand-in counts for. */
static struct cpuset *associated_cpus(const struct machine *machine, const struct pmu *pmu)
{
	scoped_mem char *list = machine_pmu_file(machine, pmu, "associated_cpus");
	struct cpuset *cpus = NULL;

	if (list && *list)
		error_free(cpuset_parse(list, &cpus));
	return cpus;
}

struct cpuset *machine_stand_ins(const struct machine *machine, const struct pmu *pmu,
				 const struct cpuset *cpus)
{
	struct cpuset *chosen = cpuset_and(pmu->cpus, cpus);
	scoped(cpuset) struct cpuset *associated = NULL, *covered = NULL;

	if (cpuset_equal(chosen, pmu->cpus))
		return chosen;
	associated = associated_cpus(machine, pmu);
	if (associated) {
		scoped(cpuset) struct cpuset *wanted = cpuset_and(associated, cpus);

		if (cpuset_count(wanted))
			cpuset_add_all(chosen, pmu->cpus);
		return chosen;
	}
	covered = cpuset_copy(chosen);
	cpuset_for_each(cpu, cpus)
		if (!cpuset_has(covered, cpu))
			choose_for(machine, pmu, cpu, chosen, covered);
	return chosen;
}
