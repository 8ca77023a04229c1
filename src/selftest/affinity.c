// SPDX-License-Identifier: BSD-2-Clause
#include "selftest/affinity.h"

#include <errno.h>
#include <sched.h>

#define MASK_SIZE CPU_ALLOC_SIZE(CPU_LIMIT)

struct error *affinity_get(struct cpuset **ret)
{
	scoped_mem cpu_set_t *mask = mem_check(calloc(1, MASK_SIZE));

	if (sched_getaffinity(0, MASK_SIZE, mask))
		return error_sys(errno, NULL, "cannot read the CPU affinity");
	*ret = cpuset_new();
	for (int nr = 0; nr < CPU_LIMIT; nr++)
		if (CPU_ISSET_S(nr, MASK_SIZE, mask))
			cpuset_add(*ret, (struct cpu){ nr });
	return NULL;
}

struct error *affinity_move_to(struct cpu cpu)
{
	scoped_mem cpu_set_t *mask = mem_check(calloc(1, MASK_SIZE));

	CPU_SET_S(cpu.nr, MASK_SIZE, mask);
	if (sched_setaffinity(0, MASK_SIZE, mask))
		return error_sys(errno, NULL, "cannot move to CPU %d", cpu.nr);
	return NULL;
}
