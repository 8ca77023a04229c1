/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * slices.bpf.h: cuts a CPU's time into slices, and books what the banks counted in each slice to
 * its owner. The banks run freely and are only ever read, so any number of programs can share them.
 */
#pragma once

#include "bpf/sum_maps.bpf.h"

#define READ_PASSES 3
#define STALL_FACTOR 4
#define STALL_SLACK_NS 10000

struct bank {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(map_flags, BPF_F_PRESERVE_ELEMS);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
	__uint(max_entries, 1);
};

/* clang-format off */
#define EACH_DIRECT_BANK(X) \
	X(1)  X(2)  X(3)  X(4)  X(5)  X(6)  X(7)  X(8)  X(9)  X(10) X(11) X(12) X(13) X(14) X(15) X(16) \
	X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28) X(29) X(30) X(31) X(32)
/* clang-format on */

#define DECLARE_BANK(n) struct bank bank_##n SEC(".maps");
EACH_DIRECT_BANK(DECLARE_BANK)

/* By bank number: those past the direct ones, and those that came after the load. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(key_size, sizeof(__u32));
	__array(values, struct bank);
} more_banks SEC(".maps");

/* By CPU number × columns + column. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct gauge));
} gauges SEC(".maps");

static __always_inline void *bank_find(__u32 bank)
{
	__u32 nr_direct = settings.nr_direct_banks;

	/* In this form the unused banks are one run of dead code, which the verifier drops fast. */
#define TRY_DIRECT(n)             \
	if (nr_direct < (n))      \
		goto look_up;     \
	if (bank == (n))          \
		return &bank_##n; \
	barrier_var(nr_direct);
	EACH_DIRECT_BANK(TRY_DIRECT)
look_up:
	return bpf_map_lookup_elem(&more_banks, &(__u32){ bank });
}

/* The slice that ends. */
struct slice {
	struct cpu_state *state;
	struct account *account;
	__u64 end_ns, ns, runs, uncounted_ns;
	__u64 first_gauge;
};

static __always_inline struct gauge *gauge_of(const struct slice *slice, __u64 column)
{
	return bpf_map_lookup_elem(&gauges, &(__u32){ slice->first_gauge + column });
}

static __always_inline void gauge_advance(struct gauge *gauge, __u32 bank, __u64 slice_ns)
{
	struct bpf_perf_event_value now;
	void *events = bank_find(bank);

	if (!events || bpf_perf_event_read_value(events, gauge->slot, &now, sizeof(now))) {
		/*
		 * A pinned event that has lost its counter cannot be read: commit befb1b3c2703
		 * ("perf/core: Add sanity check to deal with pinned event failure").
		 */
		gauge->increase.enabled_ns = slice_ns;
		gauge->last_bank = 0;
		return;
	}
	if (gauge->last_bank == bank) {
		gauge->increase.raw += now.counter - gauge->last.raw;
		gauge->increase.enabled_ns += now.enabled - gauge->last.enabled_ns;
		gauge->increase.running_ns += now.running - gauge->last.running_ns;
		/* The other members of such a group can, but their clocks have stopped. */
		if (gauge->pinned && !gauge->increase.enabled_ns)
			gauge->increase.enabled_ns = slice_ns;
	}
	gauge->last_bank = bank;
	gauge->last = (typeof(gauge->last)){ now.counter, now.enabled, now.running };
}

/*
 * Gauges are read one by one, so an interrupt or a stolen vCPU in the middle would give a group's
 * members different windows. If that pass took far longer than it can, the slice ends at the next.
 */
static __always_inline bool pass_was_stalled(struct slice *slice)
{
	struct cpu_state *state = slice->state;
	__u64 now = bpf_ktime_get_ns(), took = now - slice->end_ns, quickest = state->quickest_ns;

	/* Less one, so that 0 for "never measured" is the largest. */
	state->quickest_ns = took - 1 < quickest - 1 ? took : quickest;
	if (took <= STALL_FACTOR * quickest + STALL_SLACK_NS)
		return false;
	slice->end_ns = now;
	return true;
}

static long read_gauge(__u64 step, struct slice *slice)
{
	__u64 column = step % settings.nr_columns;
	struct gauge *gauge;
	__u32 bank;

	if (step && !column && !pass_was_stalled(slice))
		return 1;
	gauge = gauge_of(slice, column);
	bank = gauge ? *(volatile __u32 *)&gauge->bank : 0;
	if (!bank)
		return 0;
	if (step == column)
		gauge->increase = (typeof(gauge->increase)){};
	gauge_advance(gauge, bank, slice->end_ns - slice->state->since_ns);
	return 0;
}

static long book_gauge(__u64 column, struct slice *slice)
{
	struct gauge *gauge = gauge_of(slice, column);
	struct cell *cell;

	if (!gauge || !gauge->bank || column >= settings.nr_columns)
		return 0;
	cell = &slice->account->cells[column];
	cell->raw += gauge->increase.raw;
	cell->enabled_ns += gauge->increase.enabled_ns;
	cell->running_ns += gauge->increase.running_ns;
	/* Multiplexing may cut a run in two. To round it keeps the mean for each run true. */
	if (gauge->increase.running_ns * 2 > gauge->increase.enabled_ns)
		cell->counted_runs += slice->runs;
	if (!gauge->increase.enabled_ns)
		slice->uncounted_ns = slice->ns;
	return 0;
}

/*
 * End the running slice, and start one for @owner. The caller holds the CPU's lock. All counters
 * are read first, so that they are read close together.
 */
static __always_inline void slice_turn(struct cpu_state *state, __u64 owner, __u64 runs)
{
	__u32 cpu = bpf_get_smp_processor_id();
	__u64 before = state->owner;
	struct slice slice = {
		.state = state,
		.end_ns = bpf_ktime_get_ns(),
		.runs = runs,
		.first_gauge = cpu * settings.nr_columns,
	};

	bpf_loop(settings.nr_columns * READ_PASSES, read_gauge, &slice, 0);
	slice.ns = slice.end_ns - state->since_ns;
	state->owner = owner;
	state->since_ns = slice.end_ns;
	slice.account = before ? account_to_book(state->epoch, before, cpu) : NULL;
	if (!slice.account)
		return;
	state->owned_ns += slice.ns;
	slice.account->ns += slice.ns;
	slice.account->runs += runs;
	bpf_loop(settings.nr_columns, book_gauge, &slice, 0);
	if (slice.uncounted_ns)
		__sync_fetch_and_add(&troubles.uncounted_ns, slice.uncounted_ns);
}

/*
 * The common part of a flush that also hangs on cpuhp_enter. That fires before each step of a CPU's
 * way down or up. Most steps run on that CPU, also some after perf has stopped its events, so the
 * last of them books the final counts while they can still be read.
 */
static __always_inline void slice_flush(const struct bpf_raw_tracepoint_args *ctx,
					struct cpu_state *state, __u64 owner)
{
	int target = ctx->args[1], step = ctx->args[2];

	/* On the way up: the time offline was nobody's. */
	if (ctx->args[0] == bpf_get_smp_processor_id() && target >= step)
		state->since_ns = bpf_ktime_get_ns();
	slice_turn(state, owner, 0);
	state->epoch = state->next_epoch;
}
