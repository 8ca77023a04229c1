// SPDX-License-Identifier: BSD-2-Clause
/*
 * Functions: a slice lasts while the CPU runs a target that is within some set of them, and that
 * set is the id of its subject. User space adds each sum to every function of its set.
 *
 * Only the outermost call of a function is kept, so recursion has no limit. A call is known by its
 * stack pointer and its return address, which a tail call leaves as they are.
 */
#include "bpf/functions.h"
#include "bpf/slices.bpf.h"
#include "bpf/target_tasks.bpf.h"

/* The first fields of the kernel's pt_regs, which are ABI. */
#ifdef __TARGET_ARCH_x86
struct user_registers {
	__u64 others[16], ip, cs, flags, sp;
};
#define PUSHED_BY_CALL 8
#else
struct user_registers {
	__u64 others[30], link, sp, ip;
};
#define PUSHED_BY_CALL 0
#endif

enum standing {
	BYSTANDER,
	WAITS_FOR_EXEC,
	TARGET,
};

struct call {
	__u64 sp, return_address;
};

struct thread {
	__u64 within;	   /* the functions that have a call under way */
	__u64 jumped_back; /* those of them that are on their way to their own entry */
	enum standing standing;
	__u32 core_type; /* where it last ran */
	struct call calls[MAX_FUNCTIONS];
};

const volatile __u32 nr_functions = 0;
struct call_counts call_counts[MAX_FUNCTIONS] = {};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct thread);
} threads SEC(".maps");

/* Indexed by the cookie of a probe. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct site_roles));
} sites SEC(".maps");

/* Indexed by CPU number. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} core_types SEC(".maps");

/* Linux 6.10 and later have these. */
extern void bpf_preempt_disable(void) __ksym __weak;
extern void bpf_preempt_enable(void) __ksym __weak;

enum special_kfunc_type {
	KF_bpf_preempt_disable
};

#define can_disable_preemption() \
	bpf_core_enum_value_exists(enum special_kfunc_type, KF_bpf_preempt_disable)

static __always_inline struct thread *thread_of(struct task_struct *task)
{
	return bpf_task_storage_get(&threads, task, NULL, 0);
}

/* A task that has a standing already keeps it. */
static __always_inline struct thread *enrol(struct task_struct *task, enum standing standing)
{
	struct thread *thread =
		bpf_task_storage_get(&threads, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);

	if (!thread)
		__sync_fetch_and_add(&losses.no_storage, 1);
	else if (thread->standing == BYSTANDER)
		thread->standing = standing;
	return thread;
}

static __always_inline __u32 this_core_type(void)
{
	__u32 *type = bpf_map_lookup_elem(&core_types, &(__u32){ bpf_get_smp_processor_id() });

	return type ? *type : 0;
}

static __always_inline void end_calls(struct thread *thread, __u64 functions)
{
	thread->within &= ~functions;
	thread->jumped_back &= ~functions;
}

/* Where a thread is, for the callbacks of bpf_loop(). */
struct position {
	struct thread *thread;
	struct cpu_state *state;
	const struct site_roles *site;
	__u64 ip, sp, return_address;
};

/* On x86 the return address lies on the stack, where the caller's next call overwrites it. */
static __always_inline bool is_overwritten(const struct call *call)
{
	__u64 now;

	return PUSHED_BY_CALL && !bpf_probe_read_user(&now, sizeof(now), (void *)call->sp) &&
	       now != call->return_address;
}

static __always_inline void end_unwound(struct thread *thread, __u32 function)
{
	__sync_fetch_and_add(&call_counts[function % MAX_FUNCTIONS].unwound, 1);
	end_calls(thread, 1ULL << function);
}

/* Between two probes, a call that has returned may still be on its way to the next. */
static long check_call(__u64 function, struct position *at)
{
	const struct call *call = &at->thread->calls[function % MAX_FUNCTIONS];

	if (at->thread->within >> function & 1 &&
	    (at->sp > call->sp + PUSHED_BY_CALL || is_overwritten(call)))
		end_unwound(at->thread, function);
	return 0;
}

/* End the calls that the running task has left unseen. It may not come to a probe for long. */
static __always_inline void check_calls(struct thread *thread)
{
	const struct user_registers *user = (void *)bpf_task_pt_regs(bpf_get_current_task_btf());
	struct position at = { .thread = thread };

	if (thread->within && !bpf_probe_read_kernel(&at.sp, sizeof(at.sp), &user->sp))
		bpf_loop(nr_functions, check_call, &at, 0);
}

static __always_inline bool has_returned(const struct position *at, const struct call *call)
{
	return at->sp == call->sp + PUSHED_BY_CALL &&
	       at->ip - at->site->past_call == call->return_address;
}

static __always_inline bool was_left(const struct position *at, const struct call *call, __u64 bit)
{
	if (at->sp != call->sp)
		return at->sp > call->sp || is_overwritten(call);
	return at->return_address != call->return_address ||
	       at->site->enters & ~at->thread->jumped_back & bit;
}

static __always_inline void begin_call(const struct position *at, struct call *call, __u64 bit)
{
	__u64 epoch = at->state->epoch;
	struct slice_sum *sum =
		epoch ? sum_to_update(epoch, bit, bpf_get_smp_processor_id()) : NULL;

	if (sum)
		sum->runs++;
	*call = (struct call){ at->sp, at->return_address };
	at->thread->within |= bit;
	at->thread->core_type = this_core_type();
}

/* One instruction can be the return site of one call, and the entry and the exit of the next. */
static long follow_call(__u64 function, struct position *at)
{
	struct thread *thread = at->thread;
	struct call *call = &thread->calls[function % MAX_FUNCTIONS];
	__u64 bit = 1ULL << function;

	if (thread->within & bit && has_returned(at, call))
		end_calls(thread, bit);
	else if (thread->within & bit && was_left(at, call, bit))
		end_unwound(thread, function);
	if (at->site->enters & ~thread->within & bit)
		begin_call(at, call, bit);
	if (!(thread->within & bit) || at->sp != call->sp)
		return 0;
	thread->jumped_back &= ~(at->site->enters & bit);
	thread->jumped_back |= at->site->jumps_back & bit;
	end_calls(thread, at->site->exits & bit);
	return 0;
}

/* The caller holds the CPU's lock. */
static __always_inline void run_within(struct cpu_state *state, __u64 functions)
{
	if (state->epoch && state->subject_id != functions)
		slice_cut(state, functions, 0);
}

static __always_inline void visit_site(struct user_registers *user, struct cpu_state *state)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct position at = { .state = state, .ip = user->ip, .sp = user->sp };
	struct slice_sum *sum;

	at.site = bpf_map_lookup_elem(&sites, &(__u32){ bpf_get_attach_cookie(user) });
	if (!at.site)
		return;
	at.thread = at.site->calibrates ? enrol(task, BYSTANDER) : thread_of(task);
	if (!at.thread || (at.thread->standing != TARGET && !at.site->calibrates))
		return;
#if PUSHED_BY_CALL
	bpf_probe_read_user(&at.return_address, sizeof(at.return_address), (void *)at.sp);
#else
	at.return_address = user->link;
#endif
	bpf_loop(nr_functions, follow_call, &at, 0);
	sum = state->subject_id ?
		      sum_to_update(state->epoch, state->subject_id, bpf_get_smp_processor_id()) :
		      NULL;
	if (sum)
		sum->probes++;
	run_within(state, at.thread->within);
}

/* Where it can be preempted, the switch finds the CPU's state locked, and counts a collision. */
SEC("uprobe")
int on_site(struct user_registers *user)
{
	struct cpu_state *state = this_cpu_state();

	if (!state)
		return 0;
	if (can_disable_preemption())
		bpf_preempt_disable();
	if (cpu_lock_for_hook(state)) {
		visit_site(user, state);
		cpu_unlock(state);
	}
	if (can_disable_preemption())
		bpf_preempt_enable();
	return 0;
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
		enrol(task, tag->waits_for_exec ? WAITS_FOR_EXEC : TARGET);
	return 0;
}

/* The calls that a child of fork() finds on its stack are its parent's. */
SEC("tp_btf/task_newtask")
int BPF_PROG(on_new_task, struct task_struct *child)
{
	struct thread *parent = thread_of(bpf_get_current_task_btf());

	if (parent && parent->standing != BYSTANDER)
		enrol(child, parent->standing);
	return 0;
}

/* Some functions, and what has befallen a call of each. */
struct happening {
	__u64 functions;
	__u64 unfinished, moved;
};

static long count_happening(__u64 function, const struct happening *what)
{
	struct call_counts *counts = &call_counts[function % MAX_FUNCTIONS];

	if (what->functions >> function & 1) {
		__sync_fetch_and_add(&counts->unfinished, what->unfinished);
		__sync_fetch_and_add(&counts->moved, what->moved);
	}
	return 0;
}

static __always_inline void give_up_stack(struct thread *thread)
{
	struct cpu_state *state = this_cpu_state();
	struct happening unfinished = { thread->within, .unfinished = 1 };

	if (!thread->within)
		return;
	end_calls(thread, thread->within);
	bpf_loop(nr_functions, count_happening, &unfinished, 0);
	if (state && cpu_lock_for_hook(state)) {
		run_within(state, 0);
		cpu_unlock(state);
	}
}

SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct *task)
{
	struct thread *thread = thread_of(task);

	if (thread && thread->standing == WAITS_FOR_EXEC)
		thread->standing = TARGET;
	if (thread)
		give_up_stack(thread);
	return 0;
}

SEC("tp_btf/sched_process_exit")
int BPF_PROG(on_exit, struct task_struct *task)
{
	struct thread *thread = thread_of(task);

	if (thread)
		give_up_stack(thread);
	return 0;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	struct cpu_state *state = this_cpu_state();
	struct thread *leaving, *coming;
	__u64 functions;

	if (!state || !cpu_lock_for_hook(state))
		return 0;
	leaving = thread_of(prev);
	/* Some switch has then gone by unseen. */
	if (state->epoch && state->subject_id != (leaving ? leaving->within : 0))
		__sync_fetch_and_add(&losses.collisions, 1);
	if (leaving)
		check_calls(leaving);
	coming = thread_of(next);
	functions = coming ? coming->within : 0;
	if (coming && functions && coming->core_type != this_core_type()) {
		struct happening moved = { functions, .moved = 1 };

		coming->core_type = this_core_type();
		bpf_loop(nr_functions, count_happening, &moved, 0);
	}
	run_within(state, functions);
	cpu_unlock(state);
	return 0;
}

SEC("raw_tp")
int flush(void *ctx)
{
	struct cpu_state *state = cpu_lock_for_flush();
	struct thread *thread;

	if (!state)
		return FLUSH_BUSY;
	if (state->subject_id) {
		thread = thread_of(bpf_get_current_task_btf());
		if (thread)
			check_calls(thread);
		slice_cut(state, thread ? thread->within : state->subject_id, 0);
	}
	state->epoch = state->next_epoch;
	cpu_unlock(state);
	return FLUSH_DONE;
}
