// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "pmu/machine/core_choice.h"
#include "tests/unit/support/encoded.h"
#include "tests/unit/support/fixture.h"

static void assert_types(const struct machine *machine, const char *want)
{
	scoped(strings) struct strings types = {};
	scoped_mem char *got = NULL;

	vec_for_each(type, &machine->types) {
		scoped_mem char *cpus = cpuset_format((*type)->cpus);

		assert_int_equal((*type)->id, type - machine->types.at);
		strings_addf(&types, "%s=%s", (*type)->name, cpus);
	}
	got = strings_join(&types, " ");
	assert_string_equal(got, want);
}

static void assert_cpus(const struct machine *machine, const char *list, const char *want)
{
	scoped(cpuset) struct cpuset *cpus = NULL;
	scoped_mem char *got = NULL;

	assert_no_error(machine_parse_cpus(machine, list, &cpus));
	got = cpuset_format(cpus);
	assert_string_equal(got, want);
}

static void set_online(struct machine *machine, const char *cpus)
{
	fixture_write(machine, SYS_CPU "online", cpus);
	assert_no_error(machine_refresh(machine));
}

static void a_name_of_a_pmu_keeps_all_of_its_cpus(void **state)
{
	scoped(fixture) struct machine *machine = fixture_new("types/meteorlake-185h");

	assert_cpus(machine, "little", "12-21");
	assert_cpus(machine, "atom", "12-21");
	assert_cpus(machine, "Crestmont", "12-21");
	assert_cpus(machine, "e", "12-19");
	assert_cpus(machine, "p,LP-e", "0-11,20-21");
	assert_cpus(machine, "redwood cove,13", "0-11,13");
}

static void types_of_one_pmu_have_names_and_sizes(void **state)
{
	scoped(fixture) struct machine *amd = fixture_new("types/ryzen-hx370");
	scoped(fixture) struct machine *arm = fixture_new("types/snapdragon-8g2");
	scoped(fixture) struct machine *quest = fixture_new("types/quest3");
	struct cpuset *cpus;

	assert_cpus(amd, "zen5", "0-3,12-15");
	assert_cpus(amd, "big", "0-3,12-15");
	assert_cpus(amd, "Zen 5c", "4-11,16-23");
	assert_cpus(amd, "little", "4-11,16-23");
	assert_cpus(amd, "cpu", "0-23");
	assert_cpus(arm, "a510", "0-2");
	assert_cpus(arm, "big,cortex-a710", "5-7");
	assert_cpus(quest, "a78c", "0-5");
	assert_cpus(quest, "a78c-2", "0-1");
	assert_error_has(machine_parse_cpus(amd, "p", &cpus), ENOENT, "one of cpu, Zen5, Zen5c");
}

static void a_pmu_over_several_designs_has_none(void **state)
{
	scoped(fixture) struct machine *mixed = fixture_new("types/snapdragon-8g2");
	scoped(fixture) struct machine *quest = fixture_new("types/quest3");

	assert_null(machine_core_model(mixed, mixed->cores.at[0]).design);
	assert_string_equal(machine_core_model(quest, quest->cores.at[0]).name, "Cortex-A78C");
}

static void unknown_chips_get_their_core_types(void **state)
{
	scoped(fixture) struct machine *intel =
		fixture_new("types/meteorlake-185h", INTEL_MODEL("FE"));
	scoped(fixture) struct machine *amd = fixture_new(
		"types/ryzen-hx370", SYS_CPU "modalias:cpu:type:x86,ven0002fam001Cmod0001:");
	scoped(fixture) struct machine *arm =
		fixture_new("types/snapdragon-8cx3",
			    SYS_CPU "cpu{4-7}/regs/identification/midr_el1:0x410feee0");

	assert_types(intel, "P=0-11 E=12-19 LP-E=20-21");
	assert_types(amd, "Zen=0-3,12-15 Zenc=4-11,16-23");
	assert_types(arm, "part-eee=4-7 A78C=0-3");
}

static void only_a_wide_step_between_neighbours_splits_a_design(void **state)
{
	scoped(fixture) struct machine *ladder = fixture_new(
		"types/quest3", SYS_CPU "cpu0/cpu_capacity:740", SYS_CPU "cpu2/cpu_capacity:940");
	scoped(fixture) struct machine *by_frequency = fixture_new(
		"types/snapdragon-x-elite", SYS_CPU "cpu{0-3}/cpufreq/cpuinfo_max_freq:3740000");

	assert_types(ladder, "A78C=0-5");
	assert_types(by_frequency, "Oryon-1=4-11 Oryon-2=0-3");
}

static void small_cores_that_all_lack_level_3_are_one_type(void **state)
{
	scoped(fixture) struct machine *machine =
		fixture_new("types/meteorlake-185h", SYS_CPU "cpu{12-19}/cache/index3/level:");

	assert_types(machine, "P=0-11 E=12-21");
}

static void a_cpu_that_cannot_be_asked_is_not_guessed(void **state)
{
	scoped(fixture) struct machine *machine =
		fixture_new("types/ryzen-hx370", SYS_CPU "cpu{12-23}/cpuid/0x80000026:");

	assert_types(machine, "Zen5=0-3 Zen5c=4-11 unknown=12-23");
}

static void cpus_that_return_join_their_type_or_bring_one(void **state)
{
	scoped(fixture) struct machine *amd =
		fixture_new("types/ryzen-hx370", SYS_CPU "online:0-1");
	scoped(fixture) struct machine *arm = fixture_new("types/gb10", SYS_CPU "online:0-4");

	assert_types(amd, "Zen5=0-1");
	set_online(amd, "1-5");
	assert_types(amd, "Zen5=0-3 Zen5c=4-5");
	assert_cpus(amd, "zen5", "1-3");
	set_online(arm, "0-19");
	assert_cpus(arm, "big", "5-9,15-19");
	assert_int_equal(arm->types.n, 2);
}

static void the_user_has_the_last_word(void **state)
{
	scoped(fixture) struct machine *laptop = fixture_new("types/meteorlake-185h");
	scoped(fixture) struct machine *server = fixture_new("types/ryzen-5950x");

	assert_no_error(machine_override_types(laptop, " favoured = 1-4 ; e=20-21;"));
	assert_types(laptop, "favoured=1-4 P=0,5-11 e=12-21");
	assert_cpus(laptop, "big", "0-11");
	assert_no_error(machine_override_types(server, "vcache=0-7,16-23;plain=8-15,24-31"));
	assert_types(server, "vcache=0-7,16-23 plain=8-15,24-31");
	assert_cpus(server, "little", "8-15,24-31");
}

static void bad_overrides_are_refused(void **state)
{
	static const char *const cases[][2] = {
		{ "a=0-3;b=3-4", "CPU 3 is in both a and b" },
		{ "a=0,22", "no CPU 22" },
		{ "a=11-12", "both cpu_core and cpu_atom" },
		{ "a=0;A=1", "given twice" },
		{ "a=", "has no CPUs" },
		{ "a=2-1", "a: " },
		{ "0-3", "not NAME=CPUS" },
		{ "4x=0", "cannot name" },
		{ "a,b=0", "cannot name" },
		{ "all=0", "all core types" },
		{ "cpu_core=0", "name of a PMU" },
		{ "P=12", "another PMU" },
		{ ";", "empty" },
	};
	scoped(fixture) struct machine *files = fixture_new("types/meteorlake-185h");

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped(machine) struct machine *machine = NULL;

		assert_no_error(machine_new(files->sysfs, &machine));
		assert_error_has(machine_override_types(machine, cases[i][0]), EINVAL, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_of_a_pmu_keeps_all_of_its_cpus),
		cmocka_unit_test(types_of_one_pmu_have_names_and_sizes),
		cmocka_unit_test(a_pmu_over_several_designs_has_none),
		cmocka_unit_test(unknown_chips_get_their_core_types),
		cmocka_unit_test(only_a_wide_step_between_neighbours_splits_a_design),
		cmocka_unit_test(small_cores_that_all_lack_level_3_are_one_type),
		cmocka_unit_test(a_cpu_that_cannot_be_asked_is_not_guessed),
		cmocka_unit_test(cpus_that_return_join_their_type_or_bring_one),
		cmocka_unit_test(the_user_has_the_last_word),
		cmocka_unit_test(bad_overrides_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
