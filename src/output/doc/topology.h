/* SPDX-License-Identifier: BSD-2-Clause */
/* topology.h: what --topology and --self-test both say of a PMU. */
#pragma once

#include "output/doc/table.h"
#include "pmu/machine/machine.h"

/* The numbers that identify a design, or NULL. The caller frees them. */
char *core_model_id(const struct core_model *model);
/* Three cells: its name, its CPUs and its type. */
void table_add_pmu(struct table *table, const struct pmu *pmu);
