/* SPDX-License-Identifier: BSD-2-Clause */
/* tasks.h: finds the threads that a plan names, in /proc. */
#pragma once

#include "plan/plan.h"
#include "plan/readings.h"

struct thread {
	pid_t tid, pid; /* in our PID namespace */
	char comm[16];	/* of its row, if tasks have rows */
};

struct threads {
	VEC_FIELDS(struct thread);
};

DEFINE_SCOPED_STRUCT(threads, vec_deinit)

/*
 * The live threads of -p, of -t, of every process, or the one of @command, sorted by tid.
 * With @must_exist, a -p or -t that is gone is an error.
 */
must_check struct error *threads_find(const struct plan *plan, pid_t command, bool must_exist,
				      struct threads *ret);

bool threads_has(const struct threads *threads, pid_t tid);

/* A process of -p, or a thread of -t. */
struct named_task {
	pid_t id;
	bool whole_process;
};

struct named_tasks {
	VEC_FIELDS(struct named_task);
};

DEFINE_SCOPED_STRUCT(named_tasks, vec_deinit)

/* Those of -p and -t, without any that an earlier one takes in. */
struct named_tasks named_tasks_find(const struct selection *selection);

/* The tid or pid of the row that a thread counts in. */
static inline pid_t thread_row_id(const struct plan *plan, const struct thread *thread)
{
	return plan->selection->per_process ? thread->pid : thread->tid;
}

/* Name a thread's row in @readings, and give its index. A task that is gone keeps its old name. */
size_t thread_subject(const struct plan *plan, struct thread *thread, struct readings *readings);

/* False once a task has begun to exit, and if /proc cannot say. */
bool task_is_alive(pid_t tid);

enum children {
	NO_CHILDREN,
	SOME_CHILDREN,
	UNKNOWN_CHILDREN, /* The kernel lacks CONFIG_PROC_CHILDREN, or the task is gone. */
};

/* Whether a thread, or any thread of its process, has a child that it has not waited for. */
enum children task_children(pid_t id, bool whole_process);

/* The fields of /proc/PID/stat, counted from the state, which follows the name: see proc(5). */
enum stat_field {
	STAT_FLAGS = 6,
	STAT_CMINFLT = 8,
	STAT_UTIME = 11,
	STAT_STIME,
	STAT_CUTIME,
	STAT_CSTIME,
	STAT_NUM_THREADS = 17,
};

/* The first @n of them, of a process or of one thread. False if it is gone. */
bool task_stat(pid_t id, bool whole_process, uint64_t *fields, size_t n);
