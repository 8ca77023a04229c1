/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * vendor_event.h: one entry of a JSON event list, Intel's or the kernel's, turned into the terms
 * that sysfs would give.
 */
#pragma once

#include "pmu/event/encoder.h"
#include "util/json_file.h"

struct vendor_event {
	char *name; /* as vendor_spelling() gives it */
	char *description;
	char *terms; /* "event=0xd1,umask=0x20" */
	double scale;
	char *unit;	     /* "" if none */
	double latency;	     /* its mean retire latency in cycles, or 0 if the list has none */
	struct strings pmus; /* of an uncore event: what kernels call its unit, likeliest first */
	const char *why_not; /* if hstat cannot encode it */
};

/* Whose list an entry is in, and for whose CPUs. */
struct list_style {
	bool from_kernel;
	enum vendor vendor;
};

must_check struct error *vendor_event_read(struct json_object *entry, struct list_style style,
					   struct vendor_event *ret);
void vendor_event_deinit(struct vendor_event *event);

/* Whether an uncore event is counted by @pmu. */
bool vendor_event_counts_on(const struct vendor_event *event, const struct machine *machine,
			    const struct pmu *pmu);
/* Set the fields of @code. ENOENT or ERANGE says why the encoder's PMU cannot count the event. */
must_check struct error *vendor_event_encode(const struct vendor_event *event,
					     struct encoder *encoder, struct event_code *code);

/* A name in lower case, with dots for colons and _ for dashes. The caller frees it. */
char *vendor_spelling(const char *name);

/* The rest suit a metric's entry too. This gives "" for a key that is absent or holds no string. */
const char *entry_text(struct json_object *entry, const char *key);
bool entry_is_uncore(struct json_object *entry);
/* "64Bytes" is a scale and a unit. Without a ScaleUnit they are 1 and "". @entry owns the unit. */
must_check struct error *entry_scale_unit(struct json_object *entry, double *scale,
					  const char **unit);
