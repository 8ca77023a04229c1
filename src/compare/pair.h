/* SPDX-License-Identifier: BSD-2-Clause */
/* pair.h: lines up the series of two sides. Private to comparison.c. */
#pragma once

#include "compare/comparison.h"

/* Give a pair whose sides are set its rows, and warn of what makes them hard to compare. */
void pair_fill(struct side_pair *pair, struct strings *warnings);
