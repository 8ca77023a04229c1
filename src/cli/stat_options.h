/* SPDX-License-Identifier: BSD-2-Clause */
/* stat_options.h: the options of hstat that hstat-exporter lacks: time, output and modes. */
#pragma once

#include "cli/invocation.h"

/* The options that are combined with others once all are parsed. The rest go to the invocation. */
struct stat_options {
	struct invocation *invocation;
	bool has_format, perf_json, big_num, metric_only, no_metric_only;
	unsigned int modes; /* a bit for each enum mode */
};

struct option_set stat_option_set(struct stat_options *state);

/* After the last option: finishes the other sets too, refuses conflicts and chooses the format. */
must_check struct error *stat_options_finish(const struct stat_options *state);
