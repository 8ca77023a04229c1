/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * pmu_events.h: one architecture's folder of the kernel's tools/perf/pmu-events: which of its
 * entries hold for this machine's PMUs. Reads each table when it is first needed.
 */
#pragma once

#include "pmu/event/entry_table.h"
#include "pmu/event/vendor_list.h"

struct pmu_events;

/* @mapfile is the text of @dir's mapfile.csv. An error gives its line. */
must_check struct error *pmu_events_new(const struct machine *machine, const char *dir,
					const char *mapfile, struct pmu_events **ret);
void pmu_events_free(struct pmu_events *tables);

/* The path of a core PMU's tables, or with @core NULL of the first CPU's; NULL if it has none. */
const char *pmu_events_folder(struct pmu_events *tables, const struct pmu *core);

/*
 * The events of a core PMU, or with @core NULL of all uncore PMUs. With a @name, the list need only
 * have that event. Another call may move the events.
 */
must_check struct error *pmu_events_list(struct pmu_events *tables, const struct pmu *core,
					 const char *name, const struct vendor_list **ret);

struct entry_refs {
	VEC_FIELDS(const struct entry *);
};

DEFINE_SCOPED_STRUCT(entry_refs, vec_deinit)

/* Append the parsed entries of a core PMU's metrics, and of those for the whole machine. */
must_check struct error *pmu_events_metrics(struct pmu_events *tables, const struct pmu *core,
					    struct entry_refs *metrics);

/* The Unit of the entries that are for this core PMU alone. It lasts as long as the machine. */
const char *pmu_events_unit(const struct machine *machine, const struct pmu *core);
