/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * slices.bpf.h: cuts a CPU's time into slices, and adds what the events counted in each slice to
 * the sum of its subject. Programs only read the events, so any number of them can share one.
 */
#pragma once

#include "bpf/slices.h"
#include "bpf/sum_maps.bpf.h"

#define READ_PASSES 3
#define STALL_FACTOR 4
#define STALL_SLACK_NS 10000

struct event_array {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(map_flags, BPF_F_PRESERVE_ELEMS);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
	__uint(max_entries, 1);
};

/* clang-format off */
#define EACH_DIRECT_GROUP(X) \
	X(1)  X(2)  X(3)  X(4)  X(5)  X(6)  X(7)  X(8)  X(9)  X(10) X(11) X(12) X(13) X(14) X(15) X(16) \
	X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28) X(29) X(30) X(31) X(32)
/* clang-format on */

#define DECLARE_GROUP(n) struct event_array group_##n SEC(".maps");
EACH_DIRECT_GROUP(DECLARE_GROUP)

/*
 * Indexed by group number. It has the groups past the direct ones, and those opened after the load.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(key_size, sizeof(__u32));
	__array(values, struct event_array);
} more_groups SEC(".maps");

/* Indexed by CPU number × settings.nr_values + the index of the value. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct event_state));
} event_states SEC(".maps");

static __always_inline void *group_find(__u32 group)
{
	__u32 nr_direct = settings.nr_direct_groups;

	/*
	 * In this form the unused groups are one run of dead code, which the verifier drops fast.
	 */
#define TRY_DIRECT(n)              \
	if (nr_direct < (n))       \
		goto look_up;      \
	if (group == (n))          \
		return &group_##n; \
	barrier_var(nr_direct);
	EACH_DIRECT_GROUP(TRY_DIRECT)
look_up:
	return bpf_map_lookup_elem(&more_groups, &(__u32){ group });
}

/* What the callbacks of bpf_loop() know of the slice that is ending. */
struct slice {
	struct cpu_state *state;
	struct slice_sum *sum;
	__u64 end_ns, ns, runs, uncounted_ns;
	__u64 first_event;
};

static __always_inline struct event_state *event_of(const struct slice *slice, __u64 index)
{
	return bpf_map_lookup_elem(&event_states, &(__u32){ slice->first_event + index });
}

static __always_inline void event_advance(struct event_state *event, __u32 group, __u64 slice_ns)
{
	struct bpf_perf_event_value now;
	void *array = group_find(group);

	if (!array || bpf_perf_event_read_value(array, event->slot, &now, sizeof(now))) {
		/*
		 * A pinned event that has lost its counter cannot be read: commit befb1b3c2703
		 * ("perf/core: Add sanity check to deal with pinned event failure").
		 */
		event->increase.enabled_ns = slice_ns;
		event->last_group = 0;
		return;
	}
	if (event->last_group == group) {
		event->increase.raw += now.counter - event->last.raw;
		event->increase.enabled_ns += now.enabled - event->last.enabled_ns;
		event->increase.running_ns += now.running - event->last.running_ns;
		/* The other members of its group can be read, but their clocks have stopped. */
		if (event->pinned && !event->increase.enabled_ns)
			event->increase.enabled_ns = slice_ns;
	}
	event->last_group = group;
	event->last = (typeof(event->last)){ now.counter, now.enabled, now.running };
}

/*
 * Events are read one by one, so an interrupt or a stolen vCPU in the middle would make a group's
 * members cover different spans of time. If a pass over the events took far longer than the
 * quickest so far, the slice is extended and they are read again.
 */
static __always_inline bool pass_was_stalled(struct slice *slice)
{
	struct cpu_state *state = slice->state;
	__u64 now = bpf_ktime_get_ns(), took = now - slice->end_ns, quickest = state->quickest_ns;

	/*
	 * Before the first pass quickest is 0, which the subtraction wraps to the largest number.
	 */
	state->quickest_ns = took - 1 < quickest - 1 ? took : quickest;
	if (took <= STALL_FACTOR * quickest + STALL_SLACK_NS)
		return false;
	slice->end_ns = now;
	return true;
}

static long read_event(__u64 step, struct slice *slice)
{
	__u64 index = step % settings.nr_values;
	struct event_state *event;
	__u32 group;

	if (step && !index && !pass_was_stalled(slice))
		return 1;
	event = event_of(slice, index);
	group = event ? *(volatile __u32 *)&event->group : 0;
	if (!group)
		return 0;
	if (step == index)
		event->increase = (typeof(event->increase)){};
	event_advance(event, group, slice->end_ns - slice->state->since_ns);
	return 0;
}

static long add_event(__u64 index, struct slice *slice)
{
	struct event_state *event = event_of(slice, index);
	struct value_sum *value;

	if (!event || !event->group || index >= settings.nr_values)
		return 0;
	value = &slice->sum->values[index];
	value->raw += event->increase.raw;
	value->enabled_ns += event->increase.enabled_ns;
	value->running_ns += event->increase.running_ns;
	/*
	 * An event may have had a counter for only a part of a run. Rounding to the nearest whole
	 * run keeps the mean for each run true.
	 */
	if (event->increase.running_ns * 2 > event->increase.enabled_ns)
		value->counted_runs += slice->runs;
	if (!event->increase.enabled_ns)
		slice->uncounted_ns = slice->ns;
	return 0;
}

/*
 * End the running slice, and start one for @subject_id. The caller holds the CPU's lock. All events
 * are read before any sum is updated, so that they are read close together. Returns the sum
 * that the slice was added to, or NULL.
 */
static __always_inline struct slice_sum *slice_cut(struct cpu_state *state, __u64 subject_id,
						   __u64 runs)
{
	__u32 cpu = bpf_get_smp_processor_id();
	__u64 before = state->subject_id;
	struct slice slice = {
		.state = state,
		.end_ns = bpf_ktime_get_ns(),
		.runs = runs,
		.first_event = cpu * settings.nr_values,
	};

	bpf_loop(settings.nr_values * READ_PASSES, read_event, &slice, 0);
	slice.ns = slice.end_ns - state->since_ns;
	state->subject_id = subject_id;
	state->since_ns = slice.end_ns;
	slice.sum = before ? sum_to_update(state->epoch, before, cpu) : NULL;
	if (!slice.sum)
		return NULL;
	state->subject_ns += slice.ns;
	slice.sum->ns += slice.ns;
	slice.sum->runs += runs;
	bpf_loop(settings.nr_values, add_event, &slice, 0);
	if (slice.uncounted_ns)
		__sync_fetch_and_add(&losses.uncounted_ns, slice.uncounted_ns);
	return slice.sum;
}

/*
 * The common part of a flush that is also attached to cpuhp_enter. That tracepoint fires before
 * each step of taking a CPU down or up. Some steps run on the CPU itself after perf has stopped its
 * events, which is the last chance for a BPF program to read their final counts.
 */
static __always_inline void slice_flush(const struct bpf_raw_tracepoint_args *ctx,
					struct cpu_state *state, __u64 subject_id)
{
	int target = ctx->args[1], step = ctx->args[2];

	/* If this CPU is coming up, leave its time offline out of the slice. */
	if (ctx->args[0] == bpf_get_smp_processor_id() && target >= step)
		state->since_ns = bpf_ktime_get_ns();
	slice_cut(state, subject_id, 0);
	state->epoch = state->next_epoch;
}
