// SPDX-License-Identifier: BSD-2-Clause
#include "output/perf/dialect.h"

#include <math.h>

#define DIALECT(version)                                                     \
	{                                                                    \
		version, "perf version " version ".0-hstat-" PACKAGE_VERSION \
	}

static const struct {
	const char *name, *version_line;
} dialects[NR_PERF_DIALECTS] = {
	[PERF_6_12] = DIALECT("6.12"),
	[PERF_7_3] = DIALECT("7.3"),
};

const char *perf_dialect_name(enum perf_dialect dialect)
{
	return dialects[dialect].name;
}

const char *perf_version_line(enum perf_dialect dialect)
{
	return dialects[dialect].version_line;
}

/* clang-format off */
#define MISS_RATE(name) { name, NULL, name, "%", 1, 0, 5 }

static const struct ratio_as_metric ratios[] = {
	{ "cpus_utilized",	     NULL,		 "CPUs_utilized",	  "CPUs",	    1 },
	{ "rate",		     "context-switches", "cs_per_second",	  "cs/sec",	    1 },
	{ "rate",		     "cpu-migrations",	 "migrations_per_second", "migrations/sec", 1 },
	{ "rate",		     "page-faults",	 "page_faults_per_second", "faults/sec",    1 },
	{ "rate",		     "branches",	 "branch_frequency",	  "M/sec",	    1e-6 },
	{ "ghz",		     NULL,		 "cycles_frequency",	  "GHz",	    1 },
	{ "ipc",		     NULL,		 "insn_per_cycle",	  "instructions",   1, 1, INFINITY },
	{ "stalled_cycles_per_insn", NULL,		 "stalled_cycles_per_instruction", "",	    1 },
	{ "frontend_cycles_idle",    NULL,		 "frontend_cycles_idle",  "",		    0.01, 0, 0.1 },
	{ "backend_cycles_idle",     NULL,		 "backend_cycles_idle",	  "",		    0.01, 0, 0.2 },
	MISS_RATE("branch_miss_rate"),
	MISS_RATE("l1d_miss_rate"),
	MISS_RATE("l1i_miss_rate"),
	MISS_RATE("llc_miss_rate"),
	MISS_RATE("dtlb_miss_rate"),
	MISS_RATE("itlb_miss_rate"),
};
/* clang-format on */

bool name_is_event(const char *name, const char *event)
{
	const char *rest = str_after(name, event);

	return rest && (!*rest || *rest == ':');
}

static bool stands_for(const struct ratio_as_metric *ratio, const struct metric_info *metric)
{
	/* A metric from a file may have one of these names and another meaning. */
	if (metric->kind == METRIC_REQUESTED)
		return metric->style != STYLE_NAMED && !strcasecmp(ratio->name, metric->name);
	return str_equal(ratio->ours, metric->name) &&
	       (!ratio->event || name_is_event(metric->shown_on->event->name, ratio->event));
}

const struct ratio_as_metric *ratio_in_7_3(const struct metric_info *metric)
{
	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++)
		if (stands_for(&ratios[i], metric))
			return &ratios[i];
	return NULL;
}
