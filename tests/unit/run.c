// SPDX-License-Identifier: BSD-2-Clause
/* Intervals, repeats and control, over a fake back end in which every read counts 1 on each CPU. */
#include "run/run.h"

#include <setjmp.h>
#include <stdarg.h>

#include "tests/unit/support/fake.h"
#include "util/file.h"

#include <cmocka.h>

static struct error *describe(void *context, const struct report *report)
{
	static const char *const kinds[] = {
		[REPORT_TOTAL] = "total",
		[REPORT_INTERVAL] = "interval",
		[REPORT_SUMMARY] = "summary",
	};
	const struct count *total = fake_total(report, 0);

	strings_addf(context, "%s %.0Lf%s", kinds[report->kind], total->value,
		     total->quality == QUALITY_EXACT ? "" : "!");
	return NULL;
}

static void assert_reports(struct fake *fake, struct run_options options, const char *want)
{
	scoped(strings) struct strings reports = {};
	const struct run_listener listener = { .report = describe, .context = &reports };
	scoped_mem char *got = NULL;
	struct run_result result;

	fake->perf.step = 1;
	fake_start(fake, "cycles", "0-3");
	assert_null(run(fake->measure, &options, &listener, &result));
	got = strings_join(&reports, ", ");
	assert_string_equal(got, want);
	assert_int_equal(fake->perf.nr_open_now, 0);
}

static void intervals_add_up_to_their_summary(void **state)
{
	scoped(fake) struct fake fake = {};

	assert_reports(&fake,
		       (struct run_options){
			       .interval_ns = NS_PER_MS, .interval_count = 3, .summary = true },
		       "interval 4, interval 4, interval 4, summary 12");
}

static void cumulative_intervals_grow(void **state)
{
	scoped(fake) struct fake fake = {};

	assert_reports(&fake,
		       (struct run_options){
			       .interval_ns = NS_PER_MS, .interval_count = 3, .cumulative = true },
		       "interval 4, interval 8, interval 12");
}

static void repeats_open_anew_and_give_one_mean(void **state)
{
	scoped(fake) struct fake fake = { .request.bpf = true, .bpf.refuses = true };

	assert_reports(&fake,
		       (struct run_options){ .command = (char *[]){ "true", NULL }, .repeat = 3 },
		       "total 4");
	assert_int_equal(fake.perf.nr_opens, 3);
	assert_int_equal(fake.bpf.nr_opens, 1);
}

static void a_run_that_ends_within_its_delay_is_marked(void **state)
{
	scoped(fake) struct fake fake = {};

	assert_reports(&fake,
		       (struct run_options){ .command = (char *[]){ "true", NULL },
					     .delay_ns = 3600 * NS_PER_S },
		       "total 0!");
}

/* The commands wait in the pipe, so they are obeyed before the timer is looked at. */
static void control_counts_only_between_enable_and_disable(void **state)
{
	static const char commands[] = "enable\nenable\ndisable\ndisable\n";
	scoped(fake) struct fake fake = {};
	scoped_mem char *control = NULL;
	int fds[2];

	assert_int_equal(pipe(fds), 0);
	assert_true(fd_write_all(fds[1], commands, strlen(commands)));
	control = str_fmt("fd:%d", fds[0]);
	assert_reports(&fake,
		       (struct run_options){
			       .timeout_ns = NS_PER_MS, .start_paused = true, .control = control },
		       "total 8");
	close(fds[0]);
	close(fds[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(intervals_add_up_to_their_summary),
		cmocka_unit_test(cumulative_intervals_grow),
		cmocka_unit_test(repeats_open_anew_and_give_one_mean),
		cmocka_unit_test(a_run_that_ends_within_its_delay_is_marked),
		cmocka_unit_test(control_counts_only_between_enable_and_disable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
