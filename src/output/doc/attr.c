// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/attr.h"

/* clang-format off */
#define NUMBER(field) { #field, attr->field, false }
#define BITS(field) { #field, attr->field, true }
/* clang-format on */

struct attr_fields attr_fields(const struct perf_event_attr *attr)
{
	bool breakpoint = attr->type == PERF_TYPE_BREAKPOINT;
	const struct attr_field optional[] = {
		{ breakpoint ? "bp_addr" : "config1", attr->config1, true },
		{ breakpoint ? "bp_len" : "config2", attr->config2, true },
		BITS(bp_type),
#ifdef PERF_ATTR_SIZE_VER8
		BITS(config3),
#endif
#ifdef PERF_ATTR_SIZE_VER9
		BITS(config4),
#endif
		NUMBER(pinned),
		NUMBER(exclusive),
		NUMBER(exclude_user),
		NUMBER(exclude_kernel),
		NUMBER(exclude_hv),
		NUMBER(exclude_idle),
		NUMBER(exclude_host),
		NUMBER(exclude_guest),
		NUMBER(precise_ip),
	};
	struct attr_fields fields = {};

	vec_push(&fields, (struct attr_field)NUMBER(type));
	vec_push(&fields, (struct attr_field)BITS(config));
	for (size_t i = 0; i < ARRAY_SIZE(optional); i++)
		if (optional[i].value)
			vec_push(&fields, optional[i]);
	return fields;
}
