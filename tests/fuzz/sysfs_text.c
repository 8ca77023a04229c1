// SPDX-License-Identifier: BSD-2-Clause
/* The text of sysfs files. The first byte picks a file, and the rest is put in it. */
#include "pmu/event/catalog.h"
#include "tests/unit/support/fuzz.h"
#include "util/file.h"

static const char *const files[] = {
	SYS_CPU "online",
	SYS_CPU "modalias",
	SYS_CPU "cpu0/topology/core_id",
	SYS_CPU "cpu0/topology/package_cpus_list",
	SYS_CPU "cpu0/topology/thread_siblings_list",
	SYS_CPU "cpu0/cache/index2/level",
	SYS_PMU "cpu_atom/type",
	SYS_PMU "cpu_atom/cpus",
	SYS_PMU "cpu_atom/format/event",
	SYS_PMU "cpu_atom/events/cpu-cycles",
	SYS_PMU "power/cpumask",
	SYS_PMU "power/events/energy-pkg",
	SYS_PMU "power/events/energy-pkg.scale",
	"sys/kernel/tracing/events/sched/sched_switch/id",
};

static void use_machine(const char *sysfs)
{
	scoped(machine) struct machine *machine = NULL;
	scoped(catalog) struct catalog *catalog = NULL;
	scoped(events) struct events events = {};
	const struct pmu *little;

	if (!fuzz_succeeded(machine_new(sysfs, &machine)))
		return;
	fuzz_succeeded(machine_core_type(machine, "little", &little));
	machine_topo_id(machine, (struct cpu){ 0 }, TOPO_CORE, 0);
	machine_topo_id(machine, (struct cpu){ 0 }, TOPO_CACHE, 0);
	catalog = catalog_new(machine, NULL);
	fuzz_succeeded(catalog_parse(catalog,
				     "cycles,cycles/event=255/,energy-pkg,sched:sched_switch",
				     SYNTAX_PERF, &events));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct machine *rig = fuzz_machine("rig");
	const char *file = files[size ? *data % ARRAY_SIZE(files) : 0];
	scoped_mem char *text = fuzz_text(data + !!size, size - !!size);
	scoped_mem char *original = file_value("%s/../%s", rig->sysfs, file);

	fixture_write(rig, file, text);
	use_machine(rig->sysfs);
	fixture_write(rig, file, original);
	return 0;
}
