/* SPDX-License-Identifier: BSD-2-Clause */
/* runs.h: a comparison's charts: each run as a dot, and each side's mean with its interval. */
#pragma once

#include "output/doc/comparison.h"

void html_runs(struct buffer *out, const struct comparison *comparison,
	       const struct comparison_style *style);
