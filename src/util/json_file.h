/* SPDX-License-Identifier: BSD-2-Clause */
/* json_file.h: reading a JSON file with json-c, with errors that name the place. */
#pragma once

#include <json.h>

#include "util/error.h"
#include "util/mem.h"

#define JSON_DEPTH_LIMIT 32

DEFINE_SCOPED(json, struct json_object *, json_object_put)

/*
 * Bad syntax is EBADMSG, as "line 3, column 7: why". A text whose tree would take more than about
 * 400 MB is EFBIG. @ret is NULL for the text "null".
 */
must_check struct error *json_text_parse(const char *text, struct json_object **ret);
/* A file of at most @limit bytes, which may have a byte-order mark. Errors name it. */
must_check struct error *json_file_read(const char *path, size_t limit, struct json_object **ret);

/*
 * For a text that is too large to be one tree. Each object or array that is nested @depth deep,
 * where the top one has a depth of 1, is left unread, and json_piece() reads it when it is needed.
 */
must_check struct error *json_text_outline(const char *text, int depth, struct json_object **ret);
/* @stub is a value at that depth of the outline of @text. The caller puts @ret. */
must_check struct error *json_piece(const char *text, struct json_object *stub,
				    struct json_object **ret);
