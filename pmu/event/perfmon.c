// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/perfmon.h"

#include <errno.h>

#include "pmu/event/mapfile.h"

#define LIST_LIMIT (64 << 20)

struct lazy_list {
	bool loaded;
	struct vendor_list events;
};

struct perfmon {
	const struct machine *machine;
	char *dir;
	struct map_rows rows;
	struct lazy_list *cores; /* indexed like machine->pmus */
	struct lazy_list uncore;
};

void perfmon_free(struct perfmon *perfmon)
{
	if (!perfmon)
		return;
	for (size_t i = 0; i < perfmon->machine->pmus.n; i++)
		vendor_list_deinit(&perfmon->cores[i].events);
	vendor_list_deinit(&perfmon->uncore.events);
	drop_map_rows(&perfmon->rows);
	free(perfmon->cores);
	free(perfmon->dir);
	free(perfmon);
}

struct error *perfmon_new(const struct machine *machine, const char *dir, const char *mapfile,
			  struct perfmon **ret)
{
	scoped(perfmon) struct perfmon *perfmon = mem_new(1, struct perfmon);
	struct core_model model = machine_core_model(machine, NULL);

	perfmon->machine = machine;
	perfmon->dir = str_dup(dir);
	perfmon->cores = mem_new(machine->pmus.n, struct lazy_list);
	TRY(mapfile_parse(mapfile, &model, &perfmon->rows));
	*ret = take_ptr(&perfmon);
	return NULL;
}

/* A hybrid chip's lone "cpu" PMU spans core types, so no row is for it. */
static bool row_is_for(const struct perfmon *perfmon, const struct map_row *row, enum map_kind kind,
		       const struct pmu *core)
{
	int stepping;

	if (row->kind != kind)
		return false;
	if (core &&
	    (row->pmu ? !str_equal(row->pmu, core->name) : machine_is_hybrid(perfmon->machine)))
		return false;
	if (!row->steppings)
		return true;
	stepping = machine_stepping(perfmon->machine);
	return stepping >= 0 && row->steppings >> stepping & 1;
}

static char *row_path(const struct perfmon *perfmon, const struct map_row *row)
{
	return str_fmt("%s/%s", perfmon->dir, row->file);
}

/* A listed file may be absent, since people copy the whole mapfile but only some of the lists. */
static bool is_absent(const struct perfmon *perfmon, const struct map_row *row)
{
	scoped_mem char *path = row_path(perfmon, row);

	return access(path, F_OK) && errno == ENOENT;
}

static bool has_any_core_list(const struct perfmon *perfmon)
{
	vec_for_each(core, &perfmon->machine->cores)
		vec_for_each(row, &perfmon->rows)
			if (row_is_for(perfmon, row, MAP_CORE, *core) && !is_absent(perfmon, row))
				return true;
	return false;
}

static struct error *read_lists(const struct perfmon *perfmon, const struct pmu *core,
				struct vendor_list *events)
{
	vendor_list_deinit(events);
	vec_for_each(row, &perfmon->rows) {
		scoped(json) struct json_object *root = NULL;
		scoped_mem char *path = NULL;

		if (!row_is_for(perfmon, row, core ? MAP_CORE : MAP_UNCORE, core))
			continue;
		/*
		 * If another core type has its list, a missing one is an error: without it, events
		 * would look unsupported on this type.
		 */
		if (is_absent(perfmon, row) && !(core && has_any_core_list(perfmon)))
			continue;
		path = row_path(perfmon, row);
		TRY(json_file_read(path, LIST_LIMIT, &root));
		TRY(error_prefix(vendor_list_add(events, root), "%s", path));
	}
	return NULL;
}

struct error *perfmon_events(struct perfmon *perfmon, const struct pmu *core,
			     const struct vendor_list **ret)
{
	struct lazy_list *list =
		core ? &perfmon->cores[core - perfmon->machine->pmus.at] : &perfmon->uncore;

	if (!list->loaded)
		TRY(read_lists(perfmon, core, &list->events));
	list->loaded = true;
	*ret = &list->events;
	return NULL;
}

char *perfmon_file(const struct perfmon *perfmon, const struct pmu *core, enum map_kind kind)
{
	vec_for_each(row, &perfmon->rows)
		if (row_is_for(perfmon, row, kind, core) && !is_absent(perfmon, row))
			return row_path(perfmon, row);
	return NULL;
}

char *perfmon_missing_list(const struct perfmon *perfmon)
{
	vec_for_each(core, &perfmon->machine->cores)
		vec_for_each(row, &perfmon->rows)
			if (row_is_for(perfmon, row, MAP_CORE, *core) && is_absent(perfmon, row))
				return row_path(perfmon, row);
	return NULL;
}
