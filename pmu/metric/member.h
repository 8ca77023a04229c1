/* SPDX-License-Identifier: BSD-2-Clause */
/* member.h: checked access to the JSON of a metric file. The caller adds the location to errors. */
#pragma once

#include "util/json_file.h"

/* @value must be a string of at most @limit bytes. An error calls it @key. */
must_check struct error *member_string(struct json_object *value, const char *key, size_t limit,
				       const char **ret);
/* A member that is a string of at most @limit bytes; NULL if it is absent. @object owns it. */
must_check struct error *member_text(struct json_object *object, const char *key, size_t limit,
				     const char **ret);
/* The same, but it must be there. */
must_check struct error *member_required(struct json_object *object, const char *key, size_t limit,
					 const char **ret);
/* A member that is an array of at most @limit elements. If it is absent, @len is 0. */
must_check struct error *member_array(struct json_object *object, const char *key, size_t limit,
				      size_t *len, struct json_object **ret);
