// SPDX-License-Identifier: BSD-2-Clause
#include "output/record_json.h"

#include "util/file.h"

void json_put_series_id(struct buffer *out, const struct series_id *id)
{
	json_put_string(out, "kind", series_kind_names[id->kind]);
	json_put_string(out, "name", id->name);
	json_put_string(out, "pmu", id->pmu);
	if (id->subject)
		json_put_string(out, "subject", id->subject);
	if (id->place)
		json_put_string(out, "place", id->place);
	if (id->occurrence)
		json_put_u64(out, "occurrence", id->occurrence);
}

void json_put_trust(struct buffer *out, enum quality quality, const struct trust *trust,
		    json_number_writer *put_number)
{
	json_put_string(out, "quality", quality_name(quality));
	if (trust->coverage)
		put_number(out, "coverage", trust->coverage);
	if (trust->has_gap)
		json_put_bool(out, "gap", true);
}

void json_put_series(struct buffer *out, const struct series *series,
		     json_number_writer *put_number)
{
	json_put_series_id(out, &series->id);
	json_put_string(out, "unit", series->unit);
	json_put_string(out, "status", status_name(series->status));
	json_put_bool(out, "estimated", series->trust.quality != QUALITY_EXACT);
	json_put_trust(out, series_quality(series), &series->trust, put_number);
}

static void put_notice(struct buffer *out, const struct kept_notice *notice)
{
	json_begin_object(out, NULL);
	json_put_string(out, "code", notice->code);
	json_put_string(out, "effect", quality_name(notice->effect));
	json_begin_array(out, "counters");
	vec_for_each(counter, &notice->counters) {
		json_begin_object(out, NULL);
		json_put_string(out, "event", counter->event);
		json_put_string(out, "pmu", counter->pmu);
		json_end_object(out);
	}
	json_end_array(out);
	json_put_strings(out, "subjects", &notice->subjects);
	json_put_string(out, "message", notice->message);
	json_end_object(out);
}

void json_put_side_notices(struct buffer *out, const struct side *side)
{
	JSON_PUT_ARRAY(out, "notices", notice, &side->notices, put_notice(out, notice));
}

static void put_series(struct buffer *out, const struct series *series)
{
	json_begin_object(out, NULL);
	json_put_series(out, series, json_put_exact);
	JSON_PUT_ARRAY(out, "values", value, &series->values, json_put_exact(out, NULL, *value));
	json_end_object(out);
}

static void put_facts(struct buffer *out, const char *key, const struct facts *facts)
{
	json_begin_object(out, key);
	vec_for_each(fact, facts) {
		/* Keys are not escaped, but a name that came from a file may need it. */
		json_put_string(out, NULL, fact->name);
		put_char(out, ':');
		put_json_string(out, fact->value);
	}
	json_end_object(out);
}

void json_put_parameters(struct buffer *out, const struct side *side)
{
	if (side->parameters.n)
		put_facts(out, "parameters", &side->parameters);
}

static void put_side(struct buffer *out, const struct side *side)
{
	json_begin_object(out, NULL);
	if (side->name)
		json_put_string(out, "name", side->name);
	json_put_parameters(out, side);
	json_put_string(out, "command", side->command);
	json_put_string(out, "pin", side->pin);
	json_put_u64(out, "runs", side->runs);
	JSON_PUT_ARRAY(out, "series", series, &side->series, put_series(out, series));
	json_put_side_notices(out, side);
	json_end_object(out);
}

static void put_choice(struct buffer *out, const struct choice *choice)
{
	json_begin_object(out, "request");
	json_begin_array(out, "events");
	vec_for_each(events, &choice->events) {
		json_begin_object(out, NULL);
		json_put_string(out, "list", events->list);
		if (events->filter)
			json_put_string(out, "filter", events->filter);
		if (events->syntax == SYNTAX_LIBPFM)
			json_put_string(out, "syntax", SAVED_LIBPFM);
		json_end_object(out);
	}
	json_end_array(out);
	json_put_strings(out, "metrics", &choice->metrics);
	json_put_u64(out, "topdown_level", choice->topdown_level);
	json_put_u64(out, "detail", choice->detail);
	json_end_object(out);
}

char *saved_format(const struct record *record)
{
	struct buffer out = {};

	json_begin_object(&out, NULL);
	json_put_string(&out, "format", SAVED_FORMAT);
	json_put_u64(&out, "version", SAVED_VERSION);
	json_put_string(&out, "writer", PACKAGE_STRING);
	json_put_string(&out, "time", record->time);
	put_facts(&out, "machine", &record->machine);
	put_facts(&out, "setup", &record->setup);
	if (!record->choice.is_unknown)
		put_choice(&out, &record->choice);
	json_begin_array(&out, "sides");
	vec_for_each(side, &record->sides)
		put_side(&out, side);
	json_end_array(&out);
	json_end_document(&out);

	scoped_mem char *compact = buffer_take(&out, NULL);

	/* Each series gets one line, so that a diff can be read. */
	json_indent(&out, compact, SAVED_SERIES_DEPTH);
	return buffer_take(&out, NULL);
}

struct error *saved_store(const char *path, const struct record *record)
{
	scoped_mem char *text = saved_format(record);

	TRY(error_hint(saved_check_size(text, path), "save fewer runs, events or scopes"));
	TRY(saved_check_target(path));
	return file_replace(path, text, strlen(text));
}
