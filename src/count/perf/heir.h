/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * heir.h: the readings of a task that inherited its events and has ended, from the totals that the
 * kernel gave for them then.
 */
#pragma once

#include "count/perf/task_groups.h"
#include "count/perf/task_log.h"

/* The events whose totals @ancestor's heirs leave, after timing_follow_heirs(). */
size_t heir_nr_events(const struct task_groups *ancestor);
void heir_list_events(const struct task_groups *ancestor, struct descriptors *events);

/* @totals has an entry for each of those events, in that order. */
must_check struct error *heir_read(const struct task_groups *ancestor, struct timing *timing,
				   const struct totals *totals, size_t subject,
				   struct readings *readings);
