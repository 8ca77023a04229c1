// SPDX-License-Identifier: BSD-2-Clause
/*
 * Off-CPU time: a target is always in one of four phases. When a phase ends, its length is added to
 * the sum of the CPU that the task was last on. Before a report, an iterator adds the phases that
 * are still under way.
 *
 * The scheduler serialises the changes of one task, but the iterator can race with them. So the
 * phase, and the time up to which it has been added, share one word: the stamp. Whoever swaps the
 * stamp atomically adds the time since the old one.
 */
#include "bpf/cgroup_names.bpf.h"
#include "bpf/off_cpu.h"
#include "bpf/own_rows.bpf.h"

struct off_cpu_task {
	/* See stamp_of(). It is 0 before the task's first phase, and after its death. */
	__u64 stamp;
	__u64 began_ns;
	__u64 subject_id;
	__u64 named_epoch; /* the epoch in which its cgroup's name was last sent */
	__u64 moved_ns;	   /* when it last changed cgroup, maybe with all its threads */
	__u32 cpu;
	__u32 waits_for_exec;
	struct task_name name; /* of its row, if it has its own */
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct off_cpu_task);
} followed SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 18);
} long_waits SEC(".maps");

/* This kernel has been seen to keep a switch from the tracepoint. */
__u64 misses_switches = 0;

static __always_inline __u64 stamp_of(__u64 ns, enum task_phase phase)
{
	return ns * NR_PHASES + phase;
}

static __always_inline __u64 this_epoch(void)
{
	struct cpu_state *state = this_cpu_state();

	return state ? state->epoch : 0;
}

static __always_inline struct off_cpu_task *storage_of(struct task_struct *task)
{
	return bpf_task_storage_get(&followed, task, NULL, 0);
}

static __always_inline struct off_cpu_task *started_storage_of(struct task_struct *task)
{
	struct off_cpu_task *self = storage_of(task);

	return self && !self->waits_for_exec ? self : NULL;
}

static __always_inline struct off_cpu_task *make_storage(struct task_struct *task,
							 struct task_tag tag)
{
	struct off_cpu_task first = { .subject_id = tag.subject_id,
				      .waits_for_exec = tag.waits_for_exec };
	struct off_cpu_task *self =
		bpf_task_storage_get(&followed, task, &first, BPF_LOCAL_STORAGE_GET_F_CREATE);

	if (!self)
		__sync_fetch_and_add(&losses.no_storage, 1);
	return self;
}

static __noinline void add_time(const struct off_cpu_task *self, __u32 phase, __u64 from_ns,
				__u64 to_ns)
{
	struct slice_sum *sum;

	if (!from_ns || to_ns <= from_ns || (settings.own_rows && !self->name.seen_ns))
		return;
	sum = sum_to_update(this_epoch(), self->subject_id, self->cpu);
	if (!sum)
		return;
	/* Any CPU may end a wait that belongs to this one. */
	__sync_fetch_and_add(&sum->ns, to_ns - from_ns);
	__sync_fetch_and_add(&sum->values[phase % NR_PHASES].raw, to_ns - from_ns);
	if (settings.own_rows) {
		*name_in(sum) = self->name;
		wake_if_sums_are_filling(this_epoch());
	}
}

/* Add the time since @stamp. If the task has changed cgroup meanwhile, each gets its share. */
static __noinline void add_since(struct off_cpu_task *self, struct task_struct *task, __u64 stamp,
				 __u64 now)
{
	__u64 since = stamp / NR_PHASES, phase = stamp % NR_PHASES;
	__u64 row = settings.own_rows ? row_id(task) : 0;

	if (row) {
		self->subject_id = row;
		name_row(&self->name, task, row_number(task), now);
	}
	if (settings.by_cgroup) {
		struct cgroup_subsys_state *css = css_of(task);
		__u64 id = cgroup_id(css->cgroup), epoch = this_epoch();

		if (id != self->subject_id) {
			struct off_cpu_task *leader = storage_of(task->group_leader);
			__u64 moved = leader ? leader->moved_ns : 0;

			if (moved <= since || moved > now)
				moved = now;
			add_time(self, phase, since, moved);
			since = since ? moved : 0;
			self->subject_id = id;
			self->named_epoch = 0;
		}
		if (self->named_epoch != epoch && cgroup_send(css, epoch))
			self->named_epoch = epoch;
	}
	add_time(self, phase, since, now);
}

static __always_inline void report_wait(const struct off_cpu_task *self, struct task_struct *task,
					__u32 phase, __u64 ns)
{
	struct wait_record record = {
		.subject_id = self->subject_id,
		.ns = ns,
		.tid = tid_for_loader(task),
		.cpu = self->cpu,
		.phase = phase,
	};

	BPF_CORE_READ_STR_INTO(&record.comm, task, comm);
	if (bpf_ringbuf_output(&long_waits, &record, sizeof(record), wake_if_filling(&long_waits)))
		__sync_fetch_and_add(&losses.lost_waits, 1);
}

/* A task that came to its CPU or left it unseen has had its time added to the wrong phase. */
static __noinline void check_phase(const struct off_cpu_task *self, __u64 stamp, bool was_running)
{
	struct sum_key key = { .subject_id = self->subject_id, .cpu = self->cpu };
	struct slice_sum *sum;

	if (!misses_switches || !stamp || (stamp % NR_PHASES == PHASE_RUNNING) == was_running)
		return;
	sum = sum_find(this_epoch(), &key);
	if (sum)
		sum->unseen = true;
}

/* End a phase at @now. @next is the stamp of the phase that follows. */
static __noinline void change_phase(struct off_cpu_task *self, struct task_struct *task, __u64 next,
				    __u64 now)
{
	__u64 stamp = __sync_lock_test_and_set(&self->stamp, next);
	__u32 phase = stamp % NR_PHASES;

	add_since(self, task, stamp, now);
	if (settings.long_wait_ns && phase != PHASE_RUNNING &&
	    now > self->began_ns + settings.long_wait_ns)
		report_wait(self, task, phase, now - self->began_ns);
	self->began_ns = now;
}

/* Give a task its first phase, unless the scheduler has just done so. */
static __always_inline void begin(struct off_cpu_task *self, struct task_struct *task,
				  enum task_phase phase)
{
	__u64 now = bpf_ktime_get_ns();

	self->cpu = task->thread_info.cpu;
	self->began_ns = now;
	add_since(self, task, 0, now);
	__sync_val_compare_and_swap(&self->stamp, 0, stamp_of(now, phase));
}

/* Add the phase that is under way. If the swap fails, a hook has just ended and added it. */
static __always_inline void catch_up(struct off_cpu_task *self, struct task_struct *task)
{
	__u64 stamp = *(volatile __u64 *)&self->stamp, now = bpf_ktime_get_ns();

	if (stamp && __sync_val_compare_and_swap(&self->stamp, stamp,
						 stamp_of(now, stamp % NR_PHASES)) == stamp)
		add_since(self, task, stamp, now);
}

/* As /proc does, we take the state of an idle kernel thread for sleep. */
static __always_inline enum task_phase wait_phase(unsigned int state)
{
	if (state == TASK_RUNNING)
		return PHASE_RUNQUEUE;
	return state & TASK_UNINTERRUPTIBLE && !(state & TASK_NOLOAD) ? PHASE_BLOCKED : PHASE_SLEEP;
}

static __always_inline enum task_phase present_phase(struct task_struct *task)
{
	/* This is no bit field, but its width differs between kernels. */
	return BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu) ? PHASE_RUNNING :
							     wait_phase(task->__state);
}

SEC("iter/task")
int tag_targets(struct task_iteration *ctx)
{
	struct task_struct *task = ctx->task;
	struct task_tag no_tag = {}, *tag;

	if (!task)
		return 0;
	learn_our_pid_ns();
	tag = settings.every_task ? &no_tag : initial_tag_of(task);
	if (tag)
		make_storage(task, *tag);
	return 0;
}

SEC("iter/task")
int catch_up_all(struct task_iteration *ctx)
{
	struct task_struct *task = ctx->task;
	struct off_cpu_task *self = task ? started_storage_of(task) : NULL;

	if (!self)
		return 0;
	if (self->stamp) {
		catch_up(self, task);
		check_phase(self, self->stamp, present_phase(task) == PHASE_RUNNING);
	} else if (task->__state != TASK_DEAD) {
		begin(self, task, present_phase(task));
	}
	return 0;
}

SEC("iter/task")
int list_targets(struct task_iteration *ctx)
{
	struct task_struct *task = ctx->task;

	learn_our_pid_ns();
	if (task && started_storage_of(task))
		list_row(ctx, task);
	return 0;
}

SEC("tp_btf/task_newtask")
int BPF_PROG(on_new_task, struct task_struct *child)
{
	struct task_tag tag = {};
	struct off_cpu_task *self;

	if (!settings.every_task) {
		self = storage_of(bpf_get_current_task_btf());
		if (!self)
			return 0;
		tag.subject_id = self->subject_id;
		tag.waits_for_exec = self->waits_for_exec;
	}
	self = make_storage(child, tag);
	if (self && !tag.waits_for_exec)
		begin(self, child, PHASE_RUNQUEUE);
	return 0;
}

SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct *task)
{
	struct off_cpu_task *self = storage_of(task);

	if (self && self->waits_for_exec) {
		self->waits_for_exec = false;
		begin(self, task, PHASE_RUNNING);
	}
	return 0;
}

SEC("tp_btf/cgroup_attach_task")
int BPF_PROG(on_move, struct cgroup___kernel *to, const char *path, struct task_struct *task)
{
	struct off_cpu_task *self = started_storage_of(task);

	/* The tracepoint also fires for v1 hierarchies that lack the perf_event controller. */
	if (self && cgroup_id(to) == cgroup_id(css_of(task)->cgroup)) {
		self->moved_ns = bpf_ktime_get_ns();
		catch_up(self, task);
	}
	return 0;
}

SEC("tp_btf/sched_wakeup")
int BPF_PROG(on_wakeup, struct task_struct *task)
{
	struct off_cpu_task *self = started_storage_of(task);
	__u64 phase, now;

	if (!self)
		return 0;
	/* A task can be woken before it has left its CPU. */
	phase = self->stamp % NR_PHASES;
	if (phase == PHASE_SLEEP || phase == PHASE_BLOCKED) {
		now = bpf_ktime_get_ns();
		change_phase(self, task, stamp_of(now, PHASE_RUNQUEUE), now);
	}
	return 0;
}

/*
 * A kernel that lacks prev_state, or has it elsewhere, refuses this program. It is here since
 * commit 9c2136be0878 ("sched/tracing: Append prev_state to tp args instead").
 */
SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct *prev, struct task_struct *next,
	     unsigned int prev_state)
{
	struct off_cpu_task *leaving = started_storage_of(prev), *coming = started_storage_of(next);
	struct cpu_state *state = this_cpu_state();
	__u64 now, stamp;

	if (state) {
		if (missed_a_switch(state, prev))
			misses_switches = true;
		state->last_task = (__u64)next;
	}
	if (!leaving) {
		/* Without this, clang ORs the two pointers, which the verifier forbids. */
		barrier_var(coming);
		if (!coming)
			return 0;
	}
	now = bpf_ktime_get_ns();
	if (leaving) {
		/* prev_state is stale if a signal or a wakeup has kept the task runnable. */
		if (preempt || prev->__state == TASK_RUNNING)
			prev_state = TASK_RUNNING;
		leaving->cpu = bpf_get_smp_processor_id();
		stamp = leaving->stamp;
		change_phase(leaving, prev,
			     prev_state == TASK_DEAD ? 0 : stamp_of(now, wait_phase(prev_state)),
			     now);
		check_phase(leaving, stamp, true);
	}
	if (coming) {
		stamp = coming->stamp;
		change_phase(coming, next, stamp_of(now, PHASE_RUNNING), now);
		check_phase(coming, stamp, false);
		coming->cpu = bpf_get_smp_processor_id();
	}
	return 0;
}

/* Every hook that updates a sum runs with interrupts off, so a flush cannot interrupt one. */
SEC("raw_tp")
int flush(void *ctx)
{
	struct cpu_state *state = this_cpu_state();

	if (state)
		state->epoch = state->next_epoch;
	return FLUSH_DONE;
}
