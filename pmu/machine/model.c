// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/machine/model.h"

#include <limits.h>

#include "pmu/machine/sysfs.h"
#include "util/file.h"

enum intel_role pmu_intel_role(const struct pmu *core)
{
	for (int role = 0; core && role < NR_INTEL_ROLES; role++)
		if (str_equal(core->name, intel_roles[role].pmu))
			return role;
	return INTEL_NO_ROLE;
}

bool name_has_words(const char *name, const char *words)
{
	scoped_mem char *whole = str_fmt("_%s_", name);
	scoped_mem char *part = str_fmt("_%s_", words);

	return strcasestr(whole, part);
}

const char *design_without_brand(const char *name)
{
	static const char *const brands[] = { "Cortex-", "Neoverse ", "Kryo " };

	for (size_t i = 0; i < ARRAY_SIZE(brands); i++)
		if (str_after(name, brands[i]))
			return str_after(name, brands[i]);
	return name;
}

static bool has_model(const struct core_design *design, unsigned int family, unsigned int model)
{
	if (design->family != family)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(design->models) && design->models[i]; i++)
		if (design->models[i] == model)
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(design->model_ranges) && design->model_ranges[i].last;
	     i++)
		if (design->model_ranges[i].first <= model && model <= design->model_ranges[i].last)
			return true;
	return false;
}

static const struct core_design *x86_design(const struct machine *machine, enum intel_role role,
					    const struct core_model *model)
{
	const struct core_design *found = NULL;

	if (model->vendor == VENDOR_INTEL && !role && machine_is_hybrid(machine))
		return NULL;
	for (const struct core_design *design = core_designs; design->vendor; design++) {
		if (design->vendor != model->vendor || (role && design->role != role) ||
		    !has_model(design, model->family, model->model))
			continue;
		/* An old kernel gives a hybrid chip a single PMU, which has no one design. */
		if (found)
			return NULL;
		found = design;
	}
	return found;
}

/* The PMU's name outranks the MIDR, which an offline CPU lacks and a licensee may have changed. */
static const struct core_design *arm_design(const struct pmu *core, uint64_t midr)
{
	const struct core_design *found = NULL;

	for (const struct core_design *design = core_designs; design->vendor; design++) {
		if (design->vendor != VENDOR_ARM)
			continue;
		if (core && name_has_words(core->name, design->arm_id))
			return design;
		if (has_model(design, midr_implementer(midr), midr_part(midr)))
			found = design;
	}
	return found;
}

/* The four hexadecimal digits after @key in "cpu:type:x86,ven0000fam0006mod0097:feature:...". */
static unsigned int modalias_field(const char *modalias, const char *key)
{
	const char *at = strstr(modalias, key);
	scoped_mem char *digits = at ? str_ndup(at + strlen(key), 4) : NULL;
	uint64_t value;

	return digits && str_to_u64(digits, 16, &value) ? value : UINT_MAX;
}

uint64_t cpu_midr(const struct machine *machine, struct cpu cpu)
{
	scoped_mem char *text = machine_cpu_file(machine, cpu, "regs/identification/midr_el1");
	uint64_t midr;

	return text && str_to_u64(text, 16, &midr) ? midr : 0;
}

struct core_model cpu_model(const struct machine *machine, const struct pmu *core, struct cpu cpu,
			    enum intel_role role)
{
	enum {
		X86_VENDOR_INTEL = 0,
		X86_VENDOR_AMD = 2
	};
	scoped_mem char *modalias = file_value(CPU_DIR "/modalias", machine->sysfs);
	struct core_model model = {};

	if (modalias && str_after(modalias, "cpu:type:x86,")) {
		model.family = modalias_field(modalias, "fam");
		model.model = modalias_field(modalias, "mod");
		if (modalias_field(modalias, "ven") == X86_VENDOR_INTEL)
			model.vendor = VENDOR_INTEL;
		else if (modalias_field(modalias, "ven") == X86_VENDOR_AMD)
			model.vendor = VENDOR_AMD;
		role = model.vendor == VENDOR_INTEL ? role ?: pmu_intel_role(core) : INTEL_NO_ROLE;
		model.design = x86_design(machine, role, &model);
	} else {
		model.midr = cpu_midr(machine, cpu);
		model.design = arm_design(core, model.midr);
		if (model.midr || model.design)
			model.vendor = VENDOR_ARM;
	}
	model.name = model.design ? model.design->name : NULL;
	return model;
}

struct core_model machine_core_model(const struct machine *machine, const struct pmu *core)
{
	struct core_model model = cpu_model(machine, core, first_cpu(machine, core), INTEL_NO_ROLE);

	vec_for_each(type, &machine->types) {
		uint32_t kind = (*type)->fastest.kind;

		if (model.midr && (*type)->pmu == core && kind &&
		    midr_part(kind) != midr_part(model.midr))
			return (struct core_model){ VENDOR_ARM };
	}
	return model;
}

int machine_stepping(const struct machine *machine)
{
	scoped_mem char *text = machine_cpuinfo(machine, "stepping");
	int stepping;

	return text && str_to_int(text, 0, 15, &stepping) ? stepping : -1;
}

bool machine_is_early(const struct machine *machine, const struct core_model *model)
{
	int before = model->design ? model->design->early.before : 0;

	if (model->vendor == VENDOR_ARM)
		return (int)(model->midr & MIDR_VERSION) < before;
	return before && machine_stepping(machine) < before;
}
