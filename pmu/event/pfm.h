/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * pfm.h: libpfm4, loaded on first use. The library looks at one CPU and knows no sysfs PMU, so
 * this ties each of its tables to the core PMU that it describes.
 */
#pragma once

#include "pmu/event/event.h"

struct pfm;

struct pfm *pfm_new(const struct machine *machine);
void pfm_free(struct pfm *pfm);

/* Why the library cannot be used, or NULL. */
const char *pfm_load_error(struct pfm *pfm);
/* The table of a core PMU, or NULL. */
const char *pfm_table(struct pfm *pfm, const struct pmu *core);

struct pfm_code {
	bool found;
	bool raw; /* the name gave its unit mask as a number */
	struct event_code code;
	struct modifiers mods; /* what :u, :k and :mg in the name asked for */
};

/*
 * Encode [TABLE::]EVENT[:UMASK]... for one PMU. An event that its tables lack is not an error; one
 * that they have and refuse as written is ENOENT, and one whose code is not to be trusted is
 * EOPNOTSUPP.
 */
must_check struct error *pfm_encode(struct pfm *pfm, const struct pmu *pmu, const char *name,
				    struct pfm_code *ret);
/* The same for the library's names of generic events (perf::PERF_COUNT_HW_CPU_CYCLES). */
struct pfm_code pfm_encode_generic(struct pfm *pfm, const char *name);
/* Whether @suffix is a unit mask of the event @name in any table. */
bool pfm_has_umask(struct pfm *pfm, const char *name, const char *suffix);

struct pfm_entry {
	const char *name; /* EVENT[:UMASK] */
	const char *description;
	struct event_code code;
};

typedef void pfm_visitor(void *context, const struct pfm_entry *entry);
/* Call @visit for each event of a core PMU's table; for each unit mask, if it has any. */
void pfm_walk(struct pfm *pfm, const struct pmu *core, pfm_visitor *visit, void *context);
