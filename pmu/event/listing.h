/* SPDX-License-Identifier: BSD-2-Clause */
/* listing.h: every name that the catalog accepts, for --list and for hints. */
#pragma once

#include "util/str.h"

struct catalog;
struct perf_event_attr;

/* Opens @attr on the calling thread and closes it again. Returns 0 or an errno. */
typedef int event_trial_fn(const void *context, const struct perf_event_attr *attr);

/*
 * Let listings ask the kernel which generic events a PMU counts. Without that, and on a fixture,
 * they show those that sysfs names and all cache events.
 */
void catalog_set_trial(struct catalog *catalog, event_trial_fn *trial, const void *context);

/* One name that --list shows. */
struct listed {
	char *name;
	/* hardware, cache, software, tool, pmu, vendor, libpfm4, tracepoint or metric */
	const char *kind;
	char *description; /* may be NULL */
	char *unit;	   /* may be NULL */
	struct strings aliases;
	struct strings groups; /* of a metric */
	struct strings pmus;
};

struct listing {
	VEC_FIELDS(struct listed);
};

/* Append the events that @pattern finds, as search.h has it. */
must_check struct error *catalog_list(struct catalog *catalog, const char *pattern,
				      struct listing *listing);
/*
 * If @pattern is the very name of an entry from @start on, it is no word to search for: keep only
 * the entries of that name, and the metrics of such a group.
 */
void listing_prefer_exact(struct listing *listing, size_t start, const char *pattern);
void drop_listing(struct listing *listing);
