/* SPDX-License-Identifier: BSD-2-Clause */
/* draft.h: one typed event taken apart into PMUs, name, terms and modifiers, but not looked up. */
#pragma once

#include "pmu/event/sources.h"

/* All zero is empty. */
struct draft {
	struct spelling spelling; /* without the group's modifiers */
	struct query query;
	char *suffix; /* the modifiers in NAME:MODIFIERS, or NULL */
	bool percore;
};

/* The PMU "cpu" means @core, unless that is NULL. */
must_check struct error *draft_parse(struct catalog *catalog, const char *text,
				     const struct pmu *core, struct draft *draft);
/* The suffix is part of the name after all. */
void draft_keep_suffix(struct draft *draft);
void drop_draft(struct draft *draft);
