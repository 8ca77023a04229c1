// SPDX-License-Identifier: BSD-2-Clause
/* -G and --for-each-cgroup: shared groups, which are read when a CPU switches to another cgroup. */
#include "bpf/sum_maps.h"

#include "bpf/cgroups.skel.h"
#include "count/bpf/cgroup_rows.h"
#include "count/bpf/reader.h"
#include "count/backend.h"

struct cgroups_state {
	struct backend base;
	struct cgroups_bpf *skel;
	struct bpf_link *on_move;
	struct bpf_reader reader;
	struct ring_buffer *rings;
	struct cgroup_rows *rows;
};

static struct cgroups_state *state_of(struct backend *base)
{
	return container_of(base, struct cgroups_state, base);
}

static struct error *cgroups_open(struct backend *base)
{
	struct cgroups_state *state = state_of(base);
	struct cgroups_bpf *skel = state->skel = loader_open(cgroups);

	TRY(reader_open(&state->reader, base->plan, &target_cgroups, skeleton_parts_of(skel),
			ANY_NUMBER_OF_SUBJECTS));
	TRY(cgroup_rows_open(base->plan, &state->reader.maps, &skel->bss->cgroup_changes,
			     &state->rings, &state->rows));
	base->wakeup_fd = ring_buffer__epoll_fd(state->rings);
	TRY(loader_attach_to(skel->progs.flush, "cpuhp_enter", &skel->links.flush));
	TRY(loader_attach_to(skel->progs.flush, "cgroup_attach_task", &state->on_move));
	TRY(loader_attach(skel->progs.on_switch, &skel->links.on_switch));
	return reader_start(&state->reader);
}

static struct error *collect(struct cgroups_state *state)
{
	TRY(sum_maps_swap(&state->reader.maps));
	TRY(loader_consume(state->rings));
	return cgroup_rows_collect(state->rows);
}

static struct error *cgroups_read(struct backend *base, struct readings *readings)
{
	struct cgroups_state *state = state_of(base);
	const struct reading_sink sink = reader_sink(&state->reader, readings);

	TRY(collect(state));
	TRY(cgroup_rows_read(state->rows, &sink));
	return sum_maps_report_losses(&state->reader.maps, &sink);
}

static struct error *cgroups_service(struct backend *base)
{
	struct cgroups_state *state = state_of(base);

	if (sum_maps_are_filling(&state->reader.maps))
		return collect(state);
	return loader_consume(state->rings);
}

static struct error *cgroups_hotplug(struct backend *base, struct cpu cpu, bool online)
{
	return reader_hotplug(&state_of(base)->reader, cpu, online);
}

static void cgroups_close(struct backend *base)
{
	struct cgroups_state *state = state_of(base);

	bpf_link__destroy(state->on_move);
	ring_buffer__free(state->rings);
	cgroup_rows_close(state->rows);
	reader_close(&state->reader);
	cgroups_bpf__destroy(state->skel);
}

const struct backend_ops bpf_cgroups_backend = {
	.method = METHOD_BPF,
	.target = &target_cgroups,
	.hotplug_loss = HOTPLUG_LOSES_RETURN,
	.check = bpf_counters_check,
	.size = sizeof(struct cgroups_state),
	.open = cgroups_open,
	.read = cgroups_read,
	.hotplug = cgroups_hotplug,
	.service = cgroups_service,
	.close = cgroups_close,
};
