// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/member.h"

#include <errno.h>
#include <string.h>

struct error *member_string(struct json_object *value, const char *key, size_t limit,
			    const char **ret)
{
	const char *text = json_object_get_string(value);

	if (!json_object_is_type(value, json_type_string))
		return error_new(EBADMSG, NULL, "\"%s\" must be a string", key);
	if (strlen(text) != (size_t)json_object_get_string_len(value))
		return error_new(EBADMSG, NULL, "\"%s\" has a NUL character", key);
	if (strlen(text) > limit)
		return error_new(E2BIG, NULL, "\"%s\" is longer than %zu bytes", key, limit);
	*ret = text;
	return NULL;
}

struct error *member_text(struct json_object *object, const char *key, size_t limit,
			  const char **ret)
{
	struct json_object *value = json_object_object_get(object, key);

	*ret = NULL;
	return value ? member_string(value, key, limit, ret) : NULL;
}

struct error *member_required(struct json_object *object, const char *key, size_t limit,
			      const char **ret)
{
	TRY(member_text(object, key, limit, ret));
	return *ret ? NULL : error_new(EBADMSG, NULL, "\"%s\" is missing", key);
}

struct error *member_array(struct json_object *object, const char *key, size_t limit, size_t *len,
			   struct json_object **ret)
{
	*ret = json_object_object_get(object, key);
	if (*ret && !json_object_is_type(*ret, json_type_array))
		return error_new(EBADMSG, NULL, "\"%s\" must be an array", key);
	*len = *ret ? json_object_array_length(*ret) : 0;
	if (*len > limit)
		return error_new(E2BIG, NULL, "\"%s\" has more than %zu elements", key, limit);
	return NULL;
}
