// SPDX-License-Identifier: BSD-2-Clause
/* -a and -C: banks, read on each CPU for a report, and at no other time. */
#include "bpf/sum_maps.h"

#include "bpf/cpus.skel.h"
#include "count/bpf/reader.h"
#include "count/backend.h"

struct cpus_state {
	struct backend base;
	struct cpus_bpf *skel;
	struct bpf_reader reader;
	struct readings last_counts; /* for the next read */
};

static struct cpus_state *state_of(struct backend *base)
{
	return container_of(base, struct cpus_state, base);
}

static bool has_topdown(const struct bpf_reader *reader)
{
	vec_for_each(counter, &reader->counters)
		if (reader->plan->counters.at[*counter].encoding->slots == SLOTS_MEMBER)
			return true;
	return false;
}

/*
 * A CPU's last counts can be read from our own events after it has left, but from another's only
 * as it leaves. So can those of Intel's top-down events, which the kernel puts into an error state
 * as their group is taken apart: commit 9f0c4fa111dc ("perf/core: Add a new PERF_EV_CAP_SIBLING
 * event capability"). We hook that only if we must: within an RCU grace period of any tracepoint's
 * last use, as in the run before this one, the kernel makes a new hook wait, for some 70 ms:
 * commit 7b40066c97ec ("tracepoint: Use rcu get state and cond sync for static call updates").
 */
static struct error *hook_hotplug_if_needed(struct cpus_state *state)
{
	struct cpus_bpf *skel = state->skel;

	if (skel->links.flush ||
	    !(reader_has_joined(&state->reader) || has_topdown(&state->reader)))
		return NULL;
	return loader_attach_to(skel->progs.flush, "cpuhp_enter", &skel->links.flush);
}

static void read_offline(struct cpus_state *state, struct cpu cpu)
{
	if (!state->skel->links.flush && cpuset_has(state->reader.maps.cpus, cpu))
		reader_read_offline(&state->reader, cpu, &state->last_counts);
}

static struct error *cpus_open(struct backend *base)
{
	struct cpus_state *state = state_of(base);
	struct cpus_bpf *skel = state->skel = loader_open(cpus);

	TRY(reader_open(&state->reader, base->plan, &target_cpus, skeleton_parts_of(skel), 1));
	TRY(hook_hotplug_if_needed(state));
	return reader_start(&state->reader);
}

static struct error *cpus_read(struct backend *base, struct readings *readings)
{
	struct cpus_state *state = state_of(base);

	TRY(reader_read(&state->reader, &(size_t){ NO_INDEX }, readings));
	cpuset_for_each(cpu, state->reader.maps.offline)
		read_offline(state, cpu);
	vec_for_each(reading, &state->last_counts.values)
		vec_push(&readings->values, *reading);
	notices_add_all(&readings->notices, &state->last_counts.notices);
	readings_deinit(&state->last_counts);
	return NULL;
}

static struct error *cpus_hotplug(struct backend *base, struct cpu cpu, bool online)
{
	struct cpus_state *state = state_of(base);

	if (!online)
		read_offline(state, cpu);
	TRY(reader_hotplug(&state->reader, cpu, online));
	return hook_hotplug_if_needed(state);
}

static void cpus_close(struct backend *base)
{
	struct cpus_state *state = state_of(base);

	readings_deinit(&state->last_counts);
	reader_close(&state->reader);
	cpus_bpf__destroy(state->skel);
}

const struct backend_ops bpf_cpus_backend = {
	.method = METHOD_BPF,
	.target = &target_cpus,
	.hotplug_loss = HOTPLUG_LOSES_RETURN,
	.check = bpf_counters_check,
	.size = sizeof(struct cpus_state),
	.open = cpus_open,
	.read = cpus_read,
	.hotplug = cpus_hotplug,
	.close = cpus_close,
};
