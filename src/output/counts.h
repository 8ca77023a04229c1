/* SPDX-License-Identifier: BSD-2-Clause */
/* counts.h: how a count is shown, where several formats must agree on that. */
#pragma once

#include "output/buffer.h"
#include "report/report.h"

/* For hstat's own formats: a whole number, unless the count has a fractional scale or is a mean. */
void put_count_value(struct buffer *out, const struct report *report, const struct count *count);

/*
 * Every counter of a BPF program knows the program's runs. This picks the one that shows them for
 * each core type, so that no run is shown twice.
 */
bool count_shows_runs(const struct count *count);
