// SPDX-License-Identifier: BSD-2-Clause
/* --list: in text, one line for each name, so that grep finds all that is known of it. */
#include "output/doc/document.h"
#include "output/escape.h"
#include "output/json_writer.h"

enum {
	NAME_WIDTH = 40,
	KIND_WIDTH = 10,
	PMUS_WIDTH = 17,
};

static void put_column(struct buffer *out, const char *text, size_t width, enum colour colour)
{
	size_t start = out->n;

	put_printable(out, text);
	paint(out, start, colour);
	align_left(out, start, width);
	put(out, "  ");
}

static void put_remark(struct buffer *out, const char *what, const char *text)
{
	if (!text || !*text)
		return;
	put_fmt(out, "%s[%s: ", out->at[out->n - 1] == ' ' ? "" : " ", what);
	put_printable(out, text);
	put_char(out, ']');
}

static void put_entry(struct buffer *out, const struct listed *entry)
{
	scoped_mem char *pmus = strings_join(&entry->pmus, ",");
	scoped_mem char *aliases = strings_join(&entry->aliases, ", ");
	scoped_mem char *groups = strings_join(&entry->groups, ", ");

	put_column(out, entry->name, NAME_WIDTH, COLOUR_BOLD);
	put_column(out, entry->kind, KIND_WIDTH, COLOUR_NONE);
	put_column(out, *pmus ? pmus : "-", PMUS_WIDTH, COLOUR_CYAN);
	put_printable(out, entry->description ?: "");
	put_remark(out, "unit", entry->unit);
	put_remark(out, "also", aliases);
	put_remark(out, "groups", groups);
	while (out->at[out->n - 1] == ' ')
		out->n--;
	put_char(out, '\n');
}

static void put_text(struct buffer *out, const void *data)
{
	const struct listing *listing = data;

	vec_for_each(entry, listing)
		put_entry(out, entry);
}

static void put_json_entries(struct buffer *out, const struct listing *listing, bool metrics)
{
	json_begin_array(out, metrics ? "metrics" : "events");
	vec_for_each(entry, listing) {
		if (str_equal(entry->kind, "metric") != metrics)
			continue;
		json_begin_object(out, NULL);
		json_put_string(out, "name", entry->name);
		json_put_string(out, "kind", entry->kind);
		json_put_string(out, "description", entry->description);
		json_put_string(out, "unit", entry->unit ?: "");
		json_put_strings(out, "pmus", &entry->pmus);
		json_put_strings(out, "aliases", &entry->aliases);
		json_put_strings(out, "groups", &entry->groups);
		json_end_object(out);
	}
	json_end_array(out);
}

static void put_json(struct buffer *out, const void *data)
{
	json_begin_document(out, "list");
	put_json_entries(out, data, false);
	put_json_entries(out, data, true);
	json_end_document(out);
}

struct error *output_listing(const struct output_options *options, const struct listing *listing)
{
	return output_document(options, "--list", &(struct document){ put_text, put_json },
			       listing);
}
