// SPDX-License-Identifier: BSD-2-Clause
/* -a and -C: shared groups, which are read on each CPU for a report, and at no other time. */
#include "bpf/sum_maps.h"

#include "bpf/cpus.skel.h"
#include "count/bpf/reader.h"
#include "count/backend.h"

struct cpus_state {
	struct backend base;
	struct cpus_bpf *skel;
	struct bpf_reader reader;
	struct readings last_counts; /* of CPUs that went offline, kept for the next read */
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
 * Once a CPU is offline, its last counts can be read only through the events' file descriptors,
 * which only their maker has. Intel's top-down events cannot be read even then: see commit
 * 9f0c4fa111dc ("perf/core: Add a new PERF_EV_CAP_SIBLING event capability"). In both cases a hook
 * must read them while the CPU goes down.
 *
 * The hook is avoided otherwise, because attaching to a tracepoint soon after a run has detached
 * from one waits some 70 ms for an RCU grace period: see commit 7b40066c97ec ("tracepoint: Use rcu
 * get state and cond sync for static call updates").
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
