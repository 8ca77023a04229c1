/* SPDX-License-Identifier: BSD-2-Clause */
/* tally.h: running sums of scaled readings, by counter, place and subject. They never fall. */
#pragma once

#include "plan/plan.h"
#include "plan/readings.h"

struct tally;

struct tally *tally_new(const struct plan *plan);
void tally_free(struct tally *tally);
DEFINE_SCOPED(tally, struct tally *, tally_free)

void tally_add(struct tally *tally, const struct readings *readings);

/* For -r: call it after each run, and the report has the runs' means and noise. */
void tally_end_run(struct tally *tally);

/* Add a notice that no readings brought. It holds for every subject so far. */
void tally_notice(struct tally *tally, const struct notice *notice);
/*
 * Drop the subjects that no readings have named for @absent_ns, and all waits. Of the notices, only
 * those stay that spoil a sum that stays.
 */
void tally_forget(struct tally *tally, uint64_t absent_ns);
