/* SPDX-License-Identifier: BSD-2-Clause */
/* target.h: the one table of what can be counted. Every stage asks a row, and keeps no list. */
#pragma once

#include <stdbool.h>

/* Which of a target's events go through BPF. */
enum bpf_use {
	BPF_IF_ASKED,
	BPF_FOR_CORE_EVENTS, /* if asked; other events need no counter, so they gain nothing */
	BPF_NEVER,
	BPF_ALWAYS, /* The target cannot be counted without. */
};

struct target {
	const char *name;	 /* in the JSON of --explain */
	const char *description; /* in its text */
	const char *saved_name;	 /* in saved runs, so it can never change */

	/* The row that its counters and subjects point to, and that back ends are written for. */
	const struct target *counted_as;
	enum bpf_use bpf;
	bool follows_tasks; /* Its events follow tasks to any CPU, so it has no rows for CPUs. */
	bool has_off_cpu;   /* Its tasks' time off the CPU can be measured. */

	/* The rest is set only in a row that counters or subjects point to. */
	const char *subject_key; /* for a subject's name in JSON, CSV and Prometheus; or NULL */
	const char *id_key;	 /* for its number; NULL if its name alone identifies it */
	const char *opened_for;	 /* "task", if each has descriptors of its own without BPF */
	const char *option;	 /* with BPF_ALWAYS: the option that an error names */
	bool has_runs;		 /* Its subjects are entered and left, and that is counted. */
	bool has_calls; /* Those runs are calls by tasks, which may sleep or move on the way. */
};

extern const struct target target_command, /* a command, from its exec */
	target_tasks,			   /* -p, -t */
	target_processes,		   /* only the subjects of --per-process */
	target_every_task,		   /* -a with --per-thread or --per-process */
	target_cpus,			   /* -a, -C */
	target_cgroups,			   /* the counters of -G and --for-each-cgroup */
	target_functions,		   /* the counters of --function */
	target_regions,			   /* the counters of --regions */
	target_progs;			   /* -b; -C narrows it */
