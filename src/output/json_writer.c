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

void json_put_strings(struct buffer *out, const char *key, const struct strings *list)
{
	json_begin_array(out, key);
	vec_for_each(text, list)
		json_put_string(out, NULL, *text);
	json_end_array(out);
}

void json_put_warnings(struct buffer *out, const struct notices *notices)
{
	json_begin_array(out, "warnings");
	vec_for_each(notice, notices)
		json_put_string(out, NULL, notice->text);
	json_end_array(out);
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
