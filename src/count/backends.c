// SPDX-License-Identifier: BSD-2-Clause
/* Every back end. Those that may fall back come first, so that little is opened twice. */
#include "count/backend.h"

const struct backend_ops *const kernel_backends[] = {
	&bpf_cpus_backend,	&bpf_tasks_backend, &bpf_cgroups_backend, &bpf_progs_backend,
	&bpf_functions_backend, &off_cpu_backend,   &perf_cpus_backend,	  &perf_cgroups_backend,
	&perf_tasks_backend,	&regions_backend,   &tool_backend,	  NULL, /* the end */
};
