/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * sum_maps.bpf.h: accounts, in two maps that take turns. A flush moves one CPU on to the next
 * epoch. Once all have moved, the reader has the old map to itself, and empties it. So it never
 * sees half of a booking, and an owner that has gone leaves nothing behind.
 */
#pragma once

#include "bpf/kernel.h"

const volatile struct settings settings = {};
struct troubles troubles = {};
__u64 nr_accounts[2] = {};

/* The loader sets all the sizes that are left out in these headers. */
struct accounts {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(key_size, sizeof(struct account_key));
} even_accounts SEC(".maps"), odd_accounts SEC(".maps");

/* One account of zeros, which would not fit on the stack. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(max_entries, 1);
} blank_account SEC(".maps");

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
	__sync_fetch_and_add(&troubles.collisions, 1);
	return false;
}

static __always_inline void cpu_unlock(struct cpu_state *state)
{
	barrier();
	state->busy = 0;
}

/* The kernel inlines a lookup only if that call always gets the same map, so the two stay apart. */
static __always_inline struct account *account_find(__u64 epoch, const struct account_key *key)
{
	struct account *account = epoch & 1 ? bpf_map_lookup_elem(&odd_accounts, key) : NULL;

	barrier_var(epoch);
	return epoch & 1 ? account : bpf_map_lookup_elem(&even_accounts, key);
}

/* Find or make an account. NULL if the map is full, or memory is short. */
static __always_inline struct account *account_open(__u64 epoch, __u64 owner, __u32 cpu)
{
	void *accounts = epoch & 1 ? (void *)&odd_accounts : (void *)&even_accounts;
	struct account_key key = { .owner = owner, .cpu = cpu };
	struct account *account = account_find(epoch, &key);
	__u32 zero = 0;

	if (account)
		return account;
	account = bpf_map_lookup_elem(&blank_account, &zero);
	if (account && !bpf_map_update_elem(accounts, &key, account, BPF_NOEXIST))
		__sync_fetch_and_add(&nr_accounts[epoch & 1], 1);
	return bpf_map_lookup_elem(accounts, &key);
}

/* The same, for a booking that is lost without one. */
static __always_inline struct account *account_to_book(__u64 epoch, __u64 owner, __u32 cpu)
{
	struct account *account = account_open(epoch, owner, cpu);

	if (!account)
		__sync_fetch_and_add(&troubles.unbooked, 1);
	return account;
}

/* Flags for output to a ring buffer: the reader sleeps on until a quarter of it is used. */
static __always_inline __u64 wake_if_filling(void *ring)
{
	if (bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA) * 4 <
	    bpf_ringbuf_query(ring, BPF_RB_RING_SIZE))
		return BPF_RB_NO_WAKEUP;
	return BPF_RB_FORCE_WAKEUP;
}
