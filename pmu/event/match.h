/* SPDX-License-Identifier: BSD-2-Clause */
/* match.h: the events that one item of a list stands for. A tracepoint glob gives several. */
#pragma once

#include "pmu/event/parsed_event.h"

struct name_match {
	/* Set by the caller. */
	struct catalog *catalog;
	const struct item *item;
	const struct pmu *core; /* the PMU that "cpu/" means, or NULL */
	enum event_syntax syntax;
	/* Set by match_item(). */
	struct parsed_event parsed;
	struct error *no_tracefs; /* why tracepoints could not be searched, or NULL */
	struct events found;
};

/* An unknown name is not an error here: it leaves match->found empty. */
must_check struct error *match_item(struct name_match *match);
void drop_name_match(struct name_match *match);

/* What catalog_resolve() does. The hints for an unknown name use it too. */
must_check struct error *match_one(struct catalog *catalog, const char *name,
				   const struct pmu *core, struct event *ret);
