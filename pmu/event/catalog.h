/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * catalog.h: turns the names that users type into events. It tries generic names, sysfs, the
 * vendor's lists and libpfm4, in that order, and loads each when a name first needs it.
 */
#pragma once

#include "pmu/event/event.h"
#include "pmu/event/listing.h"

struct catalog;
struct vendor_data;

/* Reads nothing yet. @event_dir is NULL for the installed data, of which there may be none. */
struct catalog *catalog_new(const struct machine *machine, const char *event_dir);
void catalog_free(struct catalog *catalog);
DEFINE_SCOPED(catalog, struct catalog *, catalog_free)

/*
 * Append the events of a list; their item and group numbers go on from those in @events.
 * A name that no PMU has is ENOENT, with the nearest name in the hint. An event whose count
 * would be wrong on every PMU that has it is EOPNOTSUPP.
 */
must_check struct error *catalog_parse(struct catalog *catalog, const char *list,
				       enum event_syntax syntax, struct events *events);

/*
 * Look up one event for a metric. An unknown name fails quickly with ENOENT, and gets no hint. A
 * core event keeps only its encoding on @core, and the PMU "cpu" means @core. Other events keep all
 * their encodings, as does any event if @core is NULL. A damaged event list is EBADMSG, and an
 * event whose count would be wrong is EOPNOTSUPP.
 */
must_check struct error *catalog_resolve(struct catalog *catalog, const char *name,
					 const struct pmu *core, struct event *ret);

/* Whether sysfs has this event for @pmu. Unlike a lookup that fails, it loads no vendor's names. */
bool catalog_has_alias(struct catalog *catalog, const struct pmu *pmu, const char *name);

/* The vendor's events and metrics, for vendor.h. The catalog owns them. */
struct vendor_data *catalog_vendor_data(struct catalog *catalog);

/* The name of libpfm4's table for a core PMU, or NULL. Loads the library. */
const char *catalog_pfm_table(struct catalog *catalog, const struct pmu *core);
