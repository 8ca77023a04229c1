/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * guard.h: runs hstat's own code inside another program. That code expects to be alone, in the C
 * locale, never to be cancelled, and that running out of memory is the end.
 */
#pragma once

#include "lib/hstat.h"
#include "util/error.h"

/*
 * Calls @work, and turns its error into the public kind. If memory runs out, @work is left where it
 * stands and the error is ENOMEM, so what it has built must be fit to free at every allocation.
 */
struct hstat_error *guard_run(struct error *(*work)(void *context), void *context);
