// SPDX-License-Identifier: BSD-2-Clause
#include "tests/unit/support/formulas.h"

#include <math.h>
#include <setjmp.h>

#include <cmocka.h>

struct trial *trial_new(struct machine *fixture, const char *event_dir)
{
	scoped_mem char *own_dir = fixture_path(fixture, "perfmon");
	struct trial *trial = mem_new(1, struct trial);

	trial->machine = fixture;
	trial->catalog = catalog_new(fixture, event_dir ?: access(own_dir, F_OK) ? NULL : own_dir);
	trial->metrics = metrics_new(fixture, trial->catalog);
	return trial;
}

void trial_free(struct trial *trial)
{
	vec_deinit(&trial->formulas);
	metrics_free(trial->metrics);
	catalog_free(trial->catalog);
	fixture_free(trial->machine);
	free(trial);
}

void trial_restart(struct trial *trial)
{
	metrics_free(trial->metrics);
	trial->metrics = metrics_new(trial->machine, trial->catalog);
	trial->formulas.n = 0;
}

struct error *trial_load(struct trial *trial, const char *text)
{
	scoped_mem char *path = fixture_path(trial->machine, "metrics.json");

	fixture_write(trial->machine, "metrics.json", text);
	return metrics_load(trial->metrics, path);
}

void trial_select(struct trial *trial, const char *list)
{
	assert_succeeds(metrics_select(trial->metrics, list, &trial->formulas));
}

const struct formula *trial_find(const struct trial *trial, const char *name, const char *pmu)
{
	vec_for_each(at, &trial->formulas)
		if (str_equal((*at)->name, name) &&
		    str_equal((*at)->pmu ? (*at)->pmu->name : NULL, pmu))
			return *at;
	return NULL;
}

static double count_of(const char *operand, const struct made_up *counts)
{
	for (const struct made_up *each = counts; each->part; each++)
		if (str_equal(operand, each->part))
			return each->count;
	for (const struct made_up *each = counts; each->part; each++)
		if (strstr(operand, each->part))
			return each->count;
	fail_msg("no count is given for the operand %s", operand);
	return NAN;
}

double value_of(const struct formula *formula, const struct made_up *counts)
{
	scoped_mem double *operands = NULL;
	struct formula_input input = { .elapsed_s = TRIAL_ELAPSED_S,
				       .on_cpu_s = TRIAL_ON_CPU_S,
				       .enabled_s = TRIAL_ON_CPU_S };
	double value;

	if (!formula || formula->why_not) {
		fail_msg("no formula: %s", formula ? formula->why_not : "it was not selected");
		return NAN;
	}
	input.operands = operands = mem_new(formula->operands.n, double);
	for (size_t i = 0; i < formula->operands.n; i++)
		operands[i] = count_of(formula->operands.at[i], counts);
	return formula_eval(formula, &input, &value) ? value : NAN;
}

void assert_about(double got, double want)
{
	if (!(fabs(got - want) <= 1e-9 * fmax(1, fabs(want))) && !(isnan(got) && isnan(want)))
		fail_msg("got %.12g, want %.12g", got, want);
}

void assert_succeeds(struct error *err)
{
	if (err)
		fail_msg("%s", err->cause);
}

void assert_fails_with(struct error *err, const char *text)
{
	scoped_mem char *all = err ? str_fmt("%s\n%s", err->cause, err->hint ?: "") : NULL;

	error_free(err);
	if (!all || !strstr(all, text))
		fail_msg("want an error with \"%s\", got: %s", text, all ?: "none");
}
