/* SPDX-License-Identifier: BSD-2-Clause */
/* unknown.h: the error for a name that nothing has. Loads every source to find a hint. */
#pragma once

#include "pmu/event/draft.h"

/* Takes @no_tracefs, which is why tracepoints could not be searched, or NULL. */
must_check struct error *unknown_event(struct catalog *catalog, const struct draft *draft,
				       struct error *no_tracefs);
