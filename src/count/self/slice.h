/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * slice.h: the arithmetic that tells where a thread was between two samples, and for how long each
 * group had no counter there. A group's enabled time is the thread's time in all zones.
 */
#pragma once

#include "count/self/recipe.h"
#include "util/vec.h"

/* One timer's progress over the slice. */
struct slice_timer {
	uint8_t zone;
	bool in_pieces; /* Its times come from several reads, so they are not of one instant. */
	uint64_t enabled_ns, running_ns;
	uint64_t missed_ns; /* This is the result. */
};

struct slice {
	VEC(struct slice_timer) timers; /* The caller owns them. */
	uint64_t seen_in; /* a bit for each zone in which the thread is known to have been */
	uint64_t skew_ns; /* how far apart the timers were read, at both ends together */

	/* These are the results. */
	uint64_t zone_ns[RECIPE_ZONE_LIMIT];
	bool moved, guessed;
};

void slice_solve(struct slice *slice);
