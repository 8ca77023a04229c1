/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * own_rows.bpf.h: makes each thread, or each process, a subject. Its id is worked out from the task
 * itself, and its name travels in its sums. So nothing is kept for a task, nothing can be lost when
 * one is born or ends, and programs agree on the ids without sharing a map.
 */
#pragma once

#include "bpf/own_rows.h"
#include "bpf/sum_maps.bpf.h"
#include "bpf/target_tasks.bpf.h"

#define PID_BITS 22 /* as in PID_MAX_LIMIT */
/* Start times are cut to units of 66 µs, so that nine years of them fit beside a pid. */
#define START_TIME_SHIFT 16

/* Its records say nothing. They wake user space, to collect the sums before their map is full. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} wakeups SEC(".maps");

/* The task whose number and name stand for the row that @task counts in. */
static __always_inline struct task_struct *head_of_row(struct task_struct *task)
{
	return settings.own_rows == PROCESS_ROWS ? task->group_leader : task;
}

/* Ids grow with the time of birth, so a pid that is used again gives another. Idle tasks have none.
 */
static __always_inline __u64 id_of_head(struct task_struct *head)
{
	__u32 pid = head->pid;

	return pid ? head->start_time >> START_TIME_SHIFT << PID_BITS | pid : 0;
}

/* A task that has told its parent of its exit has no row, since its leader may be freed by then. */
static __always_inline __u64 row_id(struct task_struct *task)
{
	return task->exit_state ? 0 : id_of_head(head_of_row(task));
}

/* A thread that calls exec leaves its row for that of its process's first thread. */
static __always_inline bool is_in_row(struct task_struct *task, __u64 id)
{
	return head_of_row(task)->pid == id % (1 << PID_BITS);
}

/* A task that is reaped has lost its numbers in all PID namespaces but the first. */
static __always_inline __u32 row_number(struct task_struct *task)
{
	struct task_struct *head = head_of_row(task);

	return our_pid_level ? tid_for_loader(head) : head->pid;
}

static __always_inline void name_row(struct task_name *name, struct task_struct *task, __u32 number,
				     __u64 now)
{
	const __u64 *comm = (const __u64 *)head_of_row(task)->comm;

	*name = (struct task_name){ now, number, { comm[0], comm[1] } };
}

static __always_inline struct task_name *name_in(struct slice_sum *sum)
{
	return (struct task_name *)&sum->values[settings.nr_values];
}

static __always_inline void wake_if_sums_are_filling(__u64 epoch)
{
	if (nr_sums[epoch & 1] >= settings.collect_at)
		bpf_ringbuf_output(&wakeups, &(__u64){ 0 }, sizeof(__u64), BPF_RB_FORCE_WAKEUP);
}

/* For an iterator: tell user space of a target, which may not have run, or was renamed asleep. */
static __always_inline void list_row(struct task_iteration *ctx, struct task_struct *task)
{
	struct live_task live = { .subject_id = row_id(task) };

	if (!live.subject_id || task->pid != head_of_row(task)->pid)
		return;
	name_row(&live.name, task, row_number(task), bpf_ktime_get_ns());
	bpf_seq_write(ctx->meta->seq, &live, sizeof(live));
}
