/* SPDX-License-Identifier: BSD-2-Clause */
/* report.h: statuses, totals and metrics, worked out from a sums. Plain data, for the formats. */
#pragma once

#include "report/sums.h"

enum status {
	STATUS_COUNTED,
	STATUS_NOT_SUPPORTED,
	STATUS_NOT_COUNTED
};

enum reason {
	REASON_NONE,
	REASON_NO_SUCH_EVENT,
	REASON_NO_PMU,
	REASON_DID_NOT_RUN,
	REASON_NO_FREE_COUNTER,
	REASON_OFFLINE,
};

/* "not-supported"; "no-such-event", or NULL for REASON_NONE. */
const char *status_name(enum status status);
const char *reason_name(enum reason reason);

/* Whose and where a number is. */
struct scope {
	const struct subject *subject; /* a thread, cgroup or program; else NULL */
	enum topo_level level;	       /* TOPO_MACHINE if it has no place */
	struct topo_id place;
};

/* One counter in one scope, or one event's total over its PMUs there. With -r, a mean. */
struct count {
	size_t id; /* its event's place in the request */
	const struct event *event;
	const struct counter *counter; /* NULL for a total */
	const struct scope *scope;
	enum status status;
	enum reason reason;
	bool has_value;	   /* counted, or a 0 because the target never ran there */
	long double value; /* scaled, by sysfs's scale too; exact to 64 bits */
	bool fractional;   /* its scale is not whole, so it prints with decimals */
	const char *unit;
	uint64_t raw, enabled_ns, running_ns;
	double coverage;      /* running / enabled, or NaN */
	enum quality quality; /* QUALITY_INCOMPLETE if it has no value */
	bool has_gap;	      /* Some CPU never had a counter, and is estimated from the others. */
	bool lacks_part;      /* Of a total: one of its PMUs has no value. */
	enum quality quality_of_rest; /* Of a total: its quality if such PMUs are left aside. */
	int nr_cpus;		      /* counted in this place */
	double runs;		      /* of a BPF program, on this PMU */
	double noise; /* with -r: the standard error of the mean, in percent of it */
};

struct metric_value {
	const struct formula *formula; /* its name, unit and style */
	const struct pmu *pmu;	       /* NULL: over all PMUs, from totals */
	const struct scope *scope;
	const struct event *of; /* for a rate or a per-run figure: whose it is; else NULL */
	double value;		/* NaN only if it was requested, and then why_not is set */
	const char *why_not;
	enum quality quality;  /* QUALITY_INCOMPLETE if it has no value */
	double coverage;       /* the lowest of its operands', or NaN */
	bool has_gap;	       /* as in struct count, of any operand */
	bool apart;	       /* Its operands were not counted over the same time. */
	bool user_only;	       /* Its operands leave out the kernel, for lack of privilege. */
	bool requested, extra; /* as in struct bound_metric */
	const struct bound_metric *bound; /* NULL for a per-run figure */
	size_t host;			  /* the counter on whose row it prints, or NO_INDEX */
};

/* A row of perf's formats: a counter, or a total where PMUs are merged. */
struct line {
	const struct count *count;
	const char *label;
	/* "TopdownL1 (cpu_core)": metrics under a title. Its count gives the times, and no value.
	 */
	bool heading;
	VEC(const struct metric_value *) metrics; /* those that have a value */
};

/* The share of the tasks' time that was spent on one core type. */
struct residency {
	const struct pmu *pmu;
	const struct scope *scope;
	double share; /* 0 to 1 */
	uint64_t ns;
	enum quality quality;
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

#define REPORT_WAIT_LIMIT 20 /* the longest waits that a report lists */

/* It points into its sums and plan: free it before either changes. */
struct report {
	const struct plan *plan;
	VEC(struct scope) scopes;
	VEC(struct count) counters; /* scope by scope, in the plan's order; so are the next three */
	VEC(struct count) totals;
	VEC(struct metric_value) metrics;
	VEC(struct residency) residency;
	VEC(struct count) headings;	 /* the counts of heading lines */
	VEC(struct line) lines;		 /* in perf's order */
	VEC(struct reported_wait) waits; /* longest first */
	uint64_t nr_waits, lost_waits; /* all that passed the threshold; those that never arrived */
	struct notices notices;	       /* the plan's, then those of this span */
	struct strings labels;	       /* owns the labels of merged lines */
	const char *backend;	       /* "bpf" if any counter used it, else "perf" */
	uint64_t time_ns;	       /* when its span ended, since 1970 */
	uint64_t elapsed_ns, user_ns, system_ns; /* with -r, means */
	VEC(uint64_t) run_elapsed_ns;		 /* with -r, each run's; else empty */
	double elapsed_error_ns;		 /* the standard error of their mean */

	/* Whoever runs the counters sets the rest. */
	enum report_kind kind;
	uint64_t since_start_ns; /* an interval's time stamp */
	bool has_exit_status;	 /* false while the command runs, or if there is none */
	int exit_status;
};

struct report *report_new(const struct sums *sums);
void report_free(struct report *report);
DEFINE_SCOPED(report, struct report *, report_free)

/* As metric_value.user_only, but known before there is a value. */
bool metric_is_user_only(const struct plan *plan, const struct bound_metric *bound);

struct counter_list {
	VEC_FIELDS(const struct counter *);
};

/* The counters with rows that a notice touches, itself or through a twin. The caller frees it. */
struct counter_list report_touched(const struct report *report, const struct notice *notice);

/* For --strict: names the first value that is missing or incomplete, or the fallback from BPF. */
must_check struct error *report_check(const struct report *report);

/* As perf writes it: "CPU2", "S0-D0-C2", "N0". */
#define PLACE_NAME_SIZE 64
void place_name(enum topo_level level, const struct topo_id *place, char name[PLACE_NAME_SIZE]);
