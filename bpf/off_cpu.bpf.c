// SPDX-License-Identifier: BSD-2-Clause
/*
 * Off-CPU time: a target is always in one of four phases, and each change books the phase that
 * ends, to the CPU that the task was last on. Before a report, an iterator books the phases that
 * are under way. The scheduler keeps one task's changes apart, but not from that iterator, so a
 * phase and the time up to which it is booked share one word, and whoever swaps that word books.
 */
#include "bpf/cgroup_names.bpf.h"
#include "bpf/target_tasks.bpf.h"

struct waiter {
	__u64 mark; /* booked-until × NR_PHASES + phase; 0 before the first phase and after death */
	__u64 began_ns;
	__u64 owner;
	__u64 named_epoch; /* when its cgroup was last told */
	__u64 moved_ns;	   /* when it last changed cgroup, maybe with all its threads */
	__u32 cpu;
	__u32 waits_for_exec;
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct waiter);
} waiters SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 18);
} long_waits SEC(".maps");

static __always_inline __u64 mark_of(__u64 ns, enum task_phase phase)
{
	return ns * NR_PHASES + phase;
}

static __always_inline __u64 this_epoch(void)
{
	struct cpu_state *state = this_cpu_state();

	return state ? state->epoch : 0;
}

static __always_inline struct waiter *storage_of(struct task_struct *task)
{
	return bpf_task_storage_get(&waiters, task, NULL, 0);
}

static __always_inline struct waiter *waiter_of(struct task_struct *task)
{
	struct waiter *waiter = storage_of(task);

	return waiter && !waiter->waits_for_exec ? waiter : NULL;
}

static __always_inline struct waiter *make_waiter(struct task_struct *task, struct wanted like)
{
	struct waiter first = { .owner = like.owner, .waits_for_exec = like.waits_for_exec };
	struct waiter *waiter =
		bpf_task_storage_get(&waiters, task, &first, BPF_LOCAL_STORAGE_GET_F_CREATE);

	if (!waiter)
		__sync_fetch_and_add(&troubles.unfollowed, 1);
	return waiter;
}

static __noinline void book(const struct waiter *waiter, __u32 phase, __u64 from_ns, __u64 to_ns)
{
	struct account *account;

	if (!from_ns || to_ns <= from_ns)
		return;
	account = account_to_book(this_epoch(), waiter->owner, waiter->cpu);
	if (!account)
		return;
	/* Any CPU may end a wait that belongs to this one. */
	__sync_fetch_and_add(&account->ns, to_ns - from_ns);
	__sync_fetch_and_add(&account->cells[phase % NR_PHASES].raw, to_ns - from_ns);
}

/* Book from an old mark until now. If the task has changed cgroup since, each gets its share. */
static __noinline void book_since(struct waiter *waiter, struct task_struct *task, __u64 mark,
				  __u64 now)
{
	__u64 since = mark / NR_PHASES, phase = mark % NR_PHASES;

	if (settings.by_cgroup) {
		struct cgroup___kernel *cgroup = cgroup_of(task);
		__u64 id = cgroup_id(cgroup), epoch = this_epoch();

		if (id != waiter->owner) {
			struct waiter *leader = storage_of(task->group_leader);
			__u64 moved = leader ? leader->moved_ns : 0;

			if (moved <= since || moved > now)
				moved = now;
			book(waiter, phase, since, moved);
			since = since ? moved : 0;
			waiter->owner = id;
			waiter->named_epoch = 0;
		}
		if (waiter->named_epoch != epoch && cgroup_tell(cgroup, epoch))
			waiter->named_epoch = epoch;
	}
	book(waiter, phase, since, now);
}

static __always_inline void report_wait(const struct waiter *waiter, struct task_struct *task,
					__u32 phase, __u64 ns)
{
	struct wait_record record = {
		.owner = waiter->owner,
		.ns = ns,
		.tid = tid_for_loader(task),
		.cpu = waiter->cpu,
		.phase = phase,
	};

	BPF_CORE_READ_STR_INTO(&record.comm, task, comm);
	if (bpf_ringbuf_output(&long_waits, &record, sizeof(record), wake_if_filling(&long_waits)))
		__sync_fetch_and_add(&troubles.lost_waits, 1);
}

/* End a phase. @next is the mark of the one that follows, at @now. */
static __noinline void change_phase(struct waiter *waiter, struct task_struct *task, __u64 next,
				    __u64 now)
{
	__u64 mark = __sync_lock_test_and_set(&waiter->mark, next);
	__u32 phase = mark % NR_PHASES;

	book_since(waiter, task, mark, now);
	if (settings.long_wait_ns && phase != PHASE_RUNNING &&
	    now > waiter->began_ns + settings.long_wait_ns)
		report_wait(waiter, task, phase, now - waiter->began_ns);
	waiter->began_ns = now;
}

/* Give a task its first phase, unless the scheduler has just done so. */
static __always_inline void begin(struct waiter *waiter, struct task_struct *task,
				  enum task_phase phase)
{
	__u64 now = bpf_ktime_get_ns();

	waiter->cpu = task->thread_info.cpu;
	waiter->began_ns = now;
	book_since(waiter, task, 0, now);
	__sync_val_compare_and_swap(&waiter->mark, 0, mark_of(now, phase));
}

/* Book the phase that is under way. If it ends meanwhile, that books it. */
static __always_inline void catch_up(struct waiter *waiter, struct task_struct *task)
{
	__u64 mark = *(volatile __u64 *)&waiter->mark, now = bpf_ktime_get_ns();

	if (mark && __sync_val_compare_and_swap(&waiter->mark, mark,
						mark_of(now, mark % NR_PHASES)) == mark)
		book_since(waiter, task, mark, now);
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
	/* Not a bit field, but its width differs between kernels. */
	return BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu) ? PHASE_RUNNING :
							     wait_phase(task->__state);
}

SEC("iter/task")
int adopt(struct task_iteration *ctx)
{
	struct task_struct *task = ctx->task;
	struct wanted anyone = {}, *wanted;

	if (!task)
		return 0;
	learn_our_pid_ns();
	wanted = settings.by_cgroup ? &anyone : wanted_find(task);
	if (wanted)
		make_waiter(task, *wanted);
	return 0;
}

SEC("iter/task")
int settle(struct task_iteration *ctx)
{
	struct task_struct *task = ctx->task;
	struct waiter *waiter = task ? waiter_of(task) : NULL;

	if (!waiter)
		return 0;
	if (waiter->mark)
		catch_up(waiter, task);
	else if (task->__state != TASK_DEAD)
		begin(waiter, task, present_phase(task));
	return 0;
}

SEC("tp_btf/task_newtask")
int BPF_PROG(on_new_task, struct task_struct *child)
{
	struct wanted like = {};
	struct waiter *waiter;

	if (!settings.by_cgroup) {
		waiter = storage_of(bpf_get_current_task_btf());
		if (!waiter)
			return 0;
		like.owner = waiter->owner;
		like.waits_for_exec = waiter->waits_for_exec;
	}
	waiter = make_waiter(child, like);
	if (waiter && !like.waits_for_exec)
		begin(waiter, child, PHASE_RUNQUEUE);
	return 0;
}

SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct *task)
{
	struct waiter *waiter = storage_of(task);

	if (waiter && waiter->waits_for_exec) {
		waiter->waits_for_exec = false;
		begin(waiter, task, PHASE_RUNNING);
	}
	return 0;
}

SEC("tp_btf/cgroup_attach_task")
int BPF_PROG(on_move, struct cgroup___kernel *to, const char *path, struct task_struct *task)
{
	struct waiter *waiter = waiter_of(task);

	/* It also fires for the other v1 hierarchies. */
	if (waiter && cgroup_id(to) == cgroup_id(cgroup_of(task))) {
		waiter->moved_ns = bpf_ktime_get_ns();
		catch_up(waiter, task);
	}
	return 0;
}

SEC("tp_btf/sched_wakeup")
int BPF_PROG(on_wakeup, struct task_struct *task)
{
	struct waiter *waiter = waiter_of(task);
	__u64 phase, now;

	if (!waiter)
		return 0;
	/* A task can be woken before it has left its CPU. */
	phase = waiter->mark % NR_PHASES;
	if (phase == PHASE_SLEEP || phase == PHASE_BLOCKED) {
		now = bpf_ktime_get_ns();
		change_phase(waiter, task, mark_of(now, PHASE_RUNQUEUE), now);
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
	struct waiter *leaving = waiter_of(prev), *coming = waiter_of(next);
	__u64 now;

	if (!leaving && !coming)
		return 0;
	now = bpf_ktime_get_ns();
	if (leaving) {
		/* prev_state is stale if a signal or a wakeup has kept the task runnable. */
		if (preempt || prev->__state == TASK_RUNNING)
			prev_state = TASK_RUNNING;
		leaving->cpu = bpf_get_smp_processor_id();
		change_phase(leaving, prev,
			     prev_state == TASK_DEAD ? 0 : mark_of(now, wait_phase(prev_state)),
			     now);
	}
	if (coming) {
		change_phase(coming, next, mark_of(now, PHASE_RUNNING), now);
		coming->cpu = bpf_get_smp_processor_id();
	}
	return 0;
}

/* Every hook that books runs with interrupts off, so a flush cannot come in the middle of one. */
SEC("raw_tp")
int flush(void *ctx)
{
	struct cpu_state *state = this_cpu_state();

	if (state)
		state->epoch = state->next_epoch;
	return FLUSH_DONE;
}
