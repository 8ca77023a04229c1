// SPDX-License-Identifier: BSD-2-Clause
#include "output/format.h"

#include <errno.h>

#define ADDRESS_OF_FORMAT(name) &name##_format,

static const struct output_format *const formats[] = { FORMATS(ADDRESS_OF_FORMAT) };

struct error *format_parse(const char *name, const struct output_format **ret)
{
	scoped(strings) struct strings names = {};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (str_equal(formats[i]->name, name)) {
			*ret = formats[i];
			return NULL;
		}
		if (formats[i]->name)
			vec_push(&names, str_dup(formats[i]->name));
	}

	scoped_mem char *shown = str_excerpt(name), *last = names.at[--names.n];
	scoped_mem char *others = strings_join(&names, ", ");

	return error_hint(error_new(EINVAL, NULL, "unknown format '%s'", shown), "use %s or %s",
			  others, last);
}
