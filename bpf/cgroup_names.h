/* SPDX-License-Identifier: BSD-2-Clause */
/* cgroup_names.h: the records that cgroup_names.bpf.h sends to user space. */
#pragma once

#include <linux/types.h>

/* In the ring buffer, the cgroup's name and a NUL follow this. The root's parent is 0. */
struct cgroup_record {
	__u64 id, parent, epoch;
};
