// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <json.h>
#include <libgen.h>
#include <math.h>
#include <sys/stat.h>

#include "compare/saved.h"
#include "util/file.h"

#define LAYOUT (JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE)

static void add_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text ? json_object_new_string(text) : NULL);
}

static struct json_object *add(struct json_object *object, const char *key,
			       struct json_object *value)
{
	json_object_object_add(object, key, mem_check(value));
	return value;
}

static struct json_object *number_json(long double value)
{
	if (!isfinite(value))
		return NULL;
	if (value >= 0 && value < 0x1p64L && value == floorl(value))
		return json_object_new_uint64((uint64_t)value);
	return json_object_new_double((double)value);
}

/* Fix the text of @object as one line, so that a diff of two files can be read. */
static struct json_object *on_one_line(struct json_object *object)
{
	char *line = str_dup(json_object_to_json_string_ext(object, LAYOUT));
	struct json_object *verbatim = mem_check(json_object_new_string(""));

	json_object_put(object);
	json_object_set_serializer(verbatim, json_object_userdata_to_json_string, line,
				   json_object_free_userdata);
	return verbatim;
}

static struct json_object *series_json(const struct series *series)
{
	struct json_object *object = mem_check(json_object_new_object()), *values;

	add_text(object, "kind", series_kind_names[series->id.kind]);
	add_text(object, "name", series->id.name);
	add_text(object, "pmu", series->id.pmu);
	if (series->id.subject)
		add_text(object, "subject", series->id.subject);
	if (series->id.place)
		add_text(object, "place", series->id.place);
	if (series->id.occurrence)
		add(object, "occurrence", json_object_new_int(series->id.occurrence));
	add_text(object, "unit", series->unit);
	add_text(object, "status", series_status_names[series->status]);
	add(object, "estimated", json_object_new_boolean(series->trust.quality != QUALITY_EXACT));
	add_text(object, "quality", quality_name(series_quality(series)));
	if (series->trust.coverage)
		add(object, "coverage", json_object_new_double(series->trust.coverage));
	if (series->trust.has_gap)
		add(object, "gap", json_object_new_boolean(true));
	values = add(object, "values", json_object_new_array());
	vec_for_each(value, &series->values)
		json_object_array_add(values, number_json(*value));
	return on_one_line(object);
}

static struct json_object *notice_json(const struct kept_notice *notice)
{
	struct json_object *object = mem_check(json_object_new_object()), *list;

	add_text(object, "code", notice->code);
	add_text(object, "effect", quality_name(notice->effect));
	list = add(object, "counters", json_object_new_array());
	vec_for_each(counter, &notice->counters) {
		struct json_object *entry = mem_check(json_object_new_object());

		add_text(entry, "event", counter->event);
		add_text(entry, "pmu", counter->pmu);
		json_object_array_add(list, entry);
	}
	list = add(object, "subjects", json_object_new_array());
	vec_for_each(subject, &notice->subjects)
		json_object_array_add(list, json_object_new_string(*subject));
	add_text(object, "message", notice->message);
	return on_one_line(object);
}

static struct json_object *side_json(const struct side *side)
{
	struct json_object *object = mem_check(json_object_new_object()), *list;

	add_text(object, "command", side->command);
	add_text(object, "pin", side->pin);
	add(object, "runs", json_object_new_uint64(side->runs));
	list = add(object, "series", json_object_new_array());
	vec_for_each(series, &side->series)
		json_object_array_add(list, series_json(series));
	list = add(object, "notices", json_object_new_array());
	vec_for_each(notice, &side->notices)
		json_object_array_add(list, notice_json(notice));
	return object;
}

static void add_facts(struct json_object *root, const char *key, const struct facts *facts)
{
	struct json_object *object = add(root, key, json_object_new_object());

	vec_for_each(fact, facts)
		add_text(object, fact->name, fact->value);
}

char *saved_format(const struct record *record)
{
	struct json_object *root = mem_check(json_object_new_object()), *sides;
	char *text;

	add_text(root, "format", SAVED_FORMAT);
	add(root, "version", json_object_new_int(SAVED_VERSION));
	add_text(root, "writer", PACKAGE_STRING);
	add_text(root, "time", record->time);
	add_facts(root, "machine", &record->machine);
	add_facts(root, "setup", &record->setup);
	sides = add(root, "sides", json_object_new_array());
	vec_for_each(side, &record->sides)
		json_object_array_add(sides, side_json(side));
	text = str_fmt("%s\n",
		       json_object_to_json_string_ext(root, LAYOUT | JSON_C_TO_STRING_PRETTY));
	json_object_put(root);
	return text;
}

struct error *saved_check_target(const char *path)
{
	scoped_mem char *target = realpath(path, NULL) ?: str_dup(path);
	scoped(record) struct record old = { 0 };
	struct stat file;
	bool exists = !stat(path, &file);

	if (!exists && errno != ENOENT)
		return error_sys(errno, NULL, "cannot write %s", path);
	if (exists ? S_ISDIR(file.st_mode) : str_ends_with(path, "/"))
		return error_sys(EISDIR, "name a file", "cannot write %s", path);
	if (exists && !S_ISREG(file.st_mode))
		return NULL;
	/* Renaming would replace even a file that its owner has made read-only. */
	if ((exists && eaccess(path, W_OK)) || eaccess(dirname(target), W_OK | X_OK))
		return error_sys(errno, NULL, "cannot write %s", path);
	if (!exists || !file.st_size)
		return NULL;
	return error_hint(error_prefix(saved_load(path, &old), "--save will not overwrite it"),
			  "save under another name, or remove the file first");
}

struct error *saved_store(const char *path, const struct record *record)
{
	scoped_mem char *text = saved_format(record);

	TRY(error_hint(saved_check_size(text, path), "save fewer runs, events or scopes"));
	TRY(saved_check_target(path));
	return file_replace(path, text, strlen(text));
}
