// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/file.h"

#include <errno.h>

#include "pmu/metric/intel.h"
#include "pmu/metric/kernel.h"

#define GROUP_LIMIT 100 /* of one metric */
#define FORMAT_HINT \
	"a metric file is {\"metrics\": [{\"name\": \"cpi\", \"expr\": \"cycles / instructions\"}]}"

static struct error *check_key(const char *key)
{
	static const char *const keys[] = {
		"name", "expr", "unit", "description", "groups", "pmu"
	};
	scoped_mem char *shown = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (str_equal(key, keys[i]))
			return NULL;
	shown = str_excerpt(key);
	return error_new(EBADMSG, "the keys are name, expr, unit, description, groups and pmu",
			 "unknown key \"%s\"", shown);
}

static struct error *check_name(const char *name)
{
	scoped_mem char *shown = str_excerpt(name);

	if (!expr_is_name(name))
		return error_new(
			EBADMSG,
			"a name is an ASCII letter, then letters, digits, _ and inner dots",
			"\"%s\" cannot be a name", shown);
	if (expr_variable(name) != OP_NAME)
		return error_new(EBADMSG, NULL, "\"%s\" already stands for a time", shown);
	return NULL;
}

static struct error *read_groups(struct json_object *entry, struct metric_table *table,
				 const char **ret)
{
	scoped(strings) struct strings names = {};
	struct json_object *groups;
	size_t len = 0;

	TRY(member_array(entry, "groups", GROUP_LIMIT, &len, &groups));
	for (size_t i = 0; i < len; i++) {
		const char *name = "";

		TRY(member_string(json_object_array_get_idx(groups, i), "groups[]",
				  METRIC_TEXT_LIMIT, &name));
		TRY(check_name(name));
		strings_addf(&names, "%s", name);
	}
	*ret = metric_table_keep(table, strings_join(&names, ";"));
	return NULL;
}

static struct error *own_entry_read(struct json_object *entry, struct metric_table *table,
				    struct definition *def)
{
	const char *name, *text, *unit, *description, *pmu;

	json_object_object_foreach(entry, key, value) {
		(void)value;
		TRY(check_key(key));
	}
	TRY(member_required(entry, "name", METRIC_TEXT_LIMIT, &name));
	TRY(check_name(name));
	TRY(member_required(entry, "expr", EXPR_LENGTH_LIMIT, &text));
	TRY(member_text(entry, "unit", METRIC_TEXT_LIMIT, &unit));
	TRY(member_text(entry, "description", EXPR_LENGTH_LIMIT, &description));
	TRY(member_text(entry, "pmu", METRIC_TEXT_LIMIT, &pmu));
	TRY(read_groups(entry, table, &def->groups));
	for (const struct definition *other = metric_table_find(table, name); other;
	     other = metric_table_next(table, other))
		if (str_equal(other->pmu, pmu))
			return error_hint(error_new(EBADMSG, NULL, "it is defined twice"),
					  "the first is %s", other->location);
	def->author = AUTHOR_USER;
	def->name = metric_table_keep(table, str_dup(name));
	def->text = metric_table_keep(table, str_dup(text));
	def->unit = metric_table_keep(table, str_dup(unit));
	def->description = metric_table_keep(table, str_dup(description));
	def->pmu = metric_table_keep(table, str_dup(pmu));
	return NULL;
}

static const struct metric_format {
	const char *list_key, *name_key;
	struct error *(*read)(struct json_object *entry, struct metric_table *table,
			      struct definition *def);
} formats[] = {
	{ "metrics", "name", own_entry_read },
	{ "Metrics", "MetricName", intel_entry_read },
};

/* Its file is a bare array, with no key. */
static const struct metric_format perf_format = { NULL, "MetricName", kernel_entry_read };

/* A file of perf's may hold events too, and name standard metrics that it leaves as they are. */
static bool is_other_entry(struct json_object *entry)
{
	bool is_event = json_object_object_get(entry, "EventName");

	if (json_object_object_get(entry, "MetricExpr"))
		return is_event && !json_object_object_get(entry, "MetricName");
	return is_event || json_object_object_get(entry, "ArchStdEvent");
}

/* "FILE: metric 3 (cpi)", counted from 1. */
static char *location_of(const char *path, size_t index, struct json_object *entry, const char *key)
{
	const char *name = NULL;

	error_free(member_text(entry, key, METRIC_TEXT_LIMIT, &name));
	return name ? str_fmt("%s: metric %zu (%s)", path, index + 1, name) :
		      str_fmt("%s: metric %zu", path, index + 1);
}

static struct error *read_entries(const char *path, struct json_object *root,
				  const struct metric_format *format, const char *pmu,
				  struct metric_table *table)
{
	struct json_object *entries = root;
	size_t len = format == &perf_format ? json_object_array_length(root) : 0;

	if (format != &perf_format)
		TRY(error_prefix(
			member_array(root, format->list_key, DEFINITION_LIMIT, &len, &entries),
			"%s", path));
	if (table->n + len > DEFINITION_LIMIT)
		return error_new(E2BIG, NULL, "%s: more than %d metrics in all", path,
				 DEFINITION_LIMIT);
	for (size_t i = 0; i < len; i++) {
		struct json_object *entry = json_object_array_get_idx(entries, i);
		struct definition def = { .pmu = pmu };
		struct error *err;

		if (format == &perf_format && is_other_entry(entry))
			continue;
		def.location =
			metric_table_keep(table, location_of(path, i, entry, format->name_key));
		if (!json_object_is_type(entry, json_type_object))
			return error_new(EBADMSG, FORMAT_HINT, "%s: not an object", def.location);
		err = format->read(entry, table, &def);
		if (err) {
			vec_deinit(&def.aliases);
			return error_prefix(err, "%s", def.location);
		}
		metric_table_add(table, &def);
	}
	return NULL;
}

struct error *metric_file_read(const char *path, const char *intel_pmu, struct metric_table *table)
{
	scoped(json) struct json_object *root = NULL;
	size_t before = table->n;

	TRY(json_file_read(path, METRIC_FILE_LIMIT, &root));
	if (json_object_is_type(root, json_type_array))
		TRY(read_entries(path, root, &perf_format, NULL, table));
	if (table->n > before)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (json_object_object_get(root, formats[i].list_key))
			return read_entries(path, root, &formats[i], intel_pmu, table);
	return error_new(
		EBADMSG, FORMAT_HINT,
		"%s: not a metric file: its top level has no \"metrics\", nor any entry a \"MetricExpr\"",
		path);
}
