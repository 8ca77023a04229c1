/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * target_tasks.bpf.h: finds the tasks that the loader asked for. The loader knows them by their ids
 * in its own PID namespace, which need not be the kernel's first.
 */
#pragma once

#include "bpf/kernel.h"
#include "bpf/target_tasks.h"

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(key_size, sizeof(struct task_key));
	__uint(value_size, sizeof(struct task_tag));
} initial_tags SEC(".maps");

/* The loader's PID namespace, and how deep it lies. */
__u64 our_pid_ns = 0;
__u32 our_pid_level = 0;

/* Gives a task's id and namespace at the loader's depth, or NULL if the task's is less deep. */
static __always_inline struct upid *upid_at_our_level(struct task_struct *task)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);

	if (BPF_CORE_READ(pid, level) < our_pid_level)
		return NULL;
	return (void *)pid + bpf_core_field_offset(pid->numbers) +
	       our_pid_level * bpf_core_type_size(struct upid);
}

/* Only for a program that runs in the loader's own thread, as an iterator does. */
static __always_inline void learn_our_pid_ns(void)
{
	struct task_struct *loader = (void *)bpf_get_current_task();
	struct upid *upid;

	if (our_pid_ns)
		return;
	our_pid_level = BPF_CORE_READ(loader, thread_pid, level);
	upid = upid_at_our_level(loader);
	our_pid_ns = (__u64)BPF_CORE_READ(upid, ns);
}

/* 0 for a task outside the loader's PID namespace. */
static __always_inline __u32 tid_for_loader(struct task_struct *task)
{
	struct upid *upid = upid_at_our_level(task);

	return upid && (__u64)BPF_CORE_READ(upid, ns) == our_pid_ns ? BPF_CORE_READ(upid, nr) : 0;
}

static __always_inline struct task_tag *initial_tag_of(struct task_struct *task)
{
	struct task_key key = { .id = tid_for_loader(task) };
	struct task_tag *tag = bpf_map_lookup_elem(&initial_tags, &key);

	if (tag)
		return tag;
	key.id = tid_for_loader(task->group_leader);
	key.whole_process = true;
	return bpf_map_lookup_elem(&initial_tags, &key);
}
