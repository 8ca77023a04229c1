// SPDX-License-Identifier: BSD-2-Clause
#include "output/json_writer.h"

#include <inttypes.h>
#include <math.h>

void json_begin_document(struct buffer *out, const char *kind)
{
	put_char(out, '{');
	json_put_u64(out, "schema", JSON_SCHEMA_VERSION);
	json_put_string(out, "kind", kind);
}

void json_end_document(struct buffer *out)
{
	put(out, "}\n");
}

void json_begin_object(struct buffer *out, const char *key)
{
	json_put_key(out, key);
	put_char(out, '{');
}

void json_end_object(struct buffer *out)
{
	put_char(out, '}');
}

void json_begin_array(struct buffer *out, const char *key)
{
	json_put_key(out, key);
	put_char(out, '[');
}

void json_end_array(struct buffer *out)
{
	put_char(out, ']');
}

void json_put_real(struct buffer *out, const char *key, long double value)
{
	json_put_key(out, key);
	if (isfinite(value))
		put_real(out, value);
	else
		put(out, "null");
}

void json_put_exact(struct buffer *out, const char *key, long double value)
{
	if (!isfinite(value))
		json_put_null(out, key);
	else if (value >= 0 && value < 0x1p64L && value == floorl(value))
		json_put_u64(out, key, (uint64_t)value);
	else {
		scoped_mem char *text = str_fmt("%.17g", (double)value);

		json_put_key(out, key);
		put(out, text);
		put(out, strpbrk(text, ".e") ? "" : ".0");
	}
}

void json_put_strings(struct buffer *out, const char *key, const struct strings *list)
{
	JSON_PUT_ARRAY(out, key, text, list, json_put_string(out, NULL, *text));
}

void json_put_warnings(struct buffer *out, const struct notices *notices)
{
	JSON_PUT_ARRAY(out, "warnings", notice, notices, json_put_string(out, NULL, notice->text));
}

void json_put_hex(struct buffer *out, const char *key, uint64_t value)
{
	json_put_key(out, key);
	put_fmt(out, "\"0x%" PRIx64 "\"", value);
}

void json_put_time(struct buffer *out, const char *key, uint64_t ns_since_1970)
{
	json_put_key(out, key);
	put_char(out, '"');
	put_utc(out, ns_since_1970);
	put_char(out, '"');
}

void json_put_cpus(struct buffer *out, const char *key, const struct cpuset *cpus)
{
	scoped_mem char *list = cpuset_format(cpus);

	json_put_string(out, key, list);
}

static void put_break(struct buffer *out, bool one_line, int levels)
{
	put_char(out, one_line ? ' ' : '\n');
	put_repeated(out, ' ', one_line ? 0 : 2 * levels);
}

/* With its quotes. */
static size_t string_length(const char *string)
{
	size_t len = 1;

	while (string[len] != '"')
		len += string[len] == '\\' ? 2 : 1;
	return len + 1;
}

void json_indent(struct buffer *out, const char *json, int one_line_depth)
{
	int depth = 0;

	for (size_t len; *json; json += len) {
		bool opens = *json == '{' || *json == '[';

		if (*json == '}' || *json == ']') {
			put_break(out, depth >= one_line_depth, depth - 1);
			depth--;
		}
		len = *json == '"' ? string_length(json) : 1;
		put_bytes(out, json, len);
		depth += opens;
		if (*json == ':')
			put_char(out, ' ');
		else if (*json == ',' || (opens && json[1] != '}' && json[1] != ']'))
			put_break(out, depth >= one_line_depth, depth);
	}
}
