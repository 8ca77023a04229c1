// SPDX-License-Identifier: BSD-2-Clause
/* Which design each core type is, which is the bigger, and what users may call it. */
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>

#include "pmu/machine/sysfs.h"
#include "util/file.h"

/* Intel's core PMUs, smallest first. */
static const char *const intel_pmus[] = { "cpu_lowpower", "cpu_atom", "cpu_core" };

/* Family 6. */
static const struct intel_chip {
	uint8_t models[6];
	const char *cores[ARRAY_SIZE(intel_pmus)];
} intel_chips[] = {
	{ { 0x3c, 0x3f, 0x45, 0x46 }, { NULL, NULL, "Haswell" } },
	{ { 0x3d, 0x47, 0x4f, 0x56 }, { NULL, NULL, "Broadwell" } },
	{ { 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6 }, { NULL, NULL, "Skylake" } },
	{ { 0x55 }, { NULL, NULL, "Skylake" } },
	{ { 0x6a, 0x6c, 0x7d, 0x7e }, { NULL, NULL, "Sunny Cove" } },
	{ { 0x8c, 0x8d }, { NULL, NULL, "Willow Cove" } },
	{ { 0xa7 }, { NULL, NULL, "Cypress Cove" } },
	{ { 0x86, 0x96, 0x9c }, { NULL, "Tremont" } },
	{ { 0x8f }, { NULL, NULL, "Golden Cove" } },
	{ { 0x97, 0x9a }, { NULL, "Gracemont", "Golden Cove" } },
	{ { 0xbe }, { NULL, "Gracemont" } },
	{ { 0xcf }, { NULL, NULL, "Raptor Cove" } },
	{ { 0xb7, 0xba, 0xbf }, { NULL, "Gracemont", "Raptor Cove" } },
	{ { 0xad, 0xae }, { NULL, NULL, "Redwood Cove" } },
	{ { 0xaa, 0xac, 0xb5 }, { NULL, "Crestmont", "Redwood Cove" } },
	{ { 0xaf, 0xb6 }, { NULL, "Crestmont" } },
	{ { 0xbd, 0xc6 }, { NULL, "Skymont", "Lion Cove" } },
	{ { 0xc5 }, { "Crestmont", "Skymont", "Lion Cove" } },
};

/* The first row that matches wins. */
static const struct amd_chip {
	unsigned int family, first_model, last_model;
	const char *core;
} amd_chips[] = {
	{ 0x17, 0x00, 0x2f, "Zen" },   { 0x17, 0x50, 0x5f, "Zen" },   { 0x17, 0x30, 0xaf, "Zen 2" },
	{ 0x19, 0x10, 0x1f, "Zen 4" }, { 0x19, 0x00, 0x5f, "Zen 3" }, { 0x19, 0x60, 0xaf, "Zen 4" },
	{ 0x1a, 0x00, 0x4f, "Zen 5" }, { 0x1a, 0x60, 0x7f, "Zen 5" },
};

enum {
	BY_ARM = 0x41,
	BY_APPLE = 0x61
};

static const struct arm_core {
	uint8_t implementer;
	uint16_t parts[3];
	const char *name;
	int size;
} arm_cores[] = {
	{ BY_ARM, { 0xd04 }, "Cortex-A35", 1 },
	{ BY_ARM, { 0xd03 }, "Cortex-A53", 2 },
	{ BY_ARM, { 0xd05 }, "Cortex-A55", 2 },
	{ BY_ARM, { 0xd46 }, "Cortex-A510", 2 },
	{ BY_ARM, { 0xd80 }, "Cortex-A520", 2 },
	{ BY_ARM, { 0xd07 }, "Cortex-A57", 3 },
	{ BY_ARM, { 0xd08 }, "Cortex-A72", 3 },
	{ BY_ARM, { 0xd09 }, "Cortex-A73", 3 },
	{ BY_ARM, { 0xd0a }, "Cortex-A75", 3 },
	{ BY_ARM, { 0xd0b }, "Cortex-A76", 3 },
	{ BY_ARM, { 0xd0d }, "Cortex-A77", 3 },
	{ BY_ARM, { 0xd41 }, "Cortex-A78", 4 },
	{ BY_ARM, { 0xd47 }, "Cortex-A710", 4 },
	{ BY_ARM, { 0xd4d }, "Cortex-A715", 5 },
	{ BY_ARM, { 0xd81 }, "Cortex-A720", 5 },
	{ BY_ARM, { 0xd87 }, "Cortex-A725", 5 },
	{ BY_ARM, { 0xd44 }, "Cortex-X1", 6 },
	{ BY_ARM, { 0xd48 }, "Cortex-X2", 6 },
	{ BY_ARM, { 0xd4e }, "Cortex-X3", 6 },
	{ BY_ARM, { 0xd82 }, "Cortex-X4", 6 },
	{ BY_ARM, { 0xd85 }, "Cortex-X925", 7 },
	{ BY_ARM, { 0xd0c }, "Neoverse N1", 3 },
	{ BY_ARM, { 0xd49 }, "Neoverse N2", 4 },
	{ BY_ARM, { 0xd8e }, "Neoverse N3", 5 },
	{ BY_ARM, { 0xd40 }, "Neoverse V1", 6 },
	{ BY_ARM, { 0xd4f }, "Neoverse V2", 6 },
	{ BY_ARM, { 0xd84 }, "Neoverse V3", 6 },
	{ BY_APPLE, { 0x022, 0x024, 0x028 }, "Icestorm", 1 },
	{ BY_APPLE, { 0x023, 0x025, 0x029 }, "Firestorm", 2 },
	{ BY_APPLE, { 0x032, 0x034, 0x038 }, "Blizzard", 1 },
	{ BY_APPLE, { 0x033, 0x035, 0x039 }, "Avalanche", 2 },
};

/* The PMU's place in intel_pmus, from 1; 0 for any other name. */
static int intel_size(const struct pmu *core)
{
	for (size_t i = 0; core && i < ARRAY_SIZE(intel_pmus); i++)
		if (str_equal(core->name, intel_pmus[i]))
			return i + 1;
	return 0;
}

static void name_intel(const struct machine *machine, const struct pmu *core,
		       struct core_model *model)
{
	model->size = intel_size(core);
	if (model->family != 6 || !model->model || model->model > UINT8_MAX)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(intel_chips); i++) {
		const struct intel_chip *chip = &intel_chips[i];

		if (!memchr(chip->models, model->model, sizeof(chip->models)))
			continue;
		if (model->size)
			model->name = chip->cores[model->size - 1];
		/* An old kernel gives a hybrid chip one PMU, and that is of no one design. */
		else if (!machine_is_hybrid(machine) && !(chip->cores[1] && chip->cores[2]))
			model->name = chip->cores[2] ?: chip->cores[1];
	}
}

static const char *amd_name(const struct core_model *model)
{
	for (size_t i = 0; i < ARRAY_SIZE(amd_chips); i++) {
		const struct amd_chip *chip = &amd_chips[i];

		if (chip->family == model->family && chip->first_model <= model->model &&
		    model->model <= chip->last_model)
			return chip->core;
	}
	return NULL;
}

/* Whether @words are whole words of a PMU's name: "a55" and "cortex_a55" of armv8_cortex_a55. */
static bool has_words(const char *name, const char *words)
{
	scoped_mem char *whole = str_fmt("_%s_", name);
	scoped_mem char *part = str_fmt("_%s_", words);

	return strcasestr(whole, part);
}

static bool midr_is(uint64_t midr, const struct arm_core *design)
{
	unsigned int implementer = midr >> 24 & 0xff, part = midr >> 4 & 0xfff;

	for (size_t i = 0; i < ARRAY_SIZE(design->parts) && design->parts[i]; i++)
		if (design->implementer == implementer && design->parts[i] == part)
			return true;
	return false;
}

/* "Cortex-A55" as the kernel joins it in a PMU's name. The caller frees it. */
static char *as_words(const char *name)
{
	char *words = str_dup(name);

	for (char *gap = words; (gap = strpbrk(gap, " -"));)
		*gap = '_';
	return words;
}

static bool pmu_is(const struct pmu *core, const struct arm_core *design)
{
	scoped_mem char *words = as_words(design->name);

	return core && has_words(core->name, words);
}

/* A PMU that is named after a design is believed: it may be offline, or a licensee's variant. */
static void name_arm(const struct pmu *core, struct core_model *model)
{
	for (size_t i = 0; i < ARRAY_SIZE(arm_cores); i++) {
		const struct arm_core *design = &arm_cores[i];

		if (pmu_is(core, design) || (!model->name && midr_is(model->midr, design))) {
			model->name = design->name;
			model->size = design->size;
		}
	}
}

/* The four hexadecimal digits after @key in "cpu:type:x86,ven0000fam0006mod0097:feature:...". */
static unsigned int modalias_field(const char *modalias, const char *key)
{
	const char *at = strstr(modalias, key);
	scoped_mem char *digits = at ? str_ndup(at + strlen(key), 4) : NULL;
	uint64_t value;

	return digits && str_to_u64(digits, 16, &value) ? value : UINT_MAX;
}

static struct cpu first_cpu(const struct machine *machine, const struct pmu *core)
{
	return cpuset_first(core ? core->cpus : machine->online);
}

struct core_model machine_core_model(const struct machine *machine, const struct pmu *core)
{
	enum {
		X86_VENDOR_INTEL = 0,
		X86_VENDOR_AMD = 2
	};
	scoped_mem char *modalias = file_value(CPU_DIR "/modalias", machine->sysfs);
	scoped_mem char *midr = NULL;
	struct core_model model = {};

	if (modalias && str_after(modalias, "cpu:type:x86,")) {
		model.family = modalias_field(modalias, "fam");
		model.model = modalias_field(modalias, "mod");
		if (modalias_field(modalias, "ven") == X86_VENDOR_INTEL) {
			model.vendor = VENDOR_INTEL;
			name_intel(machine, core, &model);
		} else if (modalias_field(modalias, "ven") == X86_VENDOR_AMD) {
			model.vendor = VENDOR_AMD;
			model.name = amd_name(&model);
		}
		return model;
	}
	midr = machine_cpu_file(machine, first_cpu(machine, core), "regs/identification/midr_el1");
	if (midr)
		str_to_u64(midr, 16, &model.midr);
	name_arm(core, &model);
	if (model.midr || model.name)
		model.vendor = VENDOR_ARM;
	return model;
}

int machine_stepping(const struct machine *machine)
{
	scoped_mem char *text = machine_cpuinfo(machine, "stepping");
	int stepping;

	return text && str_to_int(text, 0, 15, &stepping) ? stepping : -1;
}

/* The scheduler's rating, 1024 for the fastest; 0 if it gives none. */
static int capacity(const struct machine *machine, const struct pmu *core)
{
	return sysfs_cpu_number(machine, first_cpu(machine, core), "cpu_capacity", 0);
}

/* Negative if @a is the smaller core. The first sign of size on which they differ decides. */
static int compare_size(const struct machine *machine, const struct pmu *a, const struct pmu *b)
{
	const int signs[][2] = {
		{ intel_size(a), intel_size(b) },
		{ capacity(machine, a), capacity(machine, b) },
		{ machine_core_model(machine, a).size, machine_core_model(machine, b).size },
		/* x86 gives the raw type to its biggest core. */
		{ 1 + (a->type == PERF_TYPE_RAW), 1 + (b->type == PERF_TYPE_RAW) },
		{ sysfs_cpu_number(machine, first_cpu(machine, a), "cpufreq/cpuinfo_max_freq", 0),
		  sysfs_cpu_number(machine, first_cpu(machine, b), "cpufreq/cpuinfo_max_freq", 0) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (signs[i][0] && signs[i][1] && signs[i][0] != signs[i][1])
			return signs[i][0] < signs[i][1] ? -1 : 1;
	return 0;
}

/* The biggest core type if @direction is 1, the smallest if -1; NULL if nothing sets one apart. */
static const struct pmu *extreme_core(const struct machine *machine, int direction)
{
	vec_for_each(core, &machine->cores) {
		size_t beaten = 0;

		vec_for_each(other, &machine->cores)
			beaten += compare_size(machine, *core, *other) == direction;
		if (beaten && beaten == machine->cores.n - 1)
			return *core;
	}
	return NULL;
}

/* Whether @name is some words of an Arm design's name, or that of a PMU that is named after it. */
static bool names_design(const char *name, const char *design)
{
	scoped_mem char *words = as_words(name), *own = as_words(design);
	scoped_mem char *v8 = str_fmt("armv8_%s", own), *v9 = str_fmt("armv9_%s", own);

	return has_words(own, words) || !strcasecmp(name, v8) || !strcasecmp(name, v9);
}

/* With ACPI an Arm PMU's name says nothing of its core, so the design is asked too. */
static bool answers_to(const struct machine *machine, const struct pmu *core, const char *name)
{
	struct core_model model;

	if (has_words(core->name, name))
		return true;
	model = machine_core_model(machine, core);
	return model.vendor == VENDOR_ARM && model.name && names_design(name, model.name);
}

static const struct pmu *named_core(const struct machine *machine, const char *name)
{
	const struct pmu *found = NULL;
	size_t matches = 0;

	if (!strcasecmp(name, "big"))
		return extreme_core(machine, 1);
	if (!strcasecmp(name, "little"))
		return extreme_core(machine, -1);
	vec_for_each(core, &machine->cores) {
		if (!strcasecmp((*core)->name, name))
			return *core;
		if (answers_to(machine, *core, name)) {
			found = *core;
			matches++;
		}
	}
	return matches == 1 ? found : NULL;
}

/* The caller frees it. */
static char *core_names(const struct machine *machine)
{
	scoped(strings) struct strings names = {};

	vec_for_each(core, &machine->cores)
		strings_addf(&names, "%s", (*core)->name);
	return strings_join(&names, ", ");
}

struct error *machine_core_type(const struct machine *machine, const char *name,
				const struct pmu **ret)
{
	const struct pmu *core = named_core(machine, name);
	scoped_mem char *shown = NULL, *choices = NULL;

	if (core) {
		*ret = core;
		return NULL;
	}
	shown = str_excerpt(name);
	if (!machine->cores.n)
		return error_new(ENOENT,
				 "the kernel shows no core PMU, as in most virtual machines",
				 "this machine has no core type '%s'", shown);
	choices = core_names(machine);
	return error_hint(error_new(ENOENT, NULL, "this machine has no core type '%s'", shown),
			  machine_is_hybrid(machine) ? "choose one of %s" : "its only one is %s",
			  choices);
}

/* The kernel's names for core PMUs, but for those that intel_pmus and arm_cores imply. */
static const char *const other_pmus[] = {
	"apple_avalanche_pmu",	  "apple_blizzard_pmu",	 "apple_firestorm_pmu",
	"apple_icestorm_pmu",	  "armv8_brcm_vulcan",	 "armv8_c1_nano",
	"armv8_c1_premium",	  "armv8_c1_pro",	 "armv8_c1_ultra",
	"armv8_cavium_thunder",	  "armv8_cortex_a34",	 "armv8_cortex_a65",
	"armv8_neoverse_e1",	  "armv8_neoverse_v3ae", "armv8_nvidia_carmel",
	"armv8_nvidia_denver",	  "armv8_pmuv3",	 "armv8_rainier",
	"armv8_samsung_mongoose", "armv9_cortex_a320",	 "armv9_cortex_a520ae",
	"armv9_cortex_a720ae",
};

static bool some_machine_has(const char *name)
{
	const char *instance = str_after(name, "armv8_pmuv3_") ?: str_after(name, "pmuv3_");
	int number;

	if (instance)
		return str_to_int(instance, 0, INT_MAX, &number);
	for (size_t i = 0; i < ARRAY_SIZE(intel_pmus); i++)
		if (has_words(intel_pmus[i], name))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(other_pmus); i++)
		if (has_words(other_pmus[i], name))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(arm_cores); i++)
		if (names_design(name, arm_cores[i].name))
			return true;
	return false;
}

struct error *machine_check_core_type(const struct machine *machine, const char *name)
{
	bool by_size = !strcasecmp(name, "big") || !strcasecmp(name, "little");
	scoped_mem char *shown = str_excerpt(name), *choices = core_names(machine);
	size_t matches = 0;

	/* The only core PMU of an x86 machine is "cpu", which is a word of both hybrid ones too. */
	if (named_core(machine, name) || !strcasecmp(name, "cpu") ||
	    (by_size && !machine_is_hybrid(machine)))
		return NULL;
	vec_for_each(core, &machine->cores)
		matches += answers_to(machine, *core, name);
	if (by_size || matches)
		return error_hint(
			error_new(EINVAL, NULL,
				  "'%s' does not single out one of this machine's core types",
				  shown),
			"choose one of %s", choices);
	if (some_machine_has(name))
		return NULL;
	return error_hint(error_new(ENOENT, NULL, "no known machine has a core type '%s'", shown),
			  "write big, little, or a core PMU's name such as %s",
			  machine->cores.n ? choices : "cpu_core");
}
