/* SPDX-License-Identifier: BSD-2-Clause */
/* detach.h: notices a target that lives on after an exec has cost it its events. */
#pragma once

#include "count/target/lifeline.h"
#include "count/target/tasks.h"

struct followed_task {
	pid_t tid, row_id;
	struct lifeline line;
	bool detached;
};

/* All zero is empty. */
struct detach_watch {
	VEC_FIELDS(struct followed_task);
};

/*
 * Watch the command, the threads of -t, and the processes of -p that have one thread, with at most
 * @descriptors. Returns a descriptor that is readable when it is time to look, or -1.
 */
int detach_watch_init(struct detach_watch *watch, const struct plan *plan,
		      const struct threads *threads, size_t descriptors);
/* Call it at once: a task that has ended since it was detached looks like any other. */
void detach_watch_look(struct detach_watch *watch);
/* Add a notice for each task that has been found detached. */
void detach_watch_report(const struct detach_watch *watch, const struct plan *plan,
			 struct notices *notices);
void detach_watch_deinit(struct detach_watch *watch);
