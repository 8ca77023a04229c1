// SPDX-License-Identifier: BSD-2-Clause
#include "top/plain.h"

#include "output/doc/terminal.h"
#include "output/json_writer.h"

void put_frame_text(struct buffer *out, const struct frame *frame)
{
	scoped_mem char *title = frame_title(frame);

	put_fmt(out, "%s\n", title);
	put_table(out, &frame->types, "");
	put_char(out, '\n');
	put_table(out, &frame->lines, "");
	put_legend(out, &frame->lines, "");
}

static void put_value(struct buffer *out, const struct table_cell *cell)
{
	if (cell->kind == CELL_NUMBER)
		put_real(out, cell->value);
	else if (cell->kind == CELL_TEXT && cell->align == ALIGN_LEFT)
		put_json_string(out, cell->text);
	else
		put(out, "null");
}

/* The keys come from the user's events, so they need escaping. */
static void put_key(struct buffer *out, const char *key)
{
	json_put_string(out, NULL, key);
	put_char(out, ':');
}

static void put_row(struct buffer *out, const struct strings *keys, const struct table_cell *cells)
{
	json_begin_object(out, NULL);
	for (size_t i = 0; i < keys->n; i++) {
		put_key(out, keys->at[i]);
		put_value(out, &cells[i]);
	}
	json_begin_object(out, "marks");
	for (size_t i = 0; i < keys->n; i++) {
		if (cells[i].quality == QUALITY_EXACT)
			continue;
		put_key(out, keys->at[i]);
		put_json_string(out, quality_name(cells[i].quality));
	}
	json_end_object(out);
	json_end_object(out);
}

static void put_rows(struct buffer *out, const char *key, const struct table *table)
{
	scoped(strings) struct strings keys = {};

	vec_for_each(cell, &table->cells)
		if (cell->is_title)
			vec_push(&keys, column_key(cell));
	json_begin_array(out, key);
	for (size_t first = keys.n; first < table->cells.n; first += keys.n)
		put_row(out, &keys, &table->cells.at[first]);
	json_end_array(out);
}

static void put_notices(struct buffer *out, const struct notices *notices)
{
	json_begin_array(out, "notices");
	vec_for_each(notice, notices) {
		json_begin_object(out, NULL);
		json_put_string(out, "code", notice_name(notice->code));
		json_put_string(out, "effect", quality_name(notice_effect(notice->code)));
		json_put_string(out, "message", notice->text);
		json_end_object(out);
	}
	json_end_array(out);
}

void put_frame_json(struct buffer *out, const struct frame *frame)
{
	const struct table_cell *watts = frame->watts.cells.at;

	json_begin_document(out, "frame");
	json_put_time(out, "time", frame->time_ns);
	json_put_u64(out, "elapsed_ns", frame->elapsed_ns);
	json_put_string(out, "by", grouping_target(frame->by)->subject_key);
	if (watts->kind == CELL_NUMBER) {
		json_put_real(out, "watts", watts->value);
		json_put_string(out, "watts_quality", quality_name(watts->quality));
	}
	put_rows(out, "core_types", &frame->types);
	json_put_u64(out, "nr_lines", frame->nr_lines);
	put_rows(out, "lines", &frame->lines);
	put_notices(out, &frame->notices);
	json_end_document(out);
}
