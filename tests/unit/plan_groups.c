// SPDX-License-Identifier: BSD-2-Clause
/* Which counters share a group, and which ratios come of them. */
#include <setjmp.h>
#include <stdarg.h>

#include "tests/unit/support/fixture.h"
#include "tests/unit/support/planned.h"

#include <cmocka.h>

static const struct grouping_case {
	const char *machine, *events, *metrics;
	int general, pinned;
	const char *groups;
} groupings[] = {
	/* Ratios. */
	{ "rig", "cycles,cs,instructions", NULL, 3, 0,
	  "cpu_atom{instructions cycles} cpu_core{instructions cycles}" },
	{ "server", "branches,cycles,branch-misses,instructions", NULL, 3, 0,
	  "cpu{branch-misses branches} cpu{instructions cycles}" },
	{ "server", "cycles:u,instructions,cycles:k", NULL, 3, 0, "" },
	{ "server", "cycles:D,instructions", NULL, 3, 0, "" },
	{ "server", "cycles:b,instructions", NULL, 3, 0, "" },
	{ "server", "branches,branch-misses", NULL, 1, 0, "" },
	{ "server", "branches,branch-misses", NULL, 2, 1, "" },
	{ "server", "branches,branch-misses", NULL, 3, 1, "cpu{branch-misses branches}" },
	/* Braces. */
	{ "rig", "{cycles,L1-dcache-load-misses,cs,branches}", NULL, 3, 0,
	  "cpu_atom{cycles branches} cpu_core{cycles L1-dcache-load-misses branches}" },
	{ "server", "{cycles,branches},instructions", NULL, 3, 0, "cpu{cycles branches}" },
	{ "server", "{r1,r2}:D", NULL, 3, 0, "cpu{r1 r2}" },
	{ "server", "{r1,r2,r3}", NULL, 2, 0,
	  "r3 opens alone but cannot join its group on CPU 0, which does not fit the PMU's counters: "
	  "Invalid argument" },
	{ "server", "{r1,r2,r3}:W", NULL, 2, 0, "" },
	{ "server", "{r1,r2,r3}:W", NULL, 3, 0, "cpu{r1 r2 r3}" },
	{ "server", "{r1,r2,r3}:W", NULL, 3, 1, "" },
	/* Top-down events need their leader. */
	{ "rig", "topdown-retiring,topdown-fe-bound", NULL, 3, 0,
	  "cpu_core{~slots topdown-retiring topdown-fe-bound}" },
	{ "rig", "cpu_core/topdown-retiring/,cpu_core/slots/", NULL, 3, 0,
	  "cpu_core{slots topdown-retiring}" },
	{ "server", "{topdown-retiring,cycles,slots}", NULL, 3, 0,
	  "cpu{slots topdown-retiring cycles}" },
	/* Metrics share what fits, and twin what does not. */
	{ "server", "{cycles,branches}", "ipc", 3, 0,
	  "cpu{cycles branches} cpu{instructions ~cycles}" },
	{ "server", "{cycles,instructions}", "ipc", 3, 0, "cpu{cycles instructions}" },
};

static void counters_are_grouped_as_they_must_be(void **state)
{
	for (const struct grouping_case *want = groupings; want < groupings + ARRAY_SIZE(groupings);
	     want++) {
		scoped(planned) struct planned planned = { .model.general = want->general,
							   .model.pinned = want->pinned,
							   .request.target = &target_cpus };
		scoped_mem char *groups = NULL;

		if (want->metrics)
			vec_push(&planned.request.metrics, want->metrics);
		planned_make(&planned, fixture_new(want->machine), want->events);
		groups = planned_groups(&planned);
		assert_string_equal(groups, want->groups);
	}
}

static void a_split_is_marked_and_names_the_watchdog(void **state)
{
	scoped(planned) struct planned planned = { .model.general = 2, .model.pinned = 1 };

	planned_make(&planned, fixture_new("server"), "branches,branch-misses");
	assert_int_equal(planned.plan->metrics.n, 1);
	assert_int_equal(planned.plan->metrics.at[0].grouping, GROUPING_SPLIT);
	assert_non_null(strstr(planned.plan->notices.at[0].text, "NMI watchdog"));
}

static void every_top_down_metric_has_one_group_even_on_few_counters(void **state)
{
	scoped(planned) struct planned planned = { .model.general = 3, .request.topdown_level = 1 };
	size_t bound = 0;

	planned_make(&planned, fixture_new("rig"), NULL);
	vec_for_each(metric, &planned.plan->metrics) {
		const struct counter *counters = planned.plan->counters.at;

		assert_null(metric->why_not);
		vec_for_each(operand, &metric->operands) {
			assert_ptr_equal(counters[*operand].pmu, metric->pmu);
			assert_int_equal(counters[*operand].group,
					 counters[metric->operands.at[0]].group);
		}
		bound++;
	}
	assert_int_equal(bound, 2 * 4);
}

static void a_metric_takes_its_operands_from_one_scope(void **state)
{
	static const struct {
		const struct target *target;
		const char *cpus;
		enum topo_level level;
		bool has_value;
	} cases[] = {
		{ &target_cpus, NULL, TOPO_MACHINE, true },
		{ &target_cpus, NULL, TOPO_SOCKET, true },
		{ &target_cpus, NULL, TOPO_CPU, false },
		{ &target_cpus, "0-2", TOPO_MACHINE, false },
		{ &target_command, NULL, TOPO_MACHINE, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped(planned) struct planned planned = { .request = { .target = cases[i].target,
									.cpus = cases[i].cpus,
									.level = cases[i].level } };

		vec_push(&planned.request.metrics, "energy_per_instruction");
		planned_make(&planned, fixture_new("rig"), NULL);
		assert_int_equal(!planned.plan->metrics.at[0].why_not, cases[i].has_value);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counters_are_grouped_as_they_must_be),
		cmocka_unit_test(a_split_is_marked_and_names_the_watchdog),
		cmocka_unit_test(every_top_down_metric_has_one_group_even_on_few_counters),
		cmocka_unit_test(a_metric_takes_its_operands_from_one_scope),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
