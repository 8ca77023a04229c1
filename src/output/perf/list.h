/* SPDX-License-Identifier: BSD-2-Clause */
/* list.h: `perf list`, in perf's three formats. Scripts read these to learn what they can count. */
#pragma once

#include "output/output.h"

struct perf_list_options {
	bool json, names_only; /* --json, --raw-dump */
	bool no_descriptions, details;
	bool each_box;	    /* -v */
	const char *pmu;    /* a glob from --unit, or NULL */
	char *const *words; /* parts of the list and globs, up to a NULL; NULL for all */
};

must_check struct error *output_perf_list(const struct output_options *output,
					  const struct perf_list_options *options,
					  const struct machine *machine, struct catalog *catalog,
					  const struct listing *listing);
