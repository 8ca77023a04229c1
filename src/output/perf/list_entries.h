/* SPDX-License-Identifier: BSD-2-Clause */
/* list_entries.h: a listing as the entries of `perf list`, in perf's spelling and order. */
#pragma once

#include "output/perf/dialect.h"
#include "pmu/event/catalog.h"

/* The parts of the list, in perf 6.12's order. The words of `perf list` choose among them. */
enum list_part {
	PART_HARDWARE,
	PART_SOFTWARE,
	PART_TOOL,
	PART_CACHE,
	PART_PMU,
	PART_SYNTAX, /* forms to fill in, such as rNNN */
	PART_TRACEPOINT,
	PART_METRIC,
	PART_LIBPFM,
};

/* An event on one PMU, or a metric in one group. All but the name may be NULL. */
struct list_entry {
	enum list_part part;
	const char *topic; /* for a metric, its group */
	const char *pmu, *name, *alias;
	const char *type; /* "Hardware event" */
	const char *description, *scale_unit, *encoding;
	bool on_core;
	size_t serial;
};

/* They point into their listing. */
struct list_entries {
	VEC_FIELDS(struct list_entry);
	struct strings texts;
};

struct list_source {
	const struct machine *machine;
	struct catalog *catalog;
	const struct listing *listing;
	enum perf_dialect dialect;
	bool each_box;	/* uncore_imc_0 and uncore_imc_1, and not one uncore_imc */
	bool encodings; /* They take a lookup of every name. */
};

struct list_entries list_entries_of(const struct list_source *source);
void drop_list_entries(struct list_entries *entries);
