// SPDX-License-Identifier: BSD-2-Clause
/* perf's ratios, the built-in metrics, and choosing among them. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include "pmu/metric/definition.h"
#include "tests/unit/support/formulas.h"

#include <cmocka.h>

static const struct ratio {
	const char *event, *divisor, *name, *unit;
	enum metric_style style;
	double value; /* of 300 and 1200 */
} ratios[] = {
	{ "task-clock", NULL, "cpus_utilized", "CPUs utilized", STYLE_UTILIZATION, 0.15 },
	{ "cpu-clock", NULL, "cpus_utilized", "CPUs utilized", STYLE_UTILIZATION, 0.15 },
	{ "cycles", NULL, "ghz", "GHz", STYLE_THREE_PLACES, 600e-9 },
	{ "instructions", "cycles", "ipc", "insn per cycle", STYLE_TWO_PLACES, 0.25 },
	{ "stalled-cycles-frontend", "cycles", "frontend_cycles_idle", "% frontend cycles idle",
	  STYLE_PERCENT, 25 },
	{ "stalled-cycles-backend", "cycles", "backend_cycles_idle", "% backend cycles idle",
	  STYLE_PERCENT, 25 },
	{ "branch-misses", "branches", "branch_miss_rate", "% of all branches", STYLE_MISS_RATE,
	  25 },
	{ "cache-misses", "cache-references", "cache_miss_rate", "% of all cache refs",
	  STYLE_MISS_RATE, 25 },
	{ "L1-dcache-load-misses", "L1-dcache-loads", "l1d_miss_rate",
	  "% of all L1-dcache accesses", STYLE_MISS_RATE, 25 },
	{ "L1-icache-load-misses", "L1-icache-loads", "l1i_miss_rate",
	  "% of all L1-icache accesses", STYLE_MISS_RATE, 25 },
	{ "LLC-load-misses", "LLC-loads", "llc_miss_rate", "% of all LL-cache accesses",
	  STYLE_MISS_RATE, 25 },
	{ "dTLB-load-misses", "dTLB-loads", "dtlb_miss_rate", "% of all dTLB cache accesses",
	  STYLE_MISS_RATE, 25 },
	{ "iTLB-load-misses", "iTLB-loads", "itlb_miss_rate", "% of all iTLB cache accesses",
	  STYLE_MISS_RATE, 25 },
};

/* The plan finds a ratio's operands by the name that the catalog gives an event. */
static void assert_generic(struct trial *trial, const char *name)
{
	struct event event = {};

	assert_succeeds(catalog_resolve(trial->catalog, name, NULL, &event));
	assert_string_equal(event.encodings.at[0].generic, name);
	event_deinit(&event);
}

static void ratios_are_perfs(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	for (const struct ratio *want = ratios; want < ratios + ARRAY_SIZE(ratios); want++) {
		const struct formula *formula;

		trial->formulas.n = 0;
		metrics_ratios(trial->metrics, want->event, &trial->formulas);
		formula = trial->formulas.at[0];
		assert_string_equal(formula->name, want->name);
		assert_string_equal(formula->unit, want->unit);
		assert_int_equal(formula->style, want->style);
		assert_string_equal(formula->operands.at[0], want->event);
		assert_true(formula->holds_for_totals);
		assert_about(
			value_of(formula, COUNTS({ want->event, 300 }, { want->divisor, 1200 })),
			want->value);
		vec_for_each(operand, &formula->operands)
			assert_generic(trial, *operand);
	}
}

static void stalls_per_instruction_take_the_larger_stall_or_the_only_one(void **state)
{
	const struct made_up *counts =
		COUNTS({ "instructions", 100 }, { "frontend", 20 }, { "backend", 50 });
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);
	const double want[] = { 0.5, 0.2, 0.5 };

	metrics_ratios(trial->metrics, "instructions", &trial->formulas);
	assert_int_equal(trial->formulas.n, 1 + ARRAY_SIZE(want));
	for (size_t i = 0; i < ARRAY_SIZE(want); i++) {
		assert_string_equal(trial->formulas.at[i + 1]->operands.at[0], "instructions");
		assert_about(value_of(trial->formulas.at[i + 1], counts), want[i]);
	}
}

static void other_events_get_a_rate_and_tool_events_nothing(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	metrics_ratios(trial->metrics, "duration_time", &trial->formulas);
	assert_int_equal(trial->formulas.n, 0);
	metrics_ratios(trial->metrics, "page-faults", &trial->formulas);
	metrics_ratios(trial->metrics, NULL, &trial->formulas);
	assert_int_equal(trial->formulas.n, 2);
	vec_for_each(formula, &trial->formulas) {
		assert_int_equal((*formula)->style, STYLE_RATE);
		assert_true((*formula)->holds_for_totals);
		assert_about(value_of(*formula, COUNTS({ "", 300 })), 300 / TRIAL_ON_CPU_S);
	}
}

static void no_value_comes_from_a_zero_divisor_or_a_missing_count(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);
	const struct formula *ipc;

	trial_select(trial, "ipc");
	ipc = trial_find(trial, "ipc", "cpu_atom");
	assert_about(value_of(ipc, COUNTS({ "instructions", 5 }, { "cycles", 0 })), NAN);
	assert_about(value_of(ipc, COUNTS({ "instructions", NAN }, { "cycles", 5 })), NAN);
	assert_about(value_of(ipc, COUNTS({ "instructions", 0 }, { "cycles", 5 })), 0);
}

static void a_core_metric_has_a_formula_for_each_core_type_once(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("arrowlake-h"), NULL);

	trial_select(trial, "IPC, ipc,branch_mpki");
	trial_select(trial, "Ipc");
	assert_int_equal(trial->formulas.n, 2 * 3);
	assert_true(trial_find(trial, "ipc", "cpu_lowpower")->holds_for_totals);
	assert_about(value_of(trial_find(trial, "branch_mpki", "cpu_core"),
			      COUNTS({ "branch-misses", 6 }, { "instructions", 4000 })),
		     1.5);
}

static void package_metrics_have_one_formula(void **state)
{
	const struct made_up *counts = COUNTS({ "power/energy-pkg/", 30 }, { "instructions", 6e9 },
					      { "uncore_imc/cas_count_read/", 4000 },
					      { "uncore_imc/cas_count_write/", 1000 });
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	trial_select(trial, "Memory,Energy");
	assert_int_equal(trial->formulas.n, 5);
	assert_about(value_of(trial_find(trial, "memory_bandwidth", NULL), counts), 2500);
	assert_about(value_of(trial_find(trial, "memory_bandwidth_read", NULL), counts), 2000);
	assert_about(value_of(trial_find(trial, "memory_bandwidth_write", NULL), counts), 500);
	assert_about(value_of(trial_find(trial, "power", NULL), counts), 15);
	assert_about(value_of(trial_find(trial, "energy_per_instruction", NULL), counts), 5);
}

static void bandwidth_uses_the_memory_controller_that_the_machine_has(void **state)
{
#define UMC "sys/bus/event_source/devices/amd_umc_0/"
	scoped(trial) struct trial *client = trial_new(fixture_new("alderlake"), NULL);
	scoped(trial) struct trial *amd = trial_new(
		fixture_new("zen4", UMC "type:40", UMC "cpumask:0", UMC "format/event:config:0-7",
			    UMC "format/rdwrmask:config:8-9"),
		NULL);

	trial_select(client, "memory_bandwidth");
	assert_about(value_of(client->formulas.at[0], COUNTS({ "free_running/data_read", 6 },
							     { "free_running/data_write", 2 })),
		     4);
	/* 16384 transfers of 64 bytes are one MiB. */
	trial_select(amd, "memory_bandwidth");
	assert_about(value_of(amd->formulas.at[0],
			      COUNTS({ "rdwrmask=1", 6 * 16384 }, { "rdwrmask=2", 2 * 16384 })),
		     4);
}

static void a_machine_without_the_events_says_why_once(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rk3588"), NULL);

	trial_select(trial, "power,memory_bandwidth");
	assert_int_equal(trial->formulas.n, 2);
	assert_string_equal(trial_find(trial, "power", NULL)->why_not,
			    "this machine has no event power/energy-pkg/");
	assert_non_null(
		strstr(trial_find(trial, "memory_bandwidth", NULL)->why_not, "memory controller"));
}

static void bad_names_are_errors(void **state)
{
	static const char *const cases[][2] = {
		{ "branch_mis_rate", "did you mean branch_miss_rate?" },
		{ "TopdonwL1", "did you mean TopdownL1?" },
		{ "zzzzzzzz", "hstat --list" },
		{ "_slots", "no metric or group is named '_slots'" },
		{ "ipc,,cpi", "empty name" },
		{ "", "empty name" },
	};
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_fails_with(metrics_select(trial->metrics, cases[i][0], &trial->formulas),
				  cases[i][1]);
}

static void the_list_has_what_the_machine_can_give(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);
	scoped(listing) struct listing level2 = {}, power = {};

	assert_succeeds(metrics_list(trial->metrics, "topdownl2", &level2));
	assert_int_equal(level2.n, 8);
	vec_for_each(entry, &level2) {
		assert_int_equal(entry->pmus.n, 1);
		assert_string_equal(entry->pmus.at[0], "cpu_core");
	}
	assert_succeeds(metrics_list(trial->metrics, "POW*", &power));
	assert_int_equal(power.n, 1);
	assert_string_equal(power.at[0].unit, "W");
	assert_string_equal(power.at[0].pmus.at[0], "power");
}

static void every_built_in_text_parses_and_every_metric_is_described(void **state)
{
	const struct definition *const tables[] = { general_definitions, topdown_definitions };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct definition *def = tables[i]; def->name; def++) {
			scoped(expr) struct expr expr = {};

			assert_succeeds(expr_parse(def->text, DIALECT_HSTAT, &expr));
			assert_true(*def->name == '_' || (def->description && def->unit));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ratios_are_perfs),
		cmocka_unit_test(stalls_per_instruction_take_the_larger_stall_or_the_only_one),
		cmocka_unit_test(other_events_get_a_rate_and_tool_events_nothing),
		cmocka_unit_test(no_value_comes_from_a_zero_divisor_or_a_missing_count),
		cmocka_unit_test(a_core_metric_has_a_formula_for_each_core_type_once),
		cmocka_unit_test(package_metrics_have_one_formula),
		cmocka_unit_test(bandwidth_uses_the_memory_controller_that_the_machine_has),
		cmocka_unit_test(a_machine_without_the_events_says_why_once),
		cmocka_unit_test(bad_names_are_errors),
		cmocka_unit_test(the_list_has_what_the_machine_can_give),
		cmocka_unit_test(every_built_in_text_parses_and_every_metric_is_described),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
