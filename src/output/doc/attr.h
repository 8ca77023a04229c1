/* SPDX-License-Identifier: BSD-2-Clause */
/* attr.h: a perf_event_attr as names and numbers, for --explain and -vv. */
#pragma once

#include <linux/perf_event.h>

#include "util/vec.h"

struct attr_field {
	const char *name;
	uint64_t value;
	bool hex;
};

struct attr_fields {
	VEC_FIELDS(struct attr_field);
};

/* Its type and config, then each other field that a plan sets and that is not 0. */
struct attr_fields attr_fields(const struct perf_event_attr *attr);

DEFINE_SCOPED_STRUCT(attr_fields, vec_deinit)
