/* SPDX-License-Identifier: BSD-2-Clause */
/* functions.h: from the patterns of --function to the functions that they name. */
#pragma once

#include "count/code/binaries.h"

/* An address in a binary. */
struct location {
	struct binary *binary;
	uint64_t address;
};

/* One row. Copies that the compiler made, and static namesakes, are all one function. */
struct function {
	char *name;
	char *file; /* as its pattern has it, or NULL */
	VEC(struct location) starts;
	size_t nr_inlined; /* the places in other functions that have its code, and no call */
};

struct functions {
	VEC_FIELDS(struct function);
};

/*
 * Every pattern of @list must match, and all together at most MAX_FUNCTIONS. They come pattern by
 * pattern, and then by name.
 */
must_check struct error *functions_find(struct binaries *binaries, const char *list,
					struct functions *functions);
void functions_deinit(struct functions *functions);
