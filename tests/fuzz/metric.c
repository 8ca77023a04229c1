// SPDX-License-Identifier: BSD-2-Clause
/* Input that starts with a brace or bracket is a metric file; any other is one expression. */
#include <math.h>

#include "tests/unit/support/formulas.h"
#include "util/json_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct trial *the_trial;

static void remove_fixture(void)
{
	trial_free(the_trial);
}

static char *file_around(const char *expr)
{
	scoped(json) struct json_object *text = json_object_new_string(expr);

	return str_fmt("{\"metrics\": [{\"name\": \"m\", \"groups\": [\"G\"], \"expr\": %s}]}",
		       json_object_to_json_string(text));
}

static void evaluate(const struct formula *formula)
{
	scoped_mem double *operands = mem_new(formula->operands.n, double);
	struct formula_input input = { operands, 1, 1 };
	double value;

	for (size_t i = 0; i < formula->operands.n; i++)
		operands[i] = i;
	/* A formula either says why not, or has a row to print on. */
	if (!formula->name || !formula->unit || !formula->why_not == !formula->operands.n)
		abort();
	if (formula_eval(formula, &input, &value) && (formula->why_not || !isfinite(value)))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "m", "G", "TopdownL3" };
	scoped_mem char *text = str_ndup((const char *)data, size);
	struct error *err;

	if (!the_trial) {
		the_trial = trial_new(fixture_new("rig"), NULL);
		atexit(remove_fixture);
	}
	if (!*text || !strchr("{[", *text))
		str_replace(&text, file_around(text));
	trial_restart(the_trial);
	err = trial_load(the_trial, text);
	for (size_t i = 0; !err && i < ARRAY_SIZE(names); i++)
		error_free(metrics_select(the_trial->metrics, names[i], &the_trial->formulas));
	error_free(err);
	vec_for_each(formula, &the_trial->formulas)
		evaluate(*formula);
	return 0;
}
