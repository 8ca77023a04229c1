/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * report.h: statuses, totals and metrics, worked out from sums. A report is plain data and owns all
 * of it, so it can be kept after its sums, its plan and its machine are freed.
 */
#pragma once

#include "plan/readings.h"
#include "report/plan_info.h"

/* From the least that counting can give to the most. */
enum status {
	STATUS_NOT_SUPPORTED,
	STATUS_NOT_COUNTED,
	STATUS_INCOMPLETE, /* a total with PARTS_MISSING; only in comparisons */
	STATUS_COUNTED,
	NR_STATUSES,
};

/* Why something was not counted. */
enum reason {
	REASON_NONE,
	REASON_NO_SUCH_EVENT,
	REASON_NO_PMU,
	REASON_DID_NOT_RUN,
	REASON_NO_FREE_COUNTER,
	REASON_OFFLINE,
};

/* Which of a total's PMUs gave a value. */
enum parts {
	PARTS_ALL,
	PARTS_ALL_USED, /* It lacks only core types on which the target is known not to have run. */
	PARTS_MISSING,
};

/* A count in which probes have a larger share than this is marked. */
#define OVERHEAD_LIMIT 0.1

struct scope;

/* One counter in one scope, or one event's total over its PMUs there. With -r, it is a mean. */
struct count {
	const struct event_info *event;
	const struct counter_info *counter; /* NULL for a total */
	const struct scope *scope;
	enum reason reason;
	enum quality quality; /* QUALITY_INCOMPLETE if it has no value, or lacks a part */
	long double value;    /* scaled, by sysfs's scale too; exact to 64 bits */
	bool fractional;      /* Its scale is not whole, so it prints with decimals. */
	const char *unit;
	uint64_t raw, enabled_ns, running_ns;
	double coverage; /* running / enabled, or NaN */
	bool has_gap;	 /* Some CPU never had a counter, and is estimated from the others. */
	int nr_cpus;	 /* on which it is counted, within its scope */
	double runs;	 /* of a BPF program, or the calls that began, on this PMU */
	enum quality runs_quality;
	/* About what share of raw, and of enabled_ns, is that of hstat's own probes: 0 to 1. */
	float overhead, time_overhead;
	double noise; /* with -r: the standard error of the mean, in percent of the mean */

	enum parts parts;	       /* PARTS_ALL unless it is a total */
	enum quality quality_of_parts; /* of a total, judged only by the parts that have a value */
};

static inline enum status count_status(const struct count *count)
{
	if (count->reason == REASON_NO_PMU || count->reason == REASON_NO_SUCH_EVENT)
		return STATUS_NOT_SUPPORTED;
	return count->reason ? STATUS_NOT_COUNTED : STATUS_COUNTED;
}

/* Where the target never ran, the value is a true 0. */
static inline bool count_has_value(const struct count *count)
{
	return count->reason == REASON_NONE || count->reason == REASON_DID_NOT_RUN;
}

/* One metric in one scope. */
struct metric_value {
	const struct metric_info *info;
	const struct scope *scope;
	double value; /* NaN only if it was requested, and then why_not is set */
	const char *why_not;
	enum quality quality; /* QUALITY_INCOMPLETE if it has no value */
	double coverage;      /* the lowest of its operands', or NaN */
	bool has_gap;	      /* as in struct count, of any operand */
	bool apart;	      /* Its operands were not counted over the same time. */
};

/* The share of the tasks' time on one core PMU, or in a core type's scope on that type. */
struct residency {
	const struct pmu *pmu;
	const struct scope *scope;
	double share; /* 0 to 1 */
	uint64_t ns;
	enum quality quality;
};

#define PLACE_NAME_SIZE 64

/* A subject, if any, in a part of the machine, with the values that the report has for it. */
struct scope {
	const struct subject *subject; /* NULL for CPUs, or for all tasks together */
	enum topo_level level;
	struct cpu cpu;		     /* at TOPO_CPU */
	char place[PLACE_NAME_SIZE]; /* as perf writes it: "CPU2", "S0-D0-C2"; "" at TOPO_MACHINE */
	const struct core_type *type; /* at TOPO_CORE_TYPE, where place is its name; else NULL */

	uint64_t time_ns;  /* that the target spent on its CPUs */
	double time_share; /* 0 to 1, of the time in its whole; NaN if that is 0 or not known */
	enum quality time_quality;
	/* Its tasks' moves to its core type, or between any two. NaN unless BPF saw them. */
	double moves;

	/* These link one subject's scopes in report->parts and report->whole. */
	const struct scope *whole;
	VEC(const struct scope *) parts;
	struct cpuset *siblings; /* a core's CPUs, if it has `percore` rows under -A; else NULL */

	/* These are slices of the report's lists of the same names. */
	VEC(const struct count) counters, totals, topdown_times;
	VEC(const struct metric_value) metrics;
	VEC(const struct residency) residency;
};

struct reported_wait {
	struct long_wait wait;
	const struct pmu *pmu; /* NULL on a machine that has no core PMU */
};

enum report_kind {
	REPORT_TOTAL,
	REPORT_INTERVAL,
	REPORT_SUMMARY
};

#define REPORT_WAIT_LIMIT 20 /* A report lists only the longest waits. */

struct report {
	struct plan_info *info;
	VEC(struct subject) subjects;
	/* These go place by place, and in each the scope without a subject comes first. */
	VEC(struct scope) scopes;

	/*
	 * The same counts for the whole machine, and by core type or other place. One of these is
	 * the report itself. The other is NULL without a breakdown or --per-core-type; it shares
	 * the info and the subjects, and has nothing but its scopes, their values and their
	 * notices.
	 */
	struct report *whole, *parts;

	/* These go scope by scope, and within a scope in the order of the plan. */
	VEC(struct count) counters, totals;
	/* For each core type with METRIC_DEFAULT_TOPDOWN, a count that says how long those ran. */
	VEC(struct count) topdown_times;
	VEC(struct metric_value) metrics;
	VEC(struct residency) residency;

	VEC(struct reported_wait) waits; /* longest first */
	uint64_t nr_waits, lost_waits; /* all that passed the threshold; those that never arrived */
	struct notices notices;	       /* the plan's, then those of this span */
	uint64_t time_ns;	       /* when its span ended, since 1970 */
	uint64_t elapsed_ns, user_ns, system_ns; /* with -r, means */
	VEC(uint64_t) run_elapsed_ns;		 /* with -r, each run's; else empty */
	double elapsed_error_ns;		 /* the standard error of their mean */

	/* Whoever runs the counters sets the rest. */
	enum report_kind kind;
	const struct report *earlier; /* of the run for the top-down level above; or NULL */
	uint64_t since_start_ns;      /* an interval's time stamp */
	bool has_exit_status;	      /* false while the command runs, or if there is none */
	int exit_status;
};

struct sums;

struct report *report_new(const struct sums *sums);
void report_free(struct report *report);
DEFINE_SCOPED(report, struct report *, report_free)

static inline bool report_is_repeated(const struct report *report)
{
	return report->run_elapsed_ns.n > 1;
}

/* Whether a counter has a row that @notice is about, be it through a hidden copy of the counter. */
bool report_touches(const struct report *report, const struct notice *notice,
		    const struct counter_info *counter);

/* For --strict: names the first value that is missing or incomplete, or the fallback from BPF. */
must_check struct error *report_check(const struct report *report);
