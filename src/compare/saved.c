// SPDX-License-Identifier: BSD-2-Clause
#include "compare/saved.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <sys/stat.h>

#include "util/file.h"
#include "util/json_file.h"

#define SAVE_AGAIN "restore the file, or make a new one with --save"

#define damaged(...) error_new(EINVAL, SAVE_AGAIN, __VA_ARGS__)

static struct error *get(struct json_object *object, const char *key, enum json_type type,
			 struct json_object **ret)
{
	*ret = json_object_object_get(object, key);
	if (!json_object_is_type(*ret, type))
		return damaged("\"%s\" is missing or is no %s", key, json_type_to_name(type));
	return NULL;
}

static struct error *get_text(struct json_object *object, const char *key, const char **ret)
{
	struct json_object *value;

	TRY(get(object, key, json_type_string, &value));
	*ret = json_object_get_string(value);
	if (strlen(*ret) != (size_t)json_object_get_string_len(value))
		return damaged("\"%s\" holds a NUL", key);
	return NULL;
}

/* Null or absent gives NULL. */
static struct error *get_optional_text(struct json_object *object, const char *key,
				       const char **ret)
{
	*ret = NULL;
	return json_object_object_get(object, key) ? get_text(object, key, ret) : NULL;
}

static struct error *get_strings(struct json_object *object, const char *key, struct strings *ret)
{
	struct json_object *list;

	TRY(get(object, key, json_type_array, &list));
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		struct json_object *item = json_object_array_get_idx(list, i);

		if (!json_object_is_type(item, json_type_string))
			return damaged("item %zu of \"%s\" is no string", i + 1, key);
		vec_push(ret, str_printable(json_object_get_string(item)));
	}
	return NULL;
}

/* Tools that rewrite JSON may turn 10 into 10.0 or 1e1. */
static long double to_number(struct json_object *value)
{
	if (json_object_is_type(value, json_type_double))
		return json_object_get_double(value);
	if (!json_object_is_type(value, json_type_int))
		return NAN;
	if (json_object_get_int64(value) < 0)
		return json_object_get_int64(value);
	return json_object_get_uint64(value);
}

static struct error *get_int(struct json_object *object, const char *key, int min, int max,
			     int *ret)
{
	long double value = to_number(json_object_object_get(object, key));

	if (!(value >= min && value <= max) || value != floorl(value))
		return damaged("\"%s\" is not a whole number from %d to %d", key, min, max);
	*ret = (int)value;
	return NULL;
}

static struct error *read_id(struct json_object *object, struct series_id *id)
{
	TRY(get_text(object, "name", &id->name));
	TRY(get_optional_text(object, "pmu", &id->pmu));
	TRY(get_optional_text(object, "subject", &id->subject));
	TRY(get_optional_text(object, "place", &id->place));
	if (json_object_object_get(object, "occurrence"))
		TRY(get_int(object, "occurrence", 0, INT_MAX, &id->occurrence));
	return NULL;
}

static struct error *read_values(struct json_object *object, size_t runs, struct values *values)
{
	struct json_object *list;

	TRY(get(object, "values", json_type_array, &list));
	if (json_object_array_length(list) != runs)
		return damaged("it has %zu values for %zu runs", json_object_array_length(list),
			       runs);
	vec_resize(values, runs);
	for (size_t run = 0; run < runs; run++) {
		struct json_object *value = json_object_array_get_idx(list, run);
		long double number = to_number(value);

		if (value && !isfinite(number))
			return damaged("value %zu is neither a number nor null", run + 1);
		values->at[run] = number;
	}
	return NULL;
}

static struct error *get_quality(struct json_object *object, const char *key, enum quality *ret)
{
	const char *name;

	TRY(get_text(object, key, &name));
	for (enum quality quality = QUALITY_EXACT; quality <= QUALITY_INCOMPLETE; quality++) {
		if (str_equal(name, quality_name(quality))) {
			*ret = quality;
			return NULL;
		}
	}
	return damaged("its \"%s\" is unknown", key);
}

static struct error *get_status(struct json_object *object, enum status *ret)
{
	const char *name;

	TRY(get_text(object, "status", &name));
	for (enum status status = 0; status < NR_STATUSES; status++) {
		if (str_equal(name, status_name(status))) {
			*ret = status;
			return NULL;
		}
	}
	return damaged("its \"status\" is unknown");
}

/* The first release wrote only "estimated". */
static struct error *read_trust(struct json_object *object, struct trust *trust)
{
	struct json_object *value;

	TRY(get(object, "estimated", json_type_boolean, &value));
	if (json_object_object_get(object, "quality"))
		TRY(get_quality(object, "quality", &trust->quality));
	if (json_object_get_boolean(value))
		trust->quality = quality_worst(trust->quality, QUALITY_ESTIMATED);
	if (json_object_object_get(object, "gap")) {
		TRY(get(object, "gap", json_type_boolean, &value));
		trust->has_gap = json_object_get_boolean(value);
	}
	value = json_object_object_get(object, "coverage");
	trust->coverage = value ? (double)to_number(value) : 0;
	if (!(trust->coverage >= 0 && trust->coverage <= 1))
		return damaged("its \"coverage\" is not a number from 0 to 1");
	return NULL;
}

static struct error *read_series(struct json_object *object, struct side *side)
{
	const char *kind_name, *unit;
	enum status status = STATUS_NOT_SUPPORTED;
	struct series_id id = { 0 };
	struct series *series;
	size_t kind = 0;

	TRY(get_text(object, "kind", &kind_name));
	while (kind < NR_SERIES_KINDS && !str_equal(series_kind_names[kind], kind_name))
		kind++;
	/* A later release may add kinds, which this one has nothing to compare with. */
	if (kind == NR_SERIES_KINDS)
		return NULL;
	id.kind = kind;
	TRY(read_id(object, &id));
	TRY(get_text(object, "unit", &unit));
	TRY(get_status(object, &status));
	if (side_find(side, &id))
		return damaged("it repeats an earlier one");
	series = side_series(side, &id, unit);
	series->status = status;
	TRY(read_trust(object, &series->trust));
	return read_values(object, side->runs, &series->values);
}

static struct error *read_touched(struct json_object *object, struct kept_notice *notice)
{
	struct json_object *list;

	TRY(get(object, "counters", json_type_array, &list));
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		const char *event, *pmu;

		TRY(get_text(json_object_array_get_idx(list, i), "event", &event));
		TRY(get_optional_text(json_object_array_get_idx(list, i), "pmu", &pmu));
		kept_notice_touch(notice, event, pmu);
	}
	return get_strings(object, "subjects", &notice->subjects);
}

static struct error *read_notice(struct json_object *object, struct side *side)
{
	enum quality effect = QUALITY_EXACT;
	struct kept_notice *notice;
	const char *code, *message;

	TRY(get_text(object, "code", &code));
	TRY(get_quality(object, "effect", &effect));
	TRY(get_text(object, "message", &message));
	notice = side_add_notice(side, code, effect, message);
	return notice ? read_touched(object, notice) : NULL;
}

/* Only one series or notice is a tree at any time, since all of them could take gigabytes. */
static struct error *read_each(const char *text, struct json_object *list, const char *what,
			       struct error *(*read)(struct json_object *, struct side *),
			       struct side *side)
{
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		scoped(json) struct json_object *item = NULL;
		struct error *err = json_piece(text, json_object_array_get_idx(list, i), &item);

		TRY(error_prefix(err ?: read(item, side), "%s %zu", what, i + 1));
	}
	return NULL;
}

static struct error *read_notices(const char *text, struct json_object *object, struct side *side)
{
	struct json_object *list;

	if (!json_object_object_get(object, "notices"))
		return NULL;
	TRY(get(object, "notices", json_type_array, &list));
	if (json_object_array_length(list) > SAVED_NOTICE_LIMIT)
		return damaged("it has more than %d notices", SAVED_NOTICE_LIMIT);
	return read_each(text, list, "notice", read_notice, side);
}

static struct error *read_facts(struct json_object *root, const char *key, struct facts *facts)
{
	struct json_object *object;

	TRY(get(root, key, json_type_object, &object));
	json_object_object_foreach(object, name, value)
		if (json_object_is_type(value, json_type_string))
			facts_add(facts, name, json_object_get_string(value));
	return NULL;
}

static struct error *read_side(const char *text, struct json_object *object, struct side *side)
{
	const char *name, *command, *pin;
	struct json_object *list;
	int runs = 0;

	TRY(get_optional_text(object, "name", &name));
	if (json_object_object_get(object, "parameters"))
		TRY(read_facts(object, "parameters", &side->parameters));
	if (side->parameters.n > PARAMETER_LIMIT)
		return damaged("it has more than %d parameters", PARAMETER_LIMIT);
	TRY(get_optional_text(object, "command", &command));
	TRY(get_optional_text(object, "pin", &pin));
	TRY(get_int(object, "runs", 1, RUN_LIMIT, &runs));
	TRY(get(object, "series", json_type_array, &list));
	side->name = str_printable(name);
	side->command = str_printable(command);
	side->pin = str_printable(pin);
	side->runs = runs;
	TRY(read_each(text, list, "series", read_series, side));
	return side->series.n ? read_notices(text, object, side) : damaged("it has no series");
}

static struct error *read_chosen_events(struct json_object *object, struct choice *choice)
{
	const char *list, *filter, *syntax;

	TRY(get_text(object, "list", &list));
	TRY(get_optional_text(object, "filter", &filter));
	TRY(get_optional_text(object, "syntax", &syntax));
	choice_add_events(choice, list, filter,
			  str_equal(syntax, SAVED_LIBPFM) ? SYNTAX_LIBPFM : SYNTAX_PERF);
	return NULL;
}

static struct error *read_choice(struct json_object *root, struct choice *choice)
{
	struct json_object *object, *list;

	choice->is_unknown = !json_object_object_get(root, "request");
	if (choice->is_unknown)
		return NULL;
	TRY(get(root, "request", json_type_object, &object));
	TRY(get(object, "events", json_type_array, &list));
	for (size_t i = 0; i < json_object_array_length(list); i++)
		TRY(read_chosen_events(json_object_array_get_idx(list, i), choice));
	TRY(get_strings(object, "metrics", &choice->metrics));
	TRY(get_int(object, "topdown_level", 0, TOPDOWN_LEVEL_LIMIT, &choice->topdown_level));
	return get_int(object, "detail", 0, DETAIL_LIMIT, &choice->detail);
}

static struct error *read_record(const char *text, struct json_object *root, struct record *record)
{
	struct json_object *sides;
	const char *time;
	size_t n;

	TRY(get_text(root, "time", &time));
	record->time = str_printable(time);
	TRY(read_facts(root, "machine", &record->machine));
	TRY(read_facts(root, "setup", &record->setup));
	TRY(error_prefix(read_choice(root, &record->choice), "its request"));
	TRY(get(root, "sides", json_type_array, &sides));
	n = json_object_array_length(sides);
	if (!n || n > SIDE_LIMIT)
		return damaged("it has %zu sides, not 1 to %d", n, SIDE_LIMIT);
	for (size_t i = 0; i < n; i++)
		TRY(error_prefix(read_side(text, json_object_array_get_idx(sides, i),
					   vec_add(&record->sides)),
				 "side %zu", i + 1));
	record_join_totals(record);
	return NULL;
}

static size_t count_containers(const char *text)
{
	size_t n = 0;

	for (; *text; text++)
		n += *text == '{' || *text == '[';
	return n;
}

struct error *saved_check_size(const char *text, const char *path)
{
	if (strlen(text) > SAVED_BYTE_LIMIT || count_containers(text) > SAVED_CONTAINER_LIMIT)
		return error_new(EFBIG, NULL,
				 "%s is past the limit of %d MiB or %d objects and arrays", path,
				 SAVED_BYTE_LIMIT >> 20, SAVED_CONTAINER_LIMIT);
	return NULL;
}

struct error *saved_parse(const char *text, const char *path, struct record *record)
{
	scoped(json) struct json_object *root = NULL;
	struct error *foreign;
	int version = 0;

	TRY(saved_check_size(text, path));
	foreign = json_text_outline(text, SAVED_SERIES_DEPTH, &root);
	if (foreign && strstr(text, SAVED_FORMAT))
		return error_hint(error_prefix(foreign, "%s is damaged", path), SAVE_AGAIN);
	error_free(foreign);
	if (!str_equal(json_object_get_string(json_object_object_get(root, "format")),
		       SAVED_FORMAT))
		return error_new(EINVAL, "--save writes one", "%s is %s a file of saved runs", path,
				 *text ? "not" : "empty, so not");
	TRY(error_prefix(get_int(root, "version", 1, INT_MAX, &version), "%s is damaged", path));
	if (version > SAVED_VERSION)
		return error_new(
			ENOTSUP, "upgrade hstat, or make a new file with --save",
			"%s is from a newer hstat: its format is version %d, and this one reads up to %d",
			path, version, SAVED_VERSION);
	return error_prefix(read_record(text, root, record), "%s is damaged", path);
}

struct error *saved_load(const char *path, struct record *record)
{
	scoped_mem char *text = NULL;
	struct error *err = file_read_text(path, SAVED_BYTE_LIMIT, &text);

	if (err && err->errnum == ENOENT)
		return error_hint(err, "make a baseline with --save");
	return err ?: saved_parse(text, path, record);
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
