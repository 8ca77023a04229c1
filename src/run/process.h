/* SPDX-License-Identifier: BSD-2-Clause */
/* process.h: what hstat changes about its own process while it counts, and how to undo it. */
#pragma once

#include <signal.h>
#include <sys/resource.h>

#include "util/error.h"
#include "util/mem.h"

struct process {
	int signal_fd;
	/* As hstat was started, and as its children must be. */
	sigset_t mask;
	struct sigaction on_child;
	struct rlimit files;
};

/* A request to stop: a signal that would have ended hstat, and lost its counts. */
struct stop_signal {
	int nr;
	bool from_terminal; /* so the command has it too */
	bool pass_on;	    /* to the command */
};

/* From now on a closed pipe or a limit on file size fails the write, and does not end hstat. */
void process_survive_failed_writes(void);

must_check struct error *process_open(struct process *process);
/* Returns a request to stop that had not been read, or 0. */
int process_close(struct process *process);

/* Undo all. For a child, between fork and exec. */
void process_restore(const struct process *process);

/* Read signal_fd up to the next request to stop. False once it is empty. */
bool process_next_stop(const struct process *process, struct stop_signal *ret);
