/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * descendants.h: own rows without BPF. The kernel adds a task's counts to those of the thread that
 * it inherited its events from. Newer kernels also tell a task's totals when it ends, so a task
 * that is born and ends between two reads is taken out of that thread's row, and gets its own. Any
 * other stays where it is, and that row is marked.
 */
#pragma once

#include "count/perf/heir.h"

struct descendants;

/* @log must outlive them. */
struct descendants *descendants_new(const struct plan *plan, struct task_log *log,
				    const struct threads *threads);
void descendants_free(struct descendants *self);

/* Empty the log's rings. */
void descendants_update(struct descendants *self);

/* What was read of one of the threads. */
struct ancestor {
	const struct task_groups *groups;
	size_t subject;
	size_t first, end; /* in readings->values */
};

/* @ancestors is beside the threads, and their events were read no earlier than @read_ns. */
must_check struct error *descendants_read(struct descendants *self, struct timing *timing,
					  const struct ancestor *ancestors, uint64_t read_ns,
					  struct readings *readings);
