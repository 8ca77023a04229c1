/* SPDX-License-Identifier: BSD-2-Clause */
/* ring.h: the ring buffer in which the kernel leaves an event's records. */
#pragma once

#include "count/event_open.h"

/* All zero is closed. */
struct ring {
	struct perf_event_mmap_page *header;
};

/*
 * Map @pages of records for an event, which must be a power of two. The mapping keeps the event
 * open. An inherited event can be mapped only if it is bound to a CPU.
 */
bool ring_map(struct ring *ring, int fd, size_t pages);
/* Open an event that wakes its reader at a quarter full, and map it. Returns its fd, or -1. */
int ring_open(struct ring *ring, struct perf_event_attr attr, pid_t tid, struct cpu cpu,
	      size_t pages);
void ring_close(struct ring *ring);

/* The oldest record, or NULL. It is valid only in a ring that has never been drained. */
const struct perf_event_header *ring_first(const struct ring *ring);

typedef void record_visitor(void *context, const struct perf_event_header *record);

/* Visit and remove all records. Returns false if the ring was so full that some may be lost. */
bool ring_drain(struct ring *ring, record_visitor *visit, void *context);
