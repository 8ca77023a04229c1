/* SPDX-License-Identifier: BSD-2-Clause */
/* refusal.h: explains why the kernel refused an event, and what would change its mind. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "plan/plan.h"

/* @pid is the task that was to be counted: 0 for our own, -1 for none. */
must_check struct error *refusal_explain(int errnum, const char *label,
					 const struct perf_event_attr *attr, pid_t pid,
					 struct cpu cpu);

/* If @err is for too many open files, give it the limit, and what @plan needs. Both may be NULL. */
must_check struct error *refusal_explain_files(struct error *err, const struct plan *plan);
