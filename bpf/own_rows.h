/* SPDX-License-Identifier: BSD-2-Clause */
/* own_rows.h: how own_rows.bpf.h tells user space whose sums it has. */
#pragma once

#include <linux/types.h>

/* The values of settings.own_rows. */
enum {
	NO_OWN_ROWS,
	THREAD_ROWS,
	PROCESS_ROWS,
};

/* With own rows, this follows the values of each sum. */
struct task_name {
	__u64 seen_ns; /* when the task had this name */
	__u64 number;  /* its tid or pid in the loader's PID namespace; 0 if it is outside */
	__u64 comm[2]; /* text, in words that are quick to copy */
};

/* What the iterator writes for each live thread or process. */
struct live_task {
	__u64 subject_id;
	struct task_name name;
};
