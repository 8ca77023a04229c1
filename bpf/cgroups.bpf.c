// SPDX-License-Identifier: BSD-2-Clause
/*
 * Cgroups: a slice lasts while the CPU runs tasks of one cgroup, and goes to that cgroup alone.
 * User space adds it to the ancestors, so a switch costs the same at any depth.
 */
#include "bpf/cgroup_names.bpf.h"
#include "bpf/slices.bpf.h"

/*
 * This grows whenever a task changes cgroup, so a CPU checks for a move only after there was one.
 */
__u64 cgroup_moves = 0;

/*
 * No hook runs on the CPU of a task that another moves, nor at a switch that is @missed. The whole
 * slice then goes to the cgroup that began it, and not to that of @task, which has the CPU now.
 * Mark both cgroups, with numbers that cancel in their common ancestors, whose sums are right.
 */
static __always_inline void check_slice(struct cpu_state *state, struct task_struct *task,
					bool missed)
{
	__u32 cpu = bpf_get_smp_processor_id();
	struct slice_sum *from, *to;
	struct cgroup_subsys_state *css;

	if (state->seen_moves == cgroup_moves && !missed)
		return;
	state->seen_moves = cgroup_moves;
	css = css_of(task);
	if (!state->subject_id || state->subject_id == cgroup_id(css->cgroup))
		return;
	from = sum_to_update(state->epoch, state->subject_id, cpu);
	to = sum_to_update(state->epoch, cgroup_id(css->cgroup), cpu);
	if (!from || !to)
		return;
	*(missed ? &from->unseen : &from->moved) += state->since_ns;
	*(missed ? &to->unseen : &to->moved) -= state->since_ns;
	cgroup_send(css, state->epoch);
}

/* The name is sent at the start of a slice, since the cgroup may be gone by its end. */
static __always_inline void send_name(struct cpu_state *state, struct cgroup_subsys_state *css)
{
	__u64 *named = &state->named[cache_index(state->subject_id, NAMED_BITS)];
	__u64 entry = cache_entry(state->subject_id, state->epoch);
	struct slice_sum *sum;

	if (*named == entry)
		return;
	sum = sum_find_or_make(state->epoch, state->subject_id, bpf_get_smp_processor_id());
	if ((sum && sum->named) || cgroup_send(css, state->epoch)) {
		*named = entry;
		if (sum)
			sum->named = true;
	}
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	struct cpu_state *state = watched_cpu_state();
	struct cgroup_subsys_state *css;
	bool missed;
	__u64 id;

	if (!state)
		return 0;
	css = css_of(next);
	id = cgroup_id(css->cgroup);
	missed = missed_a_switch(state, prev);
	state->last_task = (__u64)next;
	if ((state->subject_id == id && state->seen_moves == cgroup_moves && !missed) ||
	    !cpu_lock_for_hook(state))
		return 0;
	check_slice(state, prev, missed);
	if (state->subject_id != id) {
		slice_cut(state, id, 0);
		send_name(state, css);
	}
	cpu_unlock(state);
	return 0;
}

/*
 * This is also attached to cgroup_attach_task, which fires on the CPU of whoever moves a task. So
 * the slice of a task that moves itself is cut at the right moment.
 */
SEC("raw_tp")
int flush(struct bpf_raw_tracepoint_args *ctx)
{
	struct cpu_state *state = cpu_lock_for_flush();
	struct task_struct *task = bpf_get_current_task_btf();
	struct cgroup_subsys_state *css = css_of(task);
	bool for_report = ctx->args[0] == NOT_A_CPU, missed;

	if (!for_report)
		__sync_fetch_and_add(&cgroup_moves, 1);
	if (!state)
		return FLUSH_BUSY;
	missed = missed_a_switch(state, task);
	state->last_task = (__u64)task;
	if (for_report || missed)
		check_slice(state, task, missed);
	slice_flush(ctx, state, cgroup_id(css->cgroup));
	send_name(state, css);
	cpu_unlock(state);
	return FLUSH_DONE;
}
