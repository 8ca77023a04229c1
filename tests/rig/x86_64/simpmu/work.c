// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* /proc/simpmu-work: a test writes "N" or "KIND N" there, and so decides a count exactly. */
#include <linux/proc_fs.h>
#include <linux/uaccess.h>

#include "simpmu.h"

enum work_kind {
	PLAIN,
	IN_USER,
	IN_KERNEL,
	IN_GUEST,
	STALL,
	NR_WORK_KINDS
};

static const char *const prefixes[NR_WORK_KINDS] = {
	[PLAIN] = "",	       [IN_USER] = "user ", [IN_KERNEL] = "kernel ",
	[IN_GUEST] = "guest ", [STALL] = "stall ",
};

static DEFINE_PER_CPU(u64[NR_WORK_KINDS], amounts);

u64 sim_work_done(const struct perf_event_attr *attr)
{
	const u64 *done = *this_cpu_ptr(&amounts);

	return done[PLAIN] + (attr->exclude_user ? 0 : done[IN_USER]) +
	       (attr->exclude_kernel ? 0 : done[IN_KERNEL]) +
	       (attr->exclude_guest ? 0 : done[IN_GUEST]);
}

u64 sim_stalled_slots(void)
{
	return this_cpu_read(amounts[STALL]);
}

static ssize_t work_write(struct file *file, const char __user *buf, size_t len, loff_t *pos)
{
	char text[32] = "";
	u64 amount;

	if (len >= sizeof(text))
		return -EINVAL;
	if (copy_from_user(text, buf, len))
		return -EFAULT;
	for (int kind = 0; kind < NR_WORK_KINDS; kind++) {
		size_t skip = strlen(prefixes[kind]);

		if (!strncmp(text, prefixes[kind], skip) && !kstrtou64(text + skip, 10, &amount)) {
			this_cpu_add(amounts[kind], amount);
			return len;
		}
	}
	return -EINVAL;
}

int sim_work_init(void)
{
	static const struct proc_ops ops = { .proc_write = work_write };

	return proc_create("simpmu-work", 0222, NULL, &ops) ? 0 : -ENOMEM;
}
