/* SPDX-License-Identifier: BSD-2-Clause */
/* cputime.h: the user and system time that the kernel has accounted to tasks and to CPUs. */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "pmu/machine/cpuset.h"

struct cputime {
	uint64_t user_ns, system_ns;
	uint64_t switches; /* known only of a child that has ended; else 0 */
};

enum cputime_scope {
	CPUTIME_THREAD,
	CPUTIME_PROCESS,
	CPUTIME_FAMILY, /* a process, and the children that it has waited for */
};

/* False if it is gone. */
bool cputime_of_task(pid_t id, enum cputime_scope scope, struct cputime *ret);
/* False if it still runs. It stays a zombie. */
bool usage_of_ended_child(pid_t child, struct rusage *ret);
/* Of our child: to the microsecond once it has ended, in clock ticks before. */
bool cputime_of_child(pid_t child, struct cputime *ret);
/* Fills @by_cpu, which is indexed by CPU number, for those of @cpus that are online. */
must_check struct error *cputime_of_cpus(const struct cpuset *cpus, struct cputime *by_cpu);

/* Move @last up to @now, and add the difference to @sum. Rounding may make @now the lower. */
void cputime_advance(struct cputime *last, const struct cputime *now, struct cputime *sum);
