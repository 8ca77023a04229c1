// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/constant.h"

#include <math.h>

#include "util/lookup.h"

static double count_places(const struct machine *machine, enum topo_level level)
{
	scoped(lookup) struct lookup seen = {};
	size_t count = 0;

	cpuset_for_each(cpu, machine->online) {
		struct topo_id place = machine_topo_id(machine, cpu, level, 0);

		count += lookup_add(&seen, &place, sizeof(place), count) == count;
	}
	return count;
}

static double num_cpus(const struct machine *machine, const struct pmu *core)
{
	return cpuset_count(machine->online);
}

static double num_cores(const struct machine *machine, const struct pmu *core)
{
	return count_places(machine, TOPO_CORE);
}

static double num_packages(const struct machine *machine, const struct pmu *core)
{
	return count_places(machine, TOPO_SOCKET);
}

static double num_dies(const struct machine *machine, const struct pmu *core)
{
	return count_places(machine, TOPO_DIE);
}

/* The firmware has this table only if there is persistent memory. */
static double has_pmem(const struct machine *machine, const struct pmu *core)
{
	scoped_mem char *path = str_fmt("%s/firmware/acpi/tables/NFIT", machine->sysfs);

	return !access(path, F_OK);
}

static double pmu_cpus(const struct machine *machine, const struct pmu *core)
{
	return cpuset_count(core ? core->cpus : machine->online);
}

static double threads_per_core(const struct machine *machine, const struct pmu *core)
{
	return machine_threads_per_core(machine, core);
}

static double smt_on(const struct machine *machine, const struct pmu *core)
{
	return threads_per_core(machine, core) > 1;
}

static double slots(const struct machine *machine, const struct pmu *core)
{
	if (!core)
		return NAN;

	const struct core_design *design = machine_core_model(machine, core).design;
	scoped_mem char *caps = machine_pmu_file(machine, core, "caps/slots");
	uint64_t count;

	if (caps && str_to_u64(caps, 16, &count) && count)
		return count;
	return design && design->slots ? (double)design->slots : NAN;
}

static double tsc_hz(const struct machine *machine, const struct pmu *core)
{
	double hz = machine_tsc_hz(machine);

	return hz > 0 ? hz : NAN;
}

/* On x86, reference cycles go at the rate of the time stamp counter. AMD has them since Zen 4. */
static double ref_cycles_hz(const struct machine *machine, const struct pmu *core)
{
	scoped_mem char *event = machine->cores.n ? machine_pmu_file(machine, machine->cores.at[0],
								     "events/ref-cycles") :
						    NULL;

	return event ? tsc_hz(machine, core) : NAN;
}

const struct constant machine_constants[NR_CONSTANTS] = {
	{ "num_cpus", false, num_cpus },
	{ "num_cores", false, num_cores },
	{ "num_packages", false, num_packages },
	{ "num_dies", false, num_dies },
	{ "has_pmem", false, has_pmem },
	{ "system_tsc_freq", false, tsc_hz },
	{ "ref_cycles_freq", false, ref_cycles_hz },
	{ "pmu_cpus", true, pmu_cpus },
	{ "threads_per_core", true, threads_per_core },
	{ "smt_on", true, smt_on },
	{ "slots", true, slots },
};

const struct constant *constant_find(const char *name)
{
	for (size_t i = 0; i < NR_CONSTANTS; i++)
		if (!strcasecmp(name, machine_constants[i].name))
			return &machine_constants[i];
	return NULL;
}
