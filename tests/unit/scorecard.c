// SPDX-License-Identifier: BSD-2-Clause
#include "selftest/scorecard.h"

#include <setjmp.h>

#include <cmocka.h>

static const struct expectation plain = { "pinned", "cpu", "instructions", 1000000, false };
static const struct expectation rotated = { "multiplexing", "cpu", "instructions", 1000000, true };

/* The verdict on a counter that read @raw, and that hstat scaled for @coverage. */
static enum score_verdict verdict(const struct expectation *expected, double raw, double coverage)
{
	scoped(scorecard) struct scorecard card = { 0 };
	const struct observation seen = { true, true, raw / coverage, raw, coverage };

	scorecard_judge(&card, expected, &seen);
	assert_int_equal(card.n, 1);
	assert_int_equal(card.at[0].verdict == SCORE_SKIPPED, !!card.at[0].why_skipped);
	return card.at[0].verdict;
}

static void a_count_may_be_off_by_one_percent(void **state)
{
	assert_int_equal(verdict(&plain, 1009000, 1), SCORE_OK);
	assert_int_equal(verdict(&plain, 991000, 1), SCORE_OK);
	assert_int_equal(verdict(&plain, 1011000, 1), SCORE_MISMATCH);
	assert_int_equal(verdict(&plain, 989000, 1), SCORE_MISMATCH);
	assert_int_equal(verdict(&plain, 0, 1), SCORE_MISMATCH);
}

static void an_estimate_may_be_off_by_five_percent(void **state)
{
	assert_int_equal(verdict(&rotated, 260000, 0.25), SCORE_OK);
	assert_int_equal(verdict(&rotated, 265000, 0.25), SCORE_MISMATCH);
	assert_int_equal(verdict(&rotated, 235000, 0.25), SCORE_MISMATCH);
}

static void scaling_a_whole_count_is_a_mismatch(void **state)
{
	assert_int_equal(verdict(&plain, 1000000, 0.5), SCORE_MISMATCH);
	assert_int_equal(verdict(&rotated, 1000000, 0.5), SCORE_MISMATCH);
}

static void not_scaling_a_part_is_a_mismatch(void **state)
{
	assert_int_equal(verdict(&rotated, 250000, 1), SCORE_MISMATCH);
}

static void a_check_that_did_not_get_its_conditions_is_skipped(void **state)
{
	assert_int_equal(verdict(&plain, 400000, 0.5), SCORE_SKIPPED);
	assert_int_equal(verdict(&rotated, 1000000, 1), SCORE_SKIPPED);
}

static void a_pass_needs_a_count_and_no_error(void **state)
{
	scoped(scorecard) struct scorecard card = { 0 };

	scorecard_judge(&card, &plain, &(struct observation){ .supported = false });
	scorecard_judge(&card, &plain, &(struct observation){ .supported = true });
	assert_int_equal(scorecard_result(&card), SELF_TEST_INCONCLUSIVE);
	scorecard_judge(&card, &plain, &(struct observation){ true, true, 1e6, 1e6, 1 });
	assert_int_equal(scorecard_result(&card), SELF_TEST_PASSED);
	card.failure = error_new(0, NULL, "cannot fork");
	assert_int_equal(scorecard_result(&card), SELF_TEST_INCONCLUSIVE);
	scorecard_judge(&card, &plain, &(struct observation){ true, true, 2e6, 2e6, 1 });
	assert_int_equal(scorecard_result(&card), SELF_TEST_FAILED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_count_may_be_off_by_one_percent),
		cmocka_unit_test(an_estimate_may_be_off_by_five_percent),
		cmocka_unit_test(scaling_a_whole_count_is_a_mismatch),
		cmocka_unit_test(not_scaling_a_part_is_a_mismatch),
		cmocka_unit_test(a_check_that_did_not_get_its_conditions_is_skipped),
		cmocka_unit_test(a_pass_needs_a_count_and_no_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
