// SPDX-License-Identifier: BSD-2-Clause
#include <math.h>
#include <setjmp.h>

#include "compare/comparison.h"

#include <cmocka.h>

static void assert_error(struct error *err, const char *part)
{
	assert_non_null(err);
	if (!strstr(err->cause, part) && !strstr(err->hint ?: "", part))
		fail_msg("'%s' is in neither '%s' nor '%s'", part, err->cause, err->hint);
	error_free(err);
}

static void a_sign_makes_a_limit_a_change(void **state)
{
	static const struct {
		const char *text, *word;
		enum gate_kind kind;
		bool above, or_equal;
		double limit;
	} cases[] = {
		{ "instructions > +2%", "instructions", GATE_PERCENT, true, false, 2 },
		{ " cpu_core/ipc<1.5 ", "cpu_core/ipc", GATE_VALUE, false, false, 1.5 },
		{ "ipc <= -.5 %", "ipc", GATE_PERCENT, false, true, -0.5 },
		{ "a>b >= +1e3", "a>b", GATE_DIFFERENCE, true, true, 1000 },
	};
	scoped(gates) struct gates gates = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_null(gates_parse(&gates, cases[i].text));
		assert_string_equal(gates.at[i].word, cases[i].word);
		assert_int_equal(gates.at[i].kind, cases[i].kind);
		assert_int_equal(gates.at[i].above, cases[i].above);
		assert_int_equal(gates.at[i].or_equal, cases[i].or_equal);
		assert_true(gates.at[i].limit == cases[i].limit);
	}
}

static void bad_syntax_names_its_cause(void **state)
{
	static const char *const cases[][2] = {
		{ "cycles", "no < or >" },	 { "cycles == 1", "no < or >" },
		{ " > 1", "names no event" },	 { "cycles >", "not a number" },
		{ "ipc < 1,5", "not a number" }, { "ipc < nan", "not a number" },
		{ "ipc < +-1", "not a number" }, { "ipc < 1e999", "not a number" },
		{ "ipc < %", "not a number" },	 { "cycles > 5%", "+5% or -5%" },
	};
	struct gates gates = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_error(gates_parse(&gates, cases[i][0]), cases[i][1]);
	assert_int_equal(gates.n, 0);
}

static void names_find_one_series(void **state)
{
	static const struct series_id ids[] = {
		{ SERIES_EVENT, "cycles:u" },
		{ SERIES_EVENT, "cycles:u", "cpu_atom" },
		{ SERIES_EVENT, "cs:u" },
		{ SERIES_EVENT, "cs:k" },
		{ SERIES_EVENT, "faults:u" },
		{ SERIES_EVENT, "faults" },
		{ SERIES_EVENT, "sched:sched_switch" },
		{ SERIES_METRIC, "tma_retiring", "cpu_atom" },
		{ SERIES_METRIC, "tma_retiring", "cpu_core" },
		{ SERIES_METRIC, "tma_heavy", "cpu_core" },
	};
	static const char *const found[][2] = {
		{ "cycles>1", "cycles:u" },
		{ "CPU_ATOM/Cycles:u/>1", "cpu_atom/cycles:u" },
		{ "atom/cycles>1", "cpu_atom/cycles:u" },
		{ "faults>1", "faults" },
		{ "tma_heavy>1", "cpu_core/tma_heavy" },
	};
	static const char *const refused[][2] = {
		{ "cs>1", "cs:u or cs:k" },
		{ "tma_retiring>1", "cpu_atom/tma_retiring or cpu_core/tma_retiring" },
		{ "fualts>1", "did you mean faults?" },
		{ "cpu_core/cycles>1", "not among" },
		{ "sched>1", "not among" },
	};
	scoped(side) struct side names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		side_series(&names, &ids[i], "");
	for (size_t i = 0; i < ARRAY_SIZE(found); i++) {
		scoped(gates) struct gates gates = { 0 };
		scoped_mem char *label = NULL;

		assert_null(gates_parse(&gates, found[i][0]));
		assert_null(gate_resolve(gates.at, &names));
		label = series_label(&gates.at->id);
		assert_string_equal(label, found[i][1]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		scoped(gates) struct gates gates = { 0 };

		assert_null(gates_parse(&gates, refused[i][0]));
		assert_error(gate_resolve(gates.at, &names), refused[i][1]);
	}
}

/* A side of one event, "x", from a list such as "1 2 nan". */
static void add_side(struct record *record, const char *values)
{
	struct side *side = vec_add(&record->sides);

	for (char *rest = (char *)values; *rest; side_end_run(side)) {
		double value = strtod(rest, &rest);

		side_put(side, (struct series_id){ SERIES_EVENT, "x" }, "",
			 isnan(value) ? STATUS_NOT_COUNTED : STATUS_COUNTED, value);
	}
}

static enum outcome judge_records(const char *text, const struct record *baseline,
				  const struct record *record)
{
	scoped(comparison) struct comparison *comparison = NULL;
	scoped(gates) struct gates gates = { 0 };

	assert_null(gates_parse(&gates, text));
	assert_null(gate_resolve(gates.at, record->sides.at));
	comparison = comparison_new(record, baseline, &gates);
	assert_int_equal(comparison->verdicts.n, 1);
	return comparison->verdicts.at->outcome;
}

static enum outcome judge(const char *text, const char *before, const char *after)
{
	scoped(record) struct record baseline = { 0 }, record = { 0 };

	add_side(&baseline, before);
	add_side(&record, after);
	return judge_records(text, &baseline, &record);
}

static void exact_counts_are_judged_exactly(void **state)
{
	assert_int_equal(judge("x > +5%", "100 100", "110 110"), OUTCOME_FAILED);
	assert_int_equal(judge("x > +10%", "100 100", "110 110"), OUTCOME_PASSED);
	assert_int_equal(judge("x >= +10%", "100 100", "110 110"), OUTCOME_FAILED);
	assert_int_equal(judge("x > +0.1%", "1000", "1001"), OUTCOME_PASSED);
	assert_int_equal(judge("x > +0", "1000", "1001"), OUTCOME_FAILED);
	assert_int_equal(judge("x < -5%", "100", "94"), OUTCOME_FAILED);
	assert_int_equal(judge("x > +900%", "0 0", "1 1"), OUTCOME_FAILED);
	assert_int_equal(judge("x > +0%", "0 0", "0 0"), OUTCOME_PASSED);
	assert_int_equal(judge("x > 5", "9", "4 6"), OUTCOME_PASSED);
	assert_int_equal(judge("x >= 5", "1", "4 6"), OUTCOME_FAILED);
}

static void noise_fails_no_gate_that_no_change_would_pass(void **state)
{
	assert_int_equal(judge("x > +5%", "80 100 120", "90 110 130"), OUTCOME_UNSURE);
	assert_int_equal(judge("x > +15%", "80 100 120", "90 110 130"), OUTCOME_UNSURE);
	assert_int_equal(judge("x > +500%", "80 100 120", "90 110 130"), OUTCOME_PASSED);
	assert_int_equal(judge("x > -5%", "80 100 120", "90 110 130"), OUTCOME_FAILED);
	assert_int_equal(judge("x > +9%", "99 100 101", "109 110 111"), OUTCOME_FAILED);
}

static void one_wild_run_hides_no_regression(void **state)
{
	assert_int_equal(judge("x > +5%", "100 101 102 103", "200 201 202 9000"), OUTCOME_FAILED);
	assert_int_equal(judge("x > +5%", "100 101 102 103", "100 101 102 9000"), OUTCOME_UNSURE);
}

static void three_runs_that_are_all_past_the_limit_fail(void **state)
{
	assert_int_equal(judge("x > +2%", "100 100 100", "1000 2000 3000"), OUTCOME_FAILED);
	assert_int_equal(judge("x > +899", "99 100 100", "1000 2000 3000"), OUTCOME_FAILED);
	assert_int_equal(judge("x > +900", "99 100 100", "1000 2000 3000"), OUTCOME_UNSURE);
	assert_int_equal(judge("x < -80%", "1000 2000 3000", "100 100 100"), OUTCOME_FAILED);
	assert_int_equal(judge("x < -92%", "1000 2000 3000", "100 100 100"), OUTCOME_UNSURE);
	assert_int_equal(judge("x > +2%", "100 100 100", "101 2000 3000"), OUTCOME_UNSURE);
	assert_int_equal(judge("x > +2%", "100 100", "1000 2000 3000"), OUTCOME_UNSURE);
	assert_int_equal(judge("x > +2%", "100 100 100", "1000 3000"), OUTCOME_UNSURE);
}

static enum outcome judge_trusted(const char *text, struct trust before, struct trust after)
{
	scoped(record) struct record baseline = { 0 }, record = { 0 };

	add_side(&baseline, "100 100");
	add_side(&record, "110 110");
	baseline.sides.at->series.at->trust = before;
	record.sides.at->series.at->trust = after;
	return judge_records(text, &baseline, &record);
}

static void quality_decides_whether_a_gate_is_judged(void **state)
{
	const struct trust exact = { 0 }, scaled = { QUALITY_ESTIMATED, 0.5 };
	const struct trust gap = { QUALITY_ESTIMATED, 0.5, true }, lost = { QUALITY_INCOMPLETE };

	assert_int_equal(judge_trusted("x > +5%", scaled, scaled), OUTCOME_FAILED);
	assert_int_equal(judge_trusted("x > +15%", scaled, scaled), OUTCOME_PASSED);
	assert_int_equal(judge_trusted("x > +5%", exact, gap), OUTCOME_UNSURE);
	assert_int_equal(judge_trusted("x > +15%", gap, exact), OUTCOME_UNSURE);
	assert_int_equal(judge_trusted("x > 500", exact, gap), OUTCOME_UNSURE);
	assert_int_equal(judge_trusted("x > +15%", gap, lost), OUTCOME_NOT_COUNTED);
	assert_int_equal(judge_trusted("x > +15%", lost, gap), OUTCOME_NO_REFERENCE);
	assert_int_equal(judge_trusted("x > 500", exact, lost), OUTCOME_NOT_COUNTED);
	assert_int_equal(judge_trusted("x > 500", lost, exact), OUTCOME_PASSED);
}

static void what_was_not_counted_fails(void **state)
{
	assert_int_equal(judge("x > +5%", "1 1", "nan nan"), OUTCOME_NOT_COUNTED);
	assert_int_equal(judge("x > +5%", "1 1", "1 nan"), OUTCOME_NOT_COUNTED);
	assert_int_equal(judge("x > +5%", "nan", "1"), OUTCOME_NO_REFERENCE);
	assert_int_equal(judge("x > 5", "1", "nan"), OUTCOME_NOT_COUNTED);
}

/* One run of "x": 100 on each of @pmus, and their total. */
static void add_parts(struct record *record, const char *core_types, const char *pmus)
{
	scoped(strings) struct strings names = { 0 };
	struct side *side = vec_add(&record->sides);

	facts_add(&record->machine, FACT_CORE_TYPES, core_types);
	strings_split(&names, pmus, ' ');
	side_put(side, (struct series_id){ SERIES_EVENT, "x" }, "", STATUS_COUNTED, 100 * names.n);
	vec_for_each(pmu, &names)
		side_put(side, (struct series_id){ SERIES_EVENT, "x", *pmu }, "", STATUS_COUNTED,
			 100);
	side_end_run(side);
}

static enum outcome judge_against_hybrid(const char *text, const char *core_types, const char *pmus)
{
	scoped(record) struct record baseline = { 0 }, record = { 0 };

	add_parts(&baseline, "big little", "big little");
	add_parts(&record, core_types, pmus);
	return judge_records(text, &baseline, &record);
}

static void part_of_a_total_does_not_face_the_whole(void **state)
{
	assert_int_equal(judge_against_hybrid("x > +5%", "big little", "big"),
			 OUTCOME_NO_REFERENCE);
	assert_int_equal(judge_against_hybrid("big/x > +5%", "big little", "big"), OUTCOME_PASSED);
	assert_int_equal(judge_against_hybrid("x > +5%", "big little", "big little"),
			 OUTCOME_PASSED);
	assert_int_equal(judge_against_hybrid("x > +5%", "cpu", "cpu"), OUTCOME_PASSED);
}

static bool residency_differs(double before, double after)
{
	scoped(comparison) struct comparison *comparison = NULL;
	scoped(record) struct record record = { 0 };
	const double shares[] = { before, after };

	for (size_t i = 0; i < ARRAY_SIZE(shares); i++) {
		struct side *side = vec_add(&record.sides);

		side_put(side, (struct series_id){ SERIES_RESIDENCY, "residency", "big" }, "%",
			 STATUS_COUNTED, shares[i]);
		side_put(side, (struct series_id){ SERIES_RESIDENCY, "residency", "little" }, "%",
			 STATUS_COUNTED, 100 - shares[i]);
		side_end_run(side);
	}
	comparison = comparison_new(&record, NULL, &(struct gates){ 0 });
	assert_int_equal(comparison->warnings.n, comparison->pairs.at->core_types_differ);
	return comparison->pairs.at->core_types_differ;
}

static void a_shift_of_five_points_is_called_out(void **state)
{
	assert_true(residency_differs(50, 55));
	assert_false(residency_differs(50, 46));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sign_makes_a_limit_a_change),
		cmocka_unit_test(bad_syntax_names_its_cause),
		cmocka_unit_test(names_find_one_series),
		cmocka_unit_test(exact_counts_are_judged_exactly),
		cmocka_unit_test(noise_fails_no_gate_that_no_change_would_pass),
		cmocka_unit_test(one_wild_run_hides_no_regression),
		cmocka_unit_test(three_runs_that_are_all_past_the_limit_fail),
		cmocka_unit_test(quality_decides_whether_a_gate_is_judged),
		cmocka_unit_test(what_was_not_counted_fails),
		cmocka_unit_test(part_of_a_total_does_not_face_the_whole),
		cmocka_unit_test(a_shift_of_five_points_is_called_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
