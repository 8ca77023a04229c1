// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/machine/traits.h"

#include <sys/param.h>

#include "pmu/machine/cpuid.h"
#include "pmu/machine/model.h"
#include "pmu/machine/sysfs.h"

/* Favoured cores and bins differ by less, and so do the clusters of a Snapdragon X Elite. */
#define SPEED_STEP_PERCENT 15
/* Servers have hundreds of CPUs, so beyond this many only the first and the last are compared. */
#define FEW_CPUS 32

#define AMD_TOPOLOGY_LEAF 0x80000026
#define AMD_HETEROGENEOUS (1U << 30) /* in its EAX */
#define INTEL_FEATURES_LEAF 7
#define INTEL_HYBRID (1U << 15) /* in its EDX */
#define INTEL_TYPE_LEAF 0x1a

/* The kinds of core_traits on x86. KIND_UNKNOWN is a CPU that a cpuset keeps us from. */
enum {
	KIND_UNKNOWN = 0,
	KIND_AMD_CLASSIC = 1,
	KIND_AMD_DENSE = 2,
	KIND_AMD_LOW_POWER = 3,
	KIND_INTEL_ATOM = 0x20,
	KIND_INTEL_CORE = 0x40,
	KIND_WITH_LEVEL_3 = 1,
	KIND_WITHOUT_LEVEL_3 = 2,
};

static int compare_step(int64_t a, int64_t b)
{
	if (!a || !b || MAX(a, b) * 100 < MIN(a, b) * (100 + SPEED_STEP_PERCENT))
		return 0;
	return ORDER(a, b);
}

/* Where the firmware rates no CPU, the kernel gives them all the same capacity. */
int traits_compare_speed(const struct core_traits *a, const struct core_traits *b)
{
	if (a->capacity && b->capacity && a->capacity != b->capacity)
		return compare_step(a->capacity, b->capacity);
	return compare_step(a->khz, b->khz);
}

static struct core_traits arm_traits(const struct machine *machine, struct cpu cpu)
{
	return (struct core_traits){
		.kind = cpu_midr(machine, cpu) & MIDR_DESIGN,
		.capacity = sysfs_cpu_number(machine, cpu, "cpu_capacity", 0),
		.khz = sysfs_cpu_number(machine, cpu, "cpufreq/cpuinfo_max_freq", 0),
	};
}

static uint32_t amd_kind(struct cpuid topology)
{
	return topology.eax & AMD_HETEROGENEOUS ? KIND_AMD_CLASSIC + (topology.ebx >> 28) :
						  KIND_UNKNOWN;
}

struct core_traits traits_read(const struct machine *machine, enum core_test test, struct cpu cpu)
{
	struct core_traits traits = {};

	switch (test) {
	case TEST_NONE:
		break;
	case TEST_MIDR:
		return arm_traits(machine, cpu);
	case TEST_AMD_CPUID:
		traits.kind = amd_kind(machine_cpuid(machine, cpu, AMD_TOPOLOGY_LEAF));
		break;
	case TEST_INTEL_CPUID:
		traits.kind = machine_cpuid(machine, cpu, INTEL_TYPE_LEAF).eax >> 24;
		break;
	case TEST_LEVEL_3:
		traits.kind = sysfs_cpu_number(machine, cpu, "cache/index3/level", 0) == 3 ?
				      KIND_WITH_LEVEL_3 :
				      KIND_WITHOUT_LEVEL_3;
		break;
	}
	return traits;
}

static bool is_uniform_server(const struct machine *machine, const struct pmu *core)
{
	if (cpuset_count(core->cpus) <= FEW_CPUS)
		return false;

	struct core_traits first = arm_traits(machine, cpuset_first(core->cpus));
	struct core_traits last = arm_traits(machine, cpuset_last(core->cpus));

	return first.kind == last.kind && !traits_compare_speed(&first, &last);
}

enum core_test core_test_for(const struct machine *machine, const struct pmu *core)
{
	if (!core)
		return TEST_NONE;
	if (pmu_intel_role(core))
		return pmu_intel_role(core) == INTEL_ATOM ? TEST_LEVEL_3 : TEST_NONE;
	switch (cpu_model(machine, core, cpuset_first(core->cpus), INTEL_NO_ROLE).vendor) {
	case VENDOR_INTEL:
		return machine_cpuid(machine, ANY_CPU, INTEL_FEATURES_LEAF).edx & INTEL_HYBRID ?
			       TEST_INTEL_CPUID :
			       TEST_NONE;
	case VENDOR_AMD:
		return amd_kind(machine_cpuid(machine, ANY_CPU, AMD_TOPOLOGY_LEAF)) ?
			       TEST_AMD_CPUID :
			       TEST_NONE;
	case VENDOR_ARM:
		return is_uniform_server(machine, core) ? TEST_NONE : TEST_MIDR;
	default:
		/* An Arm PMU whose CPUs are all offline shows no MIDR yet. */
		return cpuset_count(core->cpus) ? TEST_NONE : TEST_MIDR;
	}
}

static bool any_has_level_3(const struct machine *machine, const struct pmu *core)
{
	cpuset_for_each(cpu, core->cpus)
		if (traits_read(machine, TEST_LEVEL_3, cpu).kind == KIND_WITH_LEVEL_3)
			return true;
	return false;
}

/* Where no small core has a level 3 cache, as on Lunar Lake, they are plain E-cores. */
static enum intel_role role_of(const struct machine *machine, enum core_test test,
			       const struct core_type *type)
{
	uint32_t kind = type->slowest.kind;

	if (test == TEST_INTEL_CPUID)
		return kind == KIND_INTEL_CORE ? INTEL_CORE :
		       kind == KIND_INTEL_ATOM ? INTEL_ATOM :
						 INTEL_NO_ROLE;
	if (test == TEST_LEVEL_3 && kind == KIND_WITHOUT_LEVEL_3 &&
	    any_has_level_3(machine, type->pmu))
		return INTEL_LOW_POWER;
	return pmu_intel_role(type->pmu);
}

/* "Zen 5c" gives Zen5c, "Cortex-A55" A55, and "Kryo Gold" Gold. */
static char *short_name(const char *design)
{
	char *name = str_dup(design_without_brand(design));
	size_t len = 0;

	for (const char *c = name; *c; c++)
		if (*c != ' ')
			name[len++] = *c;
	name[len] = '\0';
	return name;
}

static void describe_amd(struct core_type *type, const struct core_model *model)
{
	uint32_t kind = type->slowest.kind;
	const char *suffix = kind == KIND_AMD_CLASSIC ? "" : kind == KIND_AMD_DENSE ? "c" : " LP";
	scoped_mem char *design = str_fmt("%s%s", model->name ?: "Zen", suffix);

	type->name = short_name(design);
	type->design = model->name ? take_ptr(&design) : NULL;
	type->size = MAX(1 + KIND_AMD_LOW_POWER - (int)kind, 1);
}

static char *name_of(const struct machine *machine, const struct core_type *type,
		     const struct core_model *model, enum intel_role role)
{
	if (!type->pmu)
		return str_dup(machine->cores.n ? "other" : "cpu");
	if (role || (model->design && model->design->role))
		return str_dup(intel_roles[role ?: model->design->role].type);
	if (model->name)
		return short_name(model->name);
	if (model->midr)
		return str_fmt("part-%03x", midr_part(model->midr));
	return str_dup(machine_is_hybrid(machine) ? type->pmu->name : "main");
}

void traits_describe(const struct machine *machine, enum core_test test, struct core_type *type)
{
	enum intel_role role = role_of(machine, test, type);
	struct core_model model = cpu_model(machine, type->pmu, cpuset_first(type->cpus),
					    test == TEST_INTEL_CPUID ? role : INTEL_NO_ROLE);

	if ((test == TEST_AMD_CPUID || test == TEST_INTEL_CPUID) && !type->slowest.kind) {
		type->name = str_dup("unknown");
		return;
	}
	if (test == TEST_AMD_CPUID) {
		describe_amd(type, &model);
		return;
	}
	type->design = type->pmu || !machine->cores.n ? str_dup(model.name) : NULL;
	type->size = (int)role ?: model.design ? model.design->arm_size : 0;
	type->name = name_of(machine, type, &model, role);
}
