/* SPDX-License-Identifier: BSD-2-Clause */
/* clock.h: time in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* By how much @a exceeds @b, or 0. */
static inline uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

/* Move @last up to @now, never down, and return by how much. */
static inline uint64_t advance(uint64_t *last, uint64_t now)
{
	uint64_t step = excess(now, *last);

	*last += step;
	return step;
}
