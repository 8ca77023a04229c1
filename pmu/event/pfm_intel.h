/* SPDX-License-Identifier: BSD-2-Clause */
/* pfm_intel.h: from the code that libpfm4 gives an Intel core event to the one in Intel's lists. */
#pragma once

#include "pmu/event/event.h"

/* One name that libpfm4 encoded, and the means to ask it for others. */
struct pfm_answer {
	const char *table;
	const struct core_model *model;
	const char *asked;     /* [TABLE::]EVENT[:UMASK]..., with colons or dots, in any case */
	const char *canonical; /* the same with aliases resolved and defaults added */
	/* Asks the same table for another name. False if it has none such. */
	bool (*encode)(const void *context, const char *name, struct event_code *ret);
	const void *context;
};

/* Correct @code where the right one is certain. EOPNOTSUPP if it is wrong and there is none. */
must_check struct error *pfm_intel_correct(const struct pfm_answer *answer,
					   struct event_code *code);
