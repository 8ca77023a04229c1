/* SPDX-License-Identifier: BSD-2-Clause */
/* sysfs.h: where the kernel describes CPUs and PMUs. For pmu/ only. */
#pragma once

#include "pmu/machine/machine.h"

/* Each takes the sysfs root. */
#define CPU_DIR "%s/devices/system/cpu"
#define PMU_DIR "%s/bus/event_source/devices"

/* A CPU's file as a number, or @otherwise if it is missing or negative. */
int sysfs_cpu_number(const struct machine *machine, struct cpu cpu, const char *path,
		     int otherwise);
/* The CPUs that a file of @cpu lists, and @cpu itself. The caller frees the set. */
struct cpuset *sysfs_cpu_peers(const struct machine *machine, struct cpu cpu, const char *path);
