/* SPDX-License-Identifier: BSD-2-Clause */
/* resolve.h: finds the code of a name on each PMU. Defines the catalog, for pmu/event/ only. */
#pragma once

#include "pmu/event/encoder.h"
#include "pmu/event/listing.h"
#include "pmu/event/pfm.h"
#include "pmu/event/tracefs.h"
#include "pmu/event/vendor.h"

struct catalog {
	const struct machine *machine;
	struct encoder **encoders; /* indexed like machine->pmus */
	struct tracefs *tracefs;
	struct vendor_data *vendor;
	struct pfm *pfm;
	/* The cache of catalog_resolve(): a tree of metrics keeps asking for the same events. */
	struct events resolved;
	struct lookup resolved_by_name;
	event_trial_fn *trial; /* may be NULL */
	const void *trial_context;
};

static inline struct encoder *catalog_encoder(struct catalog *catalog, const struct pmu *pmu)
{
	return catalog->encoders[pmu - catalog->machine->pmus.at];
}

struct pmu_refs {
	VEC_FIELDS(const struct pmu *);
};

/* An event to look up. */
struct query {
	struct pmu_refs pmus; /* those typed; none means any */
	char *name;	      /* NULL if the fields alone make the event */
	struct terms fields;  /* they replace the named event's own */
};

/*
 * Give @event its kind and encodings from the first resolver that knows the name, and add any
 * modifiers that were part of the name. If none knows it, @event gets no encoding.
 */
must_check struct error *resolve_name(struct catalog *catalog, const struct query *query,
				      struct event *event);
/* The same for a perf_event_attr's numbers. ENOENT if no PMU has that type. */
must_check struct error *resolve_code(struct catalog *catalog, struct event_code code,
				      struct event *event);

/* Whether a name is generic, raw or in sysfs, so that no vendor's names need be loaded for it. */
bool name_is_builtin(struct catalog *catalog, const char *name);
/* Whether a vendor has an event @name with the unit mask @suffix. */
bool name_has_umask(struct catalog *catalog, const char *name, const char *suffix);
