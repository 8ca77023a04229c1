/* SPDX-License-Identifier: BSD-2-Clause */
/* unknown.h: the error for an unknown event. Loads all names, the vendors' too, to find a hint. */
#pragma once

#include "pmu/event/parsed_event.h"

/* Takes ownership of @no_tracefs, which says why tracepoints could not be searched, or is NULL. */
must_check struct error *unknown_event(struct catalog *catalog, const struct parsed_event *parsed,
				       struct error *no_tracefs);
