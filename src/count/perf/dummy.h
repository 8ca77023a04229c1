/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * dummy.h: the kernel's dummy event, as a clock. It counts nothing and takes no counter, so it runs
 * whenever its task or cgroup does, on its CPU if it has one.
 */
#pragma once

#include "count/perf/group.h"

/* As event_open(). @base gives inherit and enable_on_exec; without that, it starts at once. */
int dummy_open(const struct perf_event_attr *base, pid_t pid, struct cpu cpu, unsigned long flags);
/* One in the context of a task's hardware events: see contexts.h. Use only its enabled time. */
int dummy_open_among_hardware(const struct perf_event_attr *base,
			      const struct perf_event_attr *hardware, pid_t pid);
must_check struct error *dummy_read(int fd, struct totals *ret);
