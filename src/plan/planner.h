/* SPDX-License-Identifier: BSD-2-Clause */
/* planner.h: a plan in the making, and its steps in their order. Private to src/plan. */
#pragma once

#include "plan/plan.h"

DEFINE_SCOPED_STRUCT(formulas, vec_deinit)

/* What the options add to one of plan->events. */
struct event_notes {
	const char *filter, *cgroup;
	bool hidden;	/* counted only for the default top-down metrics */
	bool user_only; /* as in struct counter */
	bool operand;	/* added for a metric; later metrics may add PMUs to it */
};

/* A formula that the user asked for, in one cgroup, with the events that it needs. */
struct wanted_metric {
	const struct formula *formula;
	struct indexes events;
	bool by_default;
	char *why_not;
};

struct planner {
	struct plan *plan;
	const struct request *request;
	const struct probe *probe;
	VEC(struct event_notes) notes; /* beside plan->events */
	VEC(struct wanted_metric) wanted;
	size_t nr_fixed_groups; /* the user's own come first, and nothing joins them */
};

/* Adding a counter may move the others, so the steps hold indexes. */
static inline struct counter *counter_at(const struct planner *planner, size_t index)
{
	return &planner->plan->counters.at[index];
}

/* choose.c: list the events of -e, with their filters and cgroups, and those that options imply. */
must_check struct error *planner_choose_events(struct planner *planner);
/* Calls are counted along with an event, so add task-clock if none can follow them. */
must_check struct error *planner_add_clock_for_calls(struct planner *planner);

/* operands.c: the metrics that were asked for, and the events that they add. */
must_check struct error *planner_choose_metrics(struct planner *planner);

/* expand.c: a counter for each event on each PMU that has a requested CPU. */
must_check struct error *planner_expand(struct planner *planner);
/* A hidden counter of the event @name, otherwise like @like. NO_INDEX if it is unsupported. */
size_t planner_add_hidden(struct planner *planner, const char *name, const struct counter *like);
/* A hidden copy of a counter, in no group yet. */
size_t planner_add_copy(struct planner *planner, size_t index);
void planner_add_residency(struct planner *planner);

/* attr.c: find the attr that the kernel takes for a counter, or that it takes none. */
must_check struct error *planner_probe_attr(struct planner *planner, struct counter *counter);
/* Whether the user may count tasks in user mode and no more. */
bool planner_user_mode_only(const struct planner *planner);
struct trial trial_of(const struct counter *leader, const struct perf_event_attr *attrs, size_t n);
/* Whether two counters count the same target at the same privilege levels. */
bool counters_comparable(const struct counter *a, const struct counter *b);

/* group.c */
must_check struct error *planner_group_braces(struct planner *planner);
/* Put a metric's operands into one group, replacing some by their equals there. False if split. */
bool planner_gather(struct planner *planner, struct indexes *operands, const char *metric,
		    bool insist);
/* Every supported counter that has no group yet gets one. */
void planner_group_rest(struct planner *planner);

/* bind.c: metrics and built-in ratios get their counters. */
void planner_bind_metrics(struct planner *planner);
/* Once every counter has its group. */
void planner_judge_metrics(struct planner *planner);

/* topo_units.c: give each of @cpus its place among the rows. */
void plan_add_topo_units(struct plan *plan, const struct cpuset *cpus);
