/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * bind.h: from a metric's name to one expression over events, for one core type. Other metrics
 * are written out in it and constants worked out, so a branch that is not taken costs no counter.
 */
#pragma once

#include "pmu/metric/builder.h"

#define TERM_LIMIT 200000      /* in a metric and all that it refers to */
#define RUN_TERM_LIMIT 5000000 /* in all metrics, on all core types */

/* A metric that the core type cannot give is no error: its binding says why. */
must_check struct error *bind_metric(struct library *library, struct library_core *core,
				     const char *name, struct formula_binding **ret);

/* A built-in definition over generic events, which hold on any machine and are not looked up. */
struct formula_binding *bind_ratio(const struct definition *def);
