/* SPDX-License-Identifier: BSD-2-Clause */
/* discover.h: sorts a machine's online CPUs into core types. For pmu/machine/ only. */
#pragma once

#include "pmu/machine/machine.h"

/* Give a core type to each online CPU that has none. The types that exist keep their places. */
void discover_core_types(struct machine *machine);
/* Put the biggest first, and number them. Only for a machine that nothing has used yet. */
void sort_core_types(struct machine *machine);
void core_type_free(struct core_type *type);
