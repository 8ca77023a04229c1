/* SPDX-License-Identifier: BSD-2-Clause */
/* binaries.h: the program and the libraries that a target runs, and others by their names. */
#pragma once

#include "count/code/debug_info.h"

struct binary_list {
	VEC_FIELDS(struct binary *);
};

DEFINE_SCOPED_STRUCT(binary_list, vec_deinit)

/* All zero is empty. */
struct binaries {
	struct libraries libs;
	struct binary_list all; /* each file once, in the order in which symbols are looked up */
	struct binary_list programs; /* those of them that the targets were started from */
	bool has_command; /* Otherwise no file is about to run, so no dynamic linker is asked. */
	struct error *no_program; /* why the command is not among them, or NULL */
};

/* The file that execvp() would run, or NULL. The caller frees it. */
char *program_path(const char *command);

/* Add a program that is yet to start, and the libraries that it is linked with. */
void binaries_add_command(struct binaries *binaries, const char *path);
/* Add what a task has loaded by now. */
must_check struct error *binaries_add_task(struct binaries *binaries, pid_t id);

/*
 * Append what the FILE of a pattern stands for: a path; else any known file of that name, such as
 * libm, m or libm.so.6; else a program in PATH, a library of the system, or a file that is here.
 */
must_check struct error *binaries_find(struct binaries *binaries, const char *file,
				       struct binary_list *found);

void binaries_deinit(struct binaries *binaries);
