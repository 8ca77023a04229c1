// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/unit/support/encoded.h"
#include "tests/unit/support/fixture.h"

#define CYCLES "cpu_atom=0:800000000 cpu_core=0:400000000"

static void a_generic_event_names_its_pmu_only_on_a_hybrid_machine(void **state)
{
	static const char *const machines[][2] = {
		{ "rig", "cpu_atom=0:800000001 cpu_core=0:400000001" },
		{ "arrowlake-h",
		  "cpu_atom=0:a00000001 cpu_core=0:400000001 cpu_lowpower=0:b00000001" },
		{ "server", "cpu=0:1" },
		{ "vm", "none=0:1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		WITH_CATALOG(machines[i][0]);

		assert_encodes(catalog, "instructions", machines[i][1]);
	}
}

static void arm_keeps_its_own_codes_for_older_kernels(void **state)
{
	WITH_CATALOG("rk3588");
	scoped(events) struct events events =
		parse_events(catalog, "branches,L1-dcache-load-misses,ref-cycles,cpu_cycles");
	const struct encoding *branches = &events.at[0].encodings.at[1];

	assert_true(branches->has_fallback);
	assert_int_equal(branches->fallback.type, 9);
	assert_int_equal(branches->fallback.config, 0x21);
	assert_int_equal(events.at[1].encodings.at->fallback.config, 0x03);
	assert_false(events.at[2].encodings.at->has_fallback);
	assert_string_equal(events.at[3].encodings.at->generic, "cycles");
}

static void cache_events_take_every_spelling(void **state)
{
	WITH_CATALOG("server");

	assert_encodes(catalog, "L1-dcache,l1d-miss,LLC-misses-store,L2-speculative-load-Reference",
		       "cpu=3:0, cpu=3:10000, cpu=3:10102, cpu=3:202");
	assert_encodes(catalog, "branch-loads,btb-miss,branch-misses,branches",
		       "cpu=3:5, cpu=3:10005, cpu=0:5, cpu=0:4");
	assert_refused(catalog, "L1-icache-stores", ENOENT, "unknown event");
	assert_refused(catalog, "iTLB-prefetches", ENOENT, "unknown event");
	assert_refused(catalog, "LLC-loads-", ENOENT, "did you mean 'LLC-loads'");
}

static void events_have_their_kind_and_unit(void **state)
{
	WITH_CATALOG("alderlake");
	scoped(events) struct events events = parse_events(
		catalog,
		"task-clock,user_time,off-cpu-blocked,energy-pkg,cpu_thermal_margin,software/config=0/,faults");
	const struct encoding *energy = events.at[3].encodings.at;

	assert_int_equal(events.at[0].kind, EVENT_SOFTWARE);
	assert_string_equal(events.at[0].encodings.at->unit, "msec");
	assert_true(events.at[0].encodings.at->scale == 1e-6);
	assert_int_equal(events.at[1].kind, EVENT_TOOL);
	assert_int_equal(events.at[1].encodings.at->code.config, TOOL_USER);
	assert_int_equal(events.at[2].kind, EVENT_OFF_CPU);
	assert_int_equal(events.at[2].encodings.n, 2);
	assert_int_equal(events.at[2].encodings.at->code.config, OFF_CPU_BLOCKED);
	assert_string_equal(energy->unit, "Joules");
	assert_true(energy->scale == 0x1p-32);
	assert_false(energy->snapshot);
	assert_true(events.at[4].encodings.at->snapshot);
	assert_string_equal(events.at[5].encodings.at->generic, "cpu-clock");
	assert_string_equal(events.at[6].encodings.at->generic, "page-faults");
	assert_refused(catalog, "energy-pkg.scale", ENOENT, "unknown event");
}

static void a_machine_without_a_pmu_takes_hardware_names(void **state)
{
	WITH_CATALOG("vm");

	assert_encodes(catalog, "r1a8,LLC-loads,off-cpu,4:60",
		       "none=4:1a8, none=3:2, software=1:0, none=4:3c");
	assert_refused(catalog, "cpu/event=0x3c/", ENOENT, "no core PMU");
}

static void named_and_raw_events_go_to_every_core_type(void **state)
{
	WITH_CATALOG("rig");

	assert_encodes(catalog, "topdown-retiring", "cpu_atom=8:c2 cpu_core=4:8000");
	assert_encodes(catalog, "slots", "cpu_atom=- cpu_core=4:400");
	assert_encodes(catalog, "r1a8", "cpu_atom=8:1a8 cpu_core=4:1a8");
	assert_encodes(catalog, "cpu_atom/r0x1a8/,8:0x10,0:0",
		       "cpu_atom=8:1a8, cpu_atom=8:10, " CYCLES);
	assert_refused(catalog, "cpu_atom/slots/", ENOENT, "it is an event of cpu_core");
	assert_refused(catalog, "r10000000000000000", ENOENT, "unknown event");
	assert_refused(catalog, "77:1", ENOENT, "no PMU has the type 77");
}

static void a_cores_event_is_not_mixed_with_a_shared_units(void **state)
{
	WITH_CATALOG("rk3588");

	assert_encodes(catalog, "bus_access", "armv8_cortex_a55=8:19 armv8_cortex_a76=9:19");
	assert_encodes(catalog, "arm_dsu/bus_access/,arm_dsu_0/cycles/",
		       "arm_dsu_0=10:19, arm_dsu_0=10:11");
}

static void topdown_roles_follow_the_code(void **state)
{
	WITH_CATALOG("rig");
	scoped(events) struct events events =
		parse_events(catalog, "r400,topdown-mem-bound,r8000,r8001");
	static const enum slots_role on_big[] = { SLOTS_LEADER, SLOTS_MEMBER, SLOTS_MEMBER,
						  SLOTS_UNRELATED };

	for (size_t i = 0; i < ARRAY_SIZE(on_big); i++) {
		assert_int_equal(events.at[i].encodings.at[0].slots, SLOTS_UNRELATED);
		assert_int_equal(events.at[i].encodings.at[1].slots, on_big[i]);
	}
}

static void terms_go_where_the_format_says(void **state)
{
	WITH_CATALOG("zen4", SYS_PMU "cpu/events/read:event=0x11",
		     SYS_PMU "cpu/events/open:event=1,cmask=?");

	assert_encodes(catalog, "cpu/event=0x1a0, umask=1,edge,cmask=6/", "cpu=4:1060401a0");
	assert_encodes(catalog, "cpu/umask=1,config=0x3c,config1=5,config2=6/", "cpu=4:13c:5:6");
	assert_encodes(catalog, "cpu/cache-misses,umask=2/,cycles/inv/", "cpu=4:264, cpu=4:800076");
	assert_encodes(catalog, "cpu/event=read/,read,cycles/period=9,metric-id=x,percore/",
		       "cpu=4:11, cpu=4:11, cpu=0:0");
	assert_encodes(catalog, "open/cmask=2/", "cpu=4:2000001");
	assert_refused(catalog, "open", EINVAL, "write EVENT/cmask=N/");
	assert_refused(catalog, "cpu/event=0x1000/", ERANGE, "the most on cpu is 0xfff");
	assert_refused(catalog, "cpu/event=-1/", EINVAL, "not a 64-bit number");
	assert_refused(catalog, "cpu/foo=1/", ENOENT, "cpu has no term 'foo' | it has cmask, edge");
	assert_refused(catalog, "cpu/event=1,event=2/", EINVAL, "given twice");
	assert_refused(catalog, "cpu/cycles,branches/", EINVAL, "only one can be the event");
	assert_refused(catalog, "cycles/call-graph=fp/", EINVAL, "for sampling");
	assert_refused(catalog, "LLC-loads/inv/", ENOENT, "no term can be added");
	assert_refused(catalog, "cs/inv/", EINVAL, "no term 'inv'");
	assert_refused(catalog, "tool/config=9/", ENOENT, "no codes");
}

static void damaged_pmu_files_are_named(void **state)
{
	WITH_CATALOG("server", SYS_PMU "cpu/format/edge:config:64",
		     SYS_PMU "cpu/events/empty:", SYS_PMU "power/events/energy-pkg.scale:2,3e-10");

	assert_refused(catalog, "cpu/edge/", EINVAL, "cpu/format/edge");
	assert_refused(catalog, "empty", EINVAL, "cpu/events/empty");
	assert_refused(catalog, "energy-pkg", EINVAL, ".scale is not a positive number");
}

static void pmu_names_match_as_in_perf(void **state)
{
	WITH_CATALOG("alderlake", SYS_PMU "uncore_imc_10/type:30",
		     SYS_PMU "uncore_imc_10/cpumask:0");

	assert_encodes(catalog, "imc/r1/",
		       "uncore_imc_0=18:1 uncore_imc_1=19:1 uncore_imc_10=30:1");
	assert_encodes(catalog, "imc_1/r1/", "uncore_imc_1=19:1");
	assert_encodes(catalog, "uncore_*running/data_read/",
		       "uncore_imc_free_running_0=20:20ff uncore_imc_free_running_1=21:20ff");
	assert_encodes(catalog, "cpu_*/frontend=1/", "cpu_atom=- cpu_core=4:0:1");
	assert_refused(catalog, "uncore_im/r1/", ENOENT, "no PMU or event 'uncore_im'");
	assert_refused(catalog, "cpu/cycles/", ENOENT, "its core PMUs are cpu_atom, cpu_core");
	assert_refused(catalog, "core/cycles/", ENOENT, "no PMU or event 'core'");
}

static void tracepoints_take_globs(void **state)
{
	WITH_CATALOG("rig");
	scoped(events) struct events events = parse_events(catalog, "*:*wakeup*:k,cs");

	assert_encodes(catalog, "sched:sched_switch,SYSCALLS:sys_enter_*",
		       "tracepoint=2:13c, tracepoint=2:2d0, tracepoint=2:2ce");
	assert_string_equal(events.at[1].name, "sched:sched_wakeup_new:k");
	assert_int_equal(events.at[1].kind, EVENT_TRACEPOINT);
	assert_int_equal(events.at[1].item, 0);
	assert_int_equal(events.at[2].item, 1);
	assert_refused(catalog, "sched:enable", ENOENT, "unknown event");
	assert_refused(catalog, "sched:sched_swich", ENOENT, "did you mean 'sched:sched_switch'");
	assert_refused(catalog, "sched:*/name=x/", EINVAL, "cannot share one name");
}

static void without_tracefs_a_tracepoint_says_why(void **state)
{
	WITH_CATALOG("rig");

	fixture_write(machine, "sys/kernel/tracing", NULL);
	assert_refused(catalog, "sched:sched_switch", ENOENT, "mount -t tracefs");
	assert_refused(catalog, "cycles:z", EINVAL, "unknown modifier");
}

static void breakpoints_have_an_address_a_length_and_an_access(void **state)
{
	WITH_CATALOG("rig");
	scoped(events) struct events events =
		parse_events(catalog, "mem:16,mem:16:w:u,mem:16/2:r/name=x/");

	assert_encodes(catalog, "mem:0x1000,mem:0x1000/8:w,cs",
		       "breakpoint=5:0:1000:4, breakpoint=5:0:1000:8, software=1:3");
	assert_int_equal(events.at[0].kind, EVENT_BREAKPOINT);
	assert_int_equal(events.at[0].encodings.at->code.bp_type, 3);
	assert_int_equal(events.at[1].encodings.at->code.bp_type, 2);
	assert_true(events.at[1].mods.user);
	assert_string_equal(events.at[2].name, "x");
	assert_refused(catalog, "mem:main", EINVAL, "not an address");
	assert_refused(catalog, "mem:16:ww", EINVAL, "not a kind of access");
	assert_refused(catalog, "mem:16/0", EINVAL, "not a length");
}

static void lists_are_taken_as_people_type_them(void **state)
{
	WITH_CATALOG("rig");

	assert_encodes(catalog, " CYCLES , Cs,,\n", CYCLES ", software=1:3");
	assert_encodes(catalog, "{ cycles:U, }, CPU_ATOM/EVENT=0X3C,/", CYCLES ", cpu_atom=8:3c");
	assert_encodes(catalog, "cpu_atom/cycles:u/", "cpu_atom=0:800000000");
	assert_refused(catalog, " , ", EINVAL, "the event list is empty");
	assert_refused(catalog, "cs cycles instructions", ENOENT, "separate events with commas");
	assert_refused(catalog, "{cs,{cs}}", EINVAL, "cannot be nested");
	assert_refused(catalog, "{cs", EINVAL, "never closed");
	assert_refused(catalog, "cs}", EINVAL, "closes no group");
	assert_refused(catalog, "{}", EINVAL, "empty");
	assert_refused(catalog, "{cs}u", EINVAL, "may follow '}'");
	assert_refused(catalog, "cs:u{cs}", EINVAL, "a comma is missing");
	assert_refused(catalog, "cpu_atom/cycles,cs", EINVAL, "never closed");
	assert_refused(catalog, "cpu_atom/cycles/:u", EINVAL, "without a colon");
}

static void groups_and_items_are_numbered_across_lists(void **state)
{
	WITH_CATALOG("rig");
	scoped(events) struct events events = parse_events(catalog, "a{cs,cs},cs");
	static const size_t groups[] = { 1, 1, 0, 2, 3 };

	assert_no_error(catalog_parse(catalog, "{cs},{cs}", SYNTAX_PERF, &events));
	assert_int_equal(events.n, ARRAY_SIZE(groups));
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		assert_int_equal(events.at[i].item, i);
		assert_int_equal(events.at[i].group, groups[i]);
	}
}

static void a_groups_modifiers_add_to_its_members(void **state)
{
	WITH_CATALOG("rig");
	scoped(events) struct events events =
		parse_events(catalog, "{cycles:kp,cs}:upW,cs:hGHIPSDeb");
	const struct modifiers want[] = {
		{ .user = true, .kernel = true, .weak = true, .precise = 2 },
		{ .user = true, .weak = true, .precise = 1 },
		{ false, false, true, true, true, true, true, true, false, true, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(want); i++)
		assert_memory_equal(&events.at[i].mods, &want[i], sizeof(*want));
	assert_refused(catalog, "cycles:uu", EINVAL, "'u' is repeated");
	assert_refused(catalog, "{cycles:pp}:pp", EINVAL, "ppp");
	assert_refused(catalog, "cycles:R", EINVAL, "needs sampling");
	assert_refused(catalog, "work:u:k", EINVAL, "one colon");
	assert_refused(catalog, "cycles:u:", EINVAL, "one colon");
	assert_refused(catalog, "cpu_atom/cycles/z", EINVAL, "unknown modifier");
}

static void sizes_past_the_limits_are_refused(void **state)
{
	WITH_CATALOG("vm");
	scoped_mem char *name = str_fmt("%05000d", 0), *full = NULL;
	scoped(strings) struct strings many = {};
	scoped(events) struct events events = {};

	assert_refused(catalog, name, ENAMETOOLONG, "5000 bytes, and the limit is 1024");
	while (many.n < EVENT_LIMIT)
		strings_addf(&many, "cs");
	full = strings_join(&many, ",");
	events = parse_events(catalog, full);
	assert_error_has(catalog_parse(catalog, "cs", SYNTAX_PERF, &events), E2BIG,
			 "limit is 4096");
}

static void a_metrics_operand_is_resolved_for_one_core_type(void **state)
{
	WITH_CATALOG("rig");
	const struct pmu *small = machine_pmu(machine, "cpu_atom");
	struct event event;

	assert_no_error(catalog_resolve(catalog, "cpu/event=0x71/", small, &event));
	assert_int_equal(event.encodings.n, 1);
	assert_ptr_equal(event.encodings.at->pmu, small);
	event_deinit(&event);
	assert_no_error(catalog_resolve(catalog, "cas_count_read", small, &event));
	assert_int_equal(event.encodings.n, 2);
	event_deinit(&event);
	assert_error_has(catalog_resolve(catalog, "slots", small, &event), ENOENT,
			 "cpu_atom has no");
	assert_error_has(catalog_resolve(catalog, "cs,cs", small, &event), EINVAL, "more than one");
}

static void every_listed_name_can_be_typed(void **state)
{
	static const char *const machines[] = { "alderlake", "rk3588", "apple-m1", "server", "vm" };

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		WITH_CATALOG(machines[i]);
		scoped(listing) struct listing listing = {};

		assert_no_error(catalog_list(catalog, NULL, &listing));
		assert_true(listing.n > 60);
		vec_for_each(listed, &listing) {
			scoped(events) struct events events = parse_events(catalog, listed->name);
			scoped(strings) struct strings pmus = {};

			vec_for_each(enc, &events.at->encodings)
				if (enc->pmu && !enc->missing)
					strings_addf(&pmus, "%s", enc->pmu->name);
			vec_for_each(pmu, &listed->pmus)
				assert_true(strings_has(&pmus, *pmu));
		}
	}
}

static void a_listing_follows_its_glob_and_names_the_pmus(void **state)
{
	WITH_CATALOG("rig");
	scoped(listing) struct listing listing = {};

	assert_no_error(catalog_list(catalog, "SLOT?", &listing));
	assert_no_error(catalog_list(catalog, "cs", &listing));
	assert_no_error(catalog_list(catalog, "uncore_imc_?/*read/", &listing));
	assert_no_error(catalog_list(catalog, "stalled*backend", &listing));
	assert_int_equal(listing.n, 4);
	assert_int_equal(listing.at[0].pmus.n, 1);
	assert_string_equal(listing.at[0].pmus.at[0], "cpu_core");
	assert_string_equal(listing.at[1].name, "context-switches");
	assert_string_equal(listing.at[2].unit, "MiB");
	assert_int_equal(listing.at[2].pmus.n, 2);
	assert_int_equal(listing.at[3].pmus.n, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_generic_event_names_its_pmu_only_on_a_hybrid_machine),
		cmocka_unit_test(arm_keeps_its_own_codes_for_older_kernels),
		cmocka_unit_test(cache_events_take_every_spelling),
		cmocka_unit_test(events_have_their_kind_and_unit),
		cmocka_unit_test(a_machine_without_a_pmu_takes_hardware_names),
		cmocka_unit_test(named_and_raw_events_go_to_every_core_type),
		cmocka_unit_test(a_cores_event_is_not_mixed_with_a_shared_units),
		cmocka_unit_test(topdown_roles_follow_the_code),
		cmocka_unit_test(terms_go_where_the_format_says),
		cmocka_unit_test(damaged_pmu_files_are_named),
		cmocka_unit_test(pmu_names_match_as_in_perf),
		cmocka_unit_test(tracepoints_take_globs),
		cmocka_unit_test(without_tracefs_a_tracepoint_says_why),
		cmocka_unit_test(breakpoints_have_an_address_a_length_and_an_access),
		cmocka_unit_test(lists_are_taken_as_people_type_them),
		cmocka_unit_test(groups_and_items_are_numbered_across_lists),
		cmocka_unit_test(a_groups_modifiers_add_to_its_members),
		cmocka_unit_test(sizes_past_the_limits_are_refused),
		cmocka_unit_test(a_metrics_operand_is_resolved_for_one_core_type),
		cmocka_unit_test(every_listed_name_can_be_typed),
		cmocka_unit_test(a_listing_follows_its_glob_and_names_the_pmus),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
