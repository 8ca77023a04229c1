// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/machine/machine.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "pmu/machine/discover.h"
#include "pmu/machine/sysfs.h"
#include "util/file.h"

/* No kernel hands out this type, so a tool event cannot be opened by mistake. */
#define TOOL_TYPE UINT32_MAX

static void replace_cpus(struct cpuset **var, struct cpuset *cpus)
{
	cpuset_free(*var);
	*var = cpus;
}

static struct error *read_cpu_list(const struct machine *machine, const char *name,
				   struct cpuset **ret)
{
	scoped_mem char *path = str_fmt(CPU_DIR "/%s", machine->sysfs, name);
	scoped_mem char *list = file_value("%s", path);

	if (!list)
		return error_sys(errno, "mount sysfs, or correct HSTAT_SYSFS", "cannot read %s",
				 path);
	return error_prefix(cpuset_parse(list, ret), "%s", path);
}

/*
 * Gives NULL in @ret if there is no such file. Any other failure is an error, since a core PMU with
 * an unreadable "cpus" would be taken for another kind.
 */
static struct error *read_pmu_file(const struct machine *machine, const char *pmu, const char *file,
				   char **ret)
{
	*ret = file_value(PMU_DIR "/%s/%s", machine->sysfs, pmu, file);
	if (*ret || errno == ENOENT || errno == ENOTDIR || errno == ENODEV)
		return NULL;
	return error_sys(errno, NULL, "cannot read " PMU_DIR "/%s/%s", machine->sysfs, pmu, file);
}

static struct error *read_pmu_cpus(const struct machine *machine, struct pmu *pmu)
{
	scoped_mem char *cpus = NULL, *mask = NULL;
	scoped(cpuset) struct cpuset *listed = NULL;

	TRY(read_pmu_file(machine, pmu->name, "cpus", &cpus));
	if (!cpus)
		TRY(read_pmu_file(machine, pmu->name, "cpumask", &mask));
	if (cpus || str_equal(pmu->name, "cpu"))
		pmu->kind = PMU_CORE;
	else
		pmu->kind = mask ? PMU_UNCORE : PMU_OTHER;
	if (cpus || mask)
		TRY(error_prefix(cpuset_parse(cpus ?: mask, &listed), PMU_DIR "/%s/%s",
				 machine->sysfs, pmu->name, cpus ? "cpus" : "cpumask"));
	/* Arm's drivers go on listing a CPU that is offline. */
	replace_cpus(&pmu->cpus, cpuset_and(listed ?: machine->online, machine->online));
	return NULL;
}

static struct error *read_cpus(struct machine *machine)
{
	struct cpuset *online = NULL;

	TRY(read_cpu_list(machine, "online", &online));
	replace_cpus(&machine->online, online);
	cpuset_add_all(machine->possible, online);
	vec_for_each(pmu, &machine->pmus)
		TRY(read_pmu_cpus(machine, pmu));
	return NULL;
}

struct error *machine_refresh(struct machine *machine)
{
	TRY(read_cpus(machine));
	discover_core_types(machine);
	return NULL;
}

static struct error *add_pmu(struct machine *machine, const char *name)
{
	scoped_mem char *text = NULL;
	uint64_t type;

	TRY(read_pmu_file(machine, name, "type", &text));
	/* A PMU has no type while its driver is being loaded or removed. */
	if (!text)
		return NULL;
	if (!str_to_u64(text, 10, &type) || type > UINT32_MAX)
		return error_new(EINVAL, NULL, PMU_DIR "/%s/type does not hold a PMU's number",
				 machine->sysfs, name);
	vec_push(&machine->pmus, (struct pmu){ .name = str_dup(name), .type = type });
	return NULL;
}

static void ensure_pmu(struct machine *machine, const char *name, uint32_t type)
{
	if (!machine_pmu(machine, name))
		vec_push(&machine->pmus, (struct pmu){ .name = str_dup(name), .type = type });
}

static int compare_names(const void *left, const void *right)
{
	const struct pmu *a = left, *b = right;

	return strverscmp(a->name, b->name);
}

static struct error *find_pmus(struct machine *machine)
{
	scoped_mem char *dir = str_fmt(PMU_DIR, machine->sysfs);
	scoped(strings) struct strings names = {};
	struct error *err = dir_list(dir, &names);

	/* Some sandboxes hide the folder and still count the events whose types are fixed. */
	if (err && err->errnum != ENOENT)
		return err;
	error_free(err);
	vec_for_each(name, &names)
		TRY(add_pmu(machine, *name));
	ensure_pmu(machine, "software", PERF_TYPE_SOFTWARE);
	ensure_pmu(machine, "tracepoint", PERF_TYPE_TRACEPOINT);
	ensure_pmu(machine, "breakpoint", PERF_TYPE_BREAKPOINT);
	ensure_pmu(machine, "tool", TOOL_TYPE);
	vec_sort(&machine->pmus, compare_names);
	return NULL;
}

struct error *machine_new(const char *sysfs, struct machine **ret)
{
	scoped(machine) struct machine *machine = mem_new(1, struct machine);

	machine->sysfs = str_dup(sysfs && *sysfs ? sysfs : "/sys");
	machine->is_real = str_equal(machine->sysfs, "/sys");
	TRY(read_cpu_list(machine, "possible", &machine->possible));
	TRY(find_pmus(machine));
	TRY(read_cpus(machine));
	vec_for_each(pmu, &machine->pmus)
		if (pmu_is_core(pmu))
			vec_push(&machine->cores, pmu);
	discover_core_types(machine);
	*ret = take_ptr(&machine);
	return NULL;
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	vec_for_each(pmu, &machine->pmus) {
		free(pmu->name);
		cpuset_free(pmu->cpus);
	}
	vec_for_each(type, &machine->types)
		core_type_free(*type);
	vec_deinit(&machine->types);
	vec_deinit(&machine->pmus);
	vec_deinit(&machine->cores);
	cpuset_free(machine->possible);
	cpuset_free(machine->online);
	free(machine->sysfs);
	free(machine);
}

const struct pmu *machine_pmu(const struct machine *machine, const char *name)
{
	vec_for_each(pmu, &machine->pmus)
		if (str_equal(pmu->name, name))
			return pmu;
	return NULL;
}

const struct pmu *machine_core_of(const struct machine *machine, struct cpu cpu)
{
	vec_for_each(core, &machine->cores)
		if (cpuset_has((*core)->cpus, cpu))
			return *core;
	return NULL;
}

const struct core_type *machine_type_of(const struct machine *machine, struct cpu cpu)
{
	vec_for_each(type, &machine->types)
		if (cpuset_has((*type)->cpus, cpu))
			return *type;
	return NULL;
}

bool machine_shares_pmu(const struct machine *machine, const struct pmu *core)
{
	size_t n = 0;

	vec_for_each(type, &machine->types)
		n += (*type)->pmu == core;
	return n > 1;
}
