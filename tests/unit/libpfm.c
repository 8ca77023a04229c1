// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/unit/support/encoded.h"
#include "tests/unit/support/fixture.h"

/* The real library. The codes are those of Intel's and AMD's manuals. */

static void both_spellings_give_the_cores_code(void **state)
{
	WITH_CATALOG("server");

	assert_string_equal(catalog_pfm_table(catalog, machine->cores.at[0]), "spr");
	assert_encodes(catalog,
		       "MEM_LOAD_RETIRED:L3_MISS,mem_load_retired.l3_miss,spr::INST_RETIRED:ANY_P",
		       "cpu=4:20d1, cpu=4:20d1, cpu=4:c0");
	assert_encodes(catalog, "ocr.demand_data_rd.any_response", "cpu=4:12a:10001");
	assert_encodes(catalog, "cpu/mem_load_retired.l3_miss,cmask=1/", "cpu=4:10020d1");
	assert_pfm_encodes(catalog, "{UOPS_ISSUED:ANY:c=1:i,cycles}", "cpu=4:18001ae, cpu=0:0");
}

static void the_type_is_the_pmus_own(void **state)
{
	WITH_CATALOG("zen4", SYS_PMU "cpu/type:27");

	assert_encodes(catalog, "RETIRED_OPS", "cpu=27:c1");
}

static void fixed_counters_get_codes_that_the_kernel_knows(void **state)
{
	WITH_CATALOG("server");

	assert_encodes(catalog, "inst_retired.any,cpu_clk_unhalted.thread,cpu_clk_unhalted.ref_tsc",
		       "cpu=4:c0, cpu=4:3c, cpu=4:300");
}

static void a_wrong_code_is_corrected_in_every_spelling(void **state)
{
	WITH_CATALOG("server");

	assert_encodes(catalog, "topdown.backend_bound_slots,TOPDOWN:BAD_SPEC_SLOTS:u",
		       "cpu=4:2a4, cpu=4:4a4");
	assert_encodes(catalog, "topdown.backend_bound_slots/cmask=2/,topdown.slots",
		       "cpu=4:20002a4, cpu=4:400");
	assert_pfm_encodes(catalog, "spr::TOPDOWN:BACKEND_BOUND_SLOTS:c=2", "cpu=4:20002a4");
}

static void a_wrong_code_that_cannot_be_corrected_is_refused(void **state)
{
	WITH_CATALOG("server");
	scoped(fixture) struct machine *old = fixture_new("server", INTEL_MODEL("1C"));
	scoped(catalog) struct catalog *atom = catalog_new(old, NULL);
	scoped(listing) struct listing listing = {};

	assert_refused(catalog, "ARITH:IDIV_ACTIVE:c=2", EOPNOTSUPP, "in this combination");
	assert_refused(atom, "bogus_br", EOPNOTSUPP, "disagree on the code of BOGUS_BR");
	assert_no_error(catalog_list(atom, "bogus_br", &listing));
	assert_int_equal(listing.n, 0);
}

static void load_latency_is_refused(void **state)
{
	WITH_CATALOG("server");

	assert_refused(catalog, "MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=4", EOPNOTSUPP, "PEBS");
}

static void a_last_letter_goes_to_the_syntax_that_it_belongs_to(void **state)
{
	WITH_CATALOG("server");
	scoped(events) struct events events =
		parse_events(catalog, "UOPS_ISSUED:ANY:u:c=1,uops_issued.any:I,UOPS_ISSUED:ANY:k");

	assert_encodes(catalog, "UOPS_ISSUED:ANY:c=1:e,uops_issued.any:e",
		       "cpu=4:10401ae, cpu=4:1ae");
	assert_pfm_encodes(catalog, "uops_issued.any:c=1:I", "cpu=4:18001ae");
	assert_true(events.at[0].mods.user && !events.at[0].mods.kernel);
	assert_true(events.at[1].mods.non_idle);
	assert_int_equal(events.at[1].encodings.at->code.config, 0x1ae);
	assert_true(events.at[2].mods.kernel && !events.at[2].mods.user);
}

static void the_librarys_generic_names_go_to_every_core_type(void **state)
{
	WITH_CATALOG("rig");

	assert_pfm_encodes(catalog, "PERF_COUNT_HW_INSTRUCTIONS,perf::PERF_COUNT_SW_PAGE_FAULTS",
			   "cpu_atom=0:800000001 cpu_core=0:400000001, software=1:2");
}

static void another_cores_table_is_never_used(void **state)
{
	WITH_CATALOG("alderlake");

	assert_refused(catalog, "spr::INST_RETIRED:ANY_P", ENOENT, "no core of this machine uses");
}

static void mistakes_are_explained(void **state)
{
	WITH_CATALOG("server");

	assert_refused(catalog, "MEM_LOAD_RETIRED", ENOENT, "missing unit mask");
	assert_refused(catalog, "MEM_LOAD_RETIRED:L3_MIS", ENOENT,
		       "did you mean 'mem_load_retired.l3_miss'");
	assert_refused(catalog, "skl::INST_RETIRED", ENOENT,
		       "the tables for its cores are spr (cpu)");
}

static void the_environment_is_left_as_it_was(void **state)
{
	WITH_CATALOG("server");

	assert_int_equal(unsetenv("LIBPFM_ENCODE_INACTIVE"), 0);
	assert_encodes(catalog, "INST_RETIRED:ANY_P", "cpu=4:c0");
	assert_null(getenv("LIBPFM_ENCODE_INACTIVE"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_spellings_give_the_cores_code),
		cmocka_unit_test(the_type_is_the_pmus_own),
		cmocka_unit_test(fixed_counters_get_codes_that_the_kernel_knows),
		cmocka_unit_test(a_wrong_code_is_corrected_in_every_spelling),
		cmocka_unit_test(a_wrong_code_that_cannot_be_corrected_is_refused),
		cmocka_unit_test(load_latency_is_refused),
		cmocka_unit_test(a_last_letter_goes_to_the_syntax_that_it_belongs_to),
		cmocka_unit_test(the_librarys_generic_names_go_to_every_core_type),
		cmocka_unit_test(another_cores_table_is_never_used),
		cmocka_unit_test(mistakes_are_explained),
		cmocka_unit_test(the_environment_is_left_as_it_was),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
