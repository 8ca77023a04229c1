/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * pmu_time.h: the arithmetic that tells a task's absence from a PMU's CPUs from multiplexing there.
 * All times are since the task's events were opened. docs/counting.md gives the reasons.
 */
#pragma once

#include "util/vec.h"

struct pmu_time {
	uint64_t clock_ns;   /* the task's time on this PMU's CPUs */
	uint64_t longest_ns; /* the longest running time among the PMU's groups */
};

struct pmu_times {
	VEC_FIELDS(struct pmu_time);
	uint64_t task_ns;     /* the task's time on all CPUs, from a dummy event */
	uint64_t hardware_ns; /* the same in the context of its hardware events, or 0 if unknown */
	bool guessed;	      /* clock_ns comes from pmu_times_guess(). */
	bool split; /* Dummies and hardware events have contexts and clocks of their own. */
};

/* For lack of dummies on each CPU: share the task's time out as its groups ran. */
void pmu_times_guess(struct pmu_times *times);
/* The task's time in which none of its groups ran. */
uint64_t pmu_times_unexplained_ns(const struct pmu_times *times);

/* For how long a group that ran for @running_ns had no counter while the task was on its PMU. */
uint64_t pmu_times_missed_ns(const struct pmu_times *times, size_t pmu, uint64_t running_ns);

/* The task's time on a PMU, such that it agrees with the times of the groups there. */
uint64_t pmu_times_spent_ns(const struct pmu_times *times, size_t pmu);

/* Whether the PMUs' times add up to the task's, and no group ran for longer than its PMU's time. */
bool pmu_times_agree(const struct pmu_times *times, uint64_t slack_ns);
