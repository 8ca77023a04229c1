// SPDX-License-Identifier: BSD-2-Clause
/*
 * Another BPF program: a slice lasts while it runs. A run that finds the CPU's state locked, or
 * loses its slice to a run that interrupts it, is still a run, but one that had no counter.
 */
#include "bpf/slices.bpf.h"

SEC("fentry")
int on_entry(void *ctx)
{
	struct cpu_state *state = watched_cpu_state();

	if (!state || !cpu_try_lock(state))
		return 0;
	if (state->subject_id)
		__sync_fetch_and_add(&losses.collisions, 1);
	slice_cut(state, ONLY_SUBJECT, 0);
	cpu_unlock(state);
	return 0;
}

SEC("fexit")
int on_return(void *ctx)
{
	struct cpu_state *state = watched_cpu_state();

	if (!state)
		return 0;
	if (!state->subject_id || !cpu_try_lock(state)) {
		__sync_fetch_and_add(&state->uncounted_runs, 1);
		return 0;
	}
	slice_cut(state, 0, 1);
	cpu_unlock(state);
	return 0;
}

/* A run that is under way is not cut: all of it goes to the epoch in which it ends. */
SEC("raw_tp")
int flush(void *ctx)
{
	struct cpu_state *state = cpu_lock_for_flush();
	struct slice_sum *sum;

	if (!state)
		return FLUSH_BUSY;
	if (state->uncounted_runs) {
		sum = sum_to_update(state->epoch, ONLY_SUBJECT, bpf_get_smp_processor_id());
		if (sum)
			sum->runs += __sync_lock_test_and_set(&state->uncounted_runs, 0);
	}
	state->epoch = state->next_epoch;
	cpu_unlock(state);
	return FLUSH_DONE;
}
