// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/threshold.h"

#include <math.h>

/* Unlike in a formula, one side of "and" or "or" may settle it though the other has no value. */
static double apply(enum op op, const double args[3])
{
	if (op == OP_AND && (args[0] == 0 || args[1] == 0))
		return 0;
	if (op == OP_OR && (fabs(args[0]) > 0 || fabs(args[1]) > 0))
		return 1;
	return op_apply(op, args);
}

enum threshold_state threshold_judge(const struct threshold *threshold, const double *values)
{
	const struct expr *expr = &threshold->expr;
	scoped_mem double *results = mem_new(expr->n, double);
	double result = NAN;

	for (size_t i = 0; i < expr->n; i++) {
		const struct expr_term *term = &expr->at[i];
		double args[3] = {};

		for (int arg = 0; arg < op_arity(term->op); arg++)
			args[arg] = results[term->args[arg]];
		if (term->op == OP_OPERAND)
			result = values[term->index];
		else
			result = term->op == OP_NUMBER ? term->number : apply(term->op, args);
		results[i] = result;
	}
	if (isnan(result))
		return THRESHOLD_UNKNOWN;
	return result != 0 ? THRESHOLD_OVER : THRESHOLD_UNDER;
}

struct threshold threshold_copy(const struct threshold *threshold)
{
	struct threshold copy = {};

	vec_for_each(term, &threshold->expr)
		vec_push(&copy.expr, *term);
	vec_for_each(name, &threshold->names)
		vec_push(&copy.names, str_dup(*name));
	return copy;
}

void threshold_deinit(struct threshold *threshold)
{
	vec_deinit(&threshold->expr);
	strings_deinit(&threshold->names);
}
