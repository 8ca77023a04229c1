/* SPDX-License-Identifier: BSD-2-Clause */
/* affinity.h: the CPUs that the calling thread may run on. */
#pragma once

#include "pmu/machine/cpuset.h"

must_check struct error *affinity_get(struct cpuset **ret);

/* The thread is on @cpu by the time that this returns. */
must_check struct error *affinity_move_to(struct cpu cpu);
