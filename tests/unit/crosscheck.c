// SPDX-License-Identifier: BSD-2-Clause
#include "count/crosscheck.h"

#include <setjmp.h>
#include <stdarg.h>

#include "tests/unit/support/fixture.h"
#include "tests/unit/support/planned.h"
#include "util/clock.h"

#include <cmocka.h>

static void a_counter_that_ran_longer_than_it_was_enabled_is_marked(void **state)
{
	scoped(planned) struct planned planned = { .request.target = &target_cpus };
	scoped(readings) struct readings readings = {};
	struct crosscheck *check;

	planned_make(&planned, fixture_new("server"), "cycles,branches");
	check = crosscheck_new(planned.plan, 0);
	vec_push(&readings.values, (struct reading){ 0, { 0 }, NO_INDEX, 5, NS_PER_S, NS_PER_S });
	vec_push(&readings.values, (struct reading){ 1, { 0 }, NO_INDEX, 5, NS_PER_MS, NS_PER_S });
	crosscheck_readings(check, &readings, 0);
	crosscheck_free(check);

	assert_int_equal(readings.notices.n, 1);
	assert_int_equal(readings.notices.at[0].code, NOTICE_TIME_MISMATCH);
	assert_false(notice_touches(&readings.notices.at[0], 0));
	assert_true(notice_touches(&readings.notices.at[0], 1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_counter_that_ran_longer_than_it_was_enabled_is_marked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
