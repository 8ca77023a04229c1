// SPDX-License-Identifier: BSD-2-Clause
/*
 * Tasks: a slice lasts while the CPU runs targets of one row. A target's tag is in the task's own
 * storage, so it survives when an exec changes the task's id, and a task that reuses the id lacks
 * it.
 */
#include "bpf/slices.bpf.h"
#include "bpf/target_tasks.bpf.h"

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct task_tag);
} tags SEC(".maps");

static __always_inline struct task_tag *tag_of(struct task_struct *task)
{
	return bpf_task_storage_get(&tags, task, NULL, 0);
}

static __always_inline __u64 subject_of(struct task_struct *task)
{
	struct task_tag *tag = tag_of(task);

	return tag && !tag->waits_for_exec ? tag->subject_id : 0;
}

/* A task that has a tag already keeps it. */
static __always_inline void set_tag(struct task_struct *task, struct task_tag tag)
{
	if (!bpf_task_storage_get(&tags, task, &tag, BPF_LOCAL_STORAGE_GET_F_CREATE))
		__sync_fetch_and_add(&losses.no_storage, 1);
}

static __always_inline void give_cpu_to(__u64 subject_id)
{
	struct cpu_state *state = watched_cpu_state();

	if (!state || state->subject_id == subject_id || !cpu_lock_for_hook(state))
		return;
	slice_cut(state, subject_id, 0);
	cpu_unlock(state);
}

SEC("iter/task")
int tag_targets(struct task_iteration *ctx)
{
	struct task_struct *task = ctx->task;
	struct task_tag *tag;

	if (!task)
		return 0;
	learn_our_pid_ns();
	tag = initial_tag_of(task);
	if (tag)
		set_tag(task, *tag);
	return 0;
}

SEC("tp_btf/task_newtask")
int BPF_PROG(on_new_task, struct task_struct *child)
{
	struct task_tag *parent = tag_of(bpf_get_current_task_btf());

	if (parent)
		set_tag(child, *parent);
	return 0;
}

SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct *task)
{
	struct task_tag *tag = tag_of(task);

	if (tag && tag->waits_for_exec) {
		tag->waits_for_exec = false;
		give_cpu_to(tag->subject_id);
	}
	return 0;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	give_cpu_to(subject_of(next));
	return 0;
}

SEC("raw_tp")
int flush(void *ctx)
{
	struct cpu_state *state = cpu_lock_for_flush();
	__u64 subject_id;

	if (!state)
		return FLUSH_BUSY;
	/* A target that was running before the hooks were attached may never be switched in. */
	subject_id = state->subject_id ?: subject_of(bpf_get_current_task_btf());
	if (subject_id)
		slice_cut(state, subject_id, 0);
	state->epoch = state->next_epoch;
	cpu_unlock(state);
	return FLUSH_DONE;
}
