/* SPDX-License-Identifier: BSD-2-Clause */
/* caveats.h: warnings about what perf's formats have no place to mark. */
#pragma once

#include "output/perf/row.h"

/*
 * Those are a metric without a value and, in -x and -j, a ratio of operands that ran apart, a total
 * that lacks a PMU, and a program's runs. Under the name perf, text has no footer to mark such a
 * total in.
 */
void add_perf_caveats(const struct output_ctx *ctx, enum perf_format format,
		      const struct perf_rows *rows);
