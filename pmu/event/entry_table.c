// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/entry_table.h"

#include <errno.h>

#include "pmu/event/vendor_event.h"

#define INDEX_HEADER "hstat-index 1 "
#define REMAKE_HINT "run hstat-get-events again"

static const char *keep(struct entry_table *table, char *text)
{
	vec_push(&table->texts, text);
	return text;
}

void entry_table_add(struct entry_table *table, const char *name, const char *file,
		     struct json_object *json)
{
	const char *last = table->n ? table->at[table->n - 1].file : NULL;

	vec_push(table, (struct entry){
				.name = keep(table, vendor_spelling(name)),
				.file = str_equal(last, file) ? last : keep(table, str_dup(file)),
				.json = json_object_get(json),
				.order = table->n,
			});
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return strcmp(a->name, b->name) ?: ORDER(a->order, b->order);
}

void entry_table_sort(struct entry_table *table)
{
	vec_sort(table, compare_entries);
}

void entry_table_deinit(struct entry_table *table)
{
	vec_for_each(entry, table)
		json_object_put(entry->json);
	vec_deinit(table);
	strings_deinit(&table->texts);
}

size_t entry_table_find(const struct entry_table *table, const char *name)
{
	size_t low = 0, high = table->n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(table->at[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct error *damaged_line(const char *path, size_t position, const char *why)
{
	return error_new(EBADMSG, REMAKE_HINT, "%s: line %zu: %s", path, position + 2, why);
}

struct error *entry_parse(struct entry *entry)
{
	scoped(json) struct json_object *json = NULL;

	if (entry->json)
		return NULL;
	error_free(json_text_parse(entry->text, &json));
	if (!json_object_is_type(json, json_type_object))
		return damaged_line(entry->file, entry->order, "the entry is not a JSON object");
	entry->json = take_ptr(&json);
	return NULL;
}

struct error *index_parse(char *text, const char *path, struct entry_table *table)
{
	const char *file = keep(table, str_dup(path)), *header;
	uint64_t count;
	char *line;

	keep(table, text);
	/* Editors on other systems end a line with CR LF, or with CR alone. */
	header = str_after(str_trim(strsep(&text, "\r\n")), INDEX_HEADER);
	if (!header || !str_to_u64(header, 10, &count))
		return error_new(EBADMSG, REMAKE_HINT,
				 "%s: line 1: this is not an index of hstat's", path);
	while ((line = strsep(&text, "\r\n"))) {
		struct entry entry = { .file = file, .order = table->n };

		if (!line[strspn(line, " \t")])
			continue;
		entry.name = strsep(&line, "\t");
		entry.text = line;
		if (!line || !str_ends_with(str_trim(line), "}"))
			return damaged_line(path, table->n, "the entry is cut short");
		if (table->n && strcmp(table->at[table->n - 1].name, entry.name) > 0)
			return damaged_line(path, table->n, "the entry is out of order");
		vec_push(table, entry);
	}
	if (table->n != count)
		return error_new(EBADMSG, REMAKE_HINT, "%s has %zu entries, and should have %s",
				 path, table->n, header);
	return NULL;
}

char *index_format(const struct entry_table *table)
{
	const int flags = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
	scoped(strings) struct strings lines = {};

	strings_addf(&lines, INDEX_HEADER "%zu\n", table->n);
	vec_for_each(entry, table)
		strings_addf(&lines, "%s\t%s\n", entry->name,
			     json_object_to_json_string_ext(entry->json, flags));
	return strings_join(&lines, "");
}
