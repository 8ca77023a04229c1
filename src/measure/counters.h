/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * counters.h: a plan's counters while they are open for one run. Its functions are those of
 * measure.h, but give readings and keep no sums. Private to src/measure, except that
 * tests/tools/scripted-hstat.c is linked in its place.
 */
#pragma once

#include "count/backend.h"

struct counters;

must_check struct error *counters_open(struct plan *plan, const struct backend_ops *const *backends,
				       pid_t command, struct counters **ret);
void counters_close(struct counters *counters);

must_check struct error *counters_enable(struct counters *counters, const char *event, bool on);
must_check struct error *counters_read(struct counters *counters, struct readings *ret);

int counters_fd(const struct counters *counters);
const char *counters_variable(const struct counters *counters);
void counters_expect_end(struct counters *counters);
must_check struct error *counters_service(struct counters *counters);
