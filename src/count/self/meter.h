/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter.h: a recipe's groups, open on the calling thread, which alone may sample them.
 *
 * A full sample reads every group, and works out where the thread has been. While the thread then
 * stays in one zone and keeps its counters, a quick sample is enough. That reads only the groups of
 * this zone, and from user space if it can.
 *
 * A meter runs inside other people's programs. So it reports no error but by a number, a sample
 * allocates nothing and keeps errno, and nothing here is a point of cancellation but the close.
 */
#pragma once

#include "count/self/recipe.h"
#include "count/self/user_read.h"

/* A counter that a quick sample reads from user space. */
struct quick_counter {
	struct user_counter counter;
	uint64_t *sum; /* in the tally */
};

/* Only what the inline functions below need is here, and meter.c has the rest. */
struct meter {
	uint64_t *tally; /* as of the last sample */
	size_t tally_size;
	uint8_t zone; /* where the last sample was taken; 0 for a CPU of no zone */

	bool needs_kernel; /* A sample cannot be taken from user space alone. */
	struct quick_counter *counters, *counters_end;
	struct user_clock clock;
	uint64_t *zone_ns;	   /* the zone's time, in the tally */
	uint64_t zone_ns_at_start; /* what that was when the clock started */

	/* If the groups did not open, this is why, and every sample is counted as a failure. */
	int errnum;
	uint32_t failed_event; /* in the recipe */
};

/* NULL if memory is short. @recipe must outlive it. */
struct meter *meter_open(const struct recipe *recipe);
/* Any thread may do this, and so may the child of a fork. */
void meter_close(struct meter *meter);
DEFINE_SCOPED(meter, struct meter *, meter_close)

/* Whether the next sample is expected to read its hardware counters from user space. */
static inline bool meter_is_mapped(const struct meter *meter)
{
	return meter->counters != meter->counters_end;
}

/* The clock is read first, so that an unchanged page vouches for it too. */
static inline __attribute__((always_inline)) bool meter_read_mapped(struct meter *meter)
{
	uint64_t ns = user_clock_ns(&meter->clock), count;
	const struct quick_counter *each = meter->counters, *end = meter->counters_end;

	do {
		if (!user_counter_read(&each->counter, pmc_read, &count))
			return false;
		*each->sum = count;
	} while (++each < end);
	*meter->zone_ns = meter->zone_ns_at_start + ns;
	return true;
}

/* The hardware is read last at a start and first at an end, to count least of the sample itself. */
enum meter_edge {
	METER_START,
	METER_END,
};

void meter_sample_with_kernel(struct meter *meter, enum meter_edge edge);

/* Bring the tally up to date. */
static inline __attribute__((always_inline)) void meter_sample(struct meter *meter,
							       enum meter_edge edge)
{
	if (meter->needs_kernel || __builtin_expect(!meter_read_mapped(meter), 0))
		meter_sample_with_kernel(meter, edge);
}
