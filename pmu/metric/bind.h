/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * bind.h: turns a metric's name into one expression over events, for one core type. The metrics
 * that it refers to are inlined and constants are folded, so a branch not taken needs no counter.
 */
#pragma once

#include "pmu/metric/builder.h"

#define TERM_LIMIT 200000      /* in a metric and all that it refers to */
#define RUN_TERM_LIMIT 5000000 /* in all metrics, on all core types */

/* A metric that the core type cannot give is no error: its binding says why. */
must_check struct error *bind_metric(struct library *library, struct library_core *core,
				     const char *name, struct formula_binding **ret);

/* Bind a built-in ratio. Its events are generic, so it needs no machine and looks nothing up. */
struct formula_binding *bind_ratio(const struct definition *def);
