/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * sum_maps.bpf.h: keeps sums in two maps, one for even epochs and one for odd. A flush moves one
 * CPU to the next epoch. Once all have moved, user space has the old map to itself, and empties it.
 * So it never sees half of an update, and a subject that has gone leaves nothing behind.
 */
#pragma once

#include "bpf/kernel.h"
#include "bpf/sum_maps.h"

const volatile struct program_settings settings = {};
struct loss_counts losses = {};
__u64 nr_sums[2] = {};

/* The loader sets all the sizes that are left out in these headers. */
struct sum_map {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(key_size, sizeof(struct sum_key));
} even_sums SEC(".maps"), odd_sums SEC(".maps");

/* A new sum is copied from this one, since it would not fit on the stack. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(max_entries, 1);
} blank_sum SEC(".maps");

/* Indexed by CPU number. It is not a per-CPU map, so that the loader can reach an offline CPU. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct cpu_state));
} cpu_states SEC(".maps");

static __always_inline struct cpu_state *this_cpu_state(void)
{
	__u32 cpu = bpf_get_smp_processor_id();

	return bpf_map_lookup_elem(&cpu_states, &cpu);
}

/* NULL unless the loader wants this CPU counted. */
static __always_inline struct cpu_state *watched_cpu_state(void)
{
	struct cpu_state *state = this_cpu_state();

	return state && state->epoch ? state : NULL;
}

/*
 * A flush runs in an interrupt, and some hooks can be preempted, so one program may start in the
 * middle of another on the same CPU. It cannot wait for the lock. The loader repeats a flush that
 * found it taken, and a hook counts a collision and returns.
 */
static __always_inline bool cpu_try_lock(struct cpu_state *state)
{
	if (state->busy)
		return false;
	state->busy = 1;
	barrier();
	return true;
}

/* Returns NULL if the CPU's state is locked, or if the loader does not want this CPU counted. */
static __always_inline struct cpu_state *cpu_lock_for_flush(void)
{
	struct cpu_state *state = this_cpu_state();

	return state && state->next_epoch && cpu_try_lock(state) ? state : NULL;
}

static __always_inline bool cpu_lock_for_hook(struct cpu_state *state)
{
	if (cpu_try_lock(state))
		return true;
	__sync_fetch_and_add(&losses.collisions, 1);
	return false;
}

static __always_inline void cpu_unlock(struct cpu_state *state)
{
	barrier();
	state->busy = 0;
}

/*
 * The kernel inlines a lookup only if that call always gets the same map. The barrier keeps the
 * compiler from merging the two calls.
 */
static __always_inline struct slice_sum *sum_find(__u64 epoch, const struct sum_key *key)
{
	struct slice_sum *sum = epoch & 1 ? bpf_map_lookup_elem(&odd_sums, key) : NULL;

	barrier_var(epoch);
	return epoch & 1 ? sum : bpf_map_lookup_elem(&even_sums, key);
}

/* Returns NULL if the map is full, or memory is short. */
static __always_inline struct slice_sum *sum_find_or_make(__u64 epoch, __u64 subject_id, __u32 cpu)
{
	void *sums = epoch & 1 ? (void *)&odd_sums : (void *)&even_sums;
	struct sum_key key = { .subject_id = subject_id, .cpu = cpu };
	struct slice_sum *sum = sum_find(epoch, &key);
	__u32 zero = 0;

	if (sum)
		return sum;
	sum = bpf_map_lookup_elem(&blank_sum, &zero);
	if (sum && !bpf_map_update_elem(sums, &key, sum, BPF_NOEXIST))
		__sync_fetch_and_add(&nr_sums[epoch & 1], 1);
	return bpf_map_lookup_elem(sums, &key);
}

/* The same, but a failure is counted as a loss. */
static __always_inline struct slice_sum *sum_to_update(__u64 epoch, __u64 subject_id, __u32 cpu)
{
	struct slice_sum *sum = sum_find_or_make(epoch, subject_id, cpu);

	if (!sum)
		__sync_fetch_and_add(&losses.no_sum, 1);
	return sum;
}

/* Some kernels keep a few switches from the tracepoint. @task is the one that has the CPU now. */
static __always_inline bool missed_a_switch(const struct cpu_state *state, struct task_struct *task)
{
	return state->last_task && state->last_task != (__u64)task;
}

/* Gives flags for output to a ring buffer, which wake user space once a quarter of it is used. */
static __always_inline __u64 wake_if_filling(void *ring)
{
	if (bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA) * 4 <
	    bpf_ringbuf_query(ring, BPF_RB_RING_SIZE))
		return BPF_RB_NO_WAKEUP;
	return BPF_RB_FORCE_WAKEUP;
}
