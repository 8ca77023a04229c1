// SPDX-License-Identifier: BSD-2-Clause
#include "util/json_file.h"

#include <errno.h>
#include <stdio.h>

#include "util/file.h"

/* What json-c allocates. An empty object has a hash table, so a file's size alone is no limit. */
#define OBJECT_BYTES 800
#define VALUE_BYTES 100
#define TREE_LIMIT 400000000

DEFINE_SCOPED(tokener, struct json_tokener *, json_tokener_free)

static struct error *error_at(const char *text, size_t offset, const char *why)
{
	size_t line = 1, column = 1;

	for (size_t i = 0; i < offset && text[i]; i++) {
		line += text[i] == '\n';
		column = text[i] == '\n' ? 1 : column + 1;
	}
	return error_new(EBADMSG, NULL, "line %zu, column %zu: not valid JSON: %s", line, column,
			 why);
}

/* The end of the string or comment that starts at @at, or else its next byte. */
static const char *next_token(const char *at)
{
	const char *end;

	if (*at == '"' || *at == '\'') {
		for (end = at + 1; *end && *end != *at; end++)
			end += *end == '\\' && end[1];
		return end + !!*end;
	}
	if (*at == '/' && at[1] == '/')
		return strchrnul(at, '\n');
	if (*at != '/' || at[1] != '*')
		return at + 1;
	end = strstr(at + 2, "*/");
	return end ? end + 2 : strchr(at, '\0');
}

static int depth_change(char c)
{
	return (c == '{' || c == '[') - (c == '}' || c == ']');
}

/* The end of the object or array that starts at @at, or of the text if it is never closed. */
static const char *container_end(const char *at)
{
	long depth = 0;

	do {
		depth += depth_change(*at);
		at = next_token(at);
	} while (depth && *at);
	return at;
}

static struct error *check_cost(const char *at, const char *end)
{
	size_t bytes = 0;

	for (; at < end; at = next_token(at))
		bytes += *at == '{'				? OBJECT_BYTES :
			 *at == '[' || *at == ',' || *at == ':' ? VALUE_BYTES :
								  0;
	if (bytes <= TREE_LIMIT)
		return NULL;
	return error_new(EFBIG, NULL, "it has too many objects and values to be read in %d MB",
			 TREE_LIMIT / 1000000);
}

/* Parse the value at *@offset in @text, which is over by @end, and move @offset past it. */
static struct error *parse_value(const char *text, size_t *offset, const char *end,
				 struct json_object **ret)
{
	scoped(tokener) struct json_tokener *tokener =
		mem_check(json_tokener_new_ex(JSON_DEPTH_LIMIT));
	enum json_tokener_error status;

	TRY(check_cost(text + *offset, end));
	/* A NUL tells json-c that no more will come. */
	*ret = json_tokener_parse_ex(tokener, text + *offset, (int)(end - text - *offset) + !*end);
	status = json_tokener_get_error(tokener);
	*offset += json_tokener_get_parse_end(tokener);
	return status == json_tokener_success ?
		       NULL :
		       error_at(text, *offset, json_tokener_error_desc(status));
}

struct error *json_text_parse(const char *text, struct json_object **ret)
{
	scoped(json) struct json_object *root = NULL;
	size_t end = 0;

	TRY(parse_value(text, &end, strchr(text, '\0'), &root));
	/* json-c may count the NUL that ends a comment. */
	end = strnlen(text, end);
	end += strspn(text + end, " \t\r\n");
	if (text[end])
		return error_at(text, end, "more follows the value");
	*ret = take_ptr(&root);
	return NULL;
}

/* A piece becomes [OFFSET], with its line breaks, so that an error still names the right line. */
struct error *json_text_outline(const char *text, int depth, struct json_object **ret)
{
	scoped_mem char *outline = NULL;
	size_t len, nr_pieces = 0;
	FILE *out = mem_check(open_memstream(&outline, &len));
	const char *copied = text;
	long level = 0;

	for (const char *at = text; *at && nr_pieces <= TREE_LIMIT / VALUE_BYTES;) {
		const char *end =
			level == depth - 1 && depth_change(*at) > 0 ? container_end(at) : at;

		/* One that is cut short stays, for json-c to say where. */
		if (!*end)
			break;
		if (end == at) {
			level += depth_change(*at);
			at = next_token(at);
			continue;
		}
		fprintf(out, "%.*s[%td]", (int)(at - copied), copied, at - text);
		for (; (at = memchr(at, '\n', end - at)); at++)
			fputc('\n', out);
		copied = at = end;
		nr_pieces++;
	}
	fputs(copied, out);
	mem_check(fclose(out) ? NULL : outline);
	return json_text_parse(outline, ret);
}

struct error *json_piece(const char *text, struct json_object *stub, struct json_object **ret)
{
	size_t offset;

	if (!json_object_is_type(stub, json_type_array)) {
		*ret = json_object_get(stub);
		return NULL;
	}
	offset = json_object_get_int64(json_object_array_get_idx(stub, 0));
	return parse_value(text, &offset, container_end(text + offset), ret);
}

struct error *json_file_read(const char *path, size_t limit, struct json_object **ret)
{
	scoped_mem char *text = NULL;

	TRY(file_read_text(path, limit, &text));
	return error_prefix(json_text_parse(text, ret), "%s", path);
}
