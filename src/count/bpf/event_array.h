/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * event_array.h: BPF arrays of perf events: makes one, and finds where the events of one are alive.
 */
#pragma once

#include "pmu/machine/cpuset.h"

/* Make an empty array for @nr_slots events. They stay in it after their maker has exited. */
must_check struct error *event_array_new(size_t nr_slots, int *ret);

/*
 * Gives those of @cpus on which the array's first event counts. An event dies for good when its CPU
 * goes offline, and only its stopped clock tells it from a live one.
 */
must_check struct error *event_array_live_cpus(int array_fd, const struct cpuset *cpus,
					       struct cpuset **ret);
