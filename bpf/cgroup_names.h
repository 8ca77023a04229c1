/* SPDX-License-Identifier: BSD-2-Clause */
/* cgroup_names.h: the records that cgroup_names.bpf.h sends to user space. */
#pragma once

#include <linux/types.h>

/* In a ring buffer, where the name and its NUL follow it. The root has no parent. */
struct cgroup_record {
	__u64 id, parent, epoch;
};
