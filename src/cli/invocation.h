/* SPDX-License-Identifier: BSD-2-Clause */
/* invocation.h: hstat's command line, parsed and free of conflicts. */
#pragma once

#include "cli/compare_options.h"
#include "cli/request_options.h"
#include "output/perf/list.h"

enum mode {
	MODE_COUNT,
	MODE_EXPLAIN,
	MODE_LIST,
	MODE_PERF_LIST,
	MODE_TOPOLOGY,
	MODE_SELF_TEST,
	MODE_WORKLOAD, /* the command that --self-test counts */
	MODE_ANSWERED, /* --help or --version, which parsing has printed */
};

/* All zero is empty. Its strings are borrowed from argv, and from its own preset. */
struct invocation {
	enum mode mode;
	struct request_options what;
	struct run_options run; /* but for its pin, which needs the machine */
	struct output_options output;
	struct compare_options compare;
	const char *pin;
	const char *workload; /* what MODE_WORKLOAD is to run */
	bool strict;
	struct strings preset;	 /* the words of HSTAT_OPTIONS */
	VEC(const char *) globs; /* of --list; none means all */
	struct perf_list_options perf_list;
};

/* Under the name perf, @argv starts with a subcommand. */
must_check struct error *invocation_parse(struct invocation *invocation, int argc, char **argv);
/* For a run that failed: advice if its command is a subcommand of perf, else NULL. Free it. */
char *invocation_hint(const struct invocation *invocation, char **argv);
void invocation_deinit(struct invocation *invocation);
DEFINE_SCOPED_STRUCT(invocation, invocation_deinit)
