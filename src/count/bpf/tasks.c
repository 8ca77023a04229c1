// SPDX-License-Identifier: BSD-2-Clause
/* A command, -p, -t or all tasks: shared groups, which are read when a CPU changes rows. */
#include "bpf/own_rows.h"
#include "bpf/sum_maps.h"

#include "bpf/tasks.skel.h"
#include "count/bpf/reader.h"
#include "count/bpf/task_rows.h"

struct tasks_state {
	struct backend base;
	struct tasks_bpf *skel;
	struct task_rows rows;
	struct bpf_reader reader;
	struct ring_buffer *rings;
	struct cpuset *seen; /* the CPUs that have been online */
	uint64_t absent_ns;  /* the time that targets ran on other CPUs before those had events */
	uint64_t reported_uncounted_ns;
};

static struct tasks_state *state_of(struct backend *base)
{
	return container_of(base, struct tasks_state, base);
}

/* A target may run on a new CPU before we open events there, so time it there from the start. */
static struct error *watch_absent_cpus(struct tasks_state *state)
{
	const struct machine *machine = state->base.plan->machine;

	state->seen = cpuset_copy(machine->online);
	cpuset_for_each(cpu, machine->possible)
		if (!cpuset_has(state->seen, cpu))
			TRY(sum_maps_watch(&state->reader.maps, cpu));
	return NULL;
}

/* Moves are shown only for core types, and cost a little at each switch. */
static void tell_core_types(struct tasks_state *state)
{
	const struct plan *plan = state->base.plan;

	if (plan->rows.parts == TOPO_CORE_TYPE)
		vec_for_each(type, &plan->machine->types)
			cpuset_for_each(cpu, (*type)->cpus)
				state->reader.maps.states[cpu.nr].core_type = (*type)->id + 1;
}

static struct error *tasks_open(struct backend *base)
{
	struct tasks_state *state = state_of(base);
	struct tasks_bpf *skel = state->skel = loader_open(tasks);
	struct skeleton_parts parts = skeleton_parts_of(skel);

	TRY(task_rows_open(&state->rows, base, parts));
	bpf_program__set_autoload(skel->progs.tag_targets, !parts.settings->every_task);
	bpf_program__set_autoload(skel->progs.on_new_task,
				  !parts.settings->every_task &&
					  !base->plan->selection->no_inherit);
	bpf_program__set_autoload(skel->progs.on_exec,
				  base->plan->target == &target_command ||
					  parts.settings->own_rows == THREAD_ROWS);
	bpf_program__set_autoload(skel->progs.on_exit, parts.settings->own_rows);
	TRY(reader_open(&state->reader, base->plan, &target_tasks, parts,
			task_rows_nr_subjects(&state->rows)));
	tell_core_types(state);
	TRY(task_rows_connect(&state->rows, &state->reader.maps, &state->rings));
	if (state->rings)
		base->wakeup_fd = ring_buffer__epoll_fd(state->rings);
	TRY(loader_attach(skel->progs.on_new_task, &skel->links.on_new_task));
	TRY(loader_attach(skel->progs.on_exec, &skel->links.on_exec));
	TRY(loader_attach(skel->progs.on_exit, &skel->links.on_exit));
	TRY(loader_attach(skel->progs.on_switch, &skel->links.on_switch));
	TRY(task_rows_tag(&state->rows));
	TRY(watch_absent_cpus(state));
	return reader_start(&state->reader);
}

/* A task's own events would survive hotplug, but a CPU's count nothing until they are reopened. */
static void warn_of_gap(struct tasks_state *state, struct readings *readings)
{
	uint64_t uncounted_ns = state->skel->bss->losses.uncounted_ns + state->absent_ns;

	if (uncounted_ns > state->reported_uncounted_ns)
		notice_touch_all(
			notices_add(
				&readings->notices, NOTICE_HOTPLUG_GAP,
				"the target ran for %llu ns on a CPU that was going offline or had just returned; that time is not counted",
				(unsigned long long)(uncounted_ns - state->reported_uncounted_ns)),
			&state->reader.counters);
	state->reported_uncounted_ns = uncounted_ns;
}

static struct error *collect(struct tasks_state *state)
{
	TRY(sum_maps_swap(&state->reader.maps));
	return task_rows_collect(&state->rows);
}

static struct error *tasks_read(struct backend *base, struct readings *readings)
{
	struct tasks_state *state = state_of(base);
	const struct reading_sink sink = reader_sink(&state->reader, readings);

	TRY(collect(state));
	TRY(task_rows_read(&state->rows, &sink));
	TRY(sum_maps_report_losses(&state->reader.maps, &sink));
	warn_of_gap(state, readings);
	return NULL;
}

static struct error *tasks_service(struct backend *base)
{
	struct tasks_state *state = state_of(base);

	if (sum_maps_are_filling(&state->reader.maps))
		TRY(collect(state));
	return loader_consume(state->rings);
}

static struct error *tasks_hotplug(struct backend *base, struct cpu cpu, bool online)
{
	struct tasks_state *state = state_of(base);
	bool counts = false;

	tell_core_types(state);
	TRY(reader_hotplug(&state->reader, cpu, online));
	if (!online || cpuset_has(state->seen, cpu))
		return NULL;
	cpuset_add(state->seen, cpu);
	vec_for_each(counter, &state->reader.counters)
		counts |= cpuset_has(base->plan->counters.at[*counter].cpus, cpu);
	if (counts)
		state->absent_ns += state->reader.maps.states[cpu.nr].subject_ns;
	return NULL;
}

static void tasks_close(struct backend *base)
{
	struct tasks_state *state = state_of(base);

	cpuset_free(state->seen);
	ring_buffer__free(state->rings);
	task_rows_close(&state->rows);
	reader_close(&state->reader);
	tasks_bpf__destroy(state->skel);
}

const struct backend_ops bpf_tasks_backend = {
	.method = METHOD_BPF,
	.target = &target_tasks,
	.hotplug_loss = HOTPLUG_REPORTS_LOSS,
	.check = bpf_counters_check,
	.size = sizeof(struct tasks_state),
	.open = tasks_open,
	.read = tasks_read,
	.hotplug = tasks_hotplug,
	.service = tasks_service,
	.close = tasks_close,
};
