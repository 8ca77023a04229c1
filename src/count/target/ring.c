// SPDX-License-Identifier: BSD-2-Clause
#include "count/target/ring.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "util/mem.h"

/* No record that we ask for is longer, even with the kernel's note of a loss before it. */
#define RECORD_LIMIT 512

int ring_open(struct ring *ring, struct perf_event_attr attr, pid_t tid, struct cpu cpu,
	      size_t pages)
{
	size_t page_size = getpagesize();

	attr.size = sizeof(attr);
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.exclude_kernel = attr.exclude_hv = true;
	attr.watermark = true;
	attr.wakeup_watermark = pages * page_size / 4;

	scoped_fd int fd = event_open(&attr, tid, cpu, -1, 0);

	if (fd < 0)
		return -1;

	/* The kernel never overwrites the records of a ring that is mapped for writing. */
	void *memory =
		mmap(NULL, (1 + pages) * page_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED)
		return -1;
	ring->header = memory;
	return take_fd(&fd);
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
