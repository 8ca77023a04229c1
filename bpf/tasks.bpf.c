// SPDX-License-Identifier: BSD-2-Clause
/*
 * Tasks: a slice lasts while the CPU runs targets of one row. A target's tag is in the task's own
 * storage, so it survives when an exec changes the task's id, and a task that reuses the id lacks
 * it.
 */
#include "bpf/own_rows.bpf.h"
#include "bpf/slices.bpf.h"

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

static __always_inline __u64 tagged_subject_of(struct task_struct *task)
{
	struct task_tag *tag = tag_of(task);

	return tag && !tag->waits_for_exec ? tag->subject_id : 0;
}

static __always_inline bool is_target(struct task_struct *task)
{
	return settings.every_task || tagged_subject_of(task);
}

static __always_inline __u64 subject_of(struct task_struct *task)
{
	if (!settings.own_rows)
		return tagged_subject_of(task);
	return is_target(task) ? row_id(task) : 0;
}

/* A task that has a tag already keeps it. */
static __always_inline void set_tag(struct task_struct *task, struct task_tag tag)
{
	if (!bpf_task_storage_get(&tags, task, &tag, BPF_LOCAL_STORAGE_GET_F_CREATE))
		__sync_fetch_and_add(&losses.no_storage, 1);
}

/* After a missed switch, the running slice holds the work of two rows. */
static __always_inline void mark_both_rows(struct cpu_state *state, struct task_struct *task)
{
	__u32 cpu = bpf_get_smp_processor_id();
	__u64 id = tagged_subject_of(task);
	struct slice_sum *sum;

	if (settings.own_rows)
		id = is_target(task) ? id_of_head(head_of_row(task)) : 0;
	if (id == state->subject_id)
		return;
	sum = state->subject_id ? sum_to_update(state->epoch, state->subject_id, cpu) : NULL;
	if (sum)
		sum->unseen = true;
	sum = id ? sum_to_update(state->epoch, id, cpu) : NULL;
	if (!sum)
		return;
	sum->unseen = true;
	if (settings.own_rows)
		name_row(name_in(sum), task, row_number(task), bpf_ktime_get_ns());
}

/* Call it once the slice of @task has begun. Where every task is a target, none has a tag yet. */
static __always_inline void note_arrival(struct cpu_state *state, struct task_struct *task)
{
	struct task_tag *tag;

	if (!state->core_type)
		return;
	tag = bpf_task_storage_get(&tags, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (!tag)
		return;
	if (tag->core_type && tag->core_type != state->core_type)
		state->arrivals++;
	tag->core_type = state->core_type;
}

/* A row gets its number before it runs, and its name after, which is when each is surely right. */
static __always_inline void cut(struct cpu_state *state, struct task_struct *prev,
				struct task_struct *next, __u64 subject_id)
{
	__u64 before = state->subject_id;
	struct slice_sum *sum = slice_cut(state, subject_id, 0);

	if (sum)
		sum->arrivals += state->arrivals;
	state->arrivals = 0;
	if (!settings.own_rows)
		return;
	if (sum) {
		bool stays = is_in_row(prev, before);

		/* The name that an exec brings serves the row that it left only for want of
		 * another. */
		if (stays || !name_in(sum)->seen_ns)
			name_row(name_in(sum), prev, state->subject_number,
				 stays ? state->since_ns : 1);
		wake_if_sums_are_filling(state->epoch);
	}
	if (subject_id && subject_id != before)
		state->subject_number = row_number(next);
}

static __always_inline void pass_cpu(struct task_struct *prev, struct task_struct *next)
{
	struct cpu_state *state = watched_cpu_state();
	__u64 subject_id = subject_of(next);
	bool missed;

	if (!state)
		return;
	missed = missed_a_switch(state, prev);
	state->last_task = (__u64)next;
	if ((state->subject_id != subject_id || missed) && cpu_lock_for_hook(state)) {
		if (missed)
			mark_both_rows(state, prev);
		cut(state, prev, next, subject_id);
		cpu_unlock(state);
	}
	if (subject_id)
		note_arrival(state, next);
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

SEC("iter/task")
int list_targets(struct task_iteration *ctx)
{
	struct task_struct *task = ctx->task;

	learn_our_pid_ns();
	if (task && subject_of(task))
		list_row(ctx, task);
	return 0;
}

SEC("tp_btf/task_newtask")
int BPF_PROG(on_new_task, struct task_struct *child)
{
	struct task_tag *parent = tag_of(bpf_get_current_task_btf());

	if (parent)
		set_tag(child, (struct task_tag){ parent->subject_id, parent->waits_for_exec });
	return 0;
}

/* A thread that calls exec takes the number of its process, and so it may change rows here. */
SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct *task)
{
	struct task_tag *tag = tag_of(task);

	if (tag)
		tag->waits_for_exec = false;
	pass_cpu(task, task);
	return 0;
}

/* A short task may have come to its CPU unseen, and may leave it so. This is the last chance to
 * tell. */
SEC("tp_btf/sched_process_exit")
int BPF_PROG(on_exit, struct task_struct *task)
{
	pass_cpu(task, task);
	return 0;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	pass_cpu(prev, next);
	return 0;
}

SEC("raw_tp")
int flush(void *ctx)
{
	struct cpu_state *state = cpu_lock_for_flush();
	struct task_struct *task = bpf_get_current_task_btf();
	__u64 subject_id;

	if (!state)
		return FLUSH_BUSY;
	subject_id = state->subject_id;
	if (missed_a_switch(state, task)) {
		mark_both_rows(state, task);
		subject_id = 0;
	}
	state->last_task = (__u64)task;
	/* A target that was running before the hooks were attached may never be switched in. */
	subject_id = subject_id ?: subject_of(task);
	if (subject_id || state->subject_id)
		cut(state, task, task, subject_id);
	if (subject_id && is_target(task))
		note_arrival(state, task);
	state->epoch = state->next_epoch;
	cpu_unlock(state);
	return FLUSH_DONE;
}
