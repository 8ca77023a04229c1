/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * notice.h: how far a value can be trusted, and the notices that say why. A notice's code decides
 * its effect; its sentence is for people, and no code looks at it.
 */
#pragma once

#include "pmu/machine/cpuset.h"
#include "util/str.h"

/* From best to worst. */
enum quality {
	QUALITY_EXACT,	    /* All of it was counted. */
	QUALITY_ESTIMATED,  /* It is scaled for multiplexing, or its operands ran apart. */
	QUALITY_INCOMPLETE, /* Something is known to be missing or wrong. */
};

/* "exact", "estimated" or "incomplete". */
const char *quality_name(enum quality quality);

static inline enum quality quality_worst(enum quality a, enum quality b)
{
	return a > b ? a : b;
}

/* Their names are released; notice.c has them, and docs/quality.md explains them. */
enum notice_code {
	/* Of the options and the plan. */
	NOTICE_OPTION,
	NOTICE_UNTRIED,
	NOTICE_NO_PMU,
	NOTICE_NO_ROW,
	NOTICE_NO_VENDOR_DATA,
	NOTICE_BPF_FALLBACK,
	NOTICE_GROUP_SPLIT,
	NOTICE_METRIC_SPLIT,
	NOTICE_UNLIKE_EVENTS,
	NOTICE_USER_MODE_ONLY,
	NOTICE_GUESTS_EXCLUDED,
	/* Of CPUs. */
	NOTICE_CPU_OFFLINE,
	NOTICE_CPU_ONLINE,
	NOTICE_CORE_TYPE_MISSED,
	NOTICE_TYPES_UNDIVIDED,
	/* Of counters. */
	NOTICE_NO_FREE_COUNTER,
	NOTICE_PINNED_LOST,
	NOTICE_COUNTER_LOST,
	NOTICE_TIME_MISMATCH,
	NOTICE_NO_CLOCK,
	NOTICE_SENSOR_FAILED,
	/* Of tasks. */
	NOTICE_DETACHED,
	NOTICE_THREADS_MISSED,
	NOTICE_THREADS_REFUSED,
	NOTICE_SHARED_ROW,
	NOTICE_TASK_GONE,
	NOTICE_CHILD_TIME,
	NOTICE_CHILD_TIME_PENDING,
	NOTICE_CHILD_TIME_ARRIVED,
	NOTICE_RSS_PENDING,
	NOTICE_RSS_FLOOR,
	NOTICE_WRONG_CORE_TYPE,
	/* Of cgroups. */
	NOTICE_CGROUP_ABSENT,
	NOTICE_CGROUP_UNREADABLE,
	NOTICE_CGROUP_UNWATCHED,
	NOTICE_CGROUP_LATE,
	NOTICE_CGROUP_MOVED,
	NOTICE_CGROUP_SHED,
	NOTICE_CGROUPS_FOLDED,
	/* Of BPF. */
	NOTICE_BPF_MAP_FULL,
	NOTICE_BPF_NO_MEMORY,
	NOTICE_BPF_MISSED,
	NOTICE_BPF_NAMES_LOST,
	NOTICE_HOTPLUG_GAP,
	NOTICE_PID_NAMESPACE,
	NOTICE_WAITS_LOST,
	NOTICE_PROGRAM_RELOADED,
	/* Of calls. */
	NOTICE_CALL_UNWOUND,
	NOTICE_CALL_UNFINISHED,
	NOTICE_CALL_MOVED,
	NOTICE_FUNCTION_INLINED,
	NOTICE_PROBE_OVERHEAD,
	/* Of regions. */
	NOTICE_NO_REGIONS,
	NOTICE_REGION_UNMATCHED,
	NOTICE_REGIONS_LOST,
	/* Of metrics. */
	NOTICE_OUT_OF_RANGE,
	NOTICE_TOPDOWN_SUM,
	/* Of runs. */
	NOTICE_NEVER_ENABLED,
	NOTICE_STOPPED_EARLY,
	NOTICE_CUT_SHORT,
	NOTICE_COMMAND_FAILED,
	NR_NOTICE_CODES,
};

/* "cpu-online". */
const char *notice_name(enum notice_code code);
/* The best quality that the values which it touches can have. */
enum quality notice_effect(enum notice_code code);
/* Whether it is printed among the rows of -x and -j, where a line can break a parser. */
bool notice_interrupts_rows(enum notice_code code);

struct notice {
	enum notice_code code;
	char *text;
	struct indexes counters; /* Those that it touches, in plan->counters. */
	struct strings subjects; /* As subject_key() gives them; none stands for all. */
	struct cpu cpu;		 /* It touches only rows that take in this CPU, unless ANY_CPU. */
};

/* All zero is empty. */
struct notices {
	VEC_FIELDS(struct notice);
};

/* The notice with this code and text, added if it is new. Adding another may move it. */
struct notice *notices_add(struct notices *notices, enum notice_code code, const char *fmt, ...)
	printf_like(3, 4);
/* The same for a copy of @notice, with its CPU and counters but without its subjects. */
struct notice *notices_add_like(struct notices *notices, const struct notice *notice);
/* Add a copy of each. */
void notices_add_all(struct notices *notices, const struct notices *more);
/* The first that has this code, or NULL. */
const struct notice *notices_find(const struct notices *notices, enum notice_code code);
/* Later notices move up by one. */
void notices_remove(struct notices *notices, const struct notice *notice);
void notices_deinit(struct notices *notices);
DEFINE_SCOPED_STRUCT(notices, notices_deinit)

void notice_touch(struct notice *notice, size_t counter);
void notice_touch_all(struct notice *notice, const struct indexes *counters);
bool notice_touches(const struct notice *notice, size_t counter);
/* Limit it to one more subject. */
void notice_add_subject(struct notice *notice, const char *key);
