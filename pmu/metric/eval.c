// SPDX-License-Identifier: BSD-2-Clause
/* The arithmetic of expressions. */
#include <math.h>

#include "pmu/metric/expr.h"
#include "pmu/metric/metric.h"

int op_arity(enum op op)
{
	switch (op) {
	case OP_HAS_EVENT:
	case OP_NEGATE:
		return 1;
	case OP_ADD ... OP_MAX:
		return 2;
	case OP_IF:
		return 3;
	default:
		return 0;
	}
}

double op_apply(enum op op, const double args[3])
{
	double a = args[0], b = args[1];

	if (isnan(a) || (op_arity(op) == 2 && isnan(b)))
		return NAN;
	switch (op) {
	case OP_NEGATE:
		return -a;
	case OP_ADD:
		return a + b;
	case OP_SUBTRACT:
		return a - b;
	case OP_MULTIPLY:
		return a * b;
	case OP_DIVIDE:
		return b != 0 ? a / b : NAN;
	case OP_RATIO:
		return b != 0 ? a / b : 0;
	case OP_MODULO:
		return fmod(trunc(a), trunc(b));
	case OP_LESS:
		return a < b;
	case OP_LESS_EQUAL:
		return a <= b;
	case OP_GREATER:
		return a > b;
	case OP_GREATER_EQUAL:
		return a >= b;
	case OP_EQUAL:
		return a == b;
	case OP_NOT_EQUAL:
		return a != b;
	case OP_AND:
		return a != 0 && b != 0;
	case OP_OR:
		return a != 0 || b != 0;
	case OP_XOR:
		return (a != 0) != (b != 0);
	case OP_MIN:
		return fmin(a, b);
	case OP_MAX:
		return fmax(a, b);
	case OP_IF:
		return a != 0 ? b : args[2];
	default:
		return NAN;
	}
}

static double term_value(const struct expr_term *term, const double *earlier,
			 const struct formula_input *input)
{
	double args[3] = {};

	switch (term->op) {
	case OP_NUMBER:
		return term->number;
	case OP_OPERAND:
		return input->operands[term->index];
	case OP_DURATION:
		return input->elapsed_s;
	case OP_CPU_TIME:
		return input->on_cpu_s;
	case OP_ENABLED_TIME:
		return input->enabled_s;
	default:
		for (int i = 0; i < op_arity(term->op); i++)
			args[i] = earlier[term->args[i]];
		return op_apply(term->op, args);
	}
}

bool formula_eval(const struct formula *formula, const struct formula_input *input, double *ret)
{
	const struct expr *expr = formula->expr;
	scoped_mem double *many = NULL;
	double few[64], *values = few, value = NAN;

	if (!expr)
		return false;
	if (expr->n > ARRAY_SIZE(few))
		values = many = mem_new(expr->n, double);
	for (size_t i = 0; i < expr->n; i++) {
		value = term_value(&expr->at[i], values, input);
		values[i] = isfinite(value) ? value : NAN;
	}
	if (!isfinite(value))
		return false;
	*ret = value == 0 ? 0 : value; /* never -0 */
	return true;
}
