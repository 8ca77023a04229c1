/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * checks.h: the self-test. It counts the known loop as any other command is counted, through a
 * plan, a run and a report, and sets the report's numbers against the loop's.
 */
#pragma once

#include "pmu/machine/machine.h"
#include "selftest/scorecard.h"

/* Returns the signal that interrupted the checks, or 0. Leaves the thread on a single CPU. */
int checks_run(struct machine *machine, struct scorecard *scorecard);
