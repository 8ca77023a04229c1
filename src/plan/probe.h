/* SPDX-License-Identifier: BSD-2-Clause */
/* probe.h: the questions that a plan asks of the kernel. Tests answer them with a model. */
#pragma once

#include <linux/perf_event.h>

#include "pmu/machine/cpuset.h"

/* A group to try, the leader first. */
struct trial {
	const struct perf_event_attr *attrs;
	size_t n;
	struct cpu cpu; /* one of its PMU's */
	bool for_task;	/* as a task's events, not the CPU's */
};

struct probe {
	/* Open and close it. Returns 0, or the errno and in @failed the member that got it. */
	int (*open)(const struct probe *probe, const struct trial *trial, size_t *failed);
	/* False if the group opens but gets no counters, because others are pinned. */
	bool (*runs)(const struct probe *probe, const struct trial *trial);
	bool (*has_watchdog)(const struct probe *probe);
	/* Why the kernel answered EACCES or EPERM, and what to do about it. */
	struct error *(*refusal)(const struct probe *probe, const struct trial *trial, int errnum,
				 const char *label);
};

/* Says yes to everything: for explaining a plan of some other machine's sysfs. */
extern const struct probe trusting_probe;

/* Ask the struct probe @probe about one event on this thread: for catalog_set_trial(). */
int probe_try_event(const void *probe, const struct perf_event_attr *attr);
