/* SPDX-License-Identifier: BSD-2-Clause */
/* slices.h: what slices.bpf.h and its loader both know about the events that it reads. */
#pragma once

#include <linux/types.h>

/*
 * A program may refer to only 64 maps, and each write to a map of maps waits for an RCU grace
 * period. So the arrays of this many groups are linked into the program, and the rest are looked
 * up.
 */
#define DIRECT_GROUPS 32

/*
 * One event on one CPU. The loader writes the first three fields, and the program the others. It
 * fills one cache line, since a neighbour in the array may belong to another CPU.
 */
struct event_state {
	__u32 slot;
	__u32 group;	  /* the shared group's number, from 1; 0 if it does not count here */
	__u32 pinned;	  /* whether the group's leader is pinned */
	__u32 last_group; /* the group that gave the last reading; 0 if there is none */
	struct {
		__u64 raw, enabled_ns, running_ns;
	} last, increase;
};
