/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * record.h: what a saved file holds: for each command, every number of its reports as a series
 * with a value for each run. It is the same whether it was just counted or loaded. All zero is
 * empty.
 */
#pragma once

#include "compare/choice.h"
#include "compare/stats.h"
#include "report/names.h"

#define RUN_LIMIT 100000 /* runs of one side */
#define SIDE_LIMIT 256
#define PARAMETER_LIMIT 16

/* In the order of a table's rows. */
enum series_kind {
	SERIES_TIME,
	SERIES_EVENT,
	SERIES_METRIC,
	SERIES_RESIDENCY,
	NR_SERIES_KINDS,
};

extern const char *const series_kind_names[NR_SERIES_KINDS];

/* Which number a series follows. */
struct series_id {
	enum series_kind kind;
	const char *name;
	const char *pmu;     /* NULL: over all PMUs */
	const char *subject; /* a cgroup, thread or BPF program, or NULL */
	const char *place;   /* "CPU2", "S0", or NULL */
	int occurrence;	     /* how many came before it that are the same in all the above */
};

/* How far a number can be relied on. */
struct trust {
	enum quality quality;
	double coverage; /* the lowest that an estimate had; 0 if none is known */
	bool has_gap;	 /* An estimate fills in a CPU that never had a counter. */
};

/* Make @trust no better than @other. */
void trust_lower(struct trust *trust, struct trust other);

/* One number, run after run. It owns its strings, which are safe to print. */
struct series {
	struct series_id id;
	char *unit;
	enum status status; /* the best of its runs' */
	struct trust trust; /* the worst of the runs that have a value */
	bool unlike;	    /* It cannot be added to another PMU's series of the same name. */
	struct values values;
};

/* As its trust says, or incomplete if it lacks values that it should have. */
enum quality series_quality(const struct series *series);

/* A counter that a notice touches. */
struct touched {
	char *event, *pmu;
};

/* A notice of some run. Its code is text, since a later release may have saved it. */
struct kept_notice {
	char *code, *message;
	enum quality effect;
	VEC(struct touched) counters;
	struct strings subjects;
};

void kept_notice_touch(struct kept_notice *notice, const char *event, const char *pmu);

/* Something that numbers depend on, such as the kernel's release. */
struct fact {
	char *name, *value;
};

struct facts {
	VEC_FIELDS(struct fact);
};

#define FACT_CORE_TYPES "core_types"
/* The value for an option that was not given, if the first release did not note that option. */
#define FACT_NONE "none"

/* Whether @pmu is in a FACT_CORE_TYPES, such as "cpu_atom 2-3; cpu_core 0-1". NULL has none. */
bool core_types_have(const char *pmu, const char *core_types);

void facts_add(struct facts *facts, const char *name, const char *value);
const char *facts_get(const struct facts *facts, const char *name);
bool facts_equal(const struct facts *a, const struct facts *b);

/* One side of a comparison: the runs of one command in one setting. */
struct side {
	char *name;		 /* from --name or --param, or NULL */
	struct facts parameters; /* the values of --param that it ran with */
	char *command;		 /* NULL if there was none */
	char *pin;		 /* the core PMUs or types that it was held to, or NULL */
	size_t rank; /* of its pin, from 1 for the biggest; 0 if it is not known, as in a file */
	size_t runs;
	VEC(struct series) series;
	struct lookup index;
	VEC(struct kept_notice) notices;
};

/* NULL if it has none. */
const struct series *side_find(const struct side *side, const struct series_id *id);

/* The series with this id, which is added with no values if it is new. */
struct series *side_series(struct side *side, const struct series_id *id, const char *unit);

/* Add the present run's value to @id, or to its next occurrence if @id has one already. */
struct series *side_put(struct side *side, struct series_id id, const char *unit,
			enum status status, long double value);
void side_end_run(struct side *side);

/* A new notice, for the caller to give counters and subjects. NULL if it would add nothing. */
struct kept_notice *side_add_notice(struct side *side, const char *code, enum quality effect,
				    const char *message);

void side_deinit(struct side *side);
DEFINE_SCOPED_STRUCT(side, side_deinit)

bool series_same_scope(const struct series_id *a, const struct series_id *b);
/* Equal for equal ids, for a lookup. The caller frees it. */
char *series_key(const struct series_id *id);
/* For people, with its PMU and scope: "cpu_atom/cycles", "ipc of web on CPU2". Caller frees. */
char *series_label(const struct series_id *id);

struct record {
	char *time;	      /* when it was counted, as in RFC 3339 */
	struct facts machine; /* where it was counted */
	struct facts setup;   /* how it was counted */
	struct choice choice; /* what was counted */
	VEC(struct side) sides;
	const char *title; /* With --diff, it stands for "baseline" or "now". It is borrowed. */
};

/* Give an event that was named once for each PMU, as in big/x/,little/x/, one total over them. */
void record_join_totals(struct record *record);
/* Whether its sides are one command on each core type. */
bool record_is_by_core_type(const struct record *record);
/* Whether its sides are the values of --param. */
static inline bool record_is_sweep(const struct record *record)
{
	return record->sides.n && record->sides.at[0].parameters.n;
}

void record_deinit(struct record *record);
DEFINE_SCOPED_STRUCT(record, record_deinit)
