// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/pmu_events.h"

#include "pmu/event/kernel_map.h"
#include "pmu/event/model_folder.h"

struct folder_refs {
	VEC_FIELDS(struct model_folder *);
};

/* What the tables have for one core PMU, or for the uncore. */
struct pmu_tables {
	struct model_folder *folder; /* NULL if the mapfile has no row for it */
	const char *unit;	     /* of the entries that are for this core type alone */
	struct vendor_list events;   /* those that were asked for so far */
	bool has_all_events;
};

struct pmu_events {
	const struct machine *machine;
	char *dir;
	enum vendor vendor;
	struct folder_refs folders; /* owns them all, each once */
	struct pmu_tables *cores;   /* indexed like machine->pmus */
	struct pmu_tables uncore;
	bool has_system_folders;
};

/*
 * A hybrid model that has only one of its core types, such as a Core i5-12400, has the PMU "cpu".
 * So has a hybrid chip on a kernel that does not know it, where neither type's codes would be
 * right.
 */
const char *pmu_events_unit(const struct machine *machine, const struct pmu *core)
{
	scoped_mem char *slots = NULL;
	struct core_model model;

	if (!str_equal(core->name, "cpu"))
		return core->name;
	model = machine_core_model(machine, core);
	if (model.vendor != VENDOR_INTEL)
		return core->name;
	if (model.design)
		return intel_roles[model.design->role].pmu;
	slots = machine_pmu_file(machine, core, "events/slots");
	return slots ? intel_roles[INTEL_CORE].pmu : core->name;
}

static struct model_folder *folder_named(struct pmu_events *tables, const char *name)
{
	scoped_mem char *path = name ? str_fmt("%s/%s", tables->dir, name) : NULL;
	struct model_folder *folder;

	if (!name)
		return NULL;
	vec_for_each(known, &tables->folders)
		if (str_equal((*known)->path, path))
			return *known;
	folder = mem_new(1, struct model_folder);
	folder->root = tables->dir;
	folder->path = take_ptr(&path);
	vec_push(&tables->folders, folder);
	return folder;
}

static struct pmu_tables *tables_of(struct pmu_events *tables, const struct pmu *core)
{
	return core ? &tables->cores[core - tables->machine->pmus.at] : &tables->uncore;
}

struct error *pmu_events_new(const struct machine *machine, const char *dir, const char *mapfile,
			     struct pmu_events **ret)
{
	scoped(kernel_map) struct kernel_map map = {};
	struct pmu_events *tables;

	TRY(kernel_map_parse(mapfile, &map));
	tables = mem_new(1, struct pmu_events);
	tables->machine = machine;
	tables->dir = str_dup(dir);
	tables->vendor =
		machine_core_model(machine, machine->cores.n ? *machine->cores.at : NULL).vendor;
	tables->cores = mem_new(machine->pmus.n, struct pmu_tables);
	/* All the cores of an x86 machine have one model number. */
	tables->uncore.folder = folder_named(tables, kernel_map_find(&map, machine, NULL));
	vec_for_each(core, &machine->cores) {
		struct pmu_tables *own = &tables->cores[*core - machine->pmus.at];

		own->unit = pmu_events_unit(machine, *core);
		own->folder = tables->vendor == VENDOR_ARM ?
				      folder_named(tables, kernel_map_find(&map, machine, *core)) :
				      tables->uncore.folder;
	}
	*ret = tables;
	return NULL;
}

void pmu_events_free(struct pmu_events *tables)
{
	if (!tables)
		return;
	for (size_t i = 0; i < tables->machine->pmus.n; i++)
		vendor_list_deinit(&tables->cores[i].events);
	vendor_list_deinit(&tables->uncore.events);
	vec_for_each(folder, &tables->folders) {
		drop_model_folder(*folder);
		free(*folder);
	}
	vec_deinit(&tables->folders);
	free(tables->cores);
	free(tables->dir);
	free(tables);
}

const char *pmu_events_folder(struct pmu_events *tables, const struct pmu *core)
{
	const struct model_folder *folder = tables_of(tables, core)->folder;

	return folder ? folder->path : NULL;
}

static bool has_compatible_pmu(const struct machine *machine, const char *compat)
{
	vec_for_each(pmu, &machine->pmus)
		if (pmu->kind == PMU_UNCORE && pmu_id_matches(compat, machine, pmu))
			return true;
	return false;
}

/* Few machines have a PMU with an identifier, and the others need not look for these folders. */
static void add_system_folders(struct pmu_events *tables)
{
	scoped(strings) struct strings names = {};

	if (!tables->has_system_folders && has_compatible_pmu(tables->machine, ".*"))
		find_system_folders(tables->dir, &names);
	tables->has_system_folders = true;
	vec_for_each(name, &names)
		folder_named(tables, *name);
}

static bool is_for(const struct pmu_events *tables, const struct pmu_tables *own,
		   struct json_object *entry)
{
	const char *unit = entry_text(entry, "Unit"), *compat = entry_text(entry, "Compat");

	if (*compat)
		return has_compatible_pmu(tables->machine, compat);
	return !str_after(unit, "cpu_") || str_equal(unit, own->unit);
}

/* Append the entries that hold here. With a @name, look only at the entries that have it. */
static struct error *gather(struct pmu_events *tables, const struct pmu_tables *own,
			    struct model_folder *folder, enum folder_part part, const char *name,
			    struct entry_refs *found)
{
	struct entry_table *table = NULL;

	TRY(model_folder_part(folder, part, &table));
	for (size_t i = name ? entry_table_find(table, name) : 0; i < table->n; i++) {
		struct entry *entry = &table->at[i];

		if (name && !str_equal(entry->name, name))
			break;
		TRY(entry_parse(entry));
		if (is_for(tables, own, entry->json))
			vec_push(found, entry);
	}
	return NULL;
}

static struct error *gather_events(struct pmu_events *tables, const struct pmu *core,
				   const char *name, struct entry_refs *found)
{
	const struct pmu_tables *own = tables_of(tables, core);

	if (core)
		return own->folder ? gather(tables, own, own->folder, PART_CORE, name, found) :
				     NULL;
	add_system_folders(tables);
	vec_for_each(folder, &tables->folders)
		TRY(gather(tables, own, *folder, PART_UNCORE, name, found));
	return NULL;
}

struct error *pmu_events_list(struct pmu_events *tables, const struct pmu *core, const char *name,
			      const struct vendor_list **ret)
{
	const struct list_style style = { .from_kernel = true, .vendor = tables->vendor };
	struct pmu_tables *own = tables_of(tables, core);
	scoped_mem char *key = name ? vendor_spelling(name) : NULL;
	scoped(entry_refs) struct entry_refs found = {};

	if (!own->has_all_events && !(name && vendor_list_find(&own->events, name)))
		TRY(gather_events(tables, core, key, &found));
	vec_for_each(entry, &found)
		TRY(error_prefix(vendor_list_add_entry(&own->events, (*entry)->json, style),
				 "%s: %.64s", (*entry)->file, (*entry)->name));
	own->has_all_events |= !name;
	*ret = &own->events;
	return NULL;
}

struct error *pmu_events_metrics(struct pmu_events *tables, const struct pmu *core,
				 struct entry_refs *metrics)
{
	const struct pmu_tables *own = tables_of(tables, core);

	add_system_folders(tables);
	vec_for_each(folder, &tables->folders)
		if (*folder == own->folder || str_ends_with((*folder)->path, "/sys"))
			TRY(gather(tables, own, *folder, PART_METRICS, NULL, metrics));
	return NULL;
}
