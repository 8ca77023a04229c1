// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/pmu_time.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
	BIG,
	SMALL
};

#define TIMES(task, hardware, is_split, ...)                                            \
	(&(struct pmu_times){ (struct pmu_time[]){ __VA_ARGS__ }, 2, .task_ns = (task), \
			      .hardware_ns = (hardware), .split = (is_split) })

static void in_one_context_every_nanosecond_counts(void **state)
{
	/* The hardware event's enabled time is short, as after a child's exit. */
	struct pmu_times *times = TIMES(10000, 7000, false, { 6000, 6000 }, { 4000, 3999 });

	assert_int_equal(pmu_times_missed_ns(times, BIG, 6000), 0);
	assert_int_equal(pmu_times_missed_ns(times, BIG, 2000), 4000);
	assert_int_equal(pmu_times_missed_ns(times, SMALL, 3999), 1);
	assert_int_equal(pmu_times_spent_ns(times, SMALL), 4000);
	assert_true(pmu_times_agree(times, 0));
}

static void drift_between_contexts_is_not_multiplexing(void **state)
{
	struct pmu_times *times = TIMES(10300, 10000, true, { 6400, 6000 }, { 3900, 4000 });

	assert_int_equal(pmu_times_missed_ns(times, BIG, 6000), 0);
	assert_int_equal(pmu_times_missed_ns(times, SMALL, 4000), 0);
	assert_int_equal(pmu_times_spent_ns(times, BIG), 6000);
	assert_true(pmu_times_agree(times, 0));
}

static void a_loss_within_the_drift_is_found_if_the_other_pmu_lost_nothing(void **state)
{
	struct pmu_times *times = TIMES(10300, 10000, true, { 6200, 5990 }, { 4100, 4000 });

	assert_int_equal(pmu_times_missed_ns(times, BIG, 5990), 10);
}

static void a_loss_on_one_pmu_is_not_charged_to_the_other(void **state)
{
	struct pmu_times *times = TIMES(10300, 10000, true, { 6200, 6000 }, { 4100, 1000 });

	assert_int_equal(pmu_times_missed_ns(times, BIG, 6000), 0);
	assert_int_equal(pmu_times_missed_ns(times, SMALL, 1000), 3000);
}

static void without_the_hardware_total_only_a_little_is_drift(void **state)
{
	struct pmu_times *times = TIMES(10000, 0, true, { 6000, 5950 }, { 4000, 4000 });

	assert_int_equal(pmu_times_missed_ns(times, BIG, 5950), 0);
	assert_int_equal(pmu_times_missed_ns(times, BIG, 5900), 100);
	/* Nothing says how far the hardware's context ran ahead. */
	assert_true(pmu_times_agree(TIMES(10000, 0, true, { 6000, 9000 }, { 4000, 4000 }), 0));
}

static void a_group_that_never_ran_missed_even_a_short_visit(void **state)
{
	struct pmu_times *times = TIMES(10300, 10000, true, { 10200, 5000 }, { 100, 0 });

	assert_int_equal(pmu_times_missed_ns(times, SMALL, 0), 100);
}

static void a_guess_shares_out_only_what_no_group_saw(void **state)
{
	struct pmu_times *whole = TIMES(10000, 0, false, { 0, 6000 }, { 0, 4000 });
	struct pmu_times *half = TIMES(10000, 0, false, { 0, 3000 }, { 0, 2000 });

	pmu_times_guess(whole);
	assert_int_equal(pmu_times_unexplained_ns(whole), 0);
	assert_int_equal(pmu_times_missed_ns(whole, BIG, 6000), 0);
	assert_int_equal(pmu_times_missed_ns(whole, BIG, 1000), 5000);
	pmu_times_guess(half);
	assert_int_equal(pmu_times_unexplained_ns(half), 5000);
	assert_int_equal(pmu_times_spent_ns(half, BIG), 6000);
	assert_int_equal(pmu_times_spent_ns(half, SMALL), 4000);
}

static void times_that_cannot_be_true_disagree(void **state)
{
	/* A clock that ran on both core types, and a group that outlasted its PMU's time. */
	struct pmu_times *twice = TIMES(10000, 0, false, { 0, 0 }, { 20000, 10000 });
	struct pmu_times *longer = TIMES(10000, 0, false, { 6000, 9000 }, { 4000, 4000 });

	assert_false(pmu_times_agree(twice, 0));
	assert_false(pmu_times_agree(longer, 0));
	assert_true(pmu_times_agree(longer, 3000));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(in_one_context_every_nanosecond_counts),
		cmocka_unit_test(drift_between_contexts_is_not_multiplexing),
		cmocka_unit_test(a_loss_within_the_drift_is_found_if_the_other_pmu_lost_nothing),
		cmocka_unit_test(a_loss_on_one_pmu_is_not_charged_to_the_other),
		cmocka_unit_test(without_the_hardware_total_only_a_little_is_drift),
		cmocka_unit_test(a_group_that_never_ran_missed_even_a_short_visit),
		cmocka_unit_test(a_guess_shares_out_only_what_no_group_saw),
		cmocka_unit_test(times_that_cannot_be_true_disagree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
