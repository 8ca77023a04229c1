/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * offspring.h: tells which threads have made a thread or a child since they were attached to. What
 * those do is counted in their ancestor's row, so that row must be marked.
 */
#pragma once

#include "count/target/ring.h"
#include "count/target/tasks.h"

/* For each thread, a ring for the records of its forks, if one could be had. All zero is empty. */
struct offspring_watch {
	VEC_FIELDS(struct ring);
};

/* Call it before the threads are counted. It keeps no descriptor, and is idle without task rows. */
void offspring_watch_init(struct offspring_watch *watch, const struct plan *plan,
			  const struct threads *threads);
void offspring_watch_deinit(struct offspring_watch *watch);

/*
 * Mark the rows of the threads that have offspring, if they gained anything in the readings from
 * @first on. @subjects is beside the threads.
 */
void offspring_watch_report(const struct offspring_watch *watch, const struct plan *plan,
			    const size_t *subjects, size_t first, struct readings *readings);

/* The notice for such rows, which the caller limits to counters and subjects. */
struct notice *offspring_notice(const struct plan *plan, struct notices *notices);
