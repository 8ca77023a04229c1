/* SPDX-License-Identifier: BSD-2-Clause */
/* target_tasks.h: how the loader tells target_tasks.bpf.h which tasks to count. */
#pragma once

#include <linux/types.h>

/* A thread or process, by its id in the loader's PID namespace. */
struct task_key {
	__u32 id;
	__u32 whole_process;
};

struct task_tag {
	__u32 subject_id;
	__u32 waits_for_exec;
	__u32 core_type; /* that it last ran on, as in struct cpu_state */
};
