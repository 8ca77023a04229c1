/* SPDX-License-Identifier: BSD-2-Clause */
/* wait_list.h: keeps the longest waits of --off-cpu-thresh until the next report. */
#pragma once

#include "bpf/off_cpu.h"
#include "count/bpf/cgroup_rows.h"

/* Between two reports, we keep so many of the longest waits; a report lists fewer. */
#define WAITS_KEPT 1024

/* All zero is empty. */
struct wait_list {
	VEC(struct wait_record) waits;
	size_t nr_filtered; /* The waits past this number came after the last filtering. */
	uint64_t shorter_waits, reported_lost_waits;
};

/* The callback of the ring buffer. @context is the list. */
int wait_list_take_record(void *context, void *data, size_t size);
/* Keep the longest waits on the CPUs of @counters, and in @cgroups unless that is NULL. */
void wait_list_filter(struct wait_list *list, const struct plan *plan,
		      const struct indexes *counters, struct cgroup_rows *cgroups);
/* Move the waits to @readings. @lost is the number that the ring has had no room for, in all. */
void wait_list_read(struct wait_list *list, uint64_t lost, struct readings *readings);
