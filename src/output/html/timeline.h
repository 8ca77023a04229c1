/* SPDX-License-Identifier: BSD-2-Clause */
/* timeline.h: each ratio and each core type's share over any number of intervals, in fixed room. */
#pragma once

#include "output/buffer.h"
#include "report/report.h"

struct timeline;

struct timeline *timeline_new(void);
void timeline_free(struct timeline *timeline);

void timeline_add(struct timeline *timeline, const struct report *interval);
/* Draw its charts, if it has any. */
void html_timeline(struct buffer *out, const struct timeline *timeline);
