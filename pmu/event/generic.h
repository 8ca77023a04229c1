/* SPDX-License-Identifier: BSD-2-Clause */
/* generic.h: the events that have the same name on every machine. Reads nothing. */
#pragma once

#include "pmu/event/event.h"

struct generic_event {
	const char *name;
	const char *other_name; /* may be NULL */
	enum event_kind kind;
	uint32_t type; /* with EVENT_PMU and EVENT_SOFTWARE */
	uint64_t config;
	const char *description; /* NULL for a cache event */
	const char *unit;	 /* may be NULL */
	double scale;		 /* from the count to that unit; 0 means 1 */
	/* What Arm's drivers call it in sysfs, best first. Others use one of its two names. */
	const char *arm_names[2];
};

/* Each event in turn, from 0; NULL after the last. */
const struct generic_event *generic_at(size_t index);
/* By any of its spellings, in any letter case; or NULL. */
const struct generic_event *generic_named(const char *name);
/* By the kernel's numbers, or NULL. */
const struct generic_event *generic_coded(uint32_t type, uint64_t config);
/* The hardware event that a core PMU's sysfs event stands for, or NULL. */
const struct generic_event *generic_of_alias(const char *alias);

/* "hardware", "cache", "software" or "tool". */
const char *generic_class(const struct generic_event *event);
/* The caller frees it. */
char *generic_describe(const struct generic_event *event);

/*
 * Intel names each fixed counter by event 0 and a made-up unit mask. The kernel knows only some of
 * those, and counts nothing for the rest. Returns @config with the code that it does know.
 */
uint64_t generic_intel_config(uint64_t config);
