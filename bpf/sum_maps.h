/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * sum_maps.h: the types that the BPF programs and their loaders both use.
 *
 * A program books what it measures to accounts, one for each owner and CPU. An owner is a nonzero
 * number: a cgroup's id, or a row of tasks. An account has one cell for each column, and a column
 * is one event of one bank, or one state of a task.
 */
#pragma once

#include <linux/types.h>

/* The owner of everything, where there is only one. */
#define ONLY_SUBJECT 1

/* Fixed between open and load, so that the verifier knows them. */
struct program_settings {
	__u64 long_wait_ns;
	__u32 nr_values, nr_direct_groups;
	__u32 collect_at; /* so many accounts in one epoch wake the reader */
	__u32 by_cgroup;
};

/* Totals since the load. */
struct loss_counts {
	__u64 no_sum;	    /* times that no account could be had */
	__u64 collisions;   /* times that a hook interrupted another and had to give way */
	__u64 no_storage;   /* tasks for which there was no storage */
	__u64 uncounted_ns; /* time on a CPU whose counters had died with hotplug */
	__u64 lost_waits;
};

struct sum_key {
	__u64 subject_id;
	__u64 cpu;
};

struct value_sum {
	__u64 raw, enabled_ns, running_ns;
	__u64 counted_runs;
};

struct slice_sum {
	__u64 ns;    /* how long the owner had the CPU */
	__u64 runs;  /* of a BPF program */
	__u64 named; /* a cgroup's name is on its way to the reader */
	__u64 moved; /* not 0 if a running task was moved into or out of the cgroup */
	struct value_sum values[];
};

#define NAMED_BITS 6

/* Each of the next two fills whole cache lines, since neighbours belong to different CPUs. */
struct cpu_state {
	__u64 subject_id; /* of the running slice; 0 for nobody */
	__u64 since_ns;	  /* when that began */
	__u64 epoch;	  /* its parity picks the map of accounts; 0 until the CPU is watched */
	__u64 next_epoch; /* from the loader, for the next flush */
	__u64 busy;
	__u64 uncounted_runs; /* of a BPF program, and not yet booked */
	__u64 quickest_ns;    /* the shortest time that reading all gauges has taken */
	__u64 subject_ns;     /* the length of all slices that had an owner, since the load */
	__u64 seen_moves;     /* the value of cgroup_moves at the last switch or flush */
	__u64 named[1 << NAMED_BITS]; /* a cache of the cgroups whose accounts here are named */
} __attribute__((aligned(64)));

/*
 * The program "flush" books a CPU's running slice, and moves it on to its next epoch. The loader
 * runs it for a report. It may also hang on tracepoints, which spares the verifier a second copy;
 * so it takes the arguments of cpuhp_enter, whose first is a CPU.
 */
#define FLUSH_ARGUMENTS 3
#define NOT_A_CPU (~0ULL)

enum {
	FLUSH_DONE,
	FLUSH_BUSY,
};
