// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/unit/support/encoded.h"
#include "tests/unit/support/fixture.h"

/* An event's name, and its label: summed, for its first PMU, and for that PMU with -A. */
struct labels {
	const char *typed, *name, *summed, *row, *unmerged;
};

static void assert_label(const struct event *event, const struct encoding *enc,
			 const struct machine *machine, bool unmerged, const char *want)
{
	scoped_mem char *got = event_label(event, enc, machine, unmerged);

	assert_string_equal(got, want);
}

/* A label that is NULL is the same as the one before it. */
static void assert_labels(const char *fixture, const struct labels *cases, size_t n, bool user_only)
{
	WITH_CATALOG(fixture);

	for (const struct labels *want = cases; want < cases + n; want++) {
		scoped(events) struct events events = parse_events(catalog, want->typed);
		const struct encoding *enc = events.at->encodings.at;
		const char *name = want->name ?: want->typed, *summed = want->summed ?: name;
		const char *row = want->row ?: summed;

		if (user_only)
			event_restrict_to_user(events.at);
		assert_string_equal(events.at->name, name);
		assert_label(events.at, NULL, machine, false, summed);
		assert_label(events.at, enc, machine, false, row);
		assert_label(events.at, enc, machine, true, want->unmerged ?: row);
	}
}

static void hybrid_rows_keep_their_pmu_and_modifiers(void **state)
{
	static const struct labels cases[] = {
		{ "cs", .unmerged = "cs [software]" },
		{ "cpu-cycles", .row = "cpu_atom/cpu-cycles/" },
		{ "cycles:u", .row = "cpu_atom/cycles:u/" },
		{ "r1a8", .row = "cpu_atom/r1a8/" },
		{ "cpu_core/cycles/u", "cycles:u", "cpu_core/cycles/u" },
		{ "cpu_*/cycles/u", "cycles:u", "cpu_*/cycles/u", "cpu_atom/cycles/u" },
		{ "cpu_core/event=1,name=foo/u", "foo" },
		{ "cpu_core/event=1,name='a,b:c=d'/", "a,b:c=d" },
		{ "cpu_*/event=1,name=foo/", "foo", .row = "cpu_atom/foo/" },
		{ "cycles/name=foo/", "foo", .row = "cpu_atom/foo/" },
		{ "cycles/period=9/", .row = "cpu_atom/cycles,period=9/" },
		{ "{cycles,instructions}:uW", "cycles:u", .row = "cpu_atom/cycles:u/" },
		{ "{cpu_atom/cycles/k}:u", "cycles:ku", "cpu_atom/cycles/ku" },
		{ "L1-dcache-loads:u", .row = "cpu_atom/L1-dcache-loads:u/" },
		{ "sched:sched_switch:k" },
		{ "mem:0x1000/8:w" },
		{ "duration_time" },
		{ "cas_count_read", .unmerged = "cas_count_read [uncore_imc_0]" },
		{ "imc/cas_count_read/", "cas_count_read", "imc/cas_count_read/",
		  .unmerged = "uncore_imc_0/cas_count_read/" },
		{ "imc/r1,name=foo/", "foo", .unmerged = "foo [uncore_imc_0]" },
	};

	assert_labels("rig", cases, ARRAY_SIZE(cases), false);
}

static void plain_rows_are_as_typed(void **state)
{
	static const struct labels cases[] = {
		{ "cycles:u" },
		{ "r1a8", .unmerged = "r1a8 [cpu]" },
		{ "cycles/period=9/" },
		{ "cpu//u" },
		{ "cpu/event=1,umask=2/k", "event=1,umask=2:k", "cpu/event=1,umask=2/k" },
	};

	assert_labels("server", cases, ARRAY_SIZE(cases), false);
}

static void user_mode_only_shows_in_every_name(void **state)
{
	static const struct labels cases[] = {
		{ "task-clock", "task-clock:u", .unmerged = "task-clock:u [software]" },
		{ "cycles:p", "cycles:pu", .row = "cpu_atom/cycles:pu/" },
		{ "cycles:u", .row = "cpu_atom/cycles:u/" },
		{ "cycles:uk", "cycles:u", .row = "cpu_atom/cycles:u/" },
		{ "cpu_atom/cycles/", "cycles:u", "cpu_atom/cycles/u" },
		{ "cpu_atom/cycles,name=foo/", "foo:u" },
	};

	assert_labels("rig", cases, ARRAY_SIZE(cases), true);
}

static void assert_alike(const struct machine *machine, const char *list, bool want)
{
	scoped(catalog) struct catalog *catalog = catalog_new(machine, NULL);
	scoped(events) struct events events = parse_events(catalog, list);

	vec_for_each(event, &events)
		if (event_is_alike(event, machine) != want)
			fail_msg("%s should be %s", event->name, want ? "alike" : "unlike");
}

static void names_are_alike_until_a_term_selects_another_event(void **state)
{
	scoped(fixture) struct machine *machine = fixture_new("rig");

	assert_alike(machine, "cycles,LLC-loads,work,topdown-retiring,work/cmask=2,inv/,cs", true);
	assert_alike(machine, "work/umask=2/,cycles/event=0xc2/,cpu_*/work,offcore_rsp=1/", false);
}

static void intels_raw_codes_are_alike_if_architectural(void **state)
{
	scoped(fixture) struct machine *alder = fixture_new("alderlake");
	scoped(fixture) struct machine *lunar = fixture_new("alderlake", INTEL_MODEL("BD"));
	scoped(fixture) struct machine *arrow = fixture_new("arrowlake-h");

	assert_alike(alder, "r3c,rc0,r13c,r300,r4f2e,r412e,rc4,rc5,r5300c0", true);
	assert_alike(alder, "cpu_*/event=0xc0,cmask=1,inv,edge/", true);
	assert_alike(alder, "r2c2,r1c4,r1a4,r100000000c4,cpu_*/event=0xc2,umask=2/", false);
	assert_alike(lunar, "r2c2,r19c,r2a4", true);
	assert_alike(arrow, "r2c2", false);
}

static void arms_raw_codes_are_alike_if_common(void **state)
{
	scoped(fixture) struct machine *arm = fixture_new("rk3588");
	scoped(fixture) struct machine *apple = fixture_new("apple-m1");

	assert_alike(arm, "r0,r8,r3f,r4004,r8006", true);
	assert_alike(arm, "r40,rc0,r4040,rc0c0", false);
	assert_alike(apple, "r8", false);
}

static void any_raw_code_is_alike_on_one_design(void **state)
{
	scoped(fixture) struct machine *hybrid = fixture_new("alderlake");
	scoped(fixture) struct machine *big_only =
		fixture_new("alderlake", SYS_PMU "cpu_atom/cpus:");
	scoped(fixture) struct machine *twins =
		fixture_new("neoverse-v1", SYS_PMU "armv8_pmuv3_0/cpus:0-1",
			    SYS_PMU "armv8_pmuv3_1/cpus:2-3", SYS_PMU "armv8_pmuv3_1/type:30");

	assert_alike(hybrid, "cpu_core/r2c2/,4:0x2c2,imc/event=0x22/", true);
	assert_alike(big_only, "r2c2", true);
	assert_alike(twins, "rc0", true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hybrid_rows_keep_their_pmu_and_modifiers),
		cmocka_unit_test(plain_rows_are_as_typed),
		cmocka_unit_test(user_mode_only_shows_in_every_name),
		cmocka_unit_test(names_are_alike_until_a_term_selects_another_event),
		cmocka_unit_test(intels_raw_codes_are_alike_if_architectural),
		cmocka_unit_test(arms_raw_codes_are_alike_if_common),
		cmocka_unit_test(any_raw_code_is_alike_on_one_design),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
