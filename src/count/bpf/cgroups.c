// SPDX-License-Identifier: BSD-2-Clause
/* -G and --for-each-cgroup: banks, read when a CPU changes cgroup. */
#include "bpf/shared.h"

#include "bpf/cgroups.skel.h"
#include "count/bpf/cgroup_rows.h"
#include "count/bpf/reader.h"
#include "count/backend.h"

struct cgroups_state {
	struct backend base;
	struct cgroups_bpf *skel;
	struct bpf_link *on_move;
	struct meter meter;
	struct ring_buffer *reader;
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

	TRY(meter_open(&state->meter, base->plan, &target_cgroups, program_of(skel),
		       ANY_NUMBER_OF_OWNERS));
	TRY(cgroup_rows_open(base->plan, &state->meter.ledger, &skel->bss->cgroup_changes,
			     &state->reader, &state->rows));
	base->wakeup_fd = ring_buffer__epoll_fd(state->reader);
	TRY(loader_attach_to(skel->progs.flush, "cpuhp_enter", &skel->links.flush));
	TRY(loader_attach_to(skel->progs.flush, "cgroup_attach_task", &state->on_move));
	TRY(loader_attach(skel->progs.on_switch, &skel->links.on_switch));
	return meter_start(&state->meter);
}

static struct error *collect(struct cgroups_state *state)
{
	TRY(ledger_turn(&state->meter.ledger));
	TRY(loader_consume(state->reader));
	return cgroup_rows_collect(state->rows);
}

static struct error *cgroups_read(struct backend *base, struct readings *readings)
{
	struct cgroups_state *state = state_of(base);
	const struct delivery to = meter_delivery(&state->meter, readings);

	TRY(collect(state));
	TRY(cgroup_rows_read(state->rows, &to));
	return ledger_warn(&state->meter.ledger, &to);
}

static struct error *cgroups_service(struct backend *base)
{
	struct cgroups_state *state = state_of(base);

	if (ledger_is_crowded(&state->meter.ledger))
		return collect(state);
	return loader_consume(state->reader);
}

static struct error *cgroups_hotplug(struct backend *base, struct cpu cpu, bool online)
{
	return meter_hotplug(&state_of(base)->meter, cpu, online);
}

static void cgroups_close(struct backend *base)
{
	struct cgroups_state *state = state_of(base);

	bpf_link__destroy(state->on_move);
	ring_buffer__free(state->reader);
	cgroup_rows_close(state->rows);
	meter_close(&state->meter);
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
