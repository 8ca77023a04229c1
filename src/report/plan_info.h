/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * plan_info.h: what a report says about how it was counted. It is a copy of all that the formats
 * and comparisons need of a plan, so they never see the plan, and it may outlive the plan.
 */
#pragma once

#include "plan/metric_kind.h"
#include "plan/target.h"
#include "pmu/metric/metric.h"

struct event_info {
	size_t id; /* its position in the request, and in plan_info.events */
	const char *name;
	bool renamed;	       /* Its name comes from name=. */
	bool has_several_pmus; /* It stands for several PMUs, counted or not. */
	bool is_operand;       /* It is counted only because a metric needs it. */
	size_t nr_counters;    /* those that have rows */
	/* The label of the row that its counters share, or NULL if each has its own. */
	const char *merged_label;
};

struct counter_info {
	const struct event_info *event; /* NULL for a counter that hstat added for its own use */
	const struct pmu *pmu;		/* NULL if the machine has no PMU for the event */
	const char *label;		/* its row's name in perf's formats */
	const char *unit;
	const char *cgroup;  /* from -G, or NULL */
	const char *backend; /* "perf" or "bpf" */
	bool has_row;
	bool has_subjects; /* Its target's counts can be charged to tasks, cgroups or the like. */
	bool gives_residency;
	bool is_snapshot; /* Its value is a level, which does not add up over time. */
	bool has_runs;	  /* as in struct target */
	struct indexes unlike_namesakes; /* as in struct counter */
};

struct metric_info {
	enum metric_kind kind;
	/* These are as in struct formula. */
	const char *name, *unit, *parent;
	enum metric_style style;
	int topdown_level;
	bool holds_for_totals, is_share, has_children;
	struct threshold threshold;
	const char *meaning;
	const char *first_operand;

	const struct pmu *pmu;		     /* NULL if it is worked out from totals */
	const struct counter_info *shown_on; /* NULL if the plan could not bind it */
	const char *why_not;		     /* why the plan could not, or NULL */
	bool over_pmus; /* It is the totals' version of a metric of each PMU. */
	bool user_only; /* Its operands leave out the kernel, for lack of privilege. */
};

/* Whether an event's core types share a row. */
enum merging {
	MERGING_OFF,
	MERGING_ON,
	MERGING_MOOT, /* It was asked for, but with -A each row has one core type anyway. */
};

struct plan_info {
	const struct target *target;
	const struct target *calls_of; /* as call_target() gives it */
	/* The lists of -C, -p, -t and -b, each NULL if it was not given. */
	const char *cpus, *pids, *tids, *progs;
	const char *backend; /* "bpf" if any counter uses it, else "perf" */
	enum topo_level level;
	enum merging merging;
	const struct target *per_task; /* of the subjects, if those are threads or processes */
	bool has_cgroups;
	bool by_subject; /* Rows go subject by subject, and not event by event. */
	bool topdown, no_defaults, lists_waits;
	bool finds_bottlenecks; /* --topdown=auto */

	VEC(struct pmu) pmus;
	VEC(const struct pmu *) cores;
	VEC(struct core_type) types; /* the biggest first */
	VEC(struct event_info) events;
	VEC(struct counter_info) counters; /* at the same positions as in the plan */
	VEC(struct metric_info) metrics;   /* likewise, and then those that the report adds */
	struct strings texts;		   /* owns the strings above */
};

struct plan;

struct plan_info *plan_info_new(const struct plan *plan);
void plan_info_free(struct plan_info *info);
DEFINE_SCOPED(plan_info, struct plan_info *, plan_info_free)

static inline bool plan_info_is_hybrid(const struct plan_info *info)
{
	return info->cores.n > 1;
}

/* NULL stays NULL. */
static inline const char *pmu_name(const struct pmu *pmu)
{
	return pmu ? pmu->name : NULL;
}

static inline bool counts_on_a_core(const struct counter_info *counter)
{
	return pmu_is_core(counter->pmu);
}

/* The event that a built-in ratio belongs to, or NULL for a metric that stands by itself. */
static inline const struct event_info *metric_event(const struct metric_info *metric)
{
	return metric->kind != METRIC_REQUESTED && metric->kind <= METRIC_PER_RUN &&
			       metric->shown_on && metric->shown_on->has_row ?
		       metric->shown_on->event :
		       NULL;
}
