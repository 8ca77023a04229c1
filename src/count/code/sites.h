/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * sites.h: the instructions to probe, so that each call of some functions is seen to begin and end.
 *
 * The kernel's return probes replace a return address, which breaks exceptions, backtraces and
 * coroutines. These sites are ordinary instructions, and probing them leaves the stack as it is.
 */
#pragma once

#include "bpf/functions.h"
#include "count/code/functions.h"

#define MAX_SITES 2048

struct site {
	struct location location;
	struct site_roles roles;
};

struct sites {
	VEC_FIELDS(struct site);
};

must_check struct error *sites_find(struct binaries *binaries, const struct functions *functions,
				    struct sites *sites);

/* Where a site is in its file, which is how the kernel knows it. */
uint64_t site_offset(const struct site *site);
