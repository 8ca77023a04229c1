/* SPDX-License-Identifier: BSD-2-Clause */
/* perf_list.h: the subcommand `perf list`. */
#pragma once

#include "cli/invocation.h"

/* @argv starts with the word "list". @invocation has the options of HSTAT_OPTIONS already. */
must_check struct error *perf_list_parse(struct invocation *invocation, int argc, char **argv);
must_check struct error *perf_list_run(const struct invocation *invocation,
				       const struct machine *machine, struct catalog *catalog);
