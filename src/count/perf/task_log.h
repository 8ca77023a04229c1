/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * task_log.h: the kernel's records of the tasks that descend from some threads, in the order in
 * which things happened. It needs no privilege beyond that for counting those threads.
 */
#pragma once

#include "count/perf/group.h"
#include "count/target/tasks.h"

/* In the order of a task's life. */
enum task_news {
	TASK_BORN,
	TASK_RENAMED,
	TASK_ENDED,
	TASK_LEFT_TOTALS,
};

struct task_record {
	enum task_news news;
	uint64_t time_ns; /* on CLOCK_MONOTONIC */
	pid_t pid, tid;
	union {
		pid_t parent_tid;
		char comm[16];
		struct {
			size_t event; /* its place among those of task_log_follow() */
			struct totals totals;
		};
	};
};

struct descriptors {
	VEC_FIELDS(int);
};

struct task_log;

/* NULL if it would take too much, or the kernel refuses. It takes its descriptors from @spare. */
struct task_log *task_log_open(const struct plan *plan, const struct threads *threads,
			       size_t *spare);
void task_log_close(struct task_log *log);

/* Whether events may be opened with inherit_stat. */
bool task_log_takes_totals(const struct task_log *log);
/* Log the totals of one thread's @events for each descendant that ends, as far as rings allow. */
void task_log_follow(struct task_log *log, const struct descriptors *events);

/* Make @epoll readable whenever a ring is filling. Only epoll_wait() makes it unreadable again. */
void task_log_wake(const struct task_log *log, int epoll);

typedef void task_record_visitor(void *context, const struct task_record *record);

/* Visit all that has happened since the last call. Returns false if records may have been lost. */
bool task_log_read(struct task_log *log, task_record_visitor *visit, void *context);
