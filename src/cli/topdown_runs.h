/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * topdown_runs.h: --topdown=auto with -r. Each run has a plan of its own, for the children of the
 * node that the runs before it have led to, so that its few events need little multiplexing.
 */
#pragma once

#include "cli/invocation.h"
#include "cli/setup.h"

/* Whether @invocation, whose plan is @plan, is measured that way. */
bool topdown_runs_wanted(const struct invocation *invocation, const struct plan *plan);

/* @options are the invocation's, with the CPUs of --pin. Sets @status as stat_run() does. */
must_check struct error *topdown_runs(const struct invocation *invocation,
				      const struct run_options *options, int *status);
