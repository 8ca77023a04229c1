// SPDX-License-Identifier: BSD-2-Clause
/* The text of sysfs files. The first byte picks a file, and the rest is put in it. */
#include "pmu/event/catalog.h"
#include "tests/unit/support/fuzz.h"
#include "util/file.h"

static void parse_events(const struct machine *machine, const char *list)
{
	scoped(catalog) struct catalog *catalog = catalog_new(machine, NULL);
	scoped(events) struct events events = {};

	fuzz_succeeded(catalog_parse(catalog, list, SYNTAX_PERF, &events));
}

static void find_machine(const struct machine *rig)
{
	scoped(machine) struct machine *machine = NULL;
	const struct pmu *little;

	if (!fuzz_succeeded(machine_new(rig->sysfs, &machine)))
		return;
	fuzz_succeeded(machine_core_type(machine, "little", &little));
	parse_events(machine, "cycles,energy-pkg");
}

static void find_places(const struct machine *rig)
{
	machine_topo_id(rig, (struct cpu){ 0 }, TOPO_CORE, 0);
	machine_topo_id(rig, (struct cpu){ 0 }, TOPO_CACHE, 0);
}

/* Finding a machine reads dozens of files, so each input runs only the code that reads its own. */
static const struct source {
	const char *file;
	void (*use)(const struct machine *rig);
	const char *events;
} sources[] = {
	{ SYS_CPU "online", find_machine },
	{ SYS_CPU "modalias", find_machine },
	{ SYS_CPU "cpu0/topology/core_id", find_places },
	{ SYS_CPU "cpu0/topology/package_cpus_list", find_places },
	{ SYS_CPU "cpu0/topology/thread_siblings_list", find_places },
	{ SYS_CPU "cpu0/cache/index2/level", find_places },
	{ SYS_PMU "cpu_atom/type", find_machine },
	{ SYS_PMU "cpu_atom/cpus", find_machine },
	{ SYS_PMU "cpu_atom/format/event", .events = "cpu_atom/cpu-cycles,event=255/" },
	{ SYS_PMU "cpu_atom/events/cpu-cycles",
	  .events = "cpu_atom/cpu-cycles/,cycles/event=255/" },
	{ SYS_PMU "power/cpumask", find_machine },
	{ SYS_PMU "power/events/energy-pkg", .events = "power/energy-pkg/" },
	{ SYS_PMU "power/events/energy-pkg.scale", .events = "power/energy-pkg/" },
	{ "sys/kernel/tracing/events/sched/sched_switch/id", .events = "sched:sched_switch" },
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct machine *rig = fuzz_machine("rig");
	const struct source *source = &sources[size ? *data % ARRAY_SIZE(sources) : 0];
	scoped_mem char *text = fuzz_text(data + !!size, size - !!size);
	scoped_mem char *original = file_value("%s/../%s", rig->sysfs, source->file);

	fixture_write(rig, source->file, text);
	if (source->use)
		source->use(rig);
	else
		parse_events(rig, source->events);
	fixture_write(rig, source->file, original);
	return 0;
}
