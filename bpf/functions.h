/* SPDX-License-Identifier: BSD-2-Clause */
/* functions.h: what functions.bpf.c and its loader both know. A set of functions has a bit for
 * each. */
#pragma once

#include <linux/types.h>

#define MAX_FUNCTIONS 64

/* What a probed instruction means. With no role at all, it still shows which calls are over. */
struct site_roles {
	__u64 enters;	  /* the functions that begin here */
	__u64 exits;	  /* those whose calls may return here */
	__u64 jumps_back; /* those to whose entry it jumps, which is then no new call */
	__u32 past_call;  /* its distance from the return address that it stands in for */
	__u32 calibrates; /* It is in hstat itself, which is no target. */
};

/* What befell the calls of one function, since the program was loaded. */
struct call_counts {
	__u64 unwound;	  /* found to be over, though no site saw them end */
	__u64 unfinished; /* under way when their thread ended, or called exec */
	__u64 moved;	  /* times that one went on on another core type */
};
