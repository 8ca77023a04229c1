/* SPDX-License-Identifier: BSD-2-Clause */
/* compare.h: the runs that are compared, saved or gated. */
#pragma once

#include "cli/compare_options.h"

/* Takes the place of stat_run() if compare_wanted(), and sets @status as that does. */
must_check struct error *compare_main(const struct compare_options *options,
				      struct measure *measure,
				      const struct run_options *run_options,
				      const struct output_options *output_options, bool strict,
				      int *status);
