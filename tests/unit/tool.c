// SPDX-License-Identifier: BSD-2-Clause
#include "count/backend.h"

#include <setjmp.h>
#include <stdarg.h>

#include "count/target/cputime.h"
#include "tests/unit/support/fixture.h"
#include "tests/unit/support/planned.h"
#include "util/clock.h"

#include <cmocka.h>

static uint64_t own_user_ns(void)
{
	struct cputime now;

	assert_true(cputime_of_task(getpid(), CPUTIME_FAMILY, &now));
	return now.user_ns;
}

/* The back end's first reading has all the time that its tasks have ever used. */
static void assert_timed_once(int times_as_process, int times_as_thread)
{
	scoped(planned) struct planned planned = { .request.target = &target_tasks };
	scoped(readings) struct readings readings = {};
	scoped_mem struct backend *tool = mem_check(calloc(1, tool_backend.size));

	while (times_as_process--)
		vec_push(&planned.request.selection.pids, getpid());
	while (times_as_thread--)
		vec_push(&planned.request.selection.tids, getpid());
	planned_make(&planned, fixture_new("server"), "user_time");
	while (own_user_ns() < 50 * NS_PER_MS)
		continue;
	*tool = (struct backend){ &tool_backend, planned.plan };
	assert_null(tool_backend.open(tool));
	assert_null(tool_backend.read(tool, &readings));
	tool_backend.close(tool);

	assert_int_equal(readings.values.n, 1);
	/* A thread's time and its process's are rounded to a tick apart from each other. */
	assert_in_range(readings.values.at[0].raw, 1, own_user_ns() * 3 / 2);
}

static void a_task_that_is_named_twice_is_timed_once(void **state)
{
	assert_timed_once(2, 0);
	assert_timed_once(1, 1);
	assert_timed_once(0, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_task_that_is_named_twice_is_timed_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
