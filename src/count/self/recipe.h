/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * recipe.h: all that a thread needs of a plan to count itself, and the layout of its tally.
 *
 * A recipe has no pointers, since hstat hands it to libhstat in another process. That library may
 * be of another release, so any change to these structs must raise REGIONS_VERSION.
 *
 * A zone is a core type, as the set of CPUs whose counts are kept apart from all others.
 * A tally is an array of sums that never fall, so the difference of two is what happened between.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "pmu/machine/cpuset.h"

#define RECIPE_ZONE_LIMIT 64
#define RECIPE_EVENT_LIMIT 1024
#define RECIPE_TEXT_LIMIT 8192

#define NO_ZONE UINT8_MAX

/* The places in a tally that every recipe has. Those of the groups follow the zones' times. */
enum {
	TALLY_FAILURES, /* samples that lack a group, or were taken on a CPU of no zone */
	TALLY_GUESSES,	/* samples in which the time in each zone had to be guessed */
	TALLY_MOVES,	/* samples since the last of which the thread has been in several zones */
	TALLY_ZONE_NS,	/* the thread's time in the first zone, then in the second, and so on */
};

/* Tallies are added and copied this many sums at a time, and are padded to suit. */
#define TALLY_STRIDE 4
typedef uint64_t tally_chunk __attribute__((vector_size(8 * TALLY_STRIDE), aligned(8), may_alias));

struct recipe_event {
	/* The struct grows with the kernel's headers, so it gets more room than it needs. */
	union {
		struct perf_event_attr attr;
		uint8_t attr_bytes[256];
	};
	uint32_t counter; /* in plan->counters */
	uint32_t filter;  /* where its filter starts in the recipe's text, or 0 */
};

/* One of the plan's groups, in one zone. */
struct recipe_group {
	uint32_t first_event, nr_events;
	uint32_t counts;    /* the place of its first member's count in a tally */
	uint32_t missed_ns; /* for a timer, the place of its time in the zone without a counter */
	uint8_t zone;	    /* NO_ZONE if it counts in all as one */
	bool per_cpu;	    /* It could run outside its zone, so it is opened for each CPU there. */
	bool is_timer;	    /* Its running time tells where the thread was. */
	bool may_map;	    /* Its counters may be read from user space, if the kernel agrees. */
};

struct recipe {
	uint32_t nr_zones, nr_groups, nr_events, nr_cpus;
	uint32_t tally_size; /* a multiple of TALLY_STRIDE */
	uint32_t text_size;
	struct recipe_group groups[RECIPE_EVENT_LIMIT];
	struct recipe_event events[RECIPE_EVENT_LIMIT];
	char text[RECIPE_TEXT_LIMIT];
	uint8_t zone_of_cpu[CPU_LIMIT];
};

static inline uint8_t recipe_zone_of(const struct recipe *recipe, struct cpu cpu)
{
	return (uint32_t)cpu.nr < recipe->nr_cpus ? recipe->zone_of_cpu[cpu.nr] : NO_ZONE;
}

/* These two run for every region. No tally is empty, so their loops save the first test. */
static inline void tally_copy(uint64_t *to, const uint64_t *from, size_t size)
{
	tally_chunk *out = (tally_chunk *)to;
	const tally_chunk *in = (const tally_chunk *)from;

	do
		*out++ = *in++;
	while (size -= TALLY_STRIDE);
}

/* Add to @sums what happened from @start to @now. */
static inline void tally_add_span(uint64_t *sums, const uint64_t *start, const uint64_t *now,
				  size_t size)
{
	tally_chunk *out = (tally_chunk *)sums;
	const tally_chunk *from = (const tally_chunk *)start, *to = (const tally_chunk *)now;

	do
		*out++ += *to++ - *from++;
	while (size -= TALLY_STRIDE);
}
