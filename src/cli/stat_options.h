/* SPDX-License-Identifier: BSD-2-Clause */
/* stat_options.h: the options of hstat that hstat-exporter lacks: time, output and modes. */
#pragma once

#include "cli/invocation.h"

must_check struct error *stat_options_parse(struct invocation *invocation, int argc, char **argv);
/* Take HSTAT_OPTIONS alone, and check no rule between its options. */
must_check struct error *stat_options_parse_preset(struct invocation *invocation);
