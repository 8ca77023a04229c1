// SPDX-License-Identifier: BSD-2-Clause
/* Pausing, hotplug, the fallback from BPF and the sums, over fake back ends on four CPUs. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>

#include "tests/unit/support/fake.h"

#include <cmocka.h>

enum {
	CYCLES,
	BRANCHES
};

static void start(struct fake *fake, const char *online)
{
	fake_start(fake, "cycles,branches", online);
	measure_keep(fake->measure, (struct keep){ .run = true, .means = true });
	assert_null(measure_open(fake->measure, 0, NULL));
}

/* Every CPU counts @amount, and then @event is switched. */
static void count_then_switch(struct fake *fake, uint64_t amount, const char *event, bool on)
{
	fake->perf.once = amount;
	assert_null(measure_enable(fake->measure, event, on));
}

static void count_then_read(struct fake *fake, uint64_t amount)
{
	fake->perf.once = amount;
	assert_null(measure_read(fake->measure, NULL));
}

static void assert_total(struct fake *fake, enum span span, size_t id, uint64_t value,
			 enum quality quality)
{
	scoped(report) struct report *report = measure_report(fake->measure, span);

	assert_int_equal(fake_total(report, id)->value, value);
	assert_int_equal(fake_total(report, id)->quality, quality);
}

static void a_pause_drops_only_its_own_events_counts(void **state)
{
	scoped(fake) struct fake fake = {};

	start(&fake, "0-3");
	count_then_switch(&fake, 1, NULL, true);
	count_then_switch(&fake, 20, "cycles", false);
	count_then_switch(&fake, 300, "cpu_atom/cycles/", true);
	count_then_read(&fake, 4000);
	assert_total(&fake, SPAN_RUN, CYCLES, 4 * 20 + 2 * 4000, QUALITY_EXACT);
	assert_total(&fake, SPAN_RUN, BRANCHES, 4 * 4320ULL, QUALITY_EXACT);
}

static void an_unknown_event_switches_nothing(void **state)
{
	scoped(fake) struct fake fake = {};
	struct error *err;

	start(&fake, "0-3");
	count_then_switch(&fake, 0, NULL, true);
	err = measure_enable(fake.measure, "cycle", false);
	assert_int_equal(err->errnum, ENOENT);
	error_free(err);
	count_then_read(&fake, 5);
	assert_total(&fake, SPAN_RUN, CYCLES, 20, QUALITY_EXACT);
}

static void a_loss_marks_only_what_was_being_counted(void **state)
{
	scoped(fake) struct fake fake = {};

	start(&fake, "0-3");
	count_then_switch(&fake, 0, "branches", true);
	fake.perf.loses = true;
	count_then_switch(&fake, 1, "cycles", true);
	count_then_read(&fake, 1);
	assert_total(&fake, SPAN_RUN, CYCLES, 4, QUALITY_EXACT);
	assert_total(&fake, SPAN_RUN, BRANCHES, 8, QUALITY_INCOMPLETE);
}

static void a_cpu_that_leaves_loses_nothing_and_one_that_returns_is_marked(void **state)
{
	scoped(fake) struct fake fake = {};
	scoped_mem char *heard = NULL;

	start(&fake, "0-3");
	count_then_switch(&fake, 0, NULL, true);
	count_then_read(&fake, 1);
	fake_set_online(&fake, "0-2");
	count_then_read(&fake, 10);
	assert_non_null(notices_find(measure_notices(fake.measure), NOTICE_CPU_OFFLINE));
	assert_total(&fake, SPAN_RUN, CYCLES, 34, QUALITY_EXACT);
	fake_set_online(&fake, "0-3");
	count_then_read(&fake, 100);
	assert_total(&fake, SPAN_RUN, CYCLES, 434, QUALITY_INCOMPLETE);
	count_then_read(&fake, 1000);
	assert_total(&fake, SPAN_LAST_READ, CYCLES, 4000, QUALITY_EXACT);
	heard = strings_join(&fake.perf.hotplugs, " ");
	assert_string_equal(heard, "-3 +3");
}

static void a_cpu_that_comes_during_a_pause_joins_unmarked(void **state)
{
	scoped(fake) struct fake fake = {};

	start(&fake, "0-2");
	fake_set_online(&fake, "0-3");
	count_then_switch(&fake, 1, NULL, true);
	count_then_read(&fake, 10);
	assert_total(&fake, SPAN_RUN, CYCLES, 40, QUALITY_EXACT);
}

static void a_refusal_of_bpf_falls_back_once_for_all_runs(void **state)
{
	scoped(fake) struct fake fake = { .request.bpf = true, .bpf.refuses = true };

	start(&fake, "0-3");
	assert_string_equal(measure_plan(fake.measure)->fallback, FAKE_REFUSAL);
	assert_int_equal(fake.bpf.nr_open_now, 0);
	count_then_switch(&fake, 0, NULL, true);
	count_then_read(&fake, 7);
	assert_total(&fake, SPAN_RUN, CYCLES, 28, QUALITY_EXACT);
	measure_close(fake.measure);
	assert_null(measure_open(fake.measure, 0, NULL));
	assert_int_equal(fake.bpf.nr_opens, 1);
	assert_int_equal(fake.perf.nr_opens, 2);
}

static void a_rehearsal_falls_back_and_opens_nothing(void **state)
{
	scoped(fake) struct fake fake = { .request.bpf = true, .bpf.refuses = true };

	fake_start(&fake, "cycles", "0-3");
	assert_null(measure_rehearse(fake.measure));
	assert_true(plan_uses(measure_plan(fake.measure), METHOD_PERF, &target_cpus));
	assert_false(plan_uses(measure_plan(fake.measure), METHOD_BPF, NULL));
	assert_int_equal(fake.bpf.nr_opens + fake.perf.nr_opens, 0);
}

static void a_refusal_of_perf_is_an_error_and_closes_the_rest(void **state)
{
	scoped(fake) struct fake fake = { .perf.refuses = true };
	struct error *err;

	fake_start(&fake, "cycles:b,branches", "0-3");
	err = measure_open(fake.measure, 0, NULL);
	assert_string_equal(err->cause, FAKE_REFUSAL);
	error_free(err);
	assert_int_equal(fake.bpf.nr_opens, 1);
	assert_int_equal(fake.bpf.nr_open_now + fake.perf.nr_open_now, 0);
}

static void the_means_are_of_the_runs_that_were_ended(void **state)
{
	static const uint64_t amounts[] = { 10, 30, 1000 };
	scoped(fake) struct fake fake = {};

	start(&fake, "0-3");
	for (size_t run = 0; run < ARRAY_SIZE(amounts); run++) {
		count_then_switch(&fake, 0, NULL, true);
		count_then_read(&fake, amounts[run]);
		measure_close(fake.measure);
		assert_total(&fake, SPAN_RUN, CYCLES, 4 * amounts[run], QUALITY_EXACT);
		if (run < 2)
			measure_end_run(fake.measure);
		assert_null(measure_open(fake.measure, 0, NULL));
	}
	assert_total(&fake, SPAN_MEANS, CYCLES, 80, QUALITY_EXACT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pause_drops_only_its_own_events_counts),
		cmocka_unit_test(an_unknown_event_switches_nothing),
		cmocka_unit_test(a_loss_marks_only_what_was_being_counted),
		cmocka_unit_test(a_cpu_that_leaves_loses_nothing_and_one_that_returns_is_marked),
		cmocka_unit_test(a_cpu_that_comes_during_a_pause_joins_unmarked),
		cmocka_unit_test(a_refusal_of_bpf_falls_back_once_for_all_runs),
		cmocka_unit_test(a_rehearsal_falls_back_and_opens_nothing),
		cmocka_unit_test(a_refusal_of_perf_is_an_error_and_closes_the_rest),
		cmocka_unit_test(the_means_are_of_the_runs_that_were_ended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
