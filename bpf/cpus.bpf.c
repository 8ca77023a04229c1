// SPDX-License-Identifier: BSD-2-Clause
/* Whole CPUs: a slice lasts from one report to the next. This needs none of the kernel's BTF. */
#include "bpf/slices.bpf.h"

SEC("raw_tp")
int flush(struct bpf_raw_tracepoint_args *ctx)
{
	struct cpu_state *state = cpu_lock_for_flush();

	if (!state)
		return FLUSH_BUSY;
	slice_flush(ctx, state, ONLY_SUBJECT);
	cpu_unlock(state);
	return FLUSH_DONE;
}
