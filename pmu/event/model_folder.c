// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/model_folder.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>

#include "pmu/event/vendor_event.h"
#include "util/file.h"

#define FILE_LIMIT (64 << 20)
#define COPY_HINT "the copy is incomplete; hstat-get-events makes a whole one"

static const char *const index_names[NR_PARTS] = { "core.index", "uncore.index", "metrics.index" };

void drop_model_folder(struct model_folder *folder)
{
	for (int part = 0; part < NR_PARTS; part++)
		entry_table_deinit(&folder->parts[part]);
	free(folder->path);
}

/* Give @entry all that it lacks and the standard event or metric of that name has. */
static struct error *inherit(struct json_object *entry, const struct model_folder *standard)
{
	scoped_mem char *name = vendor_spelling(entry_text(entry, "ArchStdEvent"));

	for (int part = 0; standard && part < NR_PARTS; part++) {
		const struct entry_table *table = &standard->parts[part];
		size_t at = entry_table_find(table, name);

		if (at == table->n || !str_equal(table->at[at].name, name))
			continue;
		json_object_object_foreach(table->at[at].json, key, value)
			if (!json_object_object_get(entry, key))
				json_object_object_add(entry, key, json_object_get(value));
		json_object_object_del(entry, "ArchStdEvent");
		return NULL;
	}
	return error_new(EBADMSG, COPY_HINT,
			 "no file beside the mapfile has the ArchStdEvent '%.64s'", name);
}

/* The long description is half of the data, and is wanted only where there is no short one. */
static void keep_one_description(struct json_object *entry)
{
	struct json_object *longer = json_object_object_get(entry, "PublicDescription");

	if (longer && !*entry_text(entry, "BriefDescription"))
		json_object_object_add(entry, "BriefDescription", json_object_get(longer));
	json_object_object_del(entry, "PublicDescription");
}

static bool is_name(const char *name)
{
	for (; *name; name++)
		if (iscntrl((unsigned char)*name))
			return false;
	return true;
}

static struct error *add_entry(struct model_folder *folder, const char *file,
			       struct json_object *entry, const struct model_folder *standard)
{
	const char *event, *metric;

	if (!json_object_is_type(entry, json_type_object))
		return error_new(EBADMSG, NULL, "it is not an object");
	if (json_object_object_get(entry, "ArchStdEvent"))
		TRY(inherit(entry, standard));
	keep_one_description(entry);
	event = entry_text(entry, "EventName");
	metric = entry_text(entry, "MetricName");
	if (!is_name(event) || !is_name(metric))
		return error_new(EBADMSG, NULL, "its name has a control character");
	/* An entry may be both, or neither: counter.json only says how many counters there are. */
	if (*event)
		entry_table_add(&folder->parts[entry_is_uncore(entry) ? PART_UNCORE : PART_CORE],
				event, file, entry);
	if (*metric)
		entry_table_add(&folder->parts[PART_METRICS], metric, file, entry);
	return NULL;
}

struct error *model_folder_add(struct model_folder *folder, const char *file,
			       struct json_object *root, const struct model_folder *standard)
{
	if (!json_object_is_type(root, json_type_array))
		return error_new(EBADMSG, NULL, "%s: the top level is not an array", file);
	for (size_t i = 0; i < json_object_array_length(root); i++)
		TRY(error_prefix(
			add_entry(folder, file, json_object_array_get_idx(root, i), standard),
			"%s: entry %zu", file, i + 1));
	return NULL;
}

/* A name that starts with a dot is an editor's or another system's, such as ._cache.json. */
static bool is_table(const char *name)
{
	return *name != '.' && str_ends_with(name, ".json") &&
	       !str_ends_with(name, "metricgroups.json");
}

/* @found, unless it is NULL, learns whether there was any file. */
static struct error *read_files(struct model_folder *folder, const struct model_folder *standard,
				bool *found)
{
	scoped(strings) struct strings names = {};

	TRY(error_hint(dir_list(folder->path, &names), COPY_HINT));
	for (int part = 0; part < NR_PARTS; part++)
		entry_table_deinit(&folder->parts[part]);
	vec_for_each(name, &names) {
		scoped_mem char *path = str_fmt("%s/%s", folder->path, *name);
		scoped(json) struct json_object *root = NULL;

		if (!is_table(*name))
			continue;
		TRY(json_file_read(path, FILE_LIMIT, &root));
		TRY(model_folder_add(folder, path, root, standard));
		if (found)
			*found = true;
	}
	for (int part = 0; part < NR_PARTS; part++)
		entry_table_sort(&folder->parts[part]);
	return NULL;
}

static struct error *read_json(struct model_folder *folder, const char *missing_index)
{
	scoped(model_folder) struct model_folder standard = { .path = str_dup(folder->root) };
	bool found = false;

	TRY(read_files(&standard, NULL, NULL));
	TRY(read_files(folder, &standard, &found));
	if (!found)
		return error_new(EBADMSG, COPY_HINT,
				 "%s is missing, and its folder has no JSON files", missing_index);
	for (int part = 0; part < NR_PARTS; part++)
		folder->is_read[part] = true;
	return NULL;
}

static struct error *read_part(struct model_folder *folder, enum folder_part part)
{
	scoped_mem char *path = str_fmt("%s/%s", folder->path, index_names[part]);
	char *text = NULL;

	if (access(path, F_OK) && errno == ENOENT)
		return read_json(folder, path);
	TRY(file_read_text(path, FILE_LIMIT, &text));
	entry_table_deinit(&folder->parts[part]);
	TRY(index_parse(text, path, &folder->parts[part]));
	folder->is_read[part] = true;
	return NULL;
}

struct error *model_folder_part(struct model_folder *folder, enum folder_part part,
				struct entry_table **ret)
{
	if (!folder->is_read[part])
		TRY(read_part(folder, part));
	*ret = &folder->parts[part];
	return NULL;
}

static struct error *write_index(struct entry_table *table, const char *path)
{
	scoped_mem char *text = NULL;
	scoped_fd int fd = -1;

	vec_for_each(entry, table)
		TRY(entry_parse(entry));
	text = index_format(table);
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	if (fd < 0 || !fd_write_all(fd, text, strlen(text)) || close(take_fd(&fd)))
		return error_sys(errno, NULL, "cannot write %s", path);
	return NULL;
}

struct error *model_folder_index(struct model_folder *folder, const char *destination)
{
	for (int part = 0; part < NR_PARTS; part++) {
		scoped_mem char *path = str_fmt("%s/%s", destination, index_names[part]);
		struct entry_table *table = NULL;

		TRY(model_folder_part(folder, part, &table));
		TRY(write_index(table, path));
	}
	return NULL;
}

/* Append "PARENT/NAME" for each name in a folder. One that is no folder has none. */
static void add_children(const char *root, const char *parent, struct strings *children)
{
	scoped_mem char *path = str_fmt("%s/%s", root, parent);
	scoped(strings) struct strings names = {};

	error_free(dir_list(path, &names));
	vec_for_each(name, &names)
		strings_addf(children, "%s%s%s", parent, *parent ? "/" : "", *name);
}

void find_system_folders(const char *root, struct strings *folders)
{
	scoped(strings) struct strings vendors = {}, chips = {};

	add_children(root, "", &vendors);
	vec_for_each(vendor, &vendors)
		add_children(root, *vendor, &chips);
	vec_for_each(chip, &chips) {
		scoped_mem char *path = str_fmt("%s/%s/sys", root, *chip);

		if (!access(path, F_OK))
			strings_addf(folders, "%s/sys", *chip);
	}
}
