// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/vendor.h"

#include <errno.h>

#include "pmu/event/perfmon.h"
#include "util/file.h"

#define MAPFILE_LIMIT (4 << 20)
#define METRICS_LIMIT (16 << 20)
#define SYSTEM_DIRS "/usr/local/share/hstat:" HSTAT_DATADIR ":/usr/share/hstat"
#define FOLDER_HINT \
	"--event-dir and HSTAT_EVENT_DIR name the kernel's pmu-events folder or a copy of Intel's perfmon"

/* A folder that has a mapfile, in one layout or the other. */
struct source {
	char *dir;
	struct pmu_events *kernels;
	struct perfmon *intels;
};

struct vendor_data {
	const struct machine *machine;
	char *chosen; /* the folder that the user named, or NULL */
	bool is_open;
	struct source source; /* all zero if there is none */
};

static void drop_source(struct source *source)
{
	pmu_events_free(source->kernels);
	perfmon_free(source->intels);
	free(source->dir);
	*source = (struct source){};
}

struct vendor_data *vendor_data_new(const struct machine *machine, const char *dir)
{
	struct vendor_data *data = mem_new(1, struct vendor_data);

	data->machine = machine;
	data->chosen = dir && *dir ? str_dup(dir) : NULL;
	return data;
}

void vendor_data_free(struct vendor_data *data)
{
	if (!data)
		return;
	drop_source(&data->source);
	free(data->chosen);
	free(data);
}

static enum vendor vendor_of(const struct machine *machine)
{
	return machine_core_model(machine, machine->cores.n ? *machine->cores.at : NULL).vendor;
}

/* @dir may be any folder from the top of a kernel tree down to the architecture's own. */
static char *find_mapfile(const struct machine *machine, const char *dir)
{
	static const char *const ways[] = { "", "/arch", "/tools/perf/pmu-events/arch" };
	const char *arch = vendor_of(machine) == VENDOR_ARM ? "arm64" : "x86";
	scoped_mem char *path = str_fmt("%s/mapfile.csv", dir);

	for (size_t i = 0; access(path, F_OK) && errno == ENOENT; i++) {
		if (i == ARRAY_SIZE(ways))
			return NULL;
		str_replace(&path, str_fmt("%s%s/%s/mapfile.csv", dir, ways[i], arch));
	}
	return take_ptr(&path);
}

/* Both layouts call the file mapfile.csv. Only the kernel's has rows that name no JSON file. */
static bool is_kernels(const char *mapfile)
{
	return !strcasestr(mapfile, ".json") && !strcasestr(mapfile, "Core Role Name") &&
	       (strcasestr(mapfile, "core") || strchr(mapfile, '#'));
}

/* Leaves @source empty if @dir has no mapfile. */
static struct error *open_source(const struct machine *machine, const char *dir,
				 struct source *source)
{
	scoped_mem char *path = find_mapfile(machine, dir), *text = NULL;

	if (!path)
		return NULL;
	TRY(file_read_text(path, MAPFILE_LIMIT, &text));
	source->dir = str_ndup(path, strrchr(path, '/') - path);
	return error_prefix(is_kernels(text) ?
				    pmu_events_new(machine, source->dir, text, &source->kernels) :
				    perfmon_new(machine, source->dir, text, &source->intels),
			    "%s", path);
}

static char *path_for(const struct source *source, const struct pmu *core)
{
	if (source->kernels)
		return str_dup(pmu_events_folder(source->kernels, core));
	return source->intels ? perfmon_file(source->intels, core, MAP_CORE) : NULL;
}

static bool knows_machine(const struct source *source, const struct machine *machine)
{
	for (size_t i = 0; i < (machine->cores.n ?: 1); i++) {
		scoped_mem char *path =
			path_for(source, machine->cores.n ? machine->cores.at[i] : NULL);

		if (path)
			return true;
	}
	return false;
}

static void list_data_dirs(struct strings *dirs)
{
	const char *given = secure_getenv("HSTAT_DATA_PATH"), *xdg = secure_getenv("XDG_DATA_HOME");
	const char *home = secure_getenv("HOME");

	if (!given && xdg && *xdg == '/')
		strings_addf(dirs, "%s/hstat", xdg);
	else if (!given && home && *home)
		strings_addf(dirs, "%s/.local/share/hstat", home);
	strings_split(dirs, given ?: SYSTEM_DIRS, ':');
}

/* Keeps the first folder that knows the machine, or else the first of all, for the advice. */
static struct error *open_installed(struct vendor_data *data)
{
	static const char *const names[] = { "perfmon", "pmu-events" };
	scoped(strings) struct strings dirs = {};

	list_data_dirs(&dirs);
	for (size_t i = 0; i < dirs.n * ARRAY_SIZE(names); i++) {
		const char *parent = dirs.at[i / ARRAY_SIZE(names)];
		scoped_mem char *dir = str_fmt("%s/%s", parent, names[i % ARRAY_SIZE(names)]);
		scoped(source) struct source source = {};
		bool knows;

		/* After su, the home folder may be another user's, and closed to this one. */
		if (!*parent || access(dir, X_OK))
			continue;
		TRY(open_source(data->machine, dir, &source));
		knows = knows_machine(&source, data->machine);
		if (knows || !data->source.dir) {
			drop_source(&data->source);
			data->source = source;
			source = (struct source){};
		}
		if (knows)
			break;
	}
	return NULL;
}

static struct error *open_chosen(struct vendor_data *data)
{
	TRY(open_source(data->machine, data->chosen, &data->source));
	/* A fleet may have HSTAT_EVENT_DIR only on its Intel machines; the rest get a warning. */
	if (!data->source.dir && vendor_of(data->machine) == VENDOR_INTEL)
		return error_sys(ENOENT, FOLDER_HINT, "cannot read %s/mapfile.csv", data->chosen);
	return NULL;
}

/* Report every failure as EBADMSG, or a caller would take a file's ENOENT for an unknown event. */
static struct error *damaged(struct error *err)
{
	if (err)
		err->errnum = EBADMSG;
	return err;
}

static struct error *open_data(struct vendor_data *data)
{
	if (data->is_open)
		return NULL;
	drop_source(&data->source);
	TRY(damaged(data->chosen ? open_chosen(data) : open_installed(data)));
	data->is_open = true;
	return NULL;
}

static struct error *list_with(struct vendor_data *data, const struct pmu *core, const char *name,
			       const struct vendor_list **ret)
{
	static const struct vendor_list empty;

	TRY(open_data(data));
	if (data->source.kernels)
		return damaged(pmu_events_list(data->source.kernels, core, name, ret));
	if (data->source.intels)
		return damaged(perfmon_events(data->source.intels, core, ret));
	*ret = &empty;
	return NULL;
}

struct error *vendor_events(struct vendor_data *data, const struct pmu *core,
			    const struct vendor_list **ret)
{
	return list_with(data, core, NULL, ret);
}

struct error *vendor_find(struct vendor_data *data, const struct pmu *core, const char *name,
			  const struct vendor_event **ret)
{
	const struct vendor_list *list = NULL;

	TRY(list_with(data, core, name, &list));
	*ret = vendor_list_find(list, name);
	return NULL;
}

struct error *vendor_metrics(struct vendor_data *data, const struct pmu *core,
			     struct vendor_metrics *metrics)
{
	TRY(open_data(data));
	if (data->source.kernels)
		return damaged(pmu_events_metrics(data->source.kernels, core, &metrics->entries));
	if (data->source.intels)
		metrics->intel_file = perfmon_file(data->source.intels, core, MAP_METRICS);
	return NULL;
}

void drop_vendor_metrics(struct vendor_metrics *metrics)
{
	free(metrics->intel_file);
	drop_entry_refs(&metrics->entries);
}

struct error *vendor_summarize(struct vendor_data *data, const struct pmu *core,
			       struct vendor_summary *ret)
{
	scoped(vendor_metrics) struct vendor_metrics metrics = {};
	scoped(json) struct json_object *root = NULL;
	const struct vendor_list *events = NULL;
	struct json_object *list;

	TRY(vendor_events(data, core, &events));
	TRY(vendor_metrics(data, core, &metrics));
	if (metrics.intel_file)
		TRY(json_file_read(metrics.intel_file, METRICS_LIMIT, &root));
	list = json_object_object_get(root, "Metrics");
	ret->path = events->n ? path_for(&data->source, core) : NULL;
	ret->nr_events = events->n;
	ret->nr_metrics = json_object_is_type(list, json_type_array) ?
				  json_object_array_length(list) :
				  metrics.entries.n;
	return NULL;
}

/* The designs of the core types that the source has no path for, joined; "" if there are none. */
static char *cores_left_out(const struct vendor_data *data)
{
	scoped(strings) struct strings names = {};

	vec_for_each(core, &data->machine->cores) {
		scoped_mem char *path = path_for(&data->source, *core);

		if (!path)
			strings_add_once(&names, "%s",
					 machine_core_model(data->machine, *core).name ?:
											 "this CPU");
	}
	return strings_join(&names, " or ");
}

char *vendor_advice(struct vendor_data *data)
{
	scoped_mem char *cores = NULL, *list = NULL;

	/* Whatever needed the data has reported any damage. */
	error_free(open_data(data));
	if (!data->is_open)
		return NULL;
	cores = cores_left_out(data);
	if (!*cores)
		return NULL;
	list = data->source.intels ? perfmon_missing_list(data->source.intels) : NULL;
	if (list)
		return str_fmt("%s is missing (see --event-dir)", list);
	if (data->chosen)
		return str_fmt("%s has nothing for %s (see --event-dir)", data->chosen, cores);
	if (data->source.dir)
		return str_fmt(
			"%s has nothing for %s; give hstat-get-events a newer kernel's source",
			data->source.dir, cores);
	return str_dup("for the vendor's events and metrics, run hstat-get-events");
}

char *vendor_warning(struct vendor_data *data)
{
	return data->chosen && data->is_open ? vendor_advice(data) : NULL;
}
