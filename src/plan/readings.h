/* SPDX-License-Identifier: BSD-2-Clause */
/* readings.h: what a plan's counters did since the last read. Plain data; all zero is empty. */
#pragma once

#include <sys/types.h>

#include "plan/notice.h"
#include "plan/target.h"
#include "pmu/event/event.h"
#include "util/lookup.h"

/* Whom counts are charged to. Its id tells it from others, or its name if its target has no ids. */
struct subject {
	const struct target *target;
	char *name;	 /* a thread's comm, a cgroup's name in its rows, a program's name */
	uint32_t id;	 /* tid, pid, or program id */
	uint64_t birth;	 /* It tells apart tasks that had the same id, and is 0 if none can. */
	char comm[16];	 /* of the thread whose share of a region this is, with its id; else "" */
	size_t reuse;	 /* in a report: how many subjects before it have its id */
	size_t namesake; /* in a report on a command: 1 + the earlier tasks of its name */
};

/* One counter's progress on one CPU for one subject. A back end may leave out one that is all 0. */
struct reading {
	size_t counter; /* in plan->counters */
	struct cpu cpu; /* may be ANY_CPU for a task's counter */
	size_t subject; /* in readings->subjects; NO_INDEX for CPUs, and for tasks taken together */
	uint64_t raw;	/* the increase, or the level of a snapshot event */
	uint64_t enabled_ns; /* the subject's time on this PMU's CPUs: never its time elsewhere */
	uint64_t running_ns; /* how much of that it had a counter */
	uint64_t runs, counted_runs; /* calls or program runs: all, and those with a counter */
	float overhead, overhead_ns; /* about how much of raw and enabled_ns is hstat's own */
};

/* One wait longer than --off-cpu-thresh. */
struct long_wait {
	pid_t tid;
	char comm[16];
	struct cpu cpu;
	enum off_cpu_event kind;
	uint64_t ns;
};

struct readings {
	VEC(struct reading) values;
	/* Every subject that should have rows, idle ones too, in the order of their rows. */
	VEC(struct subject) subjects;
	struct lookup known;
	VEC(struct long_wait) waits;
	uint64_t shorter_waits; /* seen, and dropped because a back end keeps only the longest */
	uint64_t lost_waits;
	struct notices notices;
	struct cpuset *offline; /* planned CPUs that are offline now; may be NULL */
	/* The wall time covered, and the command's times in it. */
	uint64_t elapsed_ns, user_ns, system_ns;
	VEC(uint64_t) counted_ns; /* by counter: how much of that wall time it was not paused */
	bool is_last;		  /* The run is over, so what has not come by now never will. */
	uint64_t time_ns;	  /* when it ended, since 1970 */
};

/* The index of a subject, which is added if it is new. */
size_t readings_subject(struct readings *readings, const struct target *target, const char *name,
			uint32_t id);
/* The same for a copy of @subject. One that is known already takes its name. */
size_t readings_add_subject(struct readings *readings, const struct subject *subject);
/* NO_INDEX if it has not been added. */
size_t readings_find_subject(const struct readings *readings, const struct subject *subject);
void readings_deinit(struct readings *readings);
DEFINE_SCOPED_STRUCT(readings, readings_deinit)

/* The copy has a name of its own, which the caller frees. */
struct subject subject_copy(const struct subject *subject);
/* The bytes that identify a subject, for a lookup. The caller frees them. */
char *subject_key(const struct subject *subject);
/* Cut a task's key down to its id, which is all that users know it by. */
void task_key_drop_birth(char *key);
/* Limit a notice to one more subject. */
void notice_name_subject(struct notice *notice, const struct subject *subject);
