/* SPDX-License-Identifier: BSD-2-Clause */
/* cpu_groups.h: a plan's groups, open on each of their CPUs, for one cgroup or the whole system. */
#pragma once

#include "count/backend.h"

/* All zero is empty. */
struct cpu_groups {
	VEC_FIELDS(struct cpu_group);
};

enum contexts {
	CORE_GROUPS = 1,
	OTHER_GROUPS = 2,
	ALL_GROUPS = CORE_GROUPS | OTHER_GROUPS,
};

/*
 * Every group of the plain back end that is charged to CPUs, or to the cgroup of @name and @fd if
 * that is not -1. With ANY_CPU, each opens on all its CPUs. Offline CPUs are passed over.
 */
must_check struct error *cpu_groups_add(struct cpu_groups *groups, const struct plan *plan,
					const char *name, int fd, struct cpu only,
					enum contexts contexts);

/* Stop what is open on a CPU. The next read takes its last counts, and closes it. */
void cpu_groups_retire(struct cpu_groups *groups, struct cpu cpu);

must_check struct error *cpu_groups_read(struct cpu_groups *groups, size_t subject,
					 struct readings *readings);

void cpu_groups_deinit(struct cpu_groups *groups);
