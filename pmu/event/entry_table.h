/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * entry_table.h: the kernel's JSON entries by name, and the index file that holds them.
 *
 * An index is text. Its first line is "hstat-index 1 COUNT", and each of the COUNT others is a
 * name, a tab and that entry's JSON, in order of name. So a lookup parses one line, and since the
 * entries are kept as the kernel has them, an index serves any version of hstat.
 */
#pragma once

#include "util/json_file.h"
#include "util/str.h"

struct entry {
	const char *name; /* as vendor_spelling() gives it; several entries may share one */
	const char *file;
	const char *text; /* in an index; else NULL */
	struct json_object *json;
	size_t order; /* in which it was added */
};

/* All zero is empty. */
struct entry_table {
	VEC_FIELDS(struct entry);
	struct strings texts; /* owns the strings above */
};

/* Add an entry of @file, with a reference to @json. Sort the table after the last. */
void entry_table_add(struct entry_table *table, const char *name, const char *file,
		     struct json_object *json);
void entry_table_sort(struct entry_table *table);
void entry_table_deinit(struct entry_table *table);

/* The position of the first entry with @name, or where it would be. */
size_t entry_table_find(const struct entry_table *table, const char *name);
/* Make sure of entry->json, which is an object. An error names the file. */
must_check struct error *entry_parse(struct entry *entry);

/* Fill the empty @table from an index, and take its @text. An error names @path. */
must_check struct error *index_parse(char *text, const char *path, struct entry_table *table);
/* The index of a table that is sorted and parsed. The caller frees it. */
char *index_format(const struct entry_table *table);
