/* SPDX-License-Identifier: BSD-2-Clause */
/* sums.h: running sums of scaled readings, by counter, place and subject. They never fall. */
#pragma once

#include "plan/plan.h"
#include "plan/readings.h"

struct sums;

/* @plan must outlive them. */
struct sums *sums_new(const struct plan *plan);
void sums_free(struct sums *sums);
DEFINE_SCOPED(sums, struct sums *, sums_free)

/*
 * Give sums of their own to @max cgroups at a time. One that comes while there is no room is added,
 * for as long as it lives, to those of FOLDED_CGROUPS, which are never forgotten.
 */
#define FOLDED_CGROUPS "/(others)"
void sums_limit_cgroups(struct sums *sums, size_t max);

void sums_add(struct sums *sums, const struct readings *readings);

/* For -r: call it after each run, and the report has the runs' means and noise. */
void sums_end_run(struct sums *sums);

/* Add a notice that no readings brought. It holds for every subject so far. */
void sums_notice(struct sums *sums, const struct notice *notice);
/*
 * Drop the subjects that no readings have named for @absent_ns, and all waits. A notice is kept
 * only if it lowers the quality of a sum that is kept.
 */
void sums_forget(struct sums *sums, uint64_t absent_ns);
