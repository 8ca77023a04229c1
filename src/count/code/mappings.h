/* SPDX-License-Identifier: BSD-2-Clause */
/* mappings.h: the files whose code a running process has in its memory. */
#pragma once

#include <sys/types.h>

#include "util/str.h"

struct mapping {
	uint64_t start, end, offset;
	char *name; /* the file's path, as the process opened it */
	char *path; /* one that leads there from here, even in a container or once it is deleted */
};

struct mappings {
	VEC_FIELDS(struct mapping);
};

must_check struct error *mappings_read(pid_t pid, struct mappings *mappings);
void drop_mappings(struct mappings *mappings);
