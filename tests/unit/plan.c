// SPDX-License-Identifier: BSD-2-Clause
/* Where events open, for whom, from which source, and with which attr. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>

#include "tests/unit/support/fixture.h"
#include "tests/unit/support/planned.h"

#include <cmocka.h>

#define CPUS .request.target = &target_cpus

static void assert_rows(struct planned *planned, const char *machine, const char *events,
			const char *want)
{
	scoped_mem char *rows = NULL;

	planned_make(planned, fixture_new(machine), events);
	rows = planned_rows(planned);
	assert_string_equal(rows, want);
}

static const struct counter *row(const struct planned *planned, const char *label)
{
	assert_null(planned->err);
	assert_int_not_equal(planned_find(planned, label), NO_INDEX);
	return &planned->plan->counters.at[planned_find(planned, label)];
}

static void events_open_only_where_they_count(void **state)
{
	static const struct {
		const char *machine, *cpus, *cputype, *events, *rows;
	} cases[] = {
		{ "alderlake", NULL, NULL, "cycles,cs",
		  "cpu_atom/cycles/@16-23 cpu_core/cycles/@0-15 cs@0-23" },
		{ "alderlake", "15-16,20", NULL, "r3c", "cpu_atom/r3c/@16,20 cpu_core/r3c/@15" },
		{ "alderlake", "2", NULL, "cycles", "cpu_core/cycles/@2" },
		{ "alderlake", NULL, "little", "cycles,cpu_core/cycles/",
		  "cpu_atom/cycles/@16-23 cpu_core/cycles/@0-15" },
		{ "arrowlake-h", "5-14", NULL, "cycles",
		  "cpu_atom/cycles/@6-13 cpu_core/cycles/@5 cpu_lowpower/cycles/@14" },
		{ "rig", NULL, NULL, "L1-dcache-load-misses,slots",
		  "cpu_atom/L1-dcache-load-misses/@2-3! cpu_core/L1-dcache-load-misses/@0-1 "
		  "cpu_atom/slots/@2-3! cpu_core/slots/@0-1" },
		{ "rig", NULL, NULL, "{cycles,cs,instructions}",
		  "cpu_atom/cycles/@2-3 cs@0-3 cpu_atom/instructions/@2-3 "
		  "cpu_core/cycles/@0-1 cpu_core/instructions/@0-1" },
		{ "server", NULL, NULL, "power/energy-pkg/", "power/energy-pkg/@0,4" },
		{ "server", "5", NULL, "cycles,power/energy-pkg/", "cycles@5 power/energy-pkg/@4" },
		{ "rig", "3,99", NULL, "cycles", "-C: this machine has no CPU 99" },
		{ "rig", "", NULL, "cycles", "-C: the list of CPUs is empty" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped(planned) struct planned planned = { CPUS, .request.cpus = cases[i].cpus,
							   .request.cputype = cases[i].cputype };

		assert_rows(&planned, cases[i].machine, cases[i].events, cases[i].rows);
	}
}

static void a_machine_without_a_pmu_says_so(void **state)
{
	scoped(planned) struct planned planned = {};

	planned_make(&planned, fixture_new("vm"), "cycles,cs");
	assert_int_equal(row(&planned, "cycles")->support, NO_PMU);
	assert_int_equal(row(&planned, "cs")->support, SUPPORTED);
	assert_non_null(strstr(planned.plan->notices.at[0].text, "no core PMU"));
}

static void an_event_without_cpus_is_not_dropped_silently(void **state)
{
	scoped(planned) struct planned planned = { CPUS, .request.cpus = "0" };

	assert_rows(&planned, "rig", "cpu_atom/cycles/,cs", "cs@0");
	assert_non_null(strstr(planned.plan->notices.at[0].text, "cpu_atom/cycles/ has no row"));
}

static void uncore_is_never_charged_to_a_task_or_cgroup(void **state)
{
	scoped(planned) struct planned task = { .request.bpf = true };
	scoped(planned) struct planned each = { CPUS, .request.bpf = true,
						.request.selection.each_cgroup = "a" };
	const char *events = "cycles,cs,power/energy-pkg/";

	planned_make(&task, fixture_new("rig"), events);
	planned_make(&each, fixture_new("rig"), events);
	assert_int_equal(row(&task, "cpu_core/cycles/")->method, METHOD_BPF);
	assert_int_equal(row(&task, "time on cpu_core")->method, METHOD_BPF);
	assert_int_equal(row(&task, "cs")->method, METHOD_PERF);
	assert_int_equal(row(&each, "cs")->method, METHOD_BPF);
	assert_ptr_equal(row(&task, "power/energy-pkg/")->target, &target_cpus);
	assert_ptr_equal(row(&each, "power/energy-pkg/")->target, &target_cpus);
	assert_int_equal(row(&each, "power/energy-pkg/")->method, METHOD_PERF);
	assert_false(row(&each, "power/energy-pkg/")->attr.exclude_guest);

	plan_fall_back(task.plan, "just so");
	assert_false(plan_uses(task.plan, METHOD_BPF, NULL));
	assert_int_equal(row(&task, "time on cpu_core")->method, METHOD_PERF);
}

static void cgroups_pair_with_events_as_typed(void **state)
{
	static const struct {
		const char *first, *second, *rows; /* -e cycles,cs -G FIRST -e faults [-G SECOND] */
	} cases[] = {
		{ "A,B", NULL, "cpu_atom/cycles/@2#A cpu_core/cycles/@1#A cs@1-2#B faults@1-2" },
		{ "A", NULL, "cpu_atom/cycles/@2#A cpu_core/cycles/@1#A cs@1-2#A faults@1-2" },
		{ "A", "B", "cpu_atom/cycles/@2#A cpu_core/cycles/@1#A cs@1-2#A faults@1-2#B" },
		{ ",B", "C", "cpu_atom/cycles/@2 cpu_core/cycles/@1 cs@1-2#B faults@1-2#C" },
		{ "A,B,C", NULL, "-G names more cgroups than there are events before it" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped(planned) struct planned planned = { CPUS, .request.cpus = "1-2" };

		vec_push(&planned.request.events, (struct event_option){ "cycles,cs" });
		vec_push(&planned.request.cgroups, (struct cgroup_option){ cases[i].first, 1 });
		if (cases[i].second)
			vec_push(&planned.request.cgroups,
				 (struct cgroup_option){ cases[i].second, 2 });
		assert_rows(&planned, "rig", "faults", cases[i].rows);
	}
}

static void default_events_obey_cputype_and_detail(void **state)
{
	scoped(planned) struct planned planned = { .request.cputype = "atom", .request.detail = 1 };

	assert_rows(&planned, "rig", NULL,
		    "task-clock@0-3 context-switches@0-3 cpu-migrations@0-3 page-faults@0-3 "
		    "cpu_atom/cycles/@2-3 cpu_atom/instructions/@2-3 cpu_atom/branches/@2-3 "
		    "cpu_atom/branch-misses/@2-3 cpu_atom/L1-dcache-loads/@2-3 "
		    "cpu_atom/L1-dcache-load-misses/@2-3! cpu_atom/LLC-loads/@2-3 "
		    "cpu_atom/LLC-load-misses/@2-3");
	assert_int_equal(row(&planned, "time on cpu_core")->role, ROLE_RESIDENCY);
}

static void without_privilege_names_say_user_mode(void **state)
{
	scoped(planned) struct planned task = { .model.paranoid = 2 };
	scoped(planned) struct planned kernel = { .model.paranoid = 2 };
	scoped(planned) struct planned cpus = { CPUS, .model.paranoid = 1 };

	assert_rows(&task, "rig", "cs,cpu_core/cycles/", "cs:u@0-3 cpu_core/cycles/u@0-1");
	assert_true(row(&task, "cs:u")->attr.exclude_kernel);
	assert_true(row(&task, "time on cpu_atom")->attr.exclude_kernel);
	assert_rows(&kernel, "server", "cycles:k", "refused cycles:k: Permission denied");
	assert_rows(&cpus, "server", "cycles", "refused cycles: Permission denied");
}

static void each_driver_gets_the_attr_that_it_takes(void **state)
{
	scoped(planned) struct planned arm = { .model.no_type_bits = true };
	scoped(planned) struct planned apple = { .model.needs_no_guests = true };
	scoped(planned) struct planned precise = { .model.max_precise = 2 };
	const struct counter *cycles;

	planned_make(&arm, fixture_new("rk3588"), "cycles");
	cycles = row(&arm, "armv8_cortex_a76/cycles/");
	assert_int_equal(cycles->attr.type, cycles->pmu->type);
	assert_int_equal(cycles->attr.config, 0x11);

	planned_make(&apple, fixture_new("apple-m1"), "cycles:k");
	assert_int_equal(row(&apple, "apple_firestorm_pmu/cycles:k/")->support, SUPPORTED);
	assert_true(row(&apple, "apple_firestorm_pmu/cycles:k/")->attr.exclude_guest);

	planned_make(&precise, fixture_new("server"), "cycles:P,cycles:ppp");
	assert_int_equal(row(&precise, "cycles:P")->attr.precise_ip, 2);
	assert_int_equal(row(&precise, "cycles:ppp")->support, NO_SUCH_EVENT);
}

static void a_cpu_that_comes_online_joins_its_own_pmu(void **state)
{
	scoped(planned) struct planned planned = { CPUS };
	scoped_mem char *rows = NULL;

	planned_make(&planned,
		     fixture_new("rig", "sys/devices/system/cpu/online:0-2",
				 "sys/bus/event_source/devices/cpu_atom/cpus:2"),
		     "cycles,cs,power/energy-pkg/");
	fixture_write(planned.machine, "sys/devices/system/cpu/online", "0-3");
	fixture_write(planned.machine, "sys/bus/event_source/devices/cpu_atom/cpus", "2-3");
	assert_null(machine_refresh(planned.machine));
	plan_add_cpu(planned.plan, (struct cpu){ 3 });
	rows = planned_rows(&planned);
	assert_string_equal(rows,
			    "cpu_atom/cycles/@2-3 cpu_core/cycles/@0-1 cs@0-3 power/energy-pkg/@0");
}

/* The kernel removes the topology of a CPU that leaves, so its place cannot be read again. */
static void a_newcomer_does_not_move_a_cpu_that_has_left(void **state)
{
	scoped(planned) struct planned planned = { CPUS, .request.level = TOPO_CORE };
	const struct cpu left = { 2 }, newcomer = { 3 };
	size_t topo_unit;

	planned_make(&planned,
		     fixture_new("rig", "sys/devices/system/cpu/online:0-2",
				 "sys/devices/system/cpu/cpu2/topology/core_id:7"),
		     "cs");
	topo_unit = plan_topo_unit(planned.plan, row(&planned, "cs"), left);
	fixture_write(planned.machine, "sys/devices/system/cpu/cpu2/topology/core_id", NULL);
	fixture_write(planned.machine, "sys/devices/system/cpu/online", "0-1,3");
	assert_null(machine_refresh(planned.machine));
	plan_add_cpu(planned.plan, newcomer);
	assert_int_equal(plan_topo_unit(planned.plan, row(&planned, "cs"), left), topo_unit);
	assert_int_equal(planned.plan->topo_units
				 .at[plan_topo_unit(planned.plan, row(&planned, "cs"), newcomer)]
				 .place.id,
			 newcomer.nr);
}

enum {
	RANDOM_CPUS = 200,
	RANDOM_PMUS = 3,
	RANDOM_MACHINES = 40
};

static void write_cpus(const struct machine *machine, const char *path, const struct cpuset *cpus)
{
	scoped_mem char *list = cpuset_format(cpus);

	fixture_write(machine, path, list);
}

/* Each CPU gets a random PMU, is online or not, and is requested or not. */
static void check_random_machine(unsigned int seed)
{
	static const char *const names[RANDOM_PMUS] = { "cpu_atom", "cpu_core", "cpu_lowpower" };
	scoped(planned) struct planned planned = { CPUS };
	scoped(cpuset) struct cpuset *online = cpuset_new(), *asked = cpuset_new();
	struct machine *machine = fixture_new("arrowlake-h");
	int owner[RANDOM_CPUS], sparseness = 1 + rand_r(&seed) % 60;
	scoped_mem char *list = NULL;
	scoped_mem char *possible = str_fmt("0-%d", RANDOM_CPUS - 1);

	for (struct cpu cpu = { 0 }; cpu.nr < RANDOM_CPUS; cpu.nr++) {
		owner[cpu.nr] = rand_r(&seed) % RANDOM_PMUS;
		if (!cpu.nr || rand_r(&seed) % 4)
			cpuset_add(online, cpu);
		if (!cpu.nr || !(rand_r(&seed) % sparseness))
			cpuset_add(asked, cpu);
	}
	for (int pmu = 0; pmu < RANDOM_PMUS; pmu++) {
		scoped_mem char *path = str_fmt("sys/bus/event_source/devices/%s/cpus", names[pmu]);
		scoped(cpuset) struct cpuset *cpus = cpuset_new();

		for (struct cpu cpu = { 0 }; cpu.nr < RANDOM_CPUS; cpu.nr++)
			if (owner[cpu.nr] == pmu)
				cpuset_add(cpus, cpu);
		write_cpus(machine, path, cpus);
	}
	write_cpus(machine, "sys/devices/system/cpu/online", online);
	fixture_write(machine, "sys/devices/system/cpu/possible", possible);
	cpuset_for_each(cpu, asked)
		cpuset_add(machine->possible, cpu);
	assert_null(machine_refresh(machine));
	planned.request.cpus = list = cpuset_format(asked);
	planned_make(&planned, machine, "cycles,{instructions,r1234}");
	assert_null(planned.err);

	for (struct cpu cpu = { 0 }; cpu.nr < RANDOM_CPUS; cpu.nr++) {
		int counters = 0;

		vec_for_each(counter, &planned.plan->counters) {
			assert_int_equal(counter->support, SUPPORTED);
			if (cpuset_has(counter->cpus, cpu) && ++counters)
				assert_string_equal(counter->pmu->name, names[owner[cpu.nr]]);
		}
		assert_int_equal(counters,
				 cpuset_has(online, cpu) && cpuset_has(asked, cpu) ? 3 : 0);
	}
}

static void random_machines_count_each_cpu_once_on_its_own_pmu(void **state)
{
	for (unsigned int seed = 1; seed <= RANDOM_MACHINES; seed++)
		check_random_machine(seed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(events_open_only_where_they_count),
		cmocka_unit_test(a_machine_without_a_pmu_says_so),
		cmocka_unit_test(an_event_without_cpus_is_not_dropped_silently),
		cmocka_unit_test(uncore_is_never_charged_to_a_task_or_cgroup),
		cmocka_unit_test(cgroups_pair_with_events_as_typed),
		cmocka_unit_test(default_events_obey_cputype_and_detail),
		cmocka_unit_test(without_privilege_names_say_user_mode),
		cmocka_unit_test(each_driver_gets_the_attr_that_it_takes),
		cmocka_unit_test(a_cpu_that_comes_online_joins_its_own_pmu),
		cmocka_unit_test(a_newcomer_does_not_move_a_cpu_that_has_left),
		cmocka_unit_test(random_machines_count_each_cpu_once_on_its_own_pmu),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
