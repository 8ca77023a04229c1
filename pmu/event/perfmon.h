/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * perfmon.h: a copy of Intel's perfmon repository: which of its files this machine's PMUs use.
 * Reads each when it is first needed. Any trouble with them is EBADMSG.
 */
#pragma once

#include "pmu/event/vendor_list.h"
#include "pmu/machine/machine.h"

struct perfmon;

/* @dir is NULL for the installed folder, which need not exist. */
struct perfmon *perfmon_new(const struct machine *machine, const char *dir);
void perfmon_free(struct perfmon *perfmon);

/* The events of a core PMU, or with @core NULL of all uncore PMUs. The list may be empty. */
must_check struct error *perfmon_events(struct perfmon *perfmon, const struct pmu *core,
					const struct vendor_list **ret);
/* Whether an uncore event is counted by @pmu. */
bool perfmon_counts_on(const struct perfmon *perfmon, const struct vendor_event *event,
		       const struct pmu *pmu);
/* NULL in @ret if there is none. The caller frees it. */
must_check struct error *perfmon_metric_file(struct perfmon *perfmon, const struct pmu *core,
					     char **ret);
/* For a machine whose core PMUs got no events: what to do about it. The caller frees it. */
char *perfmon_advice(const struct perfmon *perfmon);
