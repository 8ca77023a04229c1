/* SPDX-License-Identifier: BSD-2-Clause */
/* topdown.h: top-down as stacked bars: a chart for each parent node, a bar for each PMU. */
#pragma once

#include "output/buffer.h"
#include "report/report.h"

/* It puts nothing if the report has no top-down values. */
void html_topdown(struct buffer *out, const struct report *report);
