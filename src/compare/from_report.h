/* SPDX-License-Identifier: BSD-2-Clause */
/* from_report.h: turns the report of each run into one more value of each series. */
#pragma once

#include "compare/record.h"

/* @values is @report, or one of its whole and its parts. */
void side_add_report(struct side *side, const struct report *report, const struct report *values);

/*
 * Give @names a series, without values or scope, for all that reports of @info can hold. @pinned
 * says that each run will be held to one core type.
 */
void side_add_names(struct side *names, const struct plan_info *info, bool pinned);
