/* SPDX-License-Identifier: BSD-2-Clause */
/* request.h: what the user asks to count, as the options said it. Plain data; all zero is empty. */
#pragma once

#include <sys/types.h>

#include "plan/target.h"
#include "pmu/event/catalog.h"

#define TOPDOWN_LEVEL_LIMIT 9
#define DETAIL_LIMIT 3

/* One -e or --pfm-events. */
struct event_option {
	const char *list;
	enum event_syntax syntax;
	const char *filter; /* the --filter after it, or NULL */
};

/* One -G. */
struct cgroup_option {
	const char *list;
	size_t after_events; /* how many event options came before it */
};

/* A node of a core type's top-down tree, below which to measure. */
struct topdown_start {
	const char *pmu, *node;
};

struct pids {
	VEC_FIELDS(pid_t);
};

/* Whom the back ends are to count, and how. A plan passes it on to them as it is. */
struct selection {
	struct pids pids, tids;
	bool no_inherit;
	bool per_thread, per_process;
	/* With either: a task that is born later gets its own row, and not its ancestor's. */
	bool own_rows;
	const char *each_cgroup; /* --for-each-cgroup */
	/* Unless it is 0, cgroups are shed from the start to leave so many descriptors free. */
	size_t keep_descriptors;
	const char *progs;     /* -b */
	const char *functions; /* --function */
	bool regions;
	bool regions_per_thread;    /* It takes the place of per_thread. */
	const char *bpf_share;	    /* --bpf-attr-map: names a separate sharing group */
	uint64_t off_cpu_thresh_ns; /* 0 lists no waits */
};

/* The target of the subjects that tasks are divided into, or NULL if all are taken together. */
static inline const struct target *task_row_target(const struct selection *selection)
{
	if (selection->per_process)
		return &target_processes;
	return selection->per_thread ? &target_tasks : NULL;
}

/* What a report has besides its rows, for formats that show the parts and the whole together. */
enum breakdown {
	BREAKDOWN_NONE,
	BREAKDOWN_BRIEF, /* the time and the core events of each core type, if some share a PMU */
	BREAKDOWN_FULL,	 /* each core type beside rows of the whole machine, or the reverse */
};

/* The target that has calls, within which alone the tasks are counted; or NULL. */
static inline const struct target *call_target(const struct selection *selection)
{
	if (selection->regions)
		return &target_regions;
	return selection->functions ? &target_functions : NULL;
}

/* Its strings are borrowed, usually from argv. */
struct request {
	VEC(struct event_option) events;
	VEC(const char *) metrics; /* each -M list */
	VEC(const char *) metric_files;
	int topdown_level; /* 0 without --topdown */
	bool topdown_auto;
	int topdown_depth; /* how many levels --topdown=auto takes; 0 for the default */
	VEC(struct topdown_start) topdown_starts; /* where it starts; none for the top */
	int detail;				  /* how many -d */
	bool no_defaults;			  /* -n */
	bool all_user, all_kernel;
	const char *cputype, *pmu_filter, *event_dir;

	const struct target *target; /* NULL stands for a command */
	const char *cpus;	     /* -C, or NULL for all */
	VEC(struct cgroup_option) cgroups;
	struct selection selection;

	bool bpf;
	bool off_cpu;

	enum topo_level level; /* TOPO_CPU for -A */
	int cache_level;
	enum breakdown breakdown;
	bool hybrid_merge, no_scale;
};

/* Whether it names nothing to count, and so gets the default events. */
static inline bool request_has_defaults(const struct request *request)
{
	return !request->events.n && !request->metrics.n && !request->topdown_level &&
	       !request->no_defaults;
}

void request_deinit(struct request *request);
