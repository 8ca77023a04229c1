// SPDX-License-Identifier: BSD-2-Clause
/* Expressions, and the files that users write them in. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include "pmu/metric/bind.h"
#include "tests/unit/support/formulas.h"

#include <cmocka.h>

/* JSON without a backslash before each quote. */
#define FILE_OF(...) "{\"metrics\": [" #__VA_ARGS__ "]}"

static const struct made_up counts[] = {
	{ "cycles", 200 },    { "instructions", 300 }, { "branch-misses", 8 }, { "branches", 0 },
	{ "page-faults", 6 }, { "duration_time", 1 },  { "event=0x3c", 50 },   {},
};

static struct error *load_expr(struct trial *trial, const char *name, const char *text)
{
	scoped_mem char *file =
		str_fmt("{\"metrics\": [{\"name\": \"%s\", \"expr\": \"%s\"}]}", name, text);

	return trial_load(trial, file);
}

static const struct formula *formula_of(struct trial *trial, const char *text)
{
	trial_restart(trial);
	assert_succeeds(load_expr(trial, "m", text));
	trial_select(trial, "m");
	return trial->formulas.at[0];
}

static void expressions_have_the_usual_values(void **state)
{
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{ "1 + 2 * 3", 7 },
		{ "(1 + 2) * 3", 9 },
		{ "cycles - 20 - 30", 150 },
		{ "cycles / 4 / 2", 25 },
		{ "-cycles * -2 + +1", 401 },
		{ "cycles-1", 199 },
		{ "1e3 + .5 + 0x10", 1016.5 },
		{ "instructions/cycles", 1.5 },
		{ "branch-misses / 2", 4 },
		{ "'branch-misses' - 'cpu/event=0x3c/'", -42 },
		{ "(cycles < 200) + 2 * (cycles <= 200) + 4 * (cycles > 199)", 6 },
		{ "(cycles >= 201) + 2 * (cycles == 200) + 4 * (cycles != 200)", 2 },
		{ "cycles > 1 + 2 * 100", 0 },
		{ "cycles > 1 || cycles < 1 && branches", 1 },
		{ "cycles > 1 && branches", 0 },
		{ "min(cycles, instructions) + MAX(1, cycles, 250)", 450 },
		{ "1 + 1 if cycles > 500 else 2 if cycles > 100 else 3", 2 },
		{ "cycles / duration + cycles / duration_time + cycles / cpu_time", 600 },
		{ "2 * IPC", 3 },
		{ "\\t1\\r\\n+ 1 ", 2 },
		{ "has_event(cycles) + 2 * has_event(no.such_event)", 1 },
		/* A zero divisor spoils all that depends on it, and nothing else. */
		{ "cycles / branches", NAN },
		{ "min(1, cycles / branches)", NAN },
		{ "1 if cycles / branches > 0 else 2", NAN },
		{ "1 / (1e308 * cycles)", NAN },
		{ "cycles / branches if branches else 7", 7 },
	};
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_about(value_of(formula_of(trial, cases[i].text), counts), cases[i].value);
}

static void constants_are_those_of_the_core_type(void **state)
{
	static const struct {
		const char *text;
		double big, small;
	} cases[] = {
		{ "#num_cpus", 24, 24 }, { "#num_cores", 16, 16 },	{ "#num_packages", 1, 1 },
		{ "#pmu_cpus", 16, 8 },	 { "#threads_per_core", 2, 1 }, { "#SMT_on", 1, 0 },
		{ "#slots", 6, 5 },
	};
	scoped(trial) struct trial *trial = trial_new(fixture_new("alderlake"), NULL);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped_mem char *text = str_fmt("%s * cycles / 200", cases[i].text);

		assert_int_equal(formula_of(trial, text)->holds_for_totals,
				 cases[i].big == cases[i].small);
		assert_about(value_of(trial_find(trial, "m", "cpu_core"), counts), cases[i].big);
		assert_about(value_of(trial_find(trial, "m", "cpu_atom"), counts), cases[i].small);
	}
}

static void a_branch_that_is_never_taken_costs_no_counter(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("alderlake"), NULL);

	formula_of(trial,
		   "slots / cycles if has_event(slots) else instructions if #smt_on else cycles");
	assert_int_equal(trial_find(trial, "m", "cpu_core")->operands.n, 2);
	assert_int_equal(trial_find(trial, "m", "cpu_atom")->operands.n, 1);
	assert_string_equal(trial_find(trial, "m", "cpu_atom")->operands.at[0], "cycles");
}

static void operands_decide_whose_a_metric_is(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	assert_null(formula_of(trial, "page-faults / instructions")->pmu);
	assert_int_equal(trial->formulas.n, 1);
	assert_null(formula_of(trial, "'cpu_core/cycles/' / 'cpu_atom/cycles/'")->pmu);
	assert_int_equal(trial->formulas.n, 1);

	formula_of(trial, "'cpu_core/instructions/' / cycles");
	assert_about(value_of(trial_find(trial, "m", "cpu_core"), counts), 1.5);
	assert_non_null(trial_find(trial, "m", "cpu_atom")->why_not);

	formula_of(trial, "slots / cycles");
	assert_string_equal(trial_find(trial, "m", "cpu_atom")->why_not,
			    "cpu_atom has no event slots");
}

static void a_name_can_have_a_formula_for_each_core_type(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("arrowlake-h"), NULL);

	/* clang-format off */
	assert_succeeds(trial_load(trial, FILE_OF(
		{"name": "twice", "expr": "2 * width", "unit": "ops", "groups": ["Mine"]},
		{"name": "width", "expr": "cycles"},
		{"name": "width", "expr": "3 * cycles", "pmu": "big"},
		{"name": "width", "expr": "2 * cycles", "pmu": "atom"},
		{"name": "elsewhere", "expr": "cycles", "pmu": "a55", "groups": ["Mine"]})));
	/* clang-format on */
	trial_select(trial, "mine");
	assert_int_equal(trial->formulas.n, 3);
	assert_about(value_of(trial_find(trial, "twice", "cpu_core"), counts), 1200);
	assert_about(value_of(trial_find(trial, "twice", "cpu_atom"), counts), 800);
	assert_about(value_of(trial_find(trial, "twice", "cpu_lowpower"), counts), 400);
	assert_string_equal(trial->formulas.at[0]->unit, "ops");
	assert_false(trial->formulas.at[0]->holds_for_totals);
}

/* "m" is 2 x cycles on the core type @pmu, and cycles on the rest. */
static struct error *load_for(struct trial *trial, const char *pmu)
{
	scoped_mem char *file =
		str_fmt("{\"metrics\": [{\"name\": \"m\", \"expr\": \"cycles\"}, "
			"{\"name\": \"m\", \"expr\": \"2 * cycles\", \"pmu\": \"%s\"}]}",
			pmu);

	trial_restart(trial);
	return trial_load(trial, file);
}

static void a_core_type_that_no_machine_has_is_refused(void **state)
{
	static const char *const machines[] = { "alderlake", "rk3588", "server", "vm" };
	static const char *const names[] = {
		"P-core",	 "bgi",	     "",      "big core",
		"cpu_cor",	 "cpu_*",    "power", "armv8_cortex_a67",
		"armv8_pmuv3_x", "core,atmo"
	};

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		scoped(trial) struct trial *trial = trial_new(fixture_new(machines[i]), NULL);

		for (size_t j = 0; j < ARRAY_SIZE(names); j++)
			assert_fails_with(
				load_for(trial, names[j]),
				"metric 2 (m): \"pmu\": no known machine has a core type");
	}
}

static void another_machines_core_type_is_passed_over(void **state)
{
	static const char *const names[] = { "cpu",	  "cpu_lowpower",	"a55",
					     "Cortex-X4", "armv9_cortex_a720",	"armv8_pmuv3_1",
					     "firestorm", "apple_icestorm_pmu", "zen5c,lp-e" };
	scoped(trial) struct trial *trial = trial_new(fixture_new("alderlake"), NULL);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		assert_succeeds(load_for(trial, names[i]));
		trial_select(trial, "m");
		assert_about(value_of(trial_find(trial, "m", "cpu_core"), counts), 200);
		assert_about(value_of(trial_find(trial, "m", "cpu_atom"), counts), 200);
	}
}

static void a_core_type_that_could_be_either_is_refused(void **state)
{
	scoped(trial) struct trial *arm = trial_new(fixture_new("rk3588"), NULL);
	scoped(trial) struct trial *twins = trial_new(
		fixture_new("neoverse-v1", SYS_PMU "armv8_pmuv3_0/cpus:0-1",
			    SYS_PMU "armv8_pmuv3_1/cpus:2-3", SYS_PMU "armv8_pmuv3_1/type:30"),
		NULL);

	assert_fails_with(load_for(arm, "cortex"), "'cortex' does not single out");
	assert_fails_with(load_for(twins, "big"), "one of armv8_pmuv3_0, armv8_pmuv3_1");
}

static void an_arm_design_is_found_under_a_pmu_that_has_only_a_number(void **state)
{
	static const char *const names[] = { "v1", "Neoverse V1", "armv8_neoverse_v1", "big" };
	scoped(trial) struct trial *trial = trial_new(fixture_new("neoverse-v1"), NULL);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		assert_succeeds(load_for(trial, names[i]));
		trial_select(trial, "m");
		assert_about(value_of(trial_find(trial, "m", "armv8_pmuv3_0"), counts), 400);
	}
}

static void a_users_metric_hides_a_built_in_one_but_does_not_change_others(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	assert_succeeds(load_expr(trial, "ipc", "7 * 'cycles'"));
	assert_succeeds(load_expr(trial, "cycles", "1"));
	trial_select(trial, "ipc,cpi");
	assert_about(value_of(trial_find(trial, "ipc", "cpu_core"), counts), 1400);
	assert_about(value_of(trial_find(trial, "cpi", "cpu_core"), counts), 200.0 / 300);
}

static void a_bad_expression_is_refused_with_its_place(void **state)
{
	static const char *const cases[][2] = {
		{ "", "metrics.json: metric 1 (m): column 1: expected a number" },
		{ "cycles +", "column 9: expected a number, a name or a parenthesis, but" },
		{ "(cycles", "column 8: expected a closing parenthesis" },
		{ "cycles)", "column 7: expected an operator before \")\"" },
		{ "1,5", "column 2: expected an operator" },
		{ "1 if cycles", "expected \"else\"" },
		{ "if", "column 1" },
		{ "min(1)", "expected a comma" },
		{ "sqrt(4)", "column 1: no such function" },
		{ "'cycles", "the quote is never closed" },
		{ "''", "expected an event" },
		{ "1e999", "too large" },
		{ "1 + #cpus", "column 5: no constant #cpus" },
		{ "cpu/event=0x3c/", "single quotes" },
		{ "1 + M", "column 5: it refers to itself" },
	};
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		trial_restart(trial);
		assert_fails_with(load_expr(trial, "m", cases[i][0]), cases[i][1]);
	}
}

static void a_bad_file_is_refused_with_its_place(void **state)
{
	/* clang-format off */
	static const char *const cases[][2] = {
		{ "", "metrics.json" },
		{ "{\"metrics\": [\n{\"name\" \"a\"}]}", "metrics.json: line 2," },
		{ "{\"metrics\": []} and more", "metrics.json: line 1," },
		{ "{\"Events\": []}", "metrics.json: not a metric file" },
		{ "[]", "not a metric file" },
		{ "[1]", "metric 1: not an object" },
		{ "{\"metrics\": 3}", "\"metrics\" must be an array" },
		{ FILE_OF({"name": "a", "expr": "1"}, null), "metric 2: not an object" },
		{ FILE_OF({"name": "a"}), "metric 1 (a): \"expr\" is missing" },
		{ FILE_OF({"name": "a", "expr": 1}), "\"expr\" must be a string" },
		{ FILE_OF({"name": "a", "expr": "1", "units": "%"}), "unknown key \"units\"" },
		{ FILE_OF({"name": "a", "expr": "1", "groups": [1]}), "must be a string" },
		{ FILE_OF({"name": "a,b", "expr": "1"}), "\"a,b\" cannot be a name" },
		{ FILE_OF({"name": "a", "expr": "1", "groups": ["Mine."]}), "cannot be a name" },
		{ FILE_OF({"name": "duration", "expr": "1"}), "already stands for a time" },
		{ "{\"metrics\": [{\"name\": \"a\", \"expr\": \"1\\u0000+\"}]}", "NUL" },
		{ FILE_OF({"name": "a", "expr": "1"}, {"name": "A", "expr": "2"}),
		  "metric 2 (A): it is defined twice" },
		{ FILE_OF({"name": "a", "expr": "b"}, {"name": "b", "expr": "c"},
			  {"name": "c", "expr": "0 if 1 else a"}),
		  "metric 3 (c): column 13: it refers to itself through a" },
	};
	/* clang-format on */
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		trial_restart(trial);
		assert_fails_with(trial_load(trial, cases[i][0]), cases[i][1]);
	}
}

static void a_circle_through_two_files_is_refused(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	assert_succeeds(load_expr(trial, "a", "b"));
	assert_fails_with(load_expr(trial, "b", "a"), "refers to itself");
}

static void a_metric_of_an_event_that_needs_pebs_says_so(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("alderlake"), NULL);

	formula_of(trial, "'cpu/event=0xcd,umask=1,ldlat=4/' / cycles");
	assert_non_null(strstr(trial_find(trial, "m", "cpu_core")->why_not, "PEBS"));
}

static void a_misspelt_event_is_an_error(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	assert_succeeds(load_expr(trial, "a", "instructoins / cycles"));
	assert_fails_with(metrics_select(trial->metrics, "a", &trial->formulas), "metric 1 (a)");
	assert_fails_with(metrics_select(trial->metrics, "a", &trial->formulas), "instructions");
	assert_succeeds(load_expr(trial, "c", "branches-branch-misses"));
	assert_fails_with(metrics_select(trial->metrics, "c", &trial->formulas),
			  "spaces around the minus");
	assert_succeeds(load_expr(trial, "b", "2 * tma_retirng"));
	assert_fails_with(metrics_select(trial->metrics, "b", &trial->formulas), "tma_retirng");
}

static char *repeated(const char *before, size_t times, const char *middle, const char *after)
{
	char *text = mem_new(times * (strlen(before) + strlen(after)) + strlen(middle) + 1, char);
	char *end = text;

	for (size_t i = 0; i < times; i++)
		end = stpcpy(end, before);
	end = stpcpy(end, middle);
	for (size_t i = 0; i < times; i++)
		end = stpcpy(end, after);
	return text;
}

static void every_kind_of_nesting_has_the_same_limit(void **state)
{
	static const char *const kinds[][2] = {
		{ "(", ")" }, { "- ", "" }, { "min(999,", ")" }, { "1 if branches else ", "" }
	};
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		scoped_mem char *deepest =
			repeated(kinds[i][0], EXPR_NESTING_LIMIT, "cycles", kinds[i][1]);
		scoped_mem char *deeper = str_fmt("(%s)", deepest);

		assert_about(value_of(formula_of(trial, deepest), counts), 200);
		assert_fails_with(load_expr(trial, "deeper", deeper), "nested more than 200 deep");
	}
}

static void the_longest_expression_works_and_a_longer_is_refused(void **state)
{
	const size_t ones = (EXPR_LENGTH_LIMIT - strlen("cycles")) / 4;
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);
	scoped_mem char *longest = repeated("", ones, "cycles", " + 1");
	scoped_mem char *longer = str_fmt("%s + 1", longest);

	assert_about(value_of(formula_of(trial, longest), counts), 200 + ones);
	assert_fails_with(load_expr(trial, "longer", longer), "longer than 262144 bytes");
}

/* Written out in full, the last would have 2^63 terms. */
static void a_metric_used_twice_is_worked_out_once(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	assert_succeeds(load_expr(trial, "m1", "cycles"));
	for (int i = 2; i <= REFERENCE_LIMIT; i++) {
		scoped_mem char *name = str_fmt("m%d", i),
				*text = str_fmt("m%d + m%d", i - 1, i - 1);

		assert_succeeds(load_expr(trial, name, text));
	}
	trial_select(trial, "m64");
	assert_about(value_of(trial->formulas.at[0], counts), ldexp(200, 63));
	assert_fails_with(load_expr(trial, "m65", "m64"), "more than 64 deep");
}

static void a_metric_of_too_many_terms_is_refused(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);
	scoped_mem char *half = repeated("", TERM_LIMIT / 4, "cycles", "+1");

	assert_succeeds(load_expr(trial, "a", half));
	assert_succeeds(load_expr(trial, "b", half));
	assert_succeeds(load_expr(trial, "both", "a + b"));
	assert_fails_with(metrics_select(trial->metrics, "both", &trial->formulas),
			  "more than 200000 terms");
}

static void many_metrics_that_refer_to_a_long_one_are_refused(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);
	scoped_mem char *half = repeated("", TERM_LIMIT / 4, "cycles", "+1");
	struct error *err = load_expr(trial, "a", half);

	for (int i = 0; !err && i < 2 * RUN_TERM_LIMIT / TERM_LIMIT; i++) {
		scoped_mem char *name = str_fmt("m%d", i);

		assert_succeeds(load_expr(trial, name, "cycles if 1 else a"));
		err = metrics_select(trial->metrics, name, &trial->formulas);
	}
	assert_fails_with(err, "terms in all");
}

static void a_byte_order_mark_and_crlf_are_accepted(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	assert_succeeds(trial_load(
		trial,
		"\xef\xbb\xbf{\"metrics\":\r\n[{\"name\": \"m\", \"expr\": \"cycles\"}]}\r\n"));
	trial_select(trial, "m");
	assert_about(value_of(trial->formulas.at[0], counts), 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(expressions_have_the_usual_values),
		cmocka_unit_test(constants_are_those_of_the_core_type),
		cmocka_unit_test(a_branch_that_is_never_taken_costs_no_counter),
		cmocka_unit_test(operands_decide_whose_a_metric_is),
		cmocka_unit_test(a_name_can_have_a_formula_for_each_core_type),
		cmocka_unit_test(a_core_type_that_no_machine_has_is_refused),
		cmocka_unit_test(another_machines_core_type_is_passed_over),
		cmocka_unit_test(a_core_type_that_could_be_either_is_refused),
		cmocka_unit_test(an_arm_design_is_found_under_a_pmu_that_has_only_a_number),
		cmocka_unit_test(a_users_metric_hides_a_built_in_one_but_does_not_change_others),
		cmocka_unit_test(a_bad_expression_is_refused_with_its_place),
		cmocka_unit_test(a_bad_file_is_refused_with_its_place),
		cmocka_unit_test(a_circle_through_two_files_is_refused),
		cmocka_unit_test(a_metric_of_an_event_that_needs_pebs_says_so),
		cmocka_unit_test(a_misspelt_event_is_an_error),
		cmocka_unit_test(every_kind_of_nesting_has_the_same_limit),
		cmocka_unit_test(the_longest_expression_works_and_a_longer_is_refused),
		cmocka_unit_test(a_metric_used_twice_is_worked_out_once),
		cmocka_unit_test(a_metric_of_too_many_terms_is_refused),
		cmocka_unit_test(many_metrics_that_refer_to_a_long_one_are_refused),
		cmocka_unit_test(a_byte_order_mark_and_crlf_are_accepted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
