/* SPDX-License-Identifier: BSD-2-Clause */
/* off_cpu.h: what off_cpu.bpf.c measures, and its records of long waits. */
#pragma once

#include <linux/types.h>

/* What a task is doing. Each phase has one value in a sum. */
enum task_phase {
	PHASE_RUNNING,
	PHASE_SLEEP,
	PHASE_BLOCKED,
	PHASE_RUNQUEUE,
	NR_PHASES,
};

struct wait_record {
	__u64 subject_id, ns;
	__u32 tid, cpu, phase;
	char comm[16];
};
