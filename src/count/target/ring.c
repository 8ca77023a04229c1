// SPDX-License-Identifier: BSD-2-Clause
#include "count/target/ring.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "util/mem.h"

/* No record that we ask for is longer, even with the kernel's note of a loss before it. */
#define RECORD_LIMIT 512

/* The kernel never overwrites the records of a ring that is mapped for writing. */
bool ring_map(struct ring *ring, int fd, size_t pages)
{
	void *memory =
		mmap(NULL, (1 + pages) * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	ring->header = memory == MAP_FAILED ? NULL : memory;
	return ring->header;
}

int ring_open(struct ring *ring, struct perf_event_attr attr, pid_t tid, struct cpu cpu,
	      size_t pages)
{
	attr.watermark = true;
	attr.wakeup_watermark = pages * getpagesize() / 4;

	scoped_fd int fd = event_open(&attr, tid, cpu, -1, 0);

	return fd >= 0 && ring_map(ring, fd, pages) ? take_fd(&fd) : -1;
}

void ring_close(struct ring *ring)
{
	if (ring->header)
		munmap(ring->header, ring->header->data_offset + ring->header->data_size);
	ring->header = NULL;
}

static const char *data_of(const struct ring *ring)
{
	return (const char *)ring->header + ring->header->data_offset;
}

static uint64_t head_of(const struct ring *ring)
{
	return __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE);
}

const struct perf_event_header *ring_first(const struct ring *ring)
{
	return head_of(ring) ? (const struct perf_event_header *)data_of(ring) : NULL;
}

bool ring_drain(struct ring *ring, record_visitor *visit, void *context)
{
	uint64_t start = ring->header->data_tail, head = head_of(ring);
	size_t size = ring->header->data_size;
	uint64_t copy[RECORD_LIMIT / sizeof(uint64_t)];

	for (uint64_t tail = start; tail < head;) {
		const struct perf_event_header *record =
			(const void *)(data_of(ring) + tail % size);
		size_t len = MIN(record->size, sizeof(copy)), piece = MIN(len, size - tail % size);

		memcpy(mempcpy(copy, record, piece), data_of(ring), len - piece);
		if (len == record->size)
			visit(context, (const struct perf_event_header *)copy);
		tail += record->size;
	}
	__atomic_store_n(&ring->header->data_tail, head, __ATOMIC_SEQ_CST);
	return head_of(ring) - start + RECORD_LIMIT < size;
}
