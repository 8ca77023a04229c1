/* SPDX-License-Identifier: BSD-2-Clause */
/* gate.h: one --fail-if: its syntax, what it names, and how it treats noise. */
#pragma once

#include "compare/record.h"

#define GATE_TEXT_LIMIT 4096

/* What the limit is a limit on. */
enum gate_kind {
	GATE_VALUE,	 /* ipc < 1.5 */
	GATE_DIFFERENCE, /* page-faults > +100 */
	GATE_PERCENT,	 /* instructions > +2% */
};

/* It fails if the condition holds. */
struct gate {
	char *text; /* as typed, safe to print */
	char *word; /* the name in it */
	enum gate_kind kind;
	bool above, or_equal;
	double limit;
	struct series_id id;   /* without a scope; set by gate_resolve() */
	const char *core_type; /* It holds only for that type's rows or side; NULL for all. */
};

struct gates {
	VEC_FIELDS(struct gate);
	bool fail_unsure; /* OUTCOME_UNSURE fails too */
};

/* Append a gate. */
must_check struct error *gates_parse(struct gates *gates, const char *text);
void gates_deinit(struct gates *gates);
DEFINE_SCOPED_STRUCT(gates, gates_deinit)

/* Find the one of @names that it means. @names must outlive it. */
must_check struct error *gate_resolve(struct gate *gate, const struct side *names);

/* Whether the gate is about this series, in whatever scope of its core type. */
bool gate_names(const struct gate *gate, const struct series_id *id);

enum outcome {
	OUTCOME_PASSED,
	OUTCOME_UNSURE, /* noise, or a CPU that had no counter, may hide the answer */
	OUTCOME_FAILED,
	OUTCOME_NOT_COUNTED,  /* or incomplete */
	OUTCOME_NO_REFERENCE, /* not counted on the side that it is compared with */
};

static inline bool outcome_fails(const struct gates *gates, enum outcome outcome)
{
	return outcome >= (gates->fail_unsure ? OUTCOME_UNSURE : OUTCOME_FAILED);
}

enum outcome gate_judge_value(const struct gate *gate, const struct summary *summary);
enum outcome gate_judge_change(const struct gate *gate, const struct change *change);
/* Whether both have enough runs, and each of @after is past the limit from each of @before. */
bool gate_fails_in_every_run(const struct gate *gate, const struct summary *before,
			     const struct summary *after);
