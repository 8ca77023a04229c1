/* SPDX-License-Identifier: BSD-2-Clause */
/* kernel_map.h: the kernel's mapfile.csv, which gives each CPU model a folder of tables. */
#pragma once

#include "pmu/machine/machine.h"

struct kernel_map_row {
	char *cpus;   /* a regular expression over x86's VENDOR-FAMILY-MODEL, or Arm's MIDR */
	char *folder; /* relative to the mapfile's own */
};

struct kernel_map {
	VEC_FIELDS(struct kernel_map_row);
};

/* An error starts with the line's number. */
must_check struct error *kernel_map_parse(const char *text, struct kernel_map *map);
void drop_kernel_map(struct kernel_map *map);

/* The folder for a core PMU, or with @core NULL for the first CPU; NULL if there is none. */
const char *kernel_map_find(const struct kernel_map *map, const struct machine *machine,
			    const struct pmu *core);

/* Whether a core PMU's CPUs are among @cpus, written as in a row. */
bool cpu_id_matches(const char *cpus, const struct machine *machine, const struct pmu *core);
/* Whether @pmu's identifier in sysfs matches the regular expression of an entry's Compat. */
bool pmu_id_matches(const char *pattern, const struct machine *machine, const struct pmu *pmu);
