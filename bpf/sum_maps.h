/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * sum_maps.h: the types that sum_maps.bpf.h and its loader both use.
 *
 * A program adds what it measures to sums, one for each subject and CPU. A subject's id is never 0:
 * it is the id of a cgroup or task, or the number of a row of tasks. A sum is an array of values,
 * with one for each event that the program reads, or with --off-cpu for each phase of a task.
 */
#pragma once

#include <linux/types.h>

/* The id of the subject, for a program that has only one. */
#define ONLY_SUBJECT 1

/* The loader sets these before the load, so the verifier treats them as constants. */
struct program_settings {
	__u64 long_wait_ns;
	__u32 nr_values, nr_direct_groups;
	/* User space is woken once an epoch has this many sums. */
	__u32 collect_at;
	__u32 by_cgroup;
	__u32 own_rows;	  /* See own_rows.h. */
	__u32 every_task; /* All tasks are targets, whether they have a tag or not. */
};

/* What the program could not count, since it was loaded. */
struct loss_counts {
	__u64 no_sum;	    /* slices for whose sum there was no room */
	__u64 collisions;   /* hooks that found the CPU's state locked */
	__u64 no_storage;   /* tasks for which there was no memory */
	__u64 uncounted_ns; /* time on a CPU whose events had died with hotplug */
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
	__u64 ns;	/* how long the subject had the CPU */
	__u64 runs;	/* of a BPF program, or calls that began */
	__u64 probes;	/* the uprobes that fired within it */
	__u64 named;	/* The cgroup's name has been sent to user space. */
	__u64 moved;	/* not 0 if a running task was moved into or out of the cgroup */
	__u64 unseen;	/* not 0 if the CPU went to or from the subject by a missed switch */
	__u64 arrivals; /* of tasks that last ran on another core type */
	struct value_sum values[];
};

#define NAMED_BITS 6

/* It fills whole cache lines, since its neighbours in the array belong to other CPUs. */
struct cpu_state {
	__u64 subject_id; /* of the running slice; 0 if no subject is running */
	__u64 since_ns;	  /* when that slice began */
	__u64 epoch;	  /* Its parity picks the map of sums. It is 0 until the CPU is watched. */
	__u64 next_epoch; /* The loader sets this, and the next flush copies it to epoch. */
	__u64 busy;
	__u64 uncounted_runs; /* runs of a BPF program that had no slice */
	__u64 quickest_ns;    /* the shortest time that reading all events has taken */
	__u64 subject_ns;     /* the length of all slices that had a subject */
	__u64 seen_moves;     /* the value of cgroup_moves at the last switch or flush */
	__u64 subject_number; /* the tid or pid of the running slice's row */
	__u64 last_task;      /* the address of the task that was last seen to get the CPU */
	__u64 core_type;      /* its type's id plus 1, if the loader wants arrivals */
	__u64 arrivals;	      /* in the running slice */
	__u64 named[1 << NAMED_BITS]; /* a cache of the cgroups whose names this CPU has sent */
} __attribute__((aligned(64)));

/*
 * Each BPF object has a program named "flush", which adds a CPU's running slice to its sum and
 * moves that CPU to the next epoch. The loader runs it on each CPU for a report, with NOT_A_CPU as
 * its first argument. It is also attached to tracepoints, which spares the verifier a second copy,
 * and so it takes as many arguments as cpuhp_enter gives.
 */
#define FLUSH_ARGUMENTS 3
#define NOT_A_CPU (~0ULL)

enum {
	FLUSH_DONE,
	FLUSH_BUSY,
};
