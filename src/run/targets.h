/* SPDX-License-Identifier: BSD-2-Clause */
/* targets.h: tells when the processes of -p and the threads of -t have all ended. */
#pragma once

#include "count/lifeline.h"
#include "plan/request.h"

struct target_task {
	int fd;		      /* names this one task, even if its number is used again */
	bool polled;	      /* fd is its stat file in /proc, as no pidfd could be had */
	bool whole;	      /* a process, which lasts until its last thread ends */
	struct lifeline line; /* of a thread that would get another number in an exec */
};

/* Those not yet seen to end. Only the last is watched, since all must end. All zero is empty. */
struct targets {
	VEC_FIELDS(struct target_task);
};

must_check struct error *targets_init(struct targets *targets, const struct request *request);
void targets_deinit(struct targets *targets);

bool targets_gone(struct targets *targets);

/* When to ask again: once this is readable, or after that many ms. Either may be -1. */
int targets_fd(const struct targets *targets);
int targets_timeout_ms(const struct targets *targets);
