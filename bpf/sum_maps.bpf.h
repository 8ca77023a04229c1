/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * sum_maps.bpf.h: accounts, in two maps that take turns. A flush moves one CPU on to the next
 * epoch. Once all have moved, the reader has the old map to itself, and empties it. So it never
 * sees half of a booking, and an owner that has gone leaves nothing behind.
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

/* One account of zeros, which would not fit on the stack. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(max_entries, 1);
} blank_sum SEC(".maps");

/* By CPU number. Not a per-CPU map, so that the loader can reach an offline CPU's. */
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
 * A flush is an interrupt, and some hooks can be preempted, so one program may start in the middle
 * of another. It cannot wait for it: a flush is sent again, and a hook gives way and says so.
 */
static __always_inline bool cpu_try_lock(struct cpu_state *state)
{
	if (state->busy)
		return false;
	state->busy = 1;
	barrier();
	return true;
}

/* NULL if it is busy, or not to be watched. */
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

/* The kernel inlines a lookup only if that call always gets the same map, so the two stay apart. */
static __always_inline struct slice_sum *sum_find(__u64 epoch, const struct sum_key *key)
{
	struct slice_sum *sum = epoch & 1 ? bpf_map_lookup_elem(&odd_sums, key) : NULL;

	barrier_var(epoch);
	return epoch & 1 ? sum : bpf_map_lookup_elem(&even_sums, key);
}

/* Find or make an account. NULL if the map is full, or memory is short. */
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

/* The same, for a booking that is lost without one. */
static __always_inline struct slice_sum *sum_to_update(__u64 epoch, __u64 subject_id, __u32 cpu)
{
	struct slice_sum *sum = sum_find_or_make(epoch, subject_id, cpu);

	if (!sum)
		__sync_fetch_and_add(&losses.no_sum, 1);
	return sum;
}

/* Flags for output to a ring buffer: the reader sleeps on until a quarter of it is used. */
static __always_inline __u64 wake_if_filling(void *ring)
{
	if (bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA) * 4 <
	    bpf_ringbuf_query(ring, BPF_RB_RING_SIZE))
		return BPF_RB_NO_WAKEUP;
	return BPF_RB_FORCE_WAKEUP;
}
