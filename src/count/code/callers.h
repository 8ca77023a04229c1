/* SPDX-License-Identifier: BSD-2-Clause */
/* callers.h: the calls that name a function, and so can be found in the code. */
#pragma once

#include "count/code/functions.h"

struct callers {
	VEC(uint64_t) return_addresses;
	bool has_others; /* It may also be jumped to, or called by pointer or from another file. */
};

/* Each gives none if there are more than this. */
#define CALLER_LIMIT 64

/* Those in the function's own file. */
void callers_find(const struct libraries *libs, struct location function, struct callers *callers);
/* Those that @binary makes to @name through the dynamic linker. */
void callers_find_of_import(const struct libraries *libs, struct binary *binary, const char *name,
			    struct callers *callers);

static inline void drop_callers(struct callers *callers)
{
	vec_deinit(&callers->return_addresses);
}
