/* SPDX-License-Identifier: BSD-2-Clause */
/* values.h: the public form of a report. */
#pragma once

#include "lib/hstat.h"
#include "plan/plan.h"
#include "report/report.h"

/* All zero is empty. */
struct public_values {
	VEC(struct hstat_value) values;
	struct strings notices;
	struct strings texts; /* owns the values' strings */
};

/* @report has rows for each core type. */
void public_values_fill(struct public_values *public, const struct plan *plan,
			const struct report *report);
/* NULL if there is none. @core_type is NULL for a total. */
const struct hstat_value *public_values_find(const struct public_values *public, const char *name,
					     const char *core_type);
void public_values_deinit(struct public_values *public);
