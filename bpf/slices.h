/* SPDX-License-Identifier: BSD-2-Clause */
/* slices.h: what slices.bpf.h and its loader both know about the events that it reads. */
#pragma once

#include <linux/types.h>

/*
 * A program may name 64 maps, and each write to a map of maps waits for an RCU grace period. So
 * this many banks are linked into the program, and only the others are looked up.
 */
#define DIRECT_GROUPS 32

/* One column on one CPU. The loader writes the first three fields, and the program the others. */
struct event_state {
	__u32 slot;
	__u32 group;	  /* from 1; 0 if the column does not count here */
	__u32 pinned;	  /* Its group is. */
	__u32 last_group; /* where the last reading came from; 0 if there is none */
	struct {
		__u64 raw, enabled_ns, running_ns;
	} last, increase;
};
