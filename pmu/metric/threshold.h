/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * threshold.h: the condition under which a metric deserves attention, such as "tma_dram_bound > 0.1
 * & tma_memory_bound > 0.2". It is over the values of metrics, and so needs no counter of its own.
 */
#pragma once

#include "pmu/metric/expr.h"

/* All zero is none. */
struct threshold {
	struct expr expr; /* its operands are the metrics, in the units that they are shown in */
	struct strings names; /* of those metrics */
};

enum threshold_state {
	THRESHOLD_UNKNOWN, /* there is no threshold, or it depends on a metric that has no value */
	THRESHOLD_UNDER,
	THRESHOLD_OVER,
};

/* @values follows threshold->names, with NaN for a metric that has none. */
enum threshold_state threshold_judge(const struct threshold *threshold, const double *values);

struct threshold threshold_copy(const struct threshold *threshold);
void threshold_deinit(struct threshold *threshold);
