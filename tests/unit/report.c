// SPDX-License-Identifier: BSD-2-Clause
/* From scripted readings to statuses, values, totals, metrics and rows. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include "output/perf/layout.h"
#include "report/sums.h"
#include "tests/unit/support/fixture.h"
#include "tests/unit/support/planned.h"

#include <cmocka.h>

#define CPUS .planned.request.target = &target_cpus
#define ATOM "cpu_atom/cycles/"
#define CORE "cpu_core/cycles/"

enum {
	SPAN_NS = 1000
};

struct script {
	struct planned planned;
	struct sums *sums;
	struct readings readings;
	struct report *report;
	struct perf_rows rows;
	const char *cgroup; /* of the readings to come */
};

static void drop_script(struct script *script)
{
	perf_rows_deinit(&script->rows);
	report_free(script->report);
	readings_deinit(&script->readings);
	sums_free(script->sums);
	drop_planned(&script->planned);
}

static void start(struct script *script, const char *machine, const char *events)
{
	planned_make(&script->planned, fixture_new(machine), events);
	assert_null(script->planned.err);
	script->sums = sums_new(script->planned.plan);
}

static void put(struct script *script, const char *label, int cpu, uint64_t raw,
		uint64_t enabled_ns, uint64_t running_ns)
{
	size_t counter = planned_find(&script->planned, label);
	size_t subject = script->cgroup ? readings_subject(&script->readings, &target_cgroups,
							   script->cgroup, 0) :
					  NO_INDEX;

	assert_int_not_equal(counter, NO_INDEX);
	vec_push(&script->readings.values,
		 (struct reading){ counter, { cpu }, subject, raw, enabled_ns, running_ns });
}

static void end_span(struct script *script)
{
	script->readings.elapsed_ns = SPAN_NS;
	sums_add(script->sums, &script->readings);
	readings_deinit(&script->readings);
}

static void make_report(struct script *script)
{
	perf_rows_deinit(&script->rows);
	report_free(script->report);
	script->report = report_new(script->sums);
	script->rows = perf_rows_of(script->report, &(struct output_options){});
}

static const struct count *count_of(struct script *script, const char *label)
{
	make_report(script);
	vec_for_each(row, &script->rows)
		if (str_equal(row->label, label))
			return row->count;
	fail_msg("no row %s", label);
	abort();
}

static const struct metric_value *metric_of(struct script *script, const char *name,
					    const char *pmu)
{
	make_report(script);
	vec_for_each(metric, &script->report->metrics)
		if (str_equal(metric->info->name, name) &&
		    str_equal(pmu_name(metric->info->pmu), pmu))
			return metric;
	return NULL;
}

static void assert_rows(struct script *script, const char *want)
{
	scoped(strings) struct strings rows = {};
	scoped_mem char *text = NULL;

	make_report(script);
	vec_for_each(row, &script->rows) {
		const struct scope *scope = row->count->scope;

		strings_addf(&rows, "%s%s:%s=%.0Lf", scope->place,
			     scope->subject ? scope->subject->name : "", row->label,
			     row->count->value);
	}
	text = strings_join(&rows, " ");
	assert_string_equal(text, want);
}

static void each_cpu_is_scaled_before_they_are_added(void **state)
{
	scoped(script) struct script script = { CPUS };

	start(&script, "rig", "cycles");
	put(&script, ATOM, 2, 100, 1000, 100);
	put(&script, ATOM, 3, 100, 1000, 1000);
	put(&script, CORE, 0, UINT64_MAX - 1100, 1000, 1000);
	end_span(&script);
	assert_true(count_of(&script, ATOM)->value == 1100);
	assert_float_equal(count_of(&script, ATOM)->coverage, 0.55, 1e-6);
	assert_true(count_of(&script, CORE)->value == UINT64_MAX - 1100);
	assert_true(script.report->totals.at[0].value == UINT64_MAX);
}

static void a_starved_cpu_is_estimated_and_sums_never_fall(void **state)
{
	scoped(script) struct script script = { CPUS };

	start(&script, "rig", "cycles");
	put(&script, ATOM, 2, 0, 1000, 0);
	end_span(&script);
	assert_int_equal(count_of(&script, ATOM)->reason, REASON_NO_FREE_COUNTER);
	assert_false(count_has_value(count_of(&script, ATOM)));
	assert_int_equal(script.report->totals.at[0].quality, QUALITY_INCOMPLETE);
	assert_int_equal(script.report->notices.at[0].code, NOTICE_NO_FREE_COUNTER);
	assert_null(strstr(script.report->notices.at[0].text, "NMI watchdog"));
	script.planned.plan->has_watchdog = true;
	make_report(&script);
	assert_non_null(strstr(script.report->notices.at[0].text, "NMI watchdog"));

	put(&script, ATOM, 2, 0, 1000, 0);
	put(&script, ATOM, 3, 300, 1000, 1000);
	end_span(&script);
	assert_true(count_of(&script, ATOM)->value == 900);
	assert_float_equal(count_of(&script, ATOM)->coverage, 1 / 3.0, 1e-6);

	put(&script, ATOM, 3, 0, 100000, 100000);
	end_span(&script);
	assert_true(count_of(&script, ATOM)->value == 900);
}

static void only_a_cpu_that_never_had_a_turn_is_a_gap(void **state)
{
	scoped(script) struct script script = { CPUS };

	start(&script, "rig", "cycles");
	put(&script, ATOM, 2, 0, 1000, 0);
	put(&script, ATOM, 3, 100, 1000, 500);
	end_span(&script);
	assert_true(count_of(&script, ATOM)->has_gap);
	assert_true(script.report->totals.at[0].has_gap);

	put(&script, ATOM, 2, 100, 1000, 500);
	put(&script, ATOM, 3, 0, 10, 0);
	end_span(&script);
	assert_false(count_of(&script, ATOM)->has_gap);
	assert_int_equal(count_of(&script, ATOM)->quality, QUALITY_ESTIMATED);
}

static enum quality quality_in(struct script *script, const char *cgroup)
{
	make_report(script);
	vec_for_each(count, &script->report->counters)
		if (count->scope->subject && str_equal(count->scope->subject->name, cgroup))
			return count->quality;
	fail_msg("no row of %s", cgroup);
	abort();
}

static void a_mark_lasts_as_long_as_the_sum_that_it_spoils(void **state)
{
	scoped(script) struct script script = { CPUS,
						.planned.request.selection.each_cgroup = ".*" };
	struct notice *notice;

	start(&script, "rig", "cs");
	notice = notices_add(&script.readings.notices, NOTICE_CGROUP_LATE, "late");
	notice_touch(notice, planned_find(&script.planned, "cs"));
	notice_add_subject(notice, "late");
	for (int span = 0; span < 3; span++) {
		script.cgroup = "late";
		put(&script, "cs", 0, 1, 1, 1);
		script.cgroup = "whole";
		put(&script, "cs", 0, 1, 1, 1);
		end_span(&script);
		sums_forget(script.sums, 0);
		assert_int_equal(quality_in(&script, "late"), QUALITY_INCOMPLETE);
		assert_int_equal(quality_in(&script, "whole"), QUALITY_EXACT);
		assert_int_equal(script.report->notices.n, 1);
	}
	put(&script, "cs", 0, 1, 1, 1);
	end_span(&script);
	sums_forget(script.sums, 0);
	assert_rows(&script, "whole:cs=4");
	assert_int_equal(script.report->notices.n, 0);
}

static void the_loss_of_one_task_marks_the_sum_of_all(void **state)
{
	scoped(script) struct script script = {};
	struct notice *notice;

	start(&script, "rig", "cs");
	notice = notices_add(&script.readings.notices, NOTICE_TASK_GONE, "gone");
	notice_touch(notice, planned_find(&script.planned, "cs"));
	notice_add_subject(notice, "42");
	put(&script, "cs", -1, 1, 1, 1);
	end_span(&script);
	assert_int_equal(count_of(&script, "cs")->quality, QUALITY_INCOMPLETE);
}

static void the_three_statuses_stay_apart(void **state)
{
	scoped(script) struct script script = { CPUS };
	struct error *err;

	start(&script, "rig", "cycles,L1-dcache-load-misses");
	put(&script, CORE, 0, 0, 1000, 1000);
	assert_null(cpuset_parse("2-3", &script.readings.offline));
	end_span(&script);
	assert_int_equal(count_status(count_of(&script, CORE)), STATUS_COUNTED);
	assert_int_equal(count_of(&script, ATOM)->reason, REASON_OFFLINE);
	assert_int_equal(count_status(count_of(&script, "cpu_atom/L1-dcache-load-misses/")),
			 STATUS_NOT_SUPPORTED);
	assert_int_equal(count_of(&script, "cpu_core/L1-dcache-load-misses/")->reason,
			 REASON_DID_NOT_RUN);
	assert_false(count_has_value(&script.report->totals.at[1]));
	err = report_check(script.report);
	assert_non_null(strstr(err->cause, "cpu_atom/cycles/ is not-counted (offline)"));
	error_free(err);
}

static void ratios_keep_to_their_core_type_and_its_time(void **state)
{
	scoped(script) struct script script = { .planned.request.hybrid_merge = true };

	start(&script, "rig", "cycles,instructions");
	put(&script, CORE, -1, 400, 100, 100);
	put(&script, "cpu_core/instructions/", -1, 800, 100, 100);
	put(&script, "time on cpu_core", -1, 0, 100, 100);
	end_span(&script);
	assert_null(metric_of(&script, "ipc", "cpu_atom"));

	put(&script, ATOM, -1, 300, 300, 150);
	put(&script, "cpu_atom/instructions/", -1, 150, 300, 150);
	put(&script, "time on cpu_atom", -1, 0, 300, 300);
	end_span(&script);
	assert_float_equal(metric_of(&script, "ghz", "cpu_core")->value, 4, 1e-6);
	assert_float_equal(metric_of(&script, "ghz", "cpu_atom")->value, 2, 1e-6);
	assert_float_equal(metric_of(&script, "ghz", NULL)->value, 2.5, 1e-6);
	assert_float_equal(metric_of(&script, "ipc", "cpu_atom")->value, 0.5, 1e-6);
	assert_true(metric_of(&script, "ipc", "cpu_atom")->quality == QUALITY_EXACT);
	assert_int_equal(metric_of(&script, "ghz", "cpu_atom")->quality, QUALITY_ESTIMATED);
	/* The small cores' weight in the total comes from scaling. */
	assert_int_equal(metric_of(&script, "ipc", NULL)->quality, QUALITY_ESTIMATED);
	assert_float_equal(script.report->residency.at[0].share, 0.75, 1e-6);
	assert_rows(&script, ":cycles=1000 :instructions=1100");
	assert_float_equal(script.rows.at[1].metrics.at[0]->value, 1.1, 1e-6);
}

static void no_ratio_spans_different_pmus_or_windows(void **state)
{
	scoped(script) struct script script = { CPUS };

	start(&script, "rig", "L1-dcache-loads,L1-dcache-load-misses,cycles,instructions");
	vec_for_each(counter, &script.planned.plan->counters) {
		if (counter->support == SUPPORTED)
			put(&script, counter->label, cpuset_first(counter->cpus).nr, 10, 1000,
			    1000);
		vec_push(&script.readings.counted_ns,
			 str_equal(counter->label, ATOM) ? 500 : SPAN_NS);
	}
	end_span(&script);
	assert_non_null(metric_of(&script, "l1d_miss_rate", "cpu_core"));
	assert_null(metric_of(&script, "l1d_miss_rate", "cpu_atom"));
	assert_null(metric_of(&script, "l1d_miss_rate", NULL));
	assert_non_null(metric_of(&script, "ipc", "cpu_core"));
	assert_null(metric_of(&script, "ipc", "cpu_atom"));
	assert_null(metric_of(&script, "ipc", NULL));
}

static void members_that_were_read_apart_are_brought_to_one_window(void **state)
{
	scoped(script) struct script script = { CPUS };

	start(&script, "rig", "cycles,instructions");
	put(&script, ATOM, 2, 2400, 1200, 1200);
	put(&script, "cpu_atom/instructions/", 2, 1000, 1000, 1000);
	end_span(&script);
	assert_float_equal(metric_of(&script, "ipc", "cpu_atom")->value, 0.5, 1e-6);
}

static void operands_that_were_counted_apart_are_inexact(void **state)
{
	static const struct {
		const char *events, *cycles;
		uint64_t running_ns;
		bool exact;
	} cases[] = {
		{ "cycles:D,instructions", "cpu_atom/cycles:D/", 1000, true },
		{ "cycles:D,instructions", "cpu_atom/cycles:D/", 500, false },
		{ "cycles:b,instructions", "cpu_atom/cycles:b/", 1000, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped(script) struct script script = { CPUS };

		start(&script, "rig", cases[i].events);
		put(&script, cases[i].cycles, 2, 10, 1000, 1000);
		put(&script, "cpu_atom/instructions/", 2, 10, 1000, cases[i].running_ns);
		end_span(&script);
		assert_int_equal(metric_of(&script, "ipc", "cpu_atom")->quality == QUALITY_EXACT,
				 cases[i].exact);
		assert_int_equal(metric_of(&script, "ipc", NULL)->quality == QUALITY_EXACT,
				 cases[i].exact);
	}
}

static void every_cores_merged_row_has_its_ratio(void **state)
{
	scoped(script) struct script script = { CPUS, .planned.request.level = TOPO_CORE,
						.planned.request.hybrid_merge = true,
						.planned.request.cpus = "1-2" };

	start(&script, "rig", "cycles");
	put(&script, CORE, 1, 4000, 1000, 1000);
	put(&script, ATOM, 2, 2000, 1000, 1000);
	end_span(&script);
	assert_rows(&script, "S0-D0-C1:cycles=4000 S0-D0-C2:cycles=2000");
	vec_for_each(row, &script.rows) {
		assert_int_equal(row->metrics.n, 1);
		assert_float_equal(row->metrics.at[0]->value, row->count->value / 1000, 1e-6);
	}
}

/* Gracemont has five slots a cycle, so four counts of 1250 in 1000 cycles make 100%. */
static void a_top_down_level_that_does_not_add_up_is_called_out(void **state)
{
	for (uint64_t slots = 1250; slots >= 1000; slots -= 250) {
		scoped(script) struct script script = { CPUS, .planned.request.topdown_level = 1,
							.planned.request.cpus = "2" };

		start(&script, "rig", NULL);
		vec_for_each(counter, &script.planned.plan->counters)
			put(&script, counter->label, 2, counter->encoding->generic ? 1000 : slots,
			    1000, 1000);
		end_span(&script);
		make_report(&script);
		assert_int_equal(script.report->notices.n, slots != 1250);
	}
}

static void no_scale_shows_raw_counts_and_true_ratios(void **state)
{
	scoped(script) struct script script = { CPUS, .planned.request.no_scale = true };

	start(&script, "rig", "cycles");
	put(&script, ATOM, 2, 500, 1000, 250);
	end_span(&script);
	assert_true(count_of(&script, ATOM)->value == 500);
	assert_float_equal(metric_of(&script, "ghz", "cpu_atom")->value, 2, 1e-6);
}

static void a_level_is_replaced_and_not_scaled(void **state)
{
	scoped(script) struct script script = { CPUS };

	planned_make(&script.planned,
		     fixture_new("server",
				 "sys/bus/event_source/devices/power/events/level:event=9",
				 "sys/bus/event_source/devices/power/events/level.snapshot:1"),
		     "power/level/");
	script.sums = sums_new(script.planned.plan);
	for (int level = 50; level >= 40; level -= 10) {
		put(&script, "power/level/", 0, level, 1000, 500);
		put(&script, "power/level/", 4, 1, 1000, 1000);
		end_span(&script);
		assert_true(count_of(&script, "power/level/")->value == level + 1);
	}
}

static void repeats_give_means_and_a_total_has_its_own_noise(void **state)
{
	scoped(script) struct script script = {};

	start(&script, "rig", "cycles");
	for (int run = 0; run < 4; run++) {
		put(&script, run % 2 ? ATOM : CORE, -1, 100, 10, 10);
		end_span(&script);
		sums_end_run(script.sums);
	}
	/* 0, 100, 0, 100: a deviation of 100 / sqrt(3), over sqrt(4) runs, against a mean of 50. */
	assert_true(count_of(&script, ATOM)->value == 50);
	assert_float_equal(count_of(&script, ATOM)->noise, 100 / sqrt(3), 1e-4);
	assert_true(script.report->totals.at[0].value == 100);
	assert_float_equal(script.report->totals.at[0].noise, 0, 1e-9);
	assert_int_equal(script.report->elapsed_ns, SPAN_NS);
}

static void rows_come_in_perfs_order(void **state)
{
	scoped(script) struct script cpus = { CPUS, .planned.request.level = TOPO_CPU,
					      .planned.request.cpus = "1-2" };
	scoped(script) struct script cores = { CPUS, .planned.request.level = TOPO_CORE,
					       .planned.request.cpus = "1-2" };
	scoped(script) struct script each = { CPUS,
					      .planned.request.selection.each_cgroup = "b,a" };

	start(&cpus, "rig", "cs,cycles");
	end_span(&cpus);
	assert_rows(&cpus,
		    "CPU1:cs [software]=0 CPU2:cs [software]=0 CPU2:" ATOM "=0 CPU1:" CORE "=0");
	start(&cores, "rig", "cs,cycles");
	end_span(&cores);
	assert_rows(&cores, "S0-D0-C1:cs=0 S0-D0-C1:" CORE "=0 S0-D0-C2:cs=0 S0-D0-C2:" ATOM "=0");

	start(&each, "rig", "cs,cas_count_read,faults");
	put(&each, "cas_count_read", 0, 16384, 1, 1);
	each.cgroup = "b";
	put(&each, "cs", 0, 2, 1, 1);
	each.cgroup = "a";
	put(&each, "faults", 0, 3, 1, 1);
	end_span(&each);
	assert_rows(&each, "b:cs=2 :cas_count_read=1 b:faults=0 a:cs=0 a:faults=3");
}

static void percore_sums_the_threads_of_a_core(void **state)
{
	scoped(script) struct script script = { CPUS, .planned.request.level = TOPO_CPU,
						.planned.request.cpus = "0-1" };

	start(&script, "alderlake", "cpu_core/r1,percore,name=both/,cpu_core/r1,name=each/");
	for (int cpu = 0; cpu < 2; cpu++) {
		put(&script, "both", cpu, 1 + cpu, 1, 1);
		put(&script, "each", cpu, 1 + cpu, 1, 1);
	}
	end_span(&script);
	assert_rows(&script, "S0-D0-C0:both=3 CPU0:each=1 CPU1:each=2");
}

static void absent_cgroups_are_forgotten_after_their_time(void **state)
{
	scoped(script) struct script script = { CPUS,
						.planned.request.selection.each_cgroup = ".*" };

	start(&script, "rig", "cs");
	for (int span = 0; span < 3; span++) {
		script.cgroup = span ? "stays" : "goes";
		put(&script, "cs", 0, 1, 1, 1);
		end_span(&script);
		sums_forget(script.sums, SPAN_NS);
		assert_rows(&script, (const char *[]){ "goes:cs=1", "goes:cs=1 stays:cs=1",
						       "stays:cs=2" }[span]);
	}
}

static void rows_of_any_level_add_up_to_the_machines(void **state)
{
	long double whole = 0;

	for (enum topo_level level = TOPO_MACHINE; level <= TOPO_CPU; level++) {
		scoped(script) struct script script = { CPUS, .planned.request.level = level };
		unsigned int seed = 7;
		long double sum = 0;

		start(&script, "meteorlake", "cycles");
		for (int span = 0; span < 20; span++) {
			vec_for_each(counter, &script.planned.plan->counters)
				cpuset_for_each(cpu, counter->cpus)
					put(&script, counter->label, cpu.nr, rand_r(&seed), 1000,
					    1000 >> span % 4);
			end_span(&script);
		}
		make_report(&script);
		vec_for_each(count, &script.report->counters)
			sum += count->value;
		whole = whole ?: sum;
		assert_true(sum > 0 && sum == whole);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_cpu_is_scaled_before_they_are_added),
		cmocka_unit_test(a_starved_cpu_is_estimated_and_sums_never_fall),
		cmocka_unit_test(only_a_cpu_that_never_had_a_turn_is_a_gap),
		cmocka_unit_test(a_mark_lasts_as_long_as_the_sum_that_it_spoils),
		cmocka_unit_test(the_loss_of_one_task_marks_the_sum_of_all),
		cmocka_unit_test(the_three_statuses_stay_apart),
		cmocka_unit_test(ratios_keep_to_their_core_type_and_its_time),
		cmocka_unit_test(no_ratio_spans_different_pmus_or_windows),
		cmocka_unit_test(members_that_were_read_apart_are_brought_to_one_window),
		cmocka_unit_test(operands_that_were_counted_apart_are_inexact),
		cmocka_unit_test(every_cores_merged_row_has_its_ratio),
		cmocka_unit_test(a_top_down_level_that_does_not_add_up_is_called_out),
		cmocka_unit_test(no_scale_shows_raw_counts_and_true_ratios),
		cmocka_unit_test(a_level_is_replaced_and_not_scaled),
		cmocka_unit_test(repeats_give_means_and_a_total_has_its_own_noise),
		cmocka_unit_test(rows_come_in_perfs_order),
		cmocka_unit_test(percore_sums_the_threads_of_a_core),
		cmocka_unit_test(absent_cgroups_are_forgotten_after_their_time),
		cmocka_unit_test(rows_of_any_level_add_up_to_the_machines),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
