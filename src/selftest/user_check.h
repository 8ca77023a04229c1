/* SPDX-License-Identifier: BSD-2-Clause */
/* user_check.h: the self-test's check of libhstat's way to read a counter, against read(). */
#pragma once

#include "pmu/machine/machine.h"
#include "selftest/scorecard.h"

/* Move to @cpu, and add a line for its PMU to the scorecard. */
must_check struct error *user_check_run(struct machine *machine, struct cpu cpu, const char *check,
					struct scorecard *scorecard);
