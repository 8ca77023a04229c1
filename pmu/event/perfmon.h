/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * perfmon.h: a copy of Intel's perfmon repository: which of its files this machine's PMUs use.
 * Reads each when it is first needed.
 */
#pragma once

#include "pmu/event/mapfile.h"
#include "pmu/event/vendor_list.h"

struct perfmon;

/* @mapfile is the text of @dir's mapfile.csv. An error gives its line. */
must_check struct error *perfmon_new(const struct machine *machine, const char *dir,
				     const char *mapfile, struct perfmon **ret);
void perfmon_free(struct perfmon *perfmon);
DEFINE_SCOPED(perfmon, struct perfmon *, perfmon_free)

/* The events of a core PMU, or with @core NULL of all uncore PMUs. The list may be empty. */
must_check struct error *perfmon_events(struct perfmon *perfmon, const struct pmu *core,
					const struct vendor_list **ret);
/* The path of a core PMU's file of that kind, or NULL if there is none. The caller frees it. */
char *perfmon_file(const struct perfmon *perfmon, const struct pmu *core, enum map_kind kind);
/* The path of a core PMU's list that the mapfile names and the folder lacks, or NULL. Likewise. */
char *perfmon_missing_list(const struct perfmon *perfmon);
