/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * plan.h: from a request and a machine to counters, groups, CPUs and methods. Counts nothing:
 * whatever only the kernel knows, it asks a probe.
 */
#pragma once

#include "plan/metric_kind.h"
#include "plan/notice.h"
#include "plan/probe.h"
#include "plan/request.h"
#include "pmu/machine/core_choice.h"
#include "pmu/metric/metric.h"
#include "util/lookup.h"

/* How a counter is counted. A method and a target together choose a back end. */
enum method {
	METHOD_PERF, /* perf events of our own, with read() */
	METHOD_BPF,  /* perf events that are shared, and read by a BPF program */
	METHOD_OFF_CPU,
	METHOD_TOOL,
	NR_METHODS,
};

enum support {
	SUPPORTED,
	NO_SUCH_EVENT,
	NO_PMU
};

/* Why a counter is in the plan. Only the first kind has a row. */
enum counter_role {
	ROLE_ROW,
	ROLE_OPERAND, /* of the top-down metrics that come with the default events */
	ROLE_COPY,    /* of an operand that a second group needs too */
	ROLE_LEADER,  /* the "slots" event that top-down events need as their leader */
	/*
	 * Its readings' enabled_ns is the tasks' time on its core PMU, and their count the moves
	 * there from other core types, if BPF sees them. Tasks on several core types have one for
	 * each core PMU, alone in its group. Its attr is some event of that PMU, and it uses BPF if
	 * all of that PMU's counters do.
	 */
	ROLE_RESIDENCY,
};

/* An event on one PMU. */
struct counter {
	enum counter_role role;
	size_t id; /* its event's place in plan->events; NO_INDEX for a leader and for residency */
	const struct event *event;
	const struct encoding *encoding;
	const struct pmu *pmu; /* NULL with NO_PMU */
	char *label;	       /* its row's name in perf's formats */
	enum support support;
	/* Its code and exclude bits as the probe accepted them. A back end adds the rest. */
	struct perf_event_attr attr;
	const char *filter;	     /* of a tracepoint, or NULL */
	const struct target *target; /* what it is charged to: a row that is counted as itself */
	const char *cgroup; /* from -G; for target_cgroups, NULL means each of --for-each-cgroup */
	/* Where it counts. A task's counter may open with ANY_CPU, and still runs only here. */
	struct cpuset *cpus;
	enum method method;
	size_t group; /* in plan->groups; NO_INDEX unless it is SUPPORTED */
	/* Its event has no counter on a core type that came online later, so totals lack that. */
	bool partial;
	/* Its driver will say nothing of it until a CPU of its PMU is online. */
	bool untried;
	bool unlike;	/* Its raw code means something else on another core type. */
	bool user_only; /* The kernel's share is left out, for lack of privilege. */
	/* Other PMUs' counters with its name but another meaning, as in big/r2c2/,little/r2c2/. */
	struct indexes unlike_namesakes;
};

/* Counters that the kernel schedules as one. They agree in PMU, CPUs, target, cgroup and method. */
struct group {
	struct indexes members; /* in plan->counters, the leader first */
	char *why;		/* for --explain */
};

/* How a metric's operands are scheduled. */
enum grouping {
	GROUPING_LOOSE,	   /* They need no group, or the user placed them. */
	GROUPING_TOGETHER, /* They are one group; for a metric over PMUs, on each PMU. */
	GROUPING_SPLIT,	   /* They did not fit one group. */
};

/* A formula, and the counters that feed it. */
struct bound_metric {
	const struct formula *formula;
	const struct pmu *pmu; /* NULL: each operand is its event's total over all PMUs */
	size_t shown_on;       /* the counter on whose row it prints; NO_INDEX with why_not */
	struct indexes operands;
	enum metric_kind kind;
	enum grouping grouping;
	bool over_pmus; /* the totals' version of metrics that are also bound for each PMU */
	char *why_not;
};

/* One place that has rows, and the CPUs in it that have been online. */
struct topo_unit {
	enum topo_level level; /* as counter_level() gives it */
	struct topo_id place;
	struct cpuset *cpus;
};

/* What the options say about the rows of a report. */
struct row_options {
	enum topo_level level;
	int cache_level;
	enum topo_level parts; /* the level that readings are summed at */
	bool has_whole;	       /* They are also summed over the machine, in the first topo_unit. */
	bool parts_in_brief;   /* as BREAKDOWN_BRIEF */
	const char *cpus;      /* as -C has them, or NULL */
	bool hybrid_merge, no_scale;
	bool has_cgroups, topdown, no_defaults;
};

struct plan {
	const struct selection *selection;
	struct row_options rows;
	struct machine *machine;
	const struct probe *probe;
	/* The request's target, or target_cpus if no event can follow a task. */
	const struct target *target;
	const char *program; /* the first word of the command that is being counted, or NULL */
	struct cpuset *cpus; /* requested and online */
	struct cpuset *asked_cpus;  /* those of -C, online or not; NULL for all */
	struct core_choice cputype; /* empty for all */
	struct events events;
	size_t nr_listed_events; /* Those after them were added for metrics. */

	VEC(struct counter) counters; /* in the order of perf's rows */
	VEC(struct group) groups;
	VEC(struct bound_metric) metrics;
	VEC(struct topo_unit) topo_units;
	struct indexes topo_unit_of, core_topo_unit_of; /* by CPU number */
	struct lookup topo_unit_index;			/* by level and place */
	VEC(struct event *) hidden_events; /* the events of hidden leaders and of residency */
	struct strings cgroups;		   /* the names that counter.cgroup points to, each once */
	struct notices notices;
	bool has_narrow_terms; /* cpu= keeps some counter of tasks from a part of its PMU. */
	bool has_watchdog;     /* The NMI watchdog holds a counter on every CPU. */
	bool wants_bpf;	       /* --bpf-counters */
	char *fallback;	       /* why BPF is not used though it was asked for, or NULL */
	struct catalog *catalog;
	struct metrics *formulas;
};

/* @request, @machine and @probe must outlive the plan. */
must_check struct error *plan_new(const struct request *request, struct machine *machine,
				  const struct probe *probe, struct plan **ret);
void plan_free(struct plan *plan);
DEFINE_SCOPED(plan, struct plan *, plan_free)

/*
 * A finished plan learns its program, and changes in two other ways, all in src/measure. The first
 * is that BPF cannot load, and perf then takes every group that it can count.
 */
void plan_fall_back(struct plan *plan, const char *why);
/* The second is that a CPU came online. It joins the counters that belong there. */
void plan_add_cpu(struct plan *plan, struct cpu cpu);

static inline const struct counter *group_leader(const struct plan *plan, const struct group *group)
{
	return &plan->counters.at[group->members.at[0]];
}

/* Whether hstat itself takes it once for the whole target, and not for each CPU. */
static inline bool counter_is_one_figure(const struct plan *plan, const struct counter *counter)
{
	return counter->event->kind == EVENT_TOOL &&
	       (plan->rows.parts == TOPO_MACHINE || plan->rows.parts_in_brief ||
		plan->target->follows_tasks || !tool_is_cpu_time(counter->encoding->code.config));
}

static inline bool counter_is_clock(const struct counter *counter)
{
	return str_equal(counter->encoding->generic, "task-clock") ||
	       str_equal(counter->encoding->generic, "cpu-clock");
}

/* Only hardware has too few counters for all events. */
static inline bool counter_multiplexes(const struct counter *counter)
{
	return counter->support == SUPPORTED && counter->event->kind == EVENT_PMU &&
	       counter->pmu->kind != PMU_OTHER;
}

/* False for what is counted for a whole package, or for the whole target. */
bool counter_has_core_types(const struct plan *plan, const struct counter *counter);
/* The level of a counter's parts: the plan's, unless it is `percore` or has no core type. */
enum topo_level counter_level(const struct plan *plan, const struct counter *counter);
/*
 * The index in plan->topo_units of a counter's part for a CPU that has been online. For ANY_CPU it
 * is the part that has all of the counter's CPUs, or NO_INDEX.
 */
size_t plan_topo_unit(const struct plan *plan, const struct counter *counter, struct cpu cpu);

/* Whether BPF gives every task a row of its own, whenever it is born. */
static inline bool plan_has_own_rows(const struct plan *plan)
{
	return plan->selection->own_rows && !plan->fallback;
}

/* False for a core PMU that --cputype leaves out. */
static inline bool plan_counts_on(const struct plan *plan, const struct pmu *pmu)
{
	return core_choice_is_empty(&plan->cputype) || !pmu_is_core(pmu) ||
	       core_choice_touches(&plan->cputype, pmu);
}

/* Whether a core PMU has no CPU online now, but may get one that is to be counted. */
bool plan_awaits(const struct plan *plan, const struct pmu *pmu);

/* Its counters are planned all the same. They have no rows until they have a CPU. */
static inline bool counter_is_waiting(const struct counter *counter)
{
	return !cpuset_count(counter->cpus);
}

/* Whether --cputype takes only some of a PMU's core types. */
bool plan_narrows(const struct plan *plan, const struct pmu *pmu);

/* False for a CPU that --cputype takes from a counter. */
static inline bool counter_may_use(const struct plan *plan, const struct counter *counter,
				   struct cpu cpu)
{
	return counter->role == ROLE_RESIDENCY || !plan_narrows(plan, counter->pmu) ||
	       core_choice_has(&plan->cputype, machine_type_of(plan->machine, cpu));
}

/* Whether a task's readings on a PMU have to name a CPU, since they are wanted by core type. */
bool plan_divides(const struct plan *plan, const struct pmu *pmu);
/* Whether a group is therefore opened on each CPU for each task. */
bool group_is_spread(const struct plan *plan, const struct group *group);
/* The CPUs that such a group is opened on. The caller frees them. */
struct cpuset *group_spread_cpus(const struct plan *plan, const struct group *group);

/* Whether it is counted, and with this method. @target may be NULL for any. */
static inline bool counter_uses(const struct counter *counter, enum method method,
				const struct target *target)
{
	return counter->support == SUPPORTED && counter->method == method &&
	       (!target || counter->target == target);
}

static inline bool counter_needs_bpf(const struct counter *counter)
{
	return counter->method == METHOD_BPF || counter->method == METHOD_OFF_CPU;
}

static inline bool counter_can_fall_back(const struct counter *counter)
{
	return counter->method == METHOD_BPF && counter->target->bpf != BPF_ALWAYS;
}

/* Whether the kernel counts it, and not hstat itself. */
static inline bool counter_is_perf_event(const struct counter *counter)
{
	return counter->method == METHOD_PERF || counter->method == METHOD_BPF;
}

/* "bpf" or "perf". */
const char *counter_backend(const struct counter *counter);

bool plan_uses(const struct plan *plan, enum method method, const struct target *target);
/* Make @notice touch the counters that use this method and target. */
void plan_touch_users(const struct plan *plan, enum method method, const struct target *target,
		      struct notice *notice);
void plan_touch_all(const struct plan *plan, struct notice *notice);
/* The descriptors that a group needs for each task or cgroup, or in all if it has neither. */
size_t group_descriptors(const struct plan *plan, const struct group *group);
/* "task" or "cgroup" if each one needs those descriptors anew, else NULL. */
const char *group_opened_for(const struct plan *plan, const struct group *group);
