/* SPDX-License-Identifier: BSD-2-Clause */
/* parsed_event.h: one event split into PMUs, name, terms and modifiers, before any lookup. */
#pragma once

#include "pmu/event/resolve.h"

/* All zero is empty. */
struct parsed_event {
	struct spelling spelling; /* without the group's modifiers */
	struct query query;
	char *suffix; /* the modifiers in NAME:MODIFIERS, or NULL */
	bool percore;
	struct cpu_terms only_on;
};

/* The PMU "cpu" means @core, unless that is NULL. */
must_check struct error *event_parse(struct catalog *catalog, const char *text,
				     const struct pmu *core, struct parsed_event *parsed);
/* Put the suffix back on the name, when it turns out to be a unit mask and not modifiers. */
void parsed_event_keep_suffix(struct parsed_event *parsed);
void drop_parsed_event(struct parsed_event *parsed);
