/* SPDX-License-Identifier: BSD-2-Clause */
/* self_test.h: the scorecard of --self-test, and what a bug report needs to say of the machine. */
#pragma once

#include "output/output.h"
#include "selftest/scorecard.h"

/* Text or JSON, on standard output unless -o or --log-fd says otherwise. */
must_check struct error *output_self_test(const struct output_options *options,
					  const struct scorecard *scorecard,
					  const struct machine *machine);
