/* SPDX-License-Identifier: BSD-2-Clause */
/* child.h: a command that is forked first, and executed once its counters are open. */
#pragma once

#include "pmu/machine/cpuset.h"
#include "run/process.h"
#include "util/str.h"

struct child_options {
	char *const *argv;
	const struct cpuset *pin; /* or NULL */
	bool stdout_to_stderr, silent;
	const struct strings *variables; /* VAR=value, or NULL */
};

/* All zero is no child. */
struct child {
	pid_t pid;
	int gate; /* a socket to it, until it execs */
	bool held;
	const char *name;
};

/* How a child ended. */
struct ending {
	int status; /* as a shell gives it */
	int signal; /* that killed it, or 0 */
	int errnum; /* why its exec failed, or 0 */
};

must_check struct error *child_hold(struct child *child, const struct child_options *options,
				    const struct process *process);

/*
 * Let it exec, with @variable in its environment unless that is "". Does not wait for that: waking
 * then would take a CPU from the command.
 */
must_check struct error *child_release(struct child *child, const char *variable);

/* Send it a signal, and let it act on that even if it is stopped. */
void child_signal(const struct child *child, int nr);

/* Leaves it a zombie, so that its times can still be read. */
bool child_has_ended(const struct child *child);

/* Wait for it. One that is still held is killed, and never runs. */
struct ending child_reap(struct child *child);

/* Let it run on without us. */
void child_abandon(struct child *child);

/* Why it never ran, or NULL if it did. */
must_check struct error *child_exec_error(const struct child *child, struct ending ending);
