// SPDX-License-Identifier: BSD-2-Clause
/* Stands in for this whole folder after ./configure --disable-bpf. */
#include <errno.h>

#include "count/backend.h"

struct error *bpf_counters_check(void)
{
	return error_new(ENOTSUP, "build it again without --disable-bpf",
			 "this hstat was built without BPF");
}

static struct error *refuse(struct backend *state)
{
	return bpf_counters_check();
}

static void close_nothing(struct backend *state)
{
}

#define ABSENT_BACKEND(method, target)                                                       \
	{                                                                                    \
		method, target, .size = sizeof(struct backend), .check = bpf_counters_check, \
				.open = refuse, .close = close_nothing                       \
	}

const struct backend_ops bpf_cpus_backend = ABSENT_BACKEND(METHOD_BPF, &target_cpus),
			 bpf_tasks_backend = ABSENT_BACKEND(METHOD_BPF, &target_tasks),
			 bpf_cgroups_backend = ABSENT_BACKEND(METHOD_BPF, &target_cgroups),
			 bpf_progs_backend = ABSENT_BACKEND(METHOD_BPF, &target_progs),
			 bpf_functions_backend = ABSENT_BACKEND(METHOD_BPF, &target_functions),
			 off_cpu_backend = ABSENT_BACKEND(METHOD_OFF_CPU, NULL);
