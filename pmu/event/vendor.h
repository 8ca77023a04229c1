/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * vendor.h: the vendors' events and metrics for this machine, from a folder in the kernel's layout
 * or in Intel's. Nothing is opened until a name needs it. Any trouble with the files is EBADMSG.
 */
#pragma once

#include "pmu/event/pmu_events.h"

struct vendor_data;

/* With @dir NULL or empty, the first installed folder that has this machine is used, if any. */
struct vendor_data *vendor_data_new(const struct machine *machine, const char *dir);
void vendor_data_free(struct vendor_data *data);

/* The events of a core PMU, or with @core NULL of all uncore PMUs. The list may be empty. */
must_check struct error *vendor_events(struct vendor_data *data, const struct pmu *core,
				       const struct vendor_list **ret);
/* One of them, valid until the next call, or NULL. It reads far less than the list does. */
must_check struct error *vendor_find(struct vendor_data *data, const struct pmu *core,
				     const char *name, const struct vendor_event **ret);

/* A core PMU's metrics: a file of Intel's, or entries of the kernel's. It may have neither. */
struct vendor_metrics {
	char *intel_file;
	struct entry_refs entries;
};

must_check struct error *vendor_metrics(struct vendor_data *data, const struct pmu *core,
					struct vendor_metrics *metrics);
void drop_vendor_metrics(struct vendor_metrics *metrics);

/* What the data has for a core PMU. */
struct vendor_summary {
	char *path; /* of its folder or list; NULL if it has none. The caller frees it. */
	size_t nr_events, nr_metrics;
};

must_check struct error *vendor_summarize(struct vendor_data *data, const struct pmu *core,
					  struct vendor_summary *ret);

/* Why some core type has no vendor's names, and what to do; or NULL. The caller frees it. */
char *vendor_advice(struct vendor_data *data);
/* The same, but only if the user chose the folder and a name has been looked for in it. */
char *vendor_warning(struct vendor_data *data);
