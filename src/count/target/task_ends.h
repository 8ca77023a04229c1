/* SPDX-License-Identifier: BSD-2-Clause */
/* task_ends.h: tells when the processes of -p and the threads of -t have all ended. */
#pragma once

#include "count/target/lifeline.h"
#include "plan/request.h"

struct awaited_task {
	int fd;		      /* names this one task, even if its number is used again */
	bool polled;	      /* fd is its stat file in /proc, as no pidfd could be had */
	bool whole;	      /* a process, which lasts until its last thread ends */
	struct lifeline line; /* of a thread that would get another number in an exec */
};

/* Those not yet seen to end. Only the last is watched, since all must end. All zero is empty. */
struct task_ends {
	VEC_FIELDS(struct awaited_task);
};

must_check struct error *task_ends_init(struct task_ends *ends, const struct selection *selection);
void task_ends_deinit(struct task_ends *ends);

bool task_ends_reached(struct task_ends *ends);

/* When to ask again: once this is readable, or after that many ms. Either may be -1. */
int task_ends_fd(const struct task_ends *ends);
int task_ends_timeout_ms(const struct task_ends *ends);
