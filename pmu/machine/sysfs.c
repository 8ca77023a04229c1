// SPDX-License-Identifier: BSD-2-Clause
/* Single files of a machine's PMUs and CPUs. */
#include "pmu/machine/sysfs.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "util/file.h"

char *machine_pmu_file(const struct machine *machine, const struct pmu *pmu, const char *path)
{
	return file_value(PMU_DIR "/%s/%s", machine->sysfs, pmu->name, path);
}

char *machine_cpu_file(const struct machine *machine, struct cpu cpu, const char *path)
{
	return file_value(CPU_DIR "/cpu%d/%s", machine->sysfs, cpu.nr, path);
}

int sysfs_cpu_number(const struct machine *machine, struct cpu cpu, const char *path, int otherwise)
{
	scoped_mem char *text = machine_cpu_file(machine, cpu, path);
	int number;

	return text && str_to_int(text, 0, INT_MAX, &number) ? number : otherwise;
}

struct cpuset *sysfs_cpu_peers(const struct machine *machine, struct cpu cpu, const char *path)
{
	scoped_mem char *list = machine_cpu_file(machine, cpu, path);
	struct cpuset *set = NULL;

	if (list)
		error_free(cpuset_parse(list, &set));
	set = set ?: cpuset_new();
	cpuset_add(set, cpu);
	return set;
}

char *machine_cpuinfo(const struct machine *machine, const char *key)
{
	/* The path is relative to the sysfs root, so that a fixture can have its own. */
	scoped_mem char *path = str_fmt("%s/../proc/cpuinfo", machine->sysfs);
	FILE *file = fopen(path, "re");
	char line[256], *value = NULL;

	if (!file)
		return NULL;
	/* An empty line ends the first CPU. The whole file can be slow to read. */
	while (!value && fgets(line, sizeof(line), file) && *line != '\n') {
		char *colon = strchr(line, ':');

		if (colon && str_after(line, key))
			value = str_trim(str_dup(colon + 1));
	}
	fclose(file);
	return value;
}
