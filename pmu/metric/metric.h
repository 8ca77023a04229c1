/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * metric.h: named expressions over events: perf's ratios, -M, top-down and the user's own.
 * Gives formulas and evaluates them; the plan finds and groups their operands.
 */
#pragma once

#include "pmu/event/catalog.h"
#include "pmu/metric/threshold.h"

/* How perf's formats print a value. */
enum metric_style {
	STYLE_NAMED,	    /* -M: the unit, two spaces, the name */
	STYLE_THREE_PLACES, /* GHz */
	STYLE_UTILIZATION,  /* CPUs utilized: the same, but --metric-only leaves it out */
	STYLE_TWO_PLACES,   /* insn per cycle */
	STYLE_PERCENT,	    /* % frontend cycles idle */
	STYLE_MISS_RATE,    /* % of all branches: the same, but a title must add what missed */
	STYLE_RATE,	    /* /sec, printed as K/sec, M/sec or G/sec */
};

/* When a metric's events may be counted as one group. */
enum metric_grouping {
	GROUP_ALWAYS,
	GROUP_WITHOUT_WATCHDOG,
	GROUP_WITHOUT_SMT, /* only in a definition: binding settles it */
	GROUP_NEVER,
};

/* A metric as it holds for one core PMU, or for the machine. Its struct metrics owns it. */
struct formula {
	const char *name; /* ipc, ghz, tma_retiring */
	const char *unit; /* "insn per cycle", "%", "% of all branches"; may be "" */
	enum metric_style style;
	const struct pmu *pmu; /* a core PMU; NULL if operands are summed over all their PMUs */
	const struct core_type *type; /* if it holds for only one of that PMU's; else NULL */
	const char *why_not;	      /* why this PMU cannot give it; then it has no operands */
	/* Event names for catalog_resolve(); a value prints on the row of the first. */
	struct strings operands;
	/* Means the same on every core type, so it also holds for the operands' totals. */
	bool holds_for_totals;
	int topdown_level;  /* from 1; 0 if it is not part of the top-down tree */
	const char *parent; /* in that tree; NULL at level 1 */
	bool is_share;	    /* It is a percentage of a whole, as is any node of that tree. */
	bool is_estimate;   /* It rests on a typical latency, or on ticks. */
	enum metric_grouping grouping;
	const struct expr *expr;
	struct threshold threshold;
	/* These are set only by metrics_select_tree(). */
	const char *meaning;
	bool is_searched, has_children;
};

struct formula_input {
	const double *operands; /* scaled, in their sysfs units */
	double elapsed_s;	/* wall time */
	double on_cpu_s;  /* the target's time on the first operand's CPUs, summed over them */
	double enabled_s; /* the same, but an uncore event's stand-ins are summed too */
};

/* False if there is no value: a zero divisor, or a NaN operand that the result depends on. */
bool formula_eval(const struct formula *formula, const struct formula_input *input, double *ret);

struct formulas {
	VEC_FIELDS(const struct formula *);
};

struct metrics;

/* Reads nothing yet. */
struct metrics *metrics_new(const struct machine *machine, struct catalog *catalog);
void metrics_free(struct metrics *metrics);
DEFINE_SCOPED(metrics, struct metrics *, metrics_free)

/* Say what is counted, before any metric is selected: every CPU, some CPUs, or else tasks. */
void metrics_set_target(struct metrics *metrics, bool on_cpus, bool on_all_cpus);

/* --metric-file */
must_check struct error *metrics_load(struct metrics *metrics, const char *path);

/*
 * Append the formulas of a list of metrics and groups (-M, or TopdownL<N> for --topdown): one for
 * each core PMU, or one for the machine. None is appended twice.
 */
must_check struct error *metrics_select(struct metrics *metrics, const char *list,
					struct formulas *formulas);

/*
 * Append @depth levels of one core type's top-down tree, from below @parent or with NULL from the
 * top, and the other metrics that their thresholds need.
 */
must_check struct error *metrics_select_tree(struct metrics *metrics, const struct pmu *core,
					     const char *parent, int depth,
					     struct formulas *formulas);

/*
 * Append top-down's level 1 for a run of the default events, which opens no vendor's file and
 * does not load libpfm4. Appends nothing where the cores have no built-in formulas.
 */
void metrics_select_default(struct metrics *metrics, struct formulas *formulas);

/*
 * Append perf's built-in ratios for the row of a generic event (encoding.generic; NULL for any
 * other). Their operands are generic names, the first being the event itself, and their pmu is
 * NULL: they hold on any. Of several with one name, the first whose operands are all there is
 * meant. An event that has no ratio gets its rate; tool events get nothing.
 */
void metrics_ratios(struct metrics *metrics, const char *generic, struct formulas *formulas);

/* Append the metrics that @pattern finds, as search.h has it, or whose group it names. */
must_check struct error *metrics_list(struct metrics *metrics, const char *pattern,
				      struct listing *listing);
