/* SPDX-License-Identifier: BSD-2-Clause */
/* tracefs.h: the names and numbers of the kernel's tracepoints. */
#pragma once

#include "pmu/machine/machine.h"

struct tracefs;

/* Reads nothing yet. */
struct tracefs *tracefs_new(const struct machine *machine);
void tracefs_free(struct tracefs *tracefs);

/* Append each SYSTEM:NAME that fits the two globs, in any letter case. Fails without tracefs. */
must_check struct error *tracefs_match(struct tracefs *tracefs, const char *system,
				       const char *name, struct strings *matches);
/* The id of a SYSTEM:NAME that tracefs_match() gave, for an attr's config. */
must_check struct error *tracefs_id(struct tracefs *tracefs, const char *tracepoint, uint64_t *ret);
