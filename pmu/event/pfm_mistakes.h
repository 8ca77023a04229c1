/* SPDX-License-Identifier: BSD-2-Clause */
/* pfm_mistakes.h: the names to which some version of libpfm4 gives another code than Intel does. */
#pragma once

#include <stdint.h>

/* All zero is no code. */
struct intel_code {
	uint64_t config, config1;
};

struct pfm_mistake {
	const char *tables; /* separated by spaces */
	const char *name;   /* EVENT[:UMASK] */
	/* The correction applies only to a version of the library that gives this code. */
	struct intel_code wrong;
	/* If this is zero, the name is refused: it is not certain whether libpfm4 or Intel errs. */
	struct intel_code right;
	uint8_t model; /* the only one of the tables' models on which it is wrong, or 0 */
};

/* Ends with a row that has no name. */
extern const struct pfm_mistake pfm_mistakes[];
