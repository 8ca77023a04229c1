/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * workload.h: a loop whose instructions and branches are known, and the command that runs it on
 * chosen CPUs. That command is hstat itself, with a hidden option.
 */
#pragma once

#include "pmu/machine/cpuset.h"
#include "util/str.h"

#define WORKLOAD_OPTION "known-loop"

/* What one round of the loop retires, on every architecture that has the loop. */
enum {
	ROUND_INSTRUCTIONS = 4,
	ROUND_BRANCHES = 1,
};

/* Who runs the loop. Children and threads take turns, and share all rounds but the first. */
enum worker {
	WORKER_COMMAND,
	WORKER_CHILD,
	WORKER_THREAD,
};

/* The CPUs that the worker visits, in order. */
struct route {
	VEC_FIELDS(struct cpu);
};

DEFINE_SCOPED_STRUCT(route, vec_deinit)

/* An error if there is no loop for this architecture. */
must_check struct error *workload_check(void);

/* Run the loop here and now. @rounds is at least 1. */
void workload_loop(uint64_t rounds);

/* The command that runs @rounds, at least 1, on each CPU of @route. A NULL follows its words. */
void workload_command(enum worker worker, int rounds, const struct route *route,
		      struct strings *argv);

/* Be that command. @spec is the value of its option. */
must_check struct error *workload_run(const char *spec);
