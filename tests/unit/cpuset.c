// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/machine/cpuset.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
	SPAN = 300
};

static void a_position_is_not_a_number(void **state)
{
	scoped(cpuset) struct cpuset *set = NULL;

	assert_null(cpuset_parse(" 16-17 , 6,\n", &set));
	assert_int_equal(cpuset_first(set).nr, 6);
	assert_int_equal(cpuset_next(set, (struct cpu){ 6 }).nr, 16);
	assert_int_equal(cpuset_next(set, (struct cpu){ 17 }).nr, ANY_CPU.nr);
}

static void bad_lists_name_their_fault(void **state)
{
	static const char *const cases[][2] = {
		{ "x", "'x' is not" },	       { "1,,2", "'' is not" },
		{ "-1", "'' is not" },	       { "1-", "'' is not" },
		{ "1-2-3", "'2-3' is not" },   { "3-1", "backwards" },
		{ "65536", "past the limit" }, { "0-99999999999999999999", "past the limit" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cpuset *set = NULL;
		struct error *err = cpuset_parse(cases[i][0], &set);

		assert_non_null(err);
		assert_non_null(strstr(err->cause, cases[i][1]));
		assert_null(set);
		error_free(err);
	}
}

static struct cpuset *random_set(unsigned int *seed, bool has[SPAN])
{
	int density = rand_r(seed) % 101, end = rand_r(seed) % SPAN;
	struct cpuset *set = cpuset_new();

	for (int nr = 0; nr < SPAN; nr++) {
		has[nr] = nr < end && rand_r(seed) % 100 < density;
		if (has[nr])
			cpuset_add(set, (struct cpu){ nr });
	}
	return set;
}

static void random_sets_round_trip_and_combine(void **state)
{
	for (unsigned int round = 0, seed = 1; round < 1000; round++) {
		bool in_a[SPAN], in_b[SPAN];
		scoped(cpuset) struct cpuset *a = random_set(&seed, in_a),
					     *b = random_set(&seed, in_b);
		scoped(cpuset) struct cpuset *both = cpuset_and(a, b), *rest = cpuset_minus(a, b);
		scoped(cpuset) struct cpuset *again = NULL;
		scoped_mem char *list = cpuset_format(a);
		int count = 0, last = ANY_CPU.nr;

		assert_null(cpuset_parse(list, &again));
		for (struct cpu cpu = { 0 }; cpu.nr < SPAN; cpu.nr++) {
			assert_int_equal(cpuset_has(again, cpu), in_a[cpu.nr]);
			assert_int_equal(cpuset_has(both, cpu), in_a[cpu.nr] && in_b[cpu.nr]);
			assert_int_equal(cpuset_has(rest, cpu), in_a[cpu.nr] && !in_b[cpu.nr]);
			count += in_a[cpu.nr];
			last = in_a[cpu.nr] ? cpu.nr : last;
		}
		assert_int_equal(cpuset_count(a), count);
		assert_int_equal(cpuset_last(a).nr, last);
		assert_int_equal(cpuset_equal(a, b), !memcmp(in_a, in_b, sizeof(in_a)));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_position_is_not_a_number),
		cmocka_unit_test(bad_lists_name_their_fault),
		cmocka_unit_test(random_sets_round_trip_and_combine),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
