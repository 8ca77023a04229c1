// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/perfmon.h"

#include <errno.h>

#include "pmu/event/mapfile.h"
#include "pmu/event/syntax.h"
#include "util/file.h"

#define INSTALLED_DIR HSTAT_DATADIR "/perfmon"
#define SOURCE "https://github.com/intel/perfmon"
#define MAPFILE_LIMIT (4 << 20)
#define LIST_LIMIT (64 << 20)

struct lazy_list {
	bool loaded;
	struct vendor_list events;
};

struct perfmon {
	const struct machine *machine;
	char *dir;
	bool chosen; /* the user named the folder, so it must exist */
	bool has_rows;
	struct map_rows rows;
	struct lazy_list *cores; /* indexed like machine->pmus */
	struct lazy_list uncore;
};

struct perfmon *perfmon_new(const struct machine *machine, const char *dir)
{
	struct perfmon *perfmon = mem_new(1, struct perfmon);

	perfmon->machine = machine;
	perfmon->chosen = dir && *dir;
	perfmon->dir = str_dup(perfmon->chosen ? dir : INSTALLED_DIR);
	perfmon->cores = mem_new(machine->pmus.n, struct lazy_list);
	return perfmon;
}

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

/* Report every failure as EBADMSG, or a caller would take a file's ENOENT for an unknown event. */
static struct error *damaged(struct error *err)
{
	if (err)
		err->errnum = EBADMSG;
	return err;
}

static struct error *read_mapfile(struct perfmon *perfmon)
{
	scoped_mem char *path = str_fmt("%s/mapfile.csv", perfmon->dir);
	struct core_model model = machine_core_model(perfmon->machine, NULL);
	scoped_mem char *text = NULL;

	/* One --event-dir can serve a fleet of many vendors. */
	if (model.vendor != VENDOR_INTEL)
		return NULL;
	if (access(path, F_OK) && errno == ENOENT) {
		if (!perfmon->chosen)
			return NULL;
		return error_sys(ENOENT, "--event-dir and HSTAT_EVENT_DIR name a copy of " SOURCE,
				 "cannot read %s", path);
	}
	TRY(file_read_text(path, MAPFILE_LIMIT, &text));
	drop_map_rows(&perfmon->rows);
	return error_prefix(mapfile_parse(text, &model, &perfmon->rows), "%s", path);
}

static struct error *load_rows(struct perfmon *perfmon)
{
	if (!perfmon->has_rows)
		TRY(damaged(read_mapfile(perfmon)));
	perfmon->has_rows = true;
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

	TRY(load_rows(perfmon));
	if (!list->loaded)
		TRY(damaged(read_lists(perfmon, core, &list->events)));
	list->loaded = true;
	*ret = &list->events;
	return NULL;
}

bool perfmon_counts_on(const struct perfmon *perfmon, const struct vendor_event *event,
		       const struct pmu *pmu)
{
	if (pmu->kind != PMU_UNCORE)
		return false;
	vec_for_each(pattern, &event->pmus) {
		if (syntax_pmu_matches(*pattern, pmu->name))
			return true;
		if (pattern == &event->pmus.at[event->pmus.n - 1])
			break;
		vec_for_each(other, &perfmon->machine->pmus)
			if (syntax_pmu_matches(*pattern, other->name))
				return false;
	}
	return false;
}

struct error *perfmon_metric_file(struct perfmon *perfmon, const struct pmu *core, char **ret)
{
	TRY(load_rows(perfmon));
	*ret = NULL;
	vec_for_each(row, &perfmon->rows)
		if (!*ret && row_is_for(perfmon, row, MAP_METRICS, core) &&
		    !is_absent(perfmon, row))
			*ret = row_path(perfmon, row);
	return NULL;
}

char *perfmon_advice(const struct perfmon *perfmon)
{
	vec_for_each(core, &perfmon->machine->cores)
		vec_for_each(row, &perfmon->rows)
			if (row_is_for(perfmon, row, MAP_CORE, *core))
				return str_fmt("%s/%s is missing or empty (see --event-dir)",
					       perfmon->dir, row->file);
	if (perfmon->chosen)
		return str_fmt("%s/mapfile.csv has no list for it (see --event-dir)", perfmon->dir);
	return str_dup("for Intel's event names, give --event-dir a copy of " SOURCE);
}
