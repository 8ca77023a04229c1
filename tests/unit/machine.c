// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/unit/support/encoded.h"
#include "tests/unit/support/fixture.h"

static void assert_cores(const struct machine *machine, const char *want)
{
	scoped(strings) struct strings cores = {};
	scoped_mem char *got = NULL;

	vec_for_each(core, &machine->cores) {
		scoped_mem char *cpus = cpuset_format((*core)->cpus);

		strings_addf(&cores, "%s %s %s", (*core)->name, cpus,
			     machine_core_model(machine, *core).name ?: "?");
	}
	got = strings_join(&cores, "; ");
	assert_string_equal(got, want);
}

static void assert_core_type(const struct machine *machine, const char *name, const char *want)
{
	const struct pmu *core = NULL;

	assert_no_error(machine_core_type(machine, name, &core));
	assert_string_equal(core->name, want);
}

static void each_machine_has_its_core_types(void **state)
{
	static const char *const machines[][2] = {
		{ "alderlake", "cpu_atom 16-23 Gracemont; cpu_core 0-15 Golden Cove" },
		{ "meteorlake", "cpu_atom 12-21 Crestmont; cpu_core 0-11 Redwood Cove" },
		{ "arrowlake-h",
		  "cpu_atom 6-13 Skymont; cpu_core 0-5 Lion Cove; cpu_lowpower 14-15 Crestmont" },
		{ "rk3588", "armv8_cortex_a55 0-3 Cortex-A55; armv8_cortex_a76 4-7 Cortex-A76" },
		{ "apple-m1",
		  "apple_firestorm_pmu 4-7 Firestorm; apple_icestorm_pmu 0-3 Icestorm" },
		{ "neoverse-v1", "armv8_pmuv3_0 0-3 Neoverse V1" },
		{ "server", "cpu 0-15 Golden Cove" },
		{ "zen4", "cpu 0-7 Zen 4" },
		{ "zen5", "cpu 0-7 Zen 5" },
		{ "vm", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		scoped(fixture) struct machine *machine = fixture_new(machines[i][0]);

		assert_cores(machine, machines[i][1]);
	}
}

static void a_cpumask_makes_a_pmu_uncore(void **state)
{
	scoped(fixture) struct machine *machine = fixture_new("server");
	scoped_mem char *cpus = cpuset_format(machine_pmu(machine, "power")->cpus);

	assert_int_equal(machine_pmu(machine, "power")->kind, PMU_UNCORE);
	assert_string_equal(cpus, "0,4");
	assert_int_equal(machine_pmu(machine, "software")->kind, PMU_OTHER);
	assert_true(cpuset_equal(machine_pmu(machine, "tool")->cpus, machine->online));
}

static void offline_cpus_leave_their_pmu_and_come_back(void **state)
{
	scoped(fixture) struct machine *machine = fixture_new("rk3588", SYS_CPU "online:0,2");
	const struct pmu *big = machine_pmu(machine, "armv8_cortex_a76");

	assert_cores(machine, "armv8_cortex_a55 0,2 Cortex-A55; armv8_cortex_a76  Cortex-A76");
	assert_null(machine_core_of(machine, (struct cpu){ 5 }));
	fixture_write(machine, SYS_CPU "online", "0,2,5\n");
	assert_no_error(machine_refresh(machine));
	assert_ptr_equal(machine_core_of(machine, (struct cpu){ 5 }), big);
}

static void a_core_pmu_without_cpus_stays(void **state)
{
	scoped(fixture) struct machine *machine =
		fixture_new("alderlake", SYS_PMU "cpu_atom/cpus:");

	assert_cores(machine, "cpu_atom  Gracemont; cpu_core 0-15 Golden Cove");
}

static void one_pmu_over_a_hybrid_chip_has_no_design(void **state)
{
	scoped(fixture) struct machine *old_kernel = fixture_new("server", INTEL_MODEL("C5"));
	scoped(fixture) struct machine *small_only = fixture_new("server", INTEL_MODEL("BE"));

	assert_cores(old_kernel, "cpu 0-15 ?");
	assert_cores(small_only, "cpu 0-15 Gracemont");
}

static void big_and_little_work_on_every_vendor(void **state)
{
	static const char *const machines[][3] = {
		{ "alderlake", "cpu_core", "cpu_atom" },
		{ "arrowlake-h", "cpu_core", "cpu_lowpower" },
		{ "rk3588", "armv8_cortex_a76", "armv8_cortex_a55" },
		{ "apple-m1", "apple_firestorm_pmu", "apple_icestorm_pmu" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		/* Without the scheduler's ratings, the design has to decide. */
		scoped(fixture) struct machine *machine =
			fixture_new(machines[i][0], SYS_CPU "cpu{0-7}/cpu_capacity:1024");

		assert_core_type(machine, "big", machines[i][1]);
		assert_core_type(machine, "little", machines[i][2]);
	}
}

static void capacity_ranks_unknown_cores(void **state)
{
	scoped(fixture) struct machine *machine =
		fixture_new("vm", SYS_PMU "{x,y}/type:8", SYS_PMU "x/cpus:0", SYS_PMU "y/cpus:1",
			    SYS_CPU "cpu0/cpu_capacity:1024", SYS_CPU "cpu1/cpu_capacity:300");

	assert_core_type(machine, "big", "x");
	assert_core_type(machine, "little", "y");
}

static void a_core_type_may_be_a_word_of_its_pmu(void **state)
{
	scoped(fixture) struct machine *intel = fixture_new("rig"), *arm = fixture_new("rk3588");
	scoped(fixture) struct machine *plain = fixture_new("server");
	const struct pmu *core;

	assert_core_type(intel, "atom", "cpu_atom");
	assert_core_type(intel, "CPU_CORE", "cpu_core");
	assert_core_type(arm, "a76", "armv8_cortex_a76");
	assert_error_has(machine_core_type(arm, "cortex", &core), ENOENT,
			 "one of armv8_cortex_a55");
	assert_error_has(machine_core_type(intel, "power", &core), ENOENT, "no core type 'power'");
	assert_error_has(machine_core_type(plain, "little", &core), ENOENT, "its only one is cpu");
}

static void assert_place(const struct machine *machine, int cpu, enum topo_level level,
			 int cache_level, struct topo_id want)
{
	struct topo_id got = machine_topo_id(machine, (struct cpu){ cpu }, level, cache_level);

	assert_memory_equal(&got, &want, sizeof(got));
}

static void places_follow_the_topology(void **state)
{
	scoped(fixture) struct machine *server = fixture_new("server");
	scoped(fixture) struct machine *laptop = fixture_new("meteorlake");

	assert_place(server, 14, TOPO_MACHINE, 0, (struct topo_id){});
	assert_place(server, 14, TOPO_NODE, 0, (struct topo_id){ .id = 1 });
	assert_place(server, 14, TOPO_SOCKET, 0, (struct topo_id){ .socket = 1 });
	assert_place(server, 14, TOPO_CORE, 0, (struct topo_id){ .socket = 1, .id = 2 });
	assert_place(server, 14, TOPO_CACHE, 0, (struct topo_id){ 1, 0, 3, 4 });
	assert_place(server, 14, TOPO_CACHE, 2, (struct topo_id){ 1, 0, 2, 6 });
	assert_place(server, 14, TOPO_CPU, 0, (struct topo_id){ .id = 14 });
	assert_place(laptop, 18, TOPO_CLUSTER, 0, (struct topo_id){ .id = 16 });
	assert_place(laptop, 21, TOPO_CACHE, 0, (struct topo_id){ 0, 0, 2, 20 });
	assert_place(laptop, 21, TOPO_CACHE, 3, (struct topo_id){ 0, 0, 3, -1 });
}

static void cores_of_different_clusters_never_share_a_place(void **state)
{
	scoped(fixture) struct machine *machine = fixture_new("rk3588");

	cpuset_for_each(cpu, machine->online)
		assert_place(machine, cpu.nr, TOPO_CORE, 0, (struct topo_id){ .id = cpu.nr });
}

static void assert_stand_ins(const struct machine *machine, const char *pmu, const char *list,
			     const char *want)
{
	scoped(cpuset) struct cpuset *cpus = NULL, *stand_ins = NULL;
	scoped_mem char *got = NULL;

	assert_no_error(cpuset_parse(list, &cpus));
	stand_ins = machine_stand_ins(machine, machine_pmu(machine, pmu), cpus);
	got = cpuset_format(stand_ins);
	assert_string_equal(got, want);
}

static void a_stand_in_counts_for_its_core_cluster_or_package(void **state)
{
	scoped(fixture) struct machine *laptop = fixture_new("meteorlake", "<parts/cstate");
	scoped(fixture) struct machine *server = fixture_new("server");

	assert_stand_ins(laptop, "cstate_core", "4", "4");
	assert_stand_ins(laptop, "cstate_core", "5,13", "4,13");
	assert_stand_ins(laptop, "cstate_module", "5,13-14,21", "4,12,20");
	assert_stand_ins(laptop, "cstate_pkg", "21", "0");
	assert_stand_ins(laptop, "cstate_core", "0-21", "0,2,4,6,8,10,12-21");
	assert_stand_ins(laptop, "cstate_core", "", "");
	assert_stand_ins(server, "power", "8-11", "0");
	assert_stand_ins(server, "power", "13", "4");
	assert_stand_ins(server, "power", "3,15", "0,4");
}

static void a_stand_in_counts_for_its_cache_or_die(void **state)
{
	scoped(fixture) struct machine *amd = fixture_new(
		"zen5", SYS_PMU "amd_l3/cpumask:0,2",
		SYS_CPU "cpu{0,1,4,5}/cache/index3/shared_cpu_list:0-1,4-5",
		SYS_CPU "cpu{2,3,6,7}/cache/index3/shared_cpu_list:2-3,6-7", "<parts/power-core");
	scoped(fixture) struct machine *dies =
		fixture_new("rig", SYS_PMU "power/cpumask:1,3",
			    SYS_CPU "cpu{0-3}/cache/index3/shared_cpu_list:%",
			    SYS_CPU "cpu{0,1}/topology/die_cpus_list:0-1",
			    SYS_CPU "cpu{2,3}/topology/die_cpus_list:2-3");

	assert_stand_ins(amd, "power_core", "5,7", "1,3");
	assert_stand_ins(amd, "amd_l3", "5", "0");
	assert_stand_ins(amd, "amd_l3", "3,7", "2");
	assert_stand_ins(dies, "power", "2", "3");
}

static void one_cpu_has_at_most_one_stand_in(void **state)
{
	scoped(fixture) struct machine *two = fixture_new("rig", SYS_PMU "power/cpumask:0,2");
	scoped(fixture) struct machine *half = fixture_new("server", SYS_PMU "power/cpumask:0");

	assert_stand_ins(two, "power", "1", "0");
	assert_stand_ins(two, "power", "2", "2");
	assert_stand_ins(two, "power", "3", "2");
	assert_stand_ins(two, "power", "1,3", "0,2");
	assert_stand_ins(half, "power", "4-7", "");
	assert_stand_ins(half, "power", "4-8", "0");
}

static void a_pmu_may_list_the_cpus_that_it_counts_for(void **state)
{
	scoped(fixture) struct machine *machine =
		fixture_new("rk3588", SYS_PMU "arm_dsu_0/type:30", SYS_PMU "arm_dsu_0/cpumask:0",
			    SYS_PMU "arm_dsu_0/associated_cpus:0-5");

	assert_stand_ins(machine, "arm_dsu_0", "5", "0");
	assert_stand_ins(machine, "arm_dsu_0", "6-7", "");
}

static void facts_for_metrics_come_from_sysfs(void **state)
{
	scoped(fixture) struct machine *hybrid = fixture_new("alderlake");
	scoped(fixture) struct machine *server =
		fixture_new("server", SYS_CPU "online:0-7", SYS_CPU "cpu0/tsc_freq_khz:2100000");

	assert_int_equal(machine_threads_per_core(hybrid, machine_pmu(hybrid, "cpu_core")), 2);
	assert_int_equal(machine_threads_per_core(hybrid, machine_pmu(hybrid, "cpu_atom")), 1);
	assert_int_equal(machine_threads_per_core(server, NULL), 1);
	assert_true(machine_tsc_hz(server) == 2.1e9);
	assert_true(machine_tsc_hz(hybrid) == 0);
	assert_int_equal(machine_stepping(server), 8);
	assert_int_equal(machine_stepping(hybrid), -1);
}

static void damaged_sysfs_is_an_error_that_names_the_file(void **state)
{
	scoped(fixture) struct machine *machine = fixture_new("rig");
	struct machine *again;

	fixture_write(machine, SYS_PMU "cpu_atom/cpus", "2-x\n");
	assert_error_has(machine_new(machine->sysfs, &again), EINVAL, "cpu_atom/cpus");
	fixture_write(machine, SYS_PMU "power/type", "-1\n");
	assert_error_has(machine_new(machine->sysfs, &again), EINVAL, "power/type");
	assert_error_has(machine_new("/nonexistent", &again), ENOENT, "HSTAT_SYSFS");
}

static bool designs_overlap(const struct core_design *a, const struct core_design *b)
{
	if (a->vendor != b->vendor || a->family != b->family || a->role != b->role)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(a->models); i++)
		for (size_t j = 0; j < ARRAY_SIZE(b->models); j++)
			if (a->models[i] && a->models[i] == b->models[j])
				return true;
	for (size_t i = 0; i < ARRAY_SIZE(a->model_ranges); i++)
		for (size_t j = 0; j < ARRAY_SIZE(b->model_ranges); j++)
			if (a->model_ranges[i].last && b->model_ranges[j].last &&
			    a->model_ranges[i].first <= b->model_ranges[j].last &&
			    b->model_ranges[j].first <= a->model_ranges[i].last)
				return true;
	return false;
}

static void no_core_type_has_two_rows_of_designs(void **state)
{
	for (const struct core_design *a = core_designs; a->vendor; a++)
		for (const struct core_design *b = a + 1; b->vendor; b++)
			if (designs_overlap(a, b))
				fail_msg("rows %td and %td overlap", a - core_designs,
					 b - core_designs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_core_type_has_two_rows_of_designs),
		cmocka_unit_test(each_machine_has_its_core_types),
		cmocka_unit_test(a_cpumask_makes_a_pmu_uncore),
		cmocka_unit_test(offline_cpus_leave_their_pmu_and_come_back),
		cmocka_unit_test(a_core_pmu_without_cpus_stays),
		cmocka_unit_test(one_pmu_over_a_hybrid_chip_has_no_design),
		cmocka_unit_test(big_and_little_work_on_every_vendor),
		cmocka_unit_test(capacity_ranks_unknown_cores),
		cmocka_unit_test(a_core_type_may_be_a_word_of_its_pmu),
		cmocka_unit_test(places_follow_the_topology),
		cmocka_unit_test(cores_of_different_clusters_never_share_a_place),
		cmocka_unit_test(a_stand_in_counts_for_its_core_cluster_or_package),
		cmocka_unit_test(a_stand_in_counts_for_its_cache_or_die),
		cmocka_unit_test(one_cpu_has_at_most_one_stand_in),
		cmocka_unit_test(a_pmu_may_list_the_cpus_that_it_counts_for),
		cmocka_unit_test(facts_for_metrics_come_from_sysfs),
		cmocka_unit_test(damaged_sysfs_is_an_error_that_names_the_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
