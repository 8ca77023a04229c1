// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/library.h"

#include "pmu/event/vendor.h"
#include "pmu/machine/core_choice.h"
#include "pmu/metric/file.h"
#include "pmu/metric/kernel.h"

static enum topdown_family topdown_family_of(const struct machine *machine, const struct pmu *core)
{
	struct core_model model = machine_core_model(machine, core);
	const struct core_design *design = model.design;
	scoped_mem char *slots = machine_pmu_file(machine, core, "events/slots");

	if (design && design->early.topdown && machine_is_early(machine, &model))
		return design->early.topdown;
	if (design && design->topdown)
		return design->topdown;
	if (model.vendor == VENDOR_ARM)
		return TOPDOWN_OTHER_ARM;
	if (slots)
		return TOPDOWN_OTHER_COVE;

	scoped_mem char *backend = machine_pmu_file(machine, core, "events/topdown-be-bound");

	return backend && !design ? TOPDOWN_OTHER_MONT : TOPDOWN_OTHER;
}

void library_open(struct library *library)
{
	const struct definition *const tables[] = { general_definitions, topdown_definitions,
						    utilization_definitions };

	if (library->builtin.n)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct definition *def = tables[i]; def->name; def++)
			metric_table_add(&library->builtin, def);
	vec_for_each(pmu, &library->machine->cores) {
		struct library_core *core = vec_add(&library->cores);

		core->pmu = *pmu;
		core->design = machine_core_model(library->machine, *pmu).name;
		core->unit = pmu_events_unit(library->machine, *pmu);
		core->topdown = topdown_family_of(library->machine, *pmu);
	}
}

void library_deinit(struct library *library)
{
	vec_for_each(core, &library->cores)
		metric_table_deinit(&core->vendor);
	vec_deinit(&library->cores);
	metric_table_deinit(&library->builtin);
	metric_table_deinit(&library->user);
}

struct error *library_read_vendor(struct library *library, struct library_core *core)
{
	scoped(vendor_metrics) struct vendor_metrics found = {};

	if (core->vendor_read || !core->pmu)
		return NULL;
	TRY(vendor_metrics(catalog_vendor_data(library->catalog), core->pmu, &found));
	if (found.intel_file)
		TRY(metric_file_read(found.intel_file, core->pmu->name, &core->vendor));
	vec_for_each(entry, &found.entries)
		TRY(kernel_metric_add((*entry)->json, (*entry)->file, &core->vendor));
	core->vendor_read = true;
	return NULL;
}

const struct definition *library_find(const struct library *library, const char *name,
				      bool with_vendor)
{
	const struct definition *def = metric_table_find(&library->user, name) ?:
					       metric_table_find(&library->builtin, name);

	for (size_t i = 0; with_vendor && !def && i < library->cores.n; i++)
		def = metric_table_find(&library->cores.at[i].vendor, name);
	return def && !definition_is_helper(def) ? def : NULL;
}

bool library_divides(const struct library *library, const struct library_core *core,
		     const struct definition *def)
{
	scoped(core_choice) struct core_choice choice = {};

	/* Intel's files are for "big", which they mean as a PMU. */
	if (!def->pmu || def->author != AUTHOR_USER || !core->pmu)
		return false;
	error_free(core_choice_add(&choice, library->machine, def->pmu));
	return core_choice_touches(&choice, core->pmu) &&
	       !core_choice_covers(&choice, library->machine, core->pmu);
}

bool library_applies(const struct library *library, const struct library_core *core,
		     const struct definition *def)
{
	scoped(core_choice) struct core_choice choice = {};

	if (def->core_unit)
		return str_equal(def->core_unit, core->unit);
	if (!def->pmu)
		return !def->families || (def->families & core->topdown);
	if (!core->pmu)
		return false;
	/* The only PMU of a machine is its biggest. */
	if (!strcasecmp(def->pmu, "big") && !machine_is_hybrid(library->machine) &&
	    !library_divides(library, core, def))
		return true;
	error_free(core_choice_add(&choice, library->machine, def->pmu));
	return core_choice_covers(&choice, library->machine, core->pmu) ||
	       core_choice_has(&choice, core->type);
}

double library_constant(const struct library *library, struct library_core *core,
			const struct constant *constant)
{
	size_t i = constant - machine_constants;

	if (!core->constant_read[i])
		core->constants[i] = constant->read(library->machine, core->pmu);
	core->constant_read[i] = true;
	return core->constants[i];
}
