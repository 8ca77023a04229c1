/* SPDX-License-Identifier: BSD-2-Clause */
/* crosscheck.h: holds the readings of every back end against what must be true of them. */
#pragma once

#include "plan/plan.h"
#include "plan/readings.h"

struct crosscheck;

/* Call it once the back ends are open. @command is as in struct backend. */
struct crosscheck *crosscheck_new(const struct plan *plan, pid_t command);
void crosscheck_free(struct crosscheck *check);

/* Check the values from @first on, and add notices. It must see every value, also paused ones. */
void crosscheck_readings(struct crosscheck *check, struct readings *readings, size_t first);
/* Add a notice if a command changed its own affinity, and ran on a core type outside @pin. */
void crosscheck_pin(const struct plan *plan, const struct cpuset *pin, struct readings *readings);
