// SPDX-License-Identifier: BSD-2-Clause
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include "compare/stats.h"

#include <cmocka.h>

#define VALUES(...)                                        \
	(&(struct values){ (long double[]){ __VA_ARGS__ }, \
			   ARRAY_SIZE(((long double[]){ __VA_ARGS__ })) })

static void assert_near(long double got, long double want, double tolerance)
{
	if (!(fabsl(got - want) <= tolerance))
		fail_msg("%.12Lg is not within %g of %.12Lg", got, tolerance, want);
}

static struct change change_of(const struct values *before, const struct values *after)
{
	struct summary a = summary_of(before), b = summary_of(after);

	return stats_change(&a, &b);
}

/* Student's sleep data. R's t.test(extra ~ group, data = sleep) prints this interval. */
static void welch_agrees_with_r_on_the_sleep_data(void **state)
{
	struct change c = change_of(VALUES(1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4),
				    VALUES(0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0));

	assert_near(c.difference.low, -3.3654832, 1e-7);
	assert_near(c.difference.high, 0.2054832, 1e-7);
	assert_int_equal(c.finding, FINDING_WITHIN_NOISE);
	assert_true(c.percent.low < 0 && c.percent.high > 0);
}

static void too_few_runs_are_not_called_noise(void **state)
{
	assert_int_equal(change_of(VALUES(100, 100, 100), VALUES(1000, 2000, 3000)).finding,
			 FINDING_TOO_FEW_RUNS);
	assert_int_equal(change_of(VALUES(90, 110), VALUES(95, 100, 105)).finding,
			 FINDING_TOO_FEW_RUNS);
	assert_int_equal(change_of(VALUES(90, 100, 110), VALUES(95, 100, 105)).finding,
			 FINDING_WITHIN_NOISE);
}

/* Groups of unequal size and spread: R's t.test(mpg ~ am, data = mtcars). */
static void welch_agrees_with_r_on_the_car_data(void **state)
{
	struct change c = change_of(
		VALUES(21, 21, 22.8, 32.4, 30.4, 33.9, 27.3, 26, 30.4, 15.8, 19.7, 15, 21.4),
		VALUES(21.4, 18.7, 18.1, 14.3, 24.4, 22.8, 19.2, 17.8, 16.4, 17.3, 15.2, 10.4, 10.4,
		       14.7, 21.5, 15.5, 15.2, 13.3, 19.2));

	assert_near(c.difference.low, -11.280194, 1e-6);
	assert_near(c.difference.high, -3.209684, 1e-6);
	assert_near(c.percent.value, 100 * (17.14737 / 24.39231 - 1), 1e-4);
	assert_int_equal(c.finding, FINDING_CHANGED);
}

/* The first data set of Rosetta Code's "Welch's t-test", whose p is 0.0214. */
static void welch_agrees_with_the_rosetta_example(void **state)
{
	struct change c = change_of(VALUES(27.1, 22.0, 20.8, 23.4, 23.4, 23.5, 25.8, 22.0, 24.8,
					   20.2, 21.9, 22.1, 22.9, 20.5, 24.4),
				    VALUES(27.5, 21.0, 19.0, 23.6, 17.0, 17.9, 16.9, 20.1, 21.9,
					   22.6, 23.1, 19.6, 19.0, 21.7, 21.4));

	assert_near(c.difference.low, -3.9840963, 1e-7);
	assert_near(c.difference.high, -0.3492371, 1e-7);
}

/* One and two degrees of freedom have closed forms, and many tend to the normal distribution. */
static void t_is_right_at_both_ends(void **state)
{
	assert_near(stats_t95(1), tan(M_PI * 0.475), 1e-8);
	assert_near(stats_t95(2), 0.95 * sqrt(2 / (1 - 0.95 * 0.95)), 1e-8);
	assert_near(erfc(stats_t95(200000) / M_SQRT2), 0.05, 1e-5);
}

static double draw_normal(unsigned short seed[3])
{
	double radius = sqrt(-2 * log(1 - erand48(seed)));

	return radius * cos(2 * M_PI * erand48(seed));
}

static double draw_skewed(unsigned short seed[3])
{
	return -log(1 - erand48(seed));
}

static struct summary draw_runs(double (*draw)(unsigned short[3]), unsigned short seed[3],
				double centre, double scale)
{
	long double runs[10];

	for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
		runs[i] = centre + scale * draw(seed);
	return summary_of(&(struct values){ runs, ARRAY_SIZE(runs) });
}

static int changes_found(double (*draw)(unsigned short[3]), double shift, int trials)
{
	unsigned short seed[3] = { 1, 2, 3 };
	int found = 0;

	while (trials--) {
		struct summary a = draw_runs(draw, seed, 1000, 30);
		struct summary b = draw_runs(draw, seed, 1000 + shift, 30);
		struct change c = stats_change(&a, &b);

		found += c.finding == FINDING_CHANGED;
		assert_int_equal(c.finding == FINDING_CHANGED, c.percent.low * c.percent.high > 0);
	}
	return found;
}

static void one_distribution_seldom_shows_a_change(void **state)
{
	assert_in_range(changes_found(draw_normal, 0, 200), 1, 18);
	assert_in_range(changes_found(draw_skewed, 0, 200), 1, 18);
	assert_in_range(changes_found(draw_normal, 0, 2000), 70, 130);
}

static void a_real_change_is_found(void **state)
{
	assert_int_equal(changes_found(draw_normal, 100, 200), 200);
}

/* The old mean's noise counts fourfold here, which a scaled difference would miss. */
static void the_percent_interval_holds_a_large_rise(void **state)
{
	unsigned short seed[3] = { 1, 2, 3 };
	int held = 0;

	for (int trial = 0; trial < 1000; trial++) {
		struct summary a = draw_runs(draw_normal, seed, 1000, 50);
		struct summary b = draw_runs(draw_normal, seed, 4000, 200);
		struct estimate percent = stats_change(&a, &b).percent;

		held += percent.low <= 300 && percent.high >= 300;
	}
	assert_in_range(held, 930, 980);
}

static void steady_counts_have_exact_changes(void **state)
{
	struct change c = change_of(VALUES(1000, 1000, 1000), VALUES(1100, 1100));

	assert_int_equal(c.finding, FINDING_CHANGED);
	assert_true(c.percent.value == 10 && c.percent.low == 10 && c.percent.high == 10);
	assert_int_equal(change_of(VALUES(0.1, 0.1, 0.1), VALUES(0.1, 0.1)).finding, FINDING_SAME);
	assert_true(change_of(VALUES(0, 0), VALUES(0, 0)).percent.value == 0);
}

static void one_run_has_a_change_but_no_interval(void **state)
{
	struct change c = change_of(VALUES(200), VALUES(149, 151));

	assert_int_equal(c.finding, FINDING_NO_INTERVAL);
	assert_true(c.percent.value == -25 && isnan(c.percent.low) && isnan(c.difference.high));
}

static void a_mean_near_zero_bounds_no_percentage(void **state)
{
	struct change c = change_of(VALUES(0, 0, 1), VALUES(50, 51, 52));

	assert_int_equal(c.finding, FINDING_CHANGED);
	assert_true(isnan(c.percent.low) && c.difference.low > 0);
	assert_true(isinf(change_of(VALUES(0, 0), VALUES(3, 3)).percent.value));
}

static void a_count_falls_by_no_more_than_all_of_it(void **state)
{
	assert_true(change_of(VALUES(99, 100, 101), VALUES(1, 2, 600)).percent.low == -100);
	assert_true(change_of(VALUES(99, 100, 101), VALUES(-1, 2, 600)).percent.low < -100);
}

static void missing_runs_are_left_out(void **state)
{
	struct summary s = summary_of(VALUES(NAN, 2, 4, NAN, 6));

	assert_true(s.n == 3 && s.mean == 4 && s.min == 2 && s.max == 6);
	assert_true(s.deviation == 2 && s.spread == 50);
	assert_int_equal(change_of(VALUES(NAN), VALUES(1, 2)).finding, FINDING_NO_VALUE);
}

static size_t only_outlier(const struct values *values)
{
	scoped(indexes) struct indexes runs = { 0 };

	stats_outliers(values, &runs);
	assert_in_range(runs.n, 0, 1);
	return runs.n ? runs.at[0] : NO_INDEX;
}

static void outliers_are_far_in_both_senses(void **state)
{
	/* The median is 100 and its deviation 10, so the score passes 3.5 at 151.9. */
	assert_int_equal(only_outlier(VALUES(90, 90, NAN, 100, 110, 152)), 5);
	assert_int_equal(only_outlier(VALUES(90, 90, NAN, 100, 110, 151)), NO_INDEX);
	assert_int_equal(only_outlier(VALUES(100, 100, 104, 100, 100)), NO_INDEX);
	assert_int_equal(only_outlier(VALUES(100, 100, 94, 100, 100)), 2);
	assert_int_equal(only_outlier(VALUES(0, 0, 3, 0, 0)), NO_INDEX);
	assert_int_equal(only_outlier(VALUES(1, 1, 1, 900)), NO_INDEX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(welch_agrees_with_r_on_the_sleep_data),
		cmocka_unit_test(too_few_runs_are_not_called_noise),
		cmocka_unit_test(welch_agrees_with_r_on_the_car_data),
		cmocka_unit_test(welch_agrees_with_the_rosetta_example),
		cmocka_unit_test(t_is_right_at_both_ends),
		cmocka_unit_test(one_distribution_seldom_shows_a_change),
		cmocka_unit_test(a_real_change_is_found),
		cmocka_unit_test(the_percent_interval_holds_a_large_rise),
		cmocka_unit_test(steady_counts_have_exact_changes),
		cmocka_unit_test(one_run_has_a_change_but_no_interval),
		cmocka_unit_test(a_mean_near_zero_bounds_no_percentage),
		cmocka_unit_test(a_count_falls_by_no_more_than_all_of_it),
		cmocka_unit_test(missing_runs_are_left_out),
		cmocka_unit_test(outliers_are_far_in_both_senses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
