/* SPDX-License-Identifier: BSD-2-Clause */
/* prog_list.h: finds the loaded BPF programs that -b names. */
#pragma once

#include "util/str.h"

struct prog {
	int fd;
	uint32_t id;
	char *name; /* of its main function, which is where fentry attaches */
};

struct prog_list {
	VEC_FIELDS(struct prog);
	struct strings names; /* the items that were names */
};

/*
 * Append the programs of "ID,NAME,/PINNED/PATH", each once. A name stands for all that have it.
 * The caller releases the list, also after a failure.
 */
must_check struct error *prog_list_find(const char *text, struct prog_list *list);
void prog_list_deinit(struct prog_list *list);

/* Whether -b NAME stands for a program whose main function is @function. */
bool prog_name_matches(const char *function, const char *name);
