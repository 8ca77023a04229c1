// SPDX-License-Identifier: BSD-2-Clause
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "count/self/slice.h"

enum {
	BIG,
	SMALL
};

#define SKEW_NS 10

/* Each timer was enabled for 1000 ns. */
static struct slice solve(struct slice_timer *timers, size_t n, uint64_t seen_in)
{
	struct slice slice = { { timers, n }, seen_in, SKEW_NS };

	for (size_t i = 0; i < n; i++)
		timers[i].enabled_ns += 1000;
	slice_solve(&slice);
	return slice;
}

static void time_on_another_core_type_is_not_missed(void **state)
{
	struct slice_timer timers[] = { { BIG, .running_ns = 700 }, { SMALL, .running_ns = 295 } };
	struct slice slice = solve(timers, ARRAY_SIZE(timers), 1 << BIG);

	assert_false(slice.guessed);
	assert_int_equal(slice.zone_ns[BIG], 700);
	assert_int_equal(slice.zone_ns[SMALL], 295);
	assert_int_equal(timers[0].missed_ns + timers[1].missed_ns, 0);
}

static void within_one_core_type_the_least_loss_shows(void **state)
{
	struct slice_timer timers[] = { { BIG, .running_ns = 999 },
					{ BIG, .enabled_ns = 5, .running_ns = 1005 },
					{ BIG, .running_ns = 0 },
					{ SMALL, .running_ns = 0 } };
	struct slice slice = solve(timers, ARRAY_SIZE(timers), 1 << BIG);

	assert_false(slice.guessed);
	assert_int_equal(timers[0].missed_ns, 1);
	assert_int_equal(timers[1].missed_ns, 0);
	assert_int_equal(timers[2].missed_ns, slice.zone_ns[BIG]);
	assert_int_equal(timers[3].missed_ns + slice.zone_ns[SMALL], 0);
}

static void the_skew_of_a_group_in_pieces_is_no_loss(void **state)
{
	struct slice_timer timers[] = { { BIG, true, .running_ns = 1000 - SKEW_NS },
					{ BIG, true, .running_ns = 1000 - SKEW_NS - 1 } };

	solve(timers, ARRAY_SIZE(timers), 1 << BIG);
	assert_int_equal(timers[0].missed_ns, 0);
	assert_int_equal(timers[1].missed_ns, SKEW_NS + 1);
}

static void a_core_type_that_had_no_counter_gets_the_rest(void **state)
{
	struct slice_timer timers[] = { { BIG, .running_ns = 600 }, { SMALL, .running_ns = 0 } };
	struct slice slice = solve(timers, ARRAY_SIZE(timers), 1 << BIG | 1 << SMALL);

	assert_true(slice.guessed);
	assert_int_equal(timers[0].missed_ns, 0);
	assert_int_equal(timers[1].missed_ns, 400);
	assert_int_equal(slice.zone_ns[SMALL], 400);
}

static void the_rest_goes_to_the_core_type_that_multiplexed(void **state)
{
	struct slice_timer timers[] = { { BIG, .running_ns = 500 },
					{ BIG, .running_ns = 500 },
					{ SMALL, .running_ns = 300 },
					{ SMALL, .running_ns = 200 } };
	struct slice slice = solve(timers, ARRAY_SIZE(timers), 1 << BIG);

	assert_true(slice.guessed);
	assert_int_equal(timers[0].missed_ns + timers[1].missed_ns, 0);
	assert_int_equal(timers[2].missed_ns, 200);
	assert_int_equal(timers[3].missed_ns, 300);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(time_on_another_core_type_is_not_missed),
		cmocka_unit_test(within_one_core_type_the_least_loss_shows),
		cmocka_unit_test(the_skew_of_a_group_in_pieces_is_no_loss),
		cmocka_unit_test(a_core_type_that_had_no_counter_gets_the_rest),
		cmocka_unit_test(the_rest_goes_to_the_core_type_that_multiplexed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
