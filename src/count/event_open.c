// SPDX-License-Identifier: BSD-2-Clause
#include "count/event_open.h"

#include <sys/resource.h>
#include <sys/syscall.h>

#include "util/clock.h"
#include "util/file.h"

/* For timers, files of /proc and the output. */
#define RESERVED_DESCRIPTORS 16

size_t spare_descriptors(void)
{
	scoped(strings) struct strings in_use = {};
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	error_free(dir_list("/proc/self/fd", &in_use));
	return excess(limit.rlim_cur, in_use.n + RESERVED_DESCRIPTORS);
}

int event_open(const struct perf_event_attr *attr, pid_t pid, struct cpu cpu, int leader,
	       unsigned long flags)
{
	/* The kernel writes to an attr whose size it does not know. */
	struct perf_event_attr copy = *attr;

	return (int)syscall(SYS_perf_event_open, &copy, pid, cpu.nr, leader,
			    flags | PERF_FLAG_FD_CLOEXEC);
}
