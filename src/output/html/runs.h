/* SPDX-License-Identifier: BSD-2-Clause */
/* runs.h: the charts of a comparison: every run as a dot, and each side's mean with its interval.
 */
#pragma once

#include "output/doc/comparison.h"

void html_runs(struct buffer *out, const struct comparison *comparison,
	       const struct comparison_style *style);
