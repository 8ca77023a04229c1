// SPDX-License-Identifier: BSD-2-Clause
/* Each family's top-down formulas, on counts whose shares are worked out by hand. */
#include <setjmp.h>
#include <stdarg.h>

#include "tests/unit/support/formulas.h"

#include <cmocka.h>

#define MODEL(hex) \
	"sys/devices/system/cpu/modalias:cpu:type:x86,ven0000fam0006mod00" hex ":feature:"
#define MIDR(hex) "sys/devices/system/cpu/cpu{0-3}/regs/identification/midr_el1:0x00000000" hex

static void assert_share(const struct trial *trial, const char *pmu, const struct made_up *counts,
			 const char *node, double percent)
{
	scoped_mem char *name = str_fmt("tma_%s", node);
	const struct formula *formula = trial_find(trial, name, pmu);

	assert_about(value_of(formula, counts), percent);
	assert_string_equal(formula->unit, "%");
	assert_false(formula->holds_for_totals);
}

static void assert_level1(const struct trial *trial, const char *pmu, const struct made_up *counts,
			  double retiring, double speculation, double front, double back)
{
	assert_share(trial, pmu, counts, "retiring", retiring);
	assert_share(trial, pmu, counts, "bad_speculation", speculation);
	assert_share(trial, pmu, counts, "frontend_bound", front);
	assert_share(trial, pmu, counts, "backend_bound", back);
}

/* The four add up to 1000, less than the slots counter, as 8-bit fractions may. */
static const struct made_up cove[] = {
	{ "topdown-retiring", 400 },
	{ "topdown-bad-spec", 100 },
	{ "topdown-fe-bound", 200 },
	{ "topdown-be-bound", 300 },
	{ "topdown-heavy-ops", 120 },
	{ "topdown-br-mispredict", 80 },
	{ "topdown-fetch-lat", 150 },
	{ "topdown-mem-bound", 180 },
	{ "slots", 1010 },
	{ "cpu_core/event=0xad,umask=0x10/", 10.1 },
	{},
};

static void golden_cove_moves_dropped_uops_to_bad_speculation(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("alderlake"), NULL);

	trial_select(trial, "TopdownL1,TopdownL2");
	assert_level1(trial, "cpu_core", cove, 40, 11, 19, 30);
	assert_share(trial, "cpu_core", cove, "heavy_operations", 12);
	assert_share(trial, "cpu_core", cove, "light_operations", 28);
	assert_share(trial, "cpu_core", cove, "branch_mispredicts", 8);
	assert_share(trial, "cpu_core", cove, "machine_clears", 3);
	assert_share(trial, "cpu_core", cove, "fetch_latency", 14);
	assert_share(trial, "cpu_core", cove, "fetch_bandwidth", 5);
	assert_share(trial, "cpu_core", cove, "memory_bound", 18);
	assert_share(trial, "cpu_core", cove, "core_bound", 12);
}

static void sunny_cove_also_moves_flushes_to_the_back_end(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("server", MODEL("6A")), NULL);

	trial_select(trial, "TopdownL1");
	assert_level1(trial, "cpu",
		      COUNTS({ "topdown-", 250 }, { "slots", 1000 },
			     { "event=0x0d,umask=0x10", 10 },
			     { "event=0x0d,umask=0x01,cmask=1,edge=1", 6 }),
		      25, 23, 24, 28);
}

static void lion_cove_and_unknown_big_cores_need_no_correction(void **state)
{
	scoped(trial) struct trial *lion = trial_new(fixture_new("arrowlake-h"), NULL);
	scoped(trial) struct trial *future = trial_new(fixture_new("rig", MODEL("EE")), NULL);

	trial_select(lion, "TopdownL1,TopdownL2");
	assert_level1(lion, "cpu_core", cove, 40, 10, 20, 30);
	assert_share(lion, "cpu_core", cove, "fetch_latency", 15);

	trial_select(future, "TopdownL1");
	assert_level1(future, "cpu_core", cove, 40, 10, 20, 30);
}

static void a_remainder_is_never_negative(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("arrowlake-h"), NULL);

	trial_select(trial, "tma_core_bound");
	assert_share(trial, "cpu_core", COUNTS({ "topdown-mem-bound", 254 }, { "topdown-", 250 }),
		     "core_bound", 0);
}

static void small_cores_divide_by_their_own_width(void **state)
{
	const struct made_up *counts =
		COUNTS({ "cycles", 240 }, { "topdown-retiring", 180 }, { "topdown-bad-spec", 60 },
		       { "topdown-fe-bound", 300 }, { "topdown-be-bound", 660 },
		       { "cpu_lowpower/event=0x72/", 360 });
	scoped(trial) struct trial *alder = trial_new(fixture_new("alderlake"), NULL);
	scoped(trial) struct trial *arrow = trial_new(fixture_new("arrowlake-h"), NULL);

	trial_select(alder, "TopdownL1");
	assert_level1(alder, "cpu_atom", counts, 15, 5, 25, 55);
	trial_select(arrow, "TopdownL1");
	assert_level1(arrow, "cpu_atom", counts, 9.375, 3.125, 15.625, 34.375);
	assert_level1(arrow, "cpu_lowpower", counts, 25, 6000.0 / 1440, 30000.0 / 1440,
		      66000.0 / 1440);

	/* However few counters are free, each share can be grouped with cycles. */
	vec_for_each(formula, &alder->formulas)
		if (str_equal((*formula)->pmu->name, "cpu_atom"))
			assert_int_equal((*formula)->operands.n, 2);
}

static void level_2_of_a_small_core_takes_intels_event_list(void **state)
{
	struct machine *listed = fixture_new("rig");
	const struct made_up *counts =
		COUNTS({ "cycles", 200 }, { "topdown-be-bound", 550 }, { "MISPREDICT", 40 },
		       { "MACHINE_CLEARS", 10 }, { "LATENCY", 150 }, { "BANDWIDTH", 100 },
		       { "ALLOC", 50 });

	fixture_write(
		listed, "perfmon/mapfile.csv",
		"Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\n"
		"GenuineIntel-6-97,V1,/small.json,hybridcore,0x20,0x000001,Atom\n");
#define EVENT(name, code, umask)                                                                 \
	"{\"EventName\": \"TOPDOWN_" name "\", \"EventCode\": \"" code "\", \"UMask\": \"" umask \
	"\"}"
	/* clang-format off */
	fixture_write(listed, "perfmon/small.json", "{\"Events\": ["
		      EVENT("BAD_SPECULATION.MISPREDICT", "0x73", "0x04") ","
		      EVENT("BAD_SPECULATION.MACHINE_CLEARS", "0x73", "0x03") ","
		      EVENT("FE_BOUND.FRONTEND_LATENCY", "0x71", "0x72") ","
		      EVENT("FE_BOUND.FRONTEND_BANDWIDTH", "0x71", "0x8d") ","
		      EVENT("BE_BOUND.ALLOC_RESTRICTIONS", "0x74", "0x01") "]}");
	/* clang-format on */

	scoped(trial) struct trial *with = trial_new(listed, NULL);
	scoped(trial) struct trial *without = trial_new(fixture_new("rig"), NULL);

	trial_select(with, "TopdownL2");
	assert_share(with, "cpu_atom", counts, "branch_mispredicts", 4);
	assert_share(with, "cpu_atom", counts, "machine_clears", 1);
	assert_share(with, "cpu_atom", counts, "fetch_latency", 15);
	assert_share(with, "cpu_atom", counts, "fetch_bandwidth", 10);
	assert_share(with, "cpu_atom", counts, "core_bound", 5);
	assert_share(with, "cpu_atom", counts, "resource_bound", 50);

	trial_select(without, "TopdownL2");
	assert_non_null(strstr(trial_find(without, "tma_core_bound", "cpu_atom")->why_not,
			       "hstat-get-events"));
	assert_string_equal(trial_find(without, "tma_memory_bound", "cpu_atom")->why_not,
			    "no formula for Gracemont");
	assert_null(trial_find(without, "tma_resource_bound", "cpu_atom"));
}

/* 2400 slots on either design. */
static void assert_zen(const char *machine, double cycles, const char *empty, const char *restarts)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new(machine), NULL);
	const struct made_up *counts = COUNTS(
		{ empty, cycles / 8 }, { "cycles", cycles }, { "event=0x1a0,umask=0x01,name", 480 },
		{ "event=0x1a0,umask=0x1e", 720 }, { "event=0x1a0,umask=0x60", 120 },
		{ "event=0xc1,", 840 }, { "event=0xaa,umask=0x07", 1080 }, { "event=0x1c2,", 120 },
		{ "event=0xc3,", 30 }, { restarts, 10 }, { "event=0xd6,umask=0xa2", 60 },
		{ "event=0xd6,umask=0x02", 90 });

	trial_select(trial, "PipelineL1,PipelineL2");
	assert_level1(trial, "cpu", counts, 35, 10, 20, 30);
	assert_share(trial, "cpu", counts, "smt_contention", 5);
	assert_share(trial, "cpu", counts, "heavy_operations", 5);
	assert_share(trial, "cpu", counts, "light_operations", 30);
	assert_share(trial, "cpu", counts, "branch_mispredicts", 7.5);
	assert_share(trial, "cpu", counts, "machine_clears", 2.5);
	assert_share(trial, "cpu", counts, "fetch_latency", 12.5);
	assert_share(trial, "cpu", counts, "fetch_bandwidth", 7.5);
	assert_share(trial, "cpu", counts, "memory_bound", 20);
	assert_share(trial, "cpu", counts, "core_bound", 10);

	/* Six counters, of which the NMI watchdog may hold one. */
	vec_for_each(formula, &trial->formulas)
		assert_in_range((*formula)->operands.n, 2, 5);
}

static void zen_4_and_5(void **state)
{
	assert_zen("zen4", 400, "event=0x1a0,umask=0x01,cmask=6", "event=0x96,");
	assert_zen("zen5", 300, "event=0x1a0,umask=0x01,cmask=8", "event=0x9f,umask=0x01");
}

/* 8 slots in each of 1000 cycles: 30% and 20% stalled, and of the rest a fifth is thrown away. */
static void assert_arm(const char *midr, double retiring, double speculation, double front,
		       double back)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("neoverse-v1", midr), NULL);

	trial_select(trial, "TopdownL1");
	assert_int_equal(trial->formulas.n, 4);
	assert_level1(trial, trial->machine->cores.at[0]->name,
		      COUNTS({ "cycles", 1000 }, { "stall_slot", 4000 },
			     { "stall_slot_frontend", 2400 }, { "stall_slot_backend", 1600 },
			     { "op_spec", 5000 }, { "op_retired", 4000 }, { "br_mis_pred", 10 },
			     { "armv8_pmuv3_0/event=0x8162,name=stall_frontend_flush/", 70 }),
		      retiring, speculation, front, back);
}

static void arm_cores_with_slot_events(void **state)
{
	assert_arm(MIDR("410fd470"), 40, 10, 30, 20);	  /* Cortex-A710 */
	assert_arm(MIDR("411fd401"), 40, 14, 26, 20);	  /* V1 */
	assert_arm(MIDR("410fd4f0"), 40, 14, 29, 17);	  /* V2 */
	assert_arm(MIDR("410fd493"), 40, 14, 29, 17);	  /* N2 r0p3 */
	assert_arm(MIDR("410fd490"), 50, 16.5, 16.5, 17); /* N2 r0p0 */
	assert_arm(MIDR("410fd8e0"), 40, 17, 23, 20);	  /* N3 */
	assert_arm(MIDR("410fd840"), 40, 17, 23, 20);	  /* V3 */
}

static void assert_new_intel(const char *model, double cycles)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("alderlake", model), NULL);

	trial_select(trial, "TopdownL1");
	assert_level1(trial, "cpu_core", cove, 40, 10, 20, 30);
	assert_level1(trial, "cpu_atom",
		      COUNTS({ "cycles", cycles }, { "topdown-retiring", 1200 },
			     { "topdown-bad-spec", 400 }, { "topdown-fe-bound", 2000 },
			     { "topdown-be-bound", 4400 }),
		      15, 5, 25, 55);
}

/* Where the width is not known, the cycles must play no part. */
static void recent_chips_have_level_1(void **state)
{
	scoped(trial) struct trial *zen6 = trial_new(
		fixture_new("zen5", SYS_CPU "modalias:cpu:type:x86,ven0002fam001Amod0088:"), NULL);

	assert_new_intel(MODEL("CC"), 1000);
	assert_new_intel(MODEL("FE"), 1);
	assert_new_intel(SYS_CPU "modalias:cpu:type:x86,ven0000fam0012mod0001:", 1);
	trial_select(zen6, "TopdownL1");
	assert_share(zen6, "cpu",
		     COUNTS({ "cycles", 1000 }, { "cpu/event=0xc1,name=ex_ret_ops/", 2000 }),
		     "retiring", 25);
}

static void arm_cores_without_them_say_so(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rk3588"), NULL);

	trial_select(trial, "TopdownL1");
	assert_int_equal(trial->formulas.n, 2 * 4);
	vec_for_each(formula, &trial->formulas)
		assert_non_null(strstr((*formula)->why_not, "slot events"));
}

static void a_level_that_no_core_type_has_is_an_error(void **state)
{
	scoped(trial) struct trial *rig = trial_new(fixture_new("rig"), NULL);
	scoped(trial) struct trial *arm = trial_new(fixture_new("neoverse-v1"), NULL);
	scoped(trial) struct trial *vm = trial_new(fixture_new("vm"), NULL);

	assert_fails_with(metrics_select(rig->metrics, "TopdownL3", &rig->formulas),
			  "hstat-get-events");
	assert_fails_with(metrics_select(arm->metrics, "TopdownL2", &arm->formulas),
			  "no formula for Neoverse V1");
	assert_fails_with(metrics_select(vm->metrics, "TopdownL1", &vm->formulas), "no core PMU");
}

static void each_node_knows_its_place_in_the_tree(void **state)
{
	scoped(trial) struct trial *trial = trial_new(fixture_new("rig"), NULL);

	trial_select(trial, "tma_backend_bound_group");
	assert_int_equal(trial->formulas.n, 2 * 2);
	trial_select(trial, "topdownl1,TOPDOWNL2");
	assert_int_equal(trial->formulas.n, 2 * (4 + 8));
	vec_for_each(at, &trial->formulas) {
		const struct formula *formula = *at;

		assert_int_equal(formula->topdown_level, formula->parent ? 2 : 1);
		if (formula->parent)
			assert_int_equal(trial_find(trial, formula->parent, formula->pmu->name)
						 ->topdown_level,
					 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(golden_cove_moves_dropped_uops_to_bad_speculation),
		cmocka_unit_test(sunny_cove_also_moves_flushes_to_the_back_end),
		cmocka_unit_test(lion_cove_and_unknown_big_cores_need_no_correction),
		cmocka_unit_test(a_remainder_is_never_negative),
		cmocka_unit_test(small_cores_divide_by_their_own_width),
		cmocka_unit_test(level_2_of_a_small_core_takes_intels_event_list),
		cmocka_unit_test(zen_4_and_5),
		cmocka_unit_test(arm_cores_with_slot_events),
		cmocka_unit_test(recent_chips_have_level_1),
		cmocka_unit_test(arm_cores_without_them_say_so),
		cmocka_unit_test(a_level_that_no_core_type_has_is_an_error),
		cmocka_unit_test(each_node_knows_its_place_in_the_tree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
