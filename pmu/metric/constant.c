// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/constant.h"

#include <math.h>

#include "util/lookup.h"

static const struct named_design {
	const char *name;
	enum topdown_family topdown;
	int slots; /* for each cycle, or 0 if sysfs says */
} named_designs[] = {
	{ "Sunny Cove", TOPDOWN_SUNNY_COVE, 5 },
	{ "Willow Cove", TOPDOWN_SUNNY_COVE, 5 },
	{ "Cypress Cove", TOPDOWN_SUNNY_COVE, 5 },
	{ "Golden Cove", TOPDOWN_GOLDEN_COVE, 6 },
	{ "Raptor Cove", TOPDOWN_GOLDEN_COVE, 6 },
	{ "Redwood Cove", TOPDOWN_GOLDEN_COVE, 6 },
	{ "Lion Cove", TOPDOWN_OTHER_COVE, 8 },
	{ "Gracemont", TOPDOWN_GRACEMONT, 5 },
	{ "Crestmont", TOPDOWN_CRESTMONT, 6 },
	{ "Skymont", TOPDOWN_SKYMONT, 8 },
	{ "Zen 4", TOPDOWN_ZEN4, 6 },
	{ "Zen 5", TOPDOWN_ZEN5, 8 },
	{ "Neoverse V1", TOPDOWN_NEOVERSE_V1, 0 },
	{ "Neoverse N2", TOPDOWN_NEOVERSE_N2, 0 },
	{ "Neoverse V2", TOPDOWN_NEOVERSE_N2, 0 },
};

#define MIDR_VERSION 0x00f0000f /* variant and revision */

static const struct named_design *named_design(const struct core_model *model)
{
	for (size_t i = 0; i < ARRAY_SIZE(named_designs); i++)
		if (str_equal(model->name, named_designs[i].name))
			return &named_designs[i];
	return NULL;
}

enum topdown_family design_of(const struct machine *machine, const struct pmu *core)
{
	struct core_model model = machine_core_model(machine, core);
	const struct named_design *named = named_design(&model);
	scoped_mem char *slots = machine_pmu_file(machine, core, "events/slots");

	if (str_equal(model.name, "Neoverse N2") && (model.midr & MIDR_VERSION) < 3)
		return TOPDOWN_NEOVERSE_N2_EARLY;
	if (named)
		return named->topdown;
	if (model.vendor == VENDOR_ARM)
		return TOPDOWN_OTHER_ARM;
	return slots ? TOPDOWN_OTHER_COVE : TOPDOWN_OTHER;
}

static double count_places(const struct machine *machine, enum level level)
{
	scoped(lookup) struct lookup seen = {};
	size_t count = 0;

	cpuset_for_each(cpu, machine->online) {
		struct place place = machine_place(machine, cpu, level, 0);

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
	return count_places(machine, LEVEL_CORE);
}

static double num_packages(const struct machine *machine, const struct pmu *core)
{
	return count_places(machine, LEVEL_SOCKET);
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

	struct core_model model = machine_core_model(machine, core);
	const struct named_design *named = named_design(&model);
	scoped_mem char *caps = machine_pmu_file(machine, core, "caps/slots");
	uint64_t count;

	if (caps && str_to_u64(caps, 16, &count) && count)
		return count;
	return named && named->slots ? (double)named->slots : NAN;
}

static double tsc_hz(const struct machine *machine, const struct pmu *core)
{
	double hz = machine_tsc_hz(machine);

	return hz > 0 ? hz : NAN;
}

const struct constant machine_constants[NR_CONSTANTS] = {
	{ "num_cpus", false, num_cpus },
	{ "num_cores", false, num_cores },
	{ "num_packages", false, num_packages },
	{ "system_tsc_freq", false, tsc_hz },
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
