/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * lifeline.h: tells when the kernel has taken a task's events away. It does so when the task ends,
 * and when it execs a program that is setuid, setgid or unreadable.
 */
#pragma once

#include <sys/types.h>

#include "pmu/machine/cpuset.h"

struct lifeline {
	int fd; /* Polls as POLLHUP once it is cut. */
	void *page;
};

/*
 * With @inherit it holds until the task's later threads and children have let go too. Without, the
 * kernel can no longer swap the task's events with theirs at a switch, which is slower. False if
 * the kernel refuses.
 */
bool lifeline_open(struct lifeline *line, pid_t tid, bool inherit);
bool lifeline_is_cut(const struct lifeline *line);
/* All zero is closed. */
void lifeline_close(struct lifeline *line);
