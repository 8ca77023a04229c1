/* SPDX-License-Identifier: BSD-2-Clause */
/* request_options.h: the options that say what to count. */
#pragma once

#include "cli/options.h"
#include "plan/request.h"

/* All zero is empty. */
struct request_options {
	struct request request; /* whole after request_options_finish() */
	const char *core_types; /* --core-types, or NULL */
	bool all_cpus;
	unsigned int levels; /* a bit for each enum topo_level that was asked for */
	struct strings owned, warnings;
};

/* Events, metrics, CPUs, cgroups, aggregation by place, and BPF counters. */
struct option_set request_option_set(struct request_options *options);
/* Processes, threads and BPF programs. */
struct option_set task_option_set(struct request_options *options);

/* After the last option: refuses conflicts, decides the target, and reads HSTAT_EVENT_DIR. */
must_check struct error *request_options_finish(struct request_options *options, bool has_command);
void request_options_deinit(struct request_options *options);
