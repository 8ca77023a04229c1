/* SPDX-License-Identifier: BSD-2-Clause */
/* unknown.h: the error for a name that nothing has. Loads every source to find a hint. */
#pragma once

#include "pmu/event/parsed_event.h"

/* Takes @no_tracefs, which is why tracepoints could not be searched, or NULL. */
must_check struct error *unknown_event(struct catalog *catalog, const struct parsed_event *parsed,
				       struct error *no_tracefs);
