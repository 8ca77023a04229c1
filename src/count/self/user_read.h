/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * user_read.h: reading one of the calling thread's counters with no system call, through the page
 * that the kernel maps for its event.
 *
 * The page names a hardware counter, and the count that it stands for. Whenever either changes, as
 * at each context switch, the kernel advances the page's lock. So a user_counter holds what the
 * page said once, and is good for as long as the lock stays as it was.
 */
#pragma once

#include <linux/perf_event.h>

#include "count/self/pmc.h"
#include "util/clock.h"

struct user_counter {
	struct pmc pmc;
	uint64_t offset;
	uint64_t spare_bits; /* the upper ones of 64 that the hardware counter lacks */
};

/* As pmc_read(), the one step that differs between architectures. Tests bring their own. */
typedef bool pmc_reader(const struct pmc *pmc, uint64_t *ret);

/* False if the event has no counter now, or if the kernel does not let user space read it. */
static inline bool user_counter_init(struct user_counter *counter,
				     const volatile struct perf_event_mmap_page *page)
{
	uint32_t locked_at = page->lock, index = page->index, width = page->pmc_width;

	*counter = (struct user_counter){ { pmc_sequence(), &page->lock, locked_at, index - 1 },
					  page->offset,
					  64 - width };
	return page->cap_user_rdpmc && index && pmc_exists(index - 1) && width && width <= 64 &&
	       !(locked_at & 1) && page->lock == locked_at;
}

/* False if the page has changed since user_counter_init(). */
static inline __attribute__((always_inline)) bool
user_counter_read(const struct user_counter *counter, pmc_reader *reader, uint64_t *ret)
{
	const struct pmc pmc = counter->pmc;
	uint64_t raw;

	/* An interrupt does not abort the read, but it may reload the counter. */
	if (!reader(&pmc, &raw) || *pmc.lock != pmc.locked_at)
		return false;
	/* The kernel starts a counter below zero, so that it overflows when its period ends. */
	*ret = counter->offset + ((int64_t)(raw << counter->spare_bits) >> counter->spare_bits);
	return true;
}

/* The time since some moment. It is the thread's own time only while the thread keeps its CPU. */
struct user_clock {
	uint64_t start;
	uint64_t rate; /* as for pmc_ticks_to_ns(); 0 if the page gives none */
};

static inline void user_clock_start(struct user_clock *clock,
				    const volatile struct perf_event_mmap_page *page)
{
	uint64_t mult = page->time_mult, shift = page->time_shift;

	if (page->cap_user_time && mult && shift <= 32)
		*clock = (struct user_clock){ pmc_ticks(), mult << (32 - shift) };
	else
		*clock = (struct user_clock){ clock_ns(CLOCK_MONOTONIC_RAW) };
}

static inline uint64_t user_clock_ns(const struct user_clock *clock)
{
	if (__builtin_expect(!clock->rate, 0))
		return clock_ns(CLOCK_MONOTONIC_RAW) - clock->start;
	return pmc_ticks_to_ns(pmc_ticks() - clock->start, clock->rate);
}
