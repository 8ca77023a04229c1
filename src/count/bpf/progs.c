// SPDX-License-Identifier: BSD-2-Clause
/* -b: shared groups, which are read before and after each run of other BPF programs. */
#include <errno.h>

#include "bpf/sum_maps.h"

#include "bpf/progs.skel.h"
#include "count/bpf/reader.h"
#include "count/target/prog_list.h"
#include "count/bpf/reloads.h"
#include "count/backend.h"

/* The kernel binds fentry to its target at load time, so each gets its own copy of everything. */
struct prog_reader {
	struct progs_bpf *skel;
	struct bpf_reader reader;
};

struct progs_state {
	struct backend base;
	struct prog_list progs;
	VEC(struct prog_reader) readers; /* one for each of progs */
	struct reloads *reloads;	 /* NULL unless -b gives a name */
	struct strings reloaded; /* the names under which another program was loaded later */
};

static struct progs_state *state_of(struct backend *base)
{
	return container_of(base, struct progs_state, base);
}

static struct error *hook_prog(struct prog_reader *hooked, const struct plan *plan,
			       const struct prog *prog)
{
	struct progs_bpf *skel = hooked->skel = loader_open(progs);

	if (bpf_program__set_attach_target(skel->progs.on_entry, prog->fd, prog->name) ||
	    bpf_program__set_attach_target(skel->progs.on_return, prog->fd, prog->name))
		return loader_error(errno, "find a BPF program's entry");
	TRY(reader_open(&hooked->reader, plan, &target_progs, skeleton_parts_of(skel), 1));
	/* With fexit attached first, no run is seen to begin without being seen to end. */
	TRY(loader_attach(skel->progs.on_return, &skel->links.on_return));
	TRY(loader_attach(skel->progs.on_entry, &skel->links.on_entry));
	return reader_start(&hooked->reader);
}

static struct error *progs_open(struct backend *base)
{
	struct progs_state *state = state_of(base);

	TRY(bpf_counters_check());
	TRY(prog_list_find(base->plan->selection->progs, &state->progs));
	vec_for_each(prog, &state->progs) {
		struct prog_reader *hooked = vec_add(&state->readers);
		struct error *err = hook_prog(hooked, base->plan, prog);

		/* Once the maps are sized, the events are open, and only the hooks can fail. */
		if (err && hooked->reader.maps.object)
			err = error_hint(
				error_prefix(err, "cannot put fentry and fexit on %s (id %u)",
					     prog->name, prog->id),
				"-b needs a kernel that allows them, and a program that is not one of them");
		TRY(err);
	}
	if (!state->progs.names.n)
		return NULL;
	TRY(reloads_open(&state->progs.names, &state->reloads));
	base->wakeup_fd = reloads_fd(state->reloads);
	return NULL;
}

static struct error *progs_service(struct backend *base)
{
	struct progs_state *state = state_of(base);

	if (state->reloads)
		reloads_take(state->reloads, &state->reloaded);
	return NULL;
}

static void note_reloaded(const struct progs_state *state, const char *name,
			  struct readings *readings)
{
	struct notice *notice = notices_add(
		&readings->notices, NOTICE_PROGRAM_RELOADED,
		"another BPF program named %s was loaded during the run, and is not counted", name);

	plan_touch_users(state->base.plan, METHOD_BPF, &target_progs, notice);
	vec_for_each(subject, &readings->subjects)
		if (prog_name_matches(subject->name, name))
			notice_name_subject(notice, subject);
}

static struct error *progs_read(struct backend *base, struct readings *readings)
{
	struct progs_state *state = state_of(base);

	for (size_t i = 0; i < state->progs.n; i++) {
		const struct prog *prog = &state->progs.at[i];
		size_t subject = readings_subject(readings, &target_progs, prog->name, prog->id);

		TRY(reader_read(&state->readers.at[i].reader, &subject, readings));
	}
	TRY(progs_service(base));
	vec_for_each(name, &state->reloaded)
		note_reloaded(state, *name, readings);
	return NULL;
}

static struct error *progs_hotplug(struct backend *base, struct cpu cpu, bool online)
{
	vec_for_each(hooked, &state_of(base)->readers)
		TRY(reader_hotplug(&hooked->reader, cpu, online));
	return NULL;
}

static void progs_close(struct backend *base)
{
	struct progs_state *state = state_of(base);

	/*
	 * Close backwards, so that the reader that made the groups is their last user and can stop
	 * them.
	 */
	for (size_t i = state->readers.n; i--;) {
		reader_close(&state->readers.at[i].reader);
		progs_bpf__destroy(state->readers.at[i].skel);
	}
	vec_deinit(&state->readers);
	reloads_close(state->reloads);
	strings_deinit(&state->reloaded);
	prog_list_deinit(&state->progs);
}

const struct backend_ops bpf_progs_backend = {
	.method = METHOD_BPF,
	.target = &target_progs,
	.hotplug_loss = HOTPLUG_LOSES_RETURN,
	.check = bpf_counters_check,
	.size = sizeof(struct progs_state),
	.open = progs_open,
	.read = progs_read,
	.hotplug = progs_hotplug,
	.service = progs_service,
	.close = progs_close,
};
