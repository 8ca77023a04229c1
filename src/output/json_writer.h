/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * json_writer.h: puts JSON as it goes, on one line, with no tree of json-c objects to allocate
 * for each of a report's rows. A key is a literal that needs no escaping; it is NULL in an array.
 */
#pragma once

#include "output/escape.h"
#include "plan/notice.h"
#include "pmu/machine/cpuset.h"

/* Raised only when a field is removed or changes its meaning. */
#define JSON_SCHEMA_VERSION 1

/* Open the top object, with "schema" and "kind"; close it, and end the line. */
void json_begin_document(struct buffer *out, const char *kind);
void json_end_document(struct buffer *out);

/* Every row calls these, and inlining lets the compiler copy each key as a constant. */
#define json_inline static inline __attribute__((always_inline))

/* Put a comma if one is due, and @key, for a value that the caller puts. */
json_inline void json_put_key(struct buffer *out, const char *key)
{
	if (out->n && out->at[out->n - 1] != '{' && out->at[out->n - 1] != '[')
		put_char(out, ',');
	if (key) {
		size_t len = strlen(key);
		char *at = buffer_extend(out, len + 3);

		*at = '"';
		at = mempcpy(at + 1, key, len);
		at[0] = '"';
		at[1] = ':';
	}
}

void json_begin_object(struct buffer *out, const char *key);
void json_end_object(struct buffer *out);
void json_begin_array(struct buffer *out, const char *key);
void json_end_array(struct buffer *out);

/* An array for which @put_it is run with each @it of @vec, as in vec_for_each(). */
#define JSON_PUT_ARRAY(out, key, it, vec, put_it) \
	do {                                      \
		json_begin_array(out, key);       \
		vec_for_each(it, vec)             \
			put_it;                   \
		json_end_array(out);              \
	} while (0)

json_inline void json_put_null(struct buffer *out, const char *key)
{
	json_put_key(out, key);
	put(out, "null");
}

json_inline void json_put_bool(struct buffer *out, const char *key, bool value)
{
	json_put_key(out, key);
	put(out, value ? "true" : "false");
}

json_inline void json_put_u64(struct buffer *out, const char *key, uint64_t value)
{
	json_put_key(out, key);
	put_u64(out, value);
}

/* NULL is null. */
json_inline void json_put_string(struct buffer *out, const char *key, const char *text)
{
	json_put_key(out, key);
	if (text)
		put_json_string(out, text);
	else
		put(out, "null");
}

/* NaN and infinities are null. */
void json_put_real(struct buffer *out, const char *key, long double value);
/* The same, but with all the digits that reading it back as a double or uint64_t needs. */
void json_put_exact(struct buffer *out, const char *key, long double value);
/* Their sentences, under the key "warnings". */
void json_put_warnings(struct buffer *out, const struct notices *notices);
void json_put_strings(struct buffer *out, const char *key, const struct strings *list);
/* "0x1a8": many readers would round a number this large. */
void json_put_hex(struct buffer *out, const char *key, uint64_t value);
void json_put_time(struct buffer *out, const char *key, uint64_t ns_since_1970);
/* "0-3,8" */
void json_put_cpus(struct buffer *out, const char *key, const struct cpuset *cpus);

/*
 * Put what the functions above wrote, laid out for people. An object or array gets a line for each
 * member, unless it is nested @one_line_depth deep, where the top object has a depth of 1.
 */
void json_indent(struct buffer *out, const char *json, int one_line_depth);
