/* SPDX-License-Identifier: BSD-2-Clause */
/* perf_options.h: the options that exist for the sake of scripts written for perf. */
#pragma once

#include "cli/invocation.h"

/* Those that shape perf's rows, those that are only hints, and those that are refused by name. */
struct option_set perf_option_set(struct invocation *invocation);
