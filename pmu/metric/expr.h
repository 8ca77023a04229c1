/* SPDX-License-Identifier: BSD-2-Clause */
/* expr.h: the syntax and arithmetic of expressions. What a name means is for bind.h. */
#pragma once

#include "util/str.h"

#define EXPR_LENGTH_LIMIT 262144 /* bytes; Intel's longest has 25,000 */
#define EXPR_NESTING_LIMIT 200	 /* Intel's deepest has 15 levels */

enum op {
	OP_NUMBER,

	/* Only before binding. Each has a span of the text. */
	OP_NAME,
	OP_QUOTED,
	OP_CONSTANT,
	OP_CPU_ID,	 /* strcmp_cpuid_str(ID) */
	OP_SOURCE_COUNT, /* source_count(EVENT) */
	OP_AGGREGATED,	 /* aggr_nr(EVENT) */

	/* Only after binding. */
	OP_OPERAND,
	OP_DURATION,
	OP_CPU_TIME,
	OP_ENABLED_TIME,

	/* Only during binding: what this machine lacks, and an event's retire latency. */
	OP_MISSING,
	OP_LATENCY,

	OP_HAS_EVENT,
	OP_NEGATE,

	/* From here to OP_MAX, each has two arguments. */
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_RATIO, /* a division that gives 0 for a zero divisor */
	OP_MODULO,
	OP_LESS,
	OP_LESS_EQUAL,
	OP_GREATER,
	OP_GREATER_EQUAL,
	OP_EQUAL,
	OP_NOT_EQUAL,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_MIN,
	OP_MAX,

	OP_IF, /* condition, then, else */
};

struct expr_term {
	enum op op;
	union {
		double number;
		uint32_t args[3]; /* positions of earlier terms */
		uint32_t index;	  /* of an operand, or of the reason why something is missing */
		struct {
			uint32_t start, len;
		} span;
	};
};

/* Each term follows its arguments and the last is the result, so no walk needs recursion. */
struct expr {
	VEC_FIELDS(struct expr_term);
};

DEFINE_SCOPED_STRUCT(expr, vec_deinit)

enum dialect {
	DIALECT_HSTAT, /* a hyphen before a letter is part of a name: branch-misses */
	DIALECT_INTEL, /* a hyphen always subtracts */
	DIALECT_PERF,  /* likewise, but a name may have escapes and terms: cpu@a\-b\,edge@k */
};

/* Fill the empty @expr. An error names the column. */
must_check struct error *expr_parse(const char *text, enum dialect dialect, struct expr *expr);

/* Whether all of @text is one name that an expression can hold without quotes. */
bool expr_is_name(const char *text);
/* OP_DURATION or OP_CPU_TIME if @name is reserved for that time, and otherwise OP_NAME. */
enum op expr_variable(const char *name);

/* The words of a name, quoted event or constant of @text. The caller frees them. */
static inline char *term_text(const struct expr_term *term, const char *text)
{
	return str_ndup(text + term->span.start, term->span.len);
}

int op_arity(enum op op);
/* NaN is "no value": a zero divisor makes it, and it spreads to all that depends on it. */
double op_apply(enum op op, const double args[3]);
