/* SPDX-License-Identifier: BSD-2-Clause */
/* choice.h: the options that chose a record's events and metrics, so that a run can repeat them. */
#pragma once

#include "plan/request.h"

/* One -e or --pfm-events. */
struct chosen_events {
	char *list, *filter;
	enum event_syntax syntax;
};

/* It owns its strings. All zero is the default events. */
struct choice {
	VEC(struct chosen_events) events;
	struct strings metrics; /* each -M list */
	int topdown_level, detail;
	bool is_unknown; /* The first release did not note it. */
};

void choice_add_events(struct choice *choice, const char *list, const char *filter,
		       enum event_syntax syntax);
void choice_copy(struct choice *choice, const struct request *request);
/* Give @request, which has no -e, what it does not choose itself. It borrows the strings. */
void choice_lend(const struct choice *choice, struct request *request);
void choice_deinit(struct choice *choice);
