// SPDX-License-Identifier: BSD-2-Clause
/*
 * Tasks: a slice lasts while the CPU runs targets of one row. The mark of a target is kept with
 * the task itself, so it survives the change of number in an exec, and a reused number lacks it.
 */
#include "bpf/slices.bpf.h"
#include "bpf/target_tasks.bpf.h"

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct wanted);
} targets SEC(".maps");

static __always_inline struct wanted *target_of(struct task_struct *task)
{
	return bpf_task_storage_get(&targets, task, NULL, 0);
}

static __always_inline __u64 owner_of(struct task_struct *task)
{
	struct wanted *target = target_of(task);

	return target && !target->waits_for_exec ? target->owner : 0;
}

/* A task that is a target already stays as it is. */
static __always_inline void make_target(struct task_struct *task, struct wanted like)
{
	if (!bpf_task_storage_get(&targets, task, &like, BPF_LOCAL_STORAGE_GET_F_CREATE))
		__sync_fetch_and_add(&troubles.unfollowed, 1);
}

static __always_inline void give_cpu_to(__u64 owner)
{
	struct cpu_state *state = watched_cpu_state();

	if (!state || state->owner == owner || !cpu_lock_for_hook(state))
		return;
	slice_turn(state, owner, 0);
	cpu_unlock(state);
}

SEC("iter/task")
int adopt(struct task_iteration *ctx)
{
	struct task_struct *task = ctx->task;
	struct wanted *wanted;

	if (!task)
		return 0;
	learn_our_pid_ns();
	wanted = wanted_find(task);
	if (wanted)
		make_target(task, *wanted);
	return 0;
}

SEC("tp_btf/task_newtask")
int BPF_PROG(on_new_task, struct task_struct *child)
{
	struct wanted *parent = target_of(bpf_get_current_task_btf());

	if (parent)
		make_target(child, *parent);
	return 0;
}

SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct *task)
{
	struct wanted *target = target_of(task);

	if (target && target->waits_for_exec) {
		target->waits_for_exec = false;
		give_cpu_to(target->owner);
	}
	return 0;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	give_cpu_to(owner_of(next));
	return 0;
}

SEC("raw_tp")
int flush(void *ctx)
{
	struct cpu_state *state = cpu_lock_for_flush();
	__u64 owner;

	if (!state)
		return FLUSH_BUSY;
	/* The lookup finds a target that was running before we came, and may never be switched. */
	owner = state->owner ?: owner_of(bpf_get_current_task_btf());
	if (owner)
		slice_turn(state, owner, 0);
	state->epoch = state->next_epoch;
	cpu_unlock(state);
	return FLUSH_DONE;
}
