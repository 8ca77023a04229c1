/* SPDX-License-Identifier: BSD-2-Clause */
/* event_array.h: a look into one bank, with the smallest program that reads a counter. */
#pragma once

#include "pmu/machine/cpuset.h"

/* An empty array for @nr_slots events, of the kind that a bank is. */
must_check struct error *event_array_new(size_t nr_slots, int *ret);

/*
 * Those of @cpus on which a bank counts. Its events die for good when their CPU goes offline, and
 * nothing but their clocks tells them from live ones.
 */
must_check struct error *event_array_live_cpus(int array_fd, const struct cpuset *cpus,
					       struct cpuset **ret);
