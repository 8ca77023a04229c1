/* SPDX-License-Identifier: BSD-2-Clause */
/* diff.h: --diff, which compares two saved files and needs nothing of this machine. */
#pragma once

#include "cli/invocation.h"

/* Sets @status if a gate or --strict fails. */
must_check struct error *diff_main(const struct invocation *invocation, int *status);
