/* SPDX-License-Identifier: BSD-2-Clause */
/* warnings.h: prints warnings on standard error, each text only once. */
#pragma once

#include "util/error.h"
#include "util/lookup.h"

/* Set the program's name, and leave the rest zero. */
struct warnings {
	const char *program;
	struct lookup printed;
	size_t nr_printed;
	struct error *lost; /* the first write that failed */
};

void warnings_print(struct warnings *warnings, const char *text);
void warnings_deinit(struct warnings *warnings);
