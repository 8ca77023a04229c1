// SPDX-License-Identifier: BSD-2-Clause
/* --off-cpu: how long tasks or cgroups wait, and for what. It uses no counter. */
#include <sys/stat.h>

#include "bpf/sum_maps.h"

#include "bpf/off_cpu.skel.h"
#include "count/bpf/cgroup_rows.h"
#include "count/bpf/task_rows.h"
#include "count/bpf/wait_list.h"

/* The inode of /proc/self/ns/pid outside any container. */
#define INITIAL_PID_NS 0xeffffffc

struct off_cpu_state {
	struct backend base;
	struct off_cpu_bpf *skel;
	struct sum_maps maps;
	struct indexes counters;
	struct ring_buffer *rings;
	struct task_rows tasks;
	struct cgroup_rows *cgroups; /* NULL for tasks */
	struct wait_list longest;
	bool warn_of_pid_ns;
};

static const enum task_phase phase_of_event[] = {
	[OFF_CPU_SLEEP] = PHASE_SLEEP,
	[OFF_CPU_BLOCKED] = PHASE_BLOCKED,
	[OFF_CPU_RUNQUEUE] = PHASE_RUNQUEUE,
};

static struct off_cpu_state *state_of(struct backend *base)
{
	return container_of(base, struct off_cpu_state, base);
}

static struct error *load(struct off_cpu_state *state, bool by_cgroup)
{
	const struct plan *plan = state->base.plan;
	struct off_cpu_bpf *skel = state->skel = loader_open(off_cpu);
	struct skeleton_parts parts = skeleton_parts_of(skel);

	if (by_cgroup) {
		parts.settings->every_task = true;
		bpf_map__set_max_entries(skel->maps.initial_tags, 1);
		bpf_map__set_max_entries(skel->maps.wakeups, getpagesize());
		bpf_program__set_autoload(skel->progs.list_targets, false);
	} else {
		TRY(task_rows_open(&state->tasks, &state->base, parts));
		bpf_map__set_max_entries(skel->maps.cgroup_records, getpagesize());
		bpf_map__set_max_entries(skel->maps.cgroups_sent, 1);
	}
	bpf_program__set_autoload(skel->progs.on_move, by_cgroup);
	bpf_program__set_autoload(skel->progs.on_cgroup_change, by_cgroup);
	bpf_program__set_autoload(skel->progs.on_new_task,
				  by_cgroup || !plan->selection->no_inherit);
	bpf_program__set_autoload(skel->progs.on_exec, plan->target == &target_command);
	parts.settings->by_cgroup = by_cgroup;
	parts.settings->long_wait_ns = plan->selection->off_cpu_thresh_ns;
	sum_maps_init(&state->maps, parts, plan, NR_PHASES,
		      by_cgroup ? ANY_NUMBER_OF_SUBJECTS : task_rows_nr_subjects(&state->tasks));
	return sum_maps_load(&state->maps);
}

/* A wait can end on any CPU, so all are watched, whichever the user asked for. */
static struct error *watch_every_cpu(struct off_cpu_state *state)
{
	cpuset_for_each(cpu, state->base.plan->machine->possible)
		TRY(sum_maps_watch(&state->maps, cpu));
	return NULL;
}

static struct error *tag_every_task(struct off_cpu_state *state)
{
	struct off_cpu_bpf *skel = state->skel;
	struct stat ns;

	state->warn_of_pid_ns = !stat("/proc/self/ns/pid", &ns) && ns.st_ino != INITIAL_PID_NS;
	TRY(loader_attach(skel->progs.tag_targets, &skel->links.tag_targets));
	return loader_iterate(skel->links.tag_targets);
}

static struct error *start(struct off_cpu_state *state)
{
	struct off_cpu_bpf *skel = state->skel;

	TRY(watch_every_cpu(state));
	TRY(loader_attach(skel->progs.on_switch, &skel->links.on_switch));
	TRY(loader_attach(skel->progs.on_wakeup, &skel->links.on_wakeup));
	TRY(loader_attach(skel->progs.on_move, &skel->links.on_move));
	TRY(loader_attach(skel->progs.on_exec, &skel->links.on_exec));
	TRY(loader_attach(skel->progs.on_new_task, &skel->links.on_new_task));
	TRY(state->maps.parts.settings->every_task ? tag_every_task(state) :
						     task_rows_tag(&state->tasks));
	/*
	 * A flush waits for any switch that began before the tagging, so tasks' states are then
	 * true.
	 */
	TRY(watch_every_cpu(state));
	TRY(loader_attach(skel->progs.catch_up_all, &skel->links.catch_up_all));
	return loader_iterate(skel->links.catch_up_all);
}

static struct error *off_cpu_open(struct backend *base)
{
	struct off_cpu_state *state = state_of(base);
	const struct plan *plan = base->plan;
	bool by_cgroup = false;

	vec_for_each(group, &plan->groups) {
		if (group_leader(plan, group)->method != METHOD_OFF_CPU)
			continue;
		by_cgroup = group_leader(plan, group)->target == &target_cgroups;
		vec_for_each(member, &group->members)
			vec_push(&state->counters, *member);
	}
	TRY(load(state, by_cgroup));
	/* This ring is consumed first, so that the name of each wait's cgroup is read after it. */
	TRY(loader_listen(&state->rings, state->skel->maps.long_waits, wait_list_take_record,
			  &state->longest));
	if (by_cgroup)
		TRY(cgroup_rows_open(plan, &state->maps, &state->skel->bss->cgroup_changes,
				     &state->rings, &state->cgroups));
	else
		TRY(task_rows_connect(&state->tasks, &state->maps, &state->rings));
	base->wakeup_fd = ring_buffer__epoll_fd(state->rings);
	return start(state);
}

static struct error *collect(struct off_cpu_state *state)
{
	TRY(loader_iterate(state->skel->links.catch_up_all));
	TRY(sum_maps_swap(&state->maps));
	TRY(loader_consume(state->rings));
	TRY(state->cgroups ? cgroup_rows_collect(state->cgroups) :
			     task_rows_collect(&state->tasks));
	wait_list_filter(&state->longest, state->base.plan, &state->counters, state->cgroups);
	return NULL;
}

/* A reading's times are all of the tasks' time that belongs to the CPU, running or waiting. */
static void sum_to_reading(const void *context, size_t counter, struct cpu cpu, size_t subject,
			   const struct slice_sum *sum, struct readings *readings)
{
	const struct plan *plan = context;
	const struct counter *planned = &plan->counters.at[counter];
	enum off_cpu_event event = planned->encoding->code.config;

	if (!cpuset_has(planned->cpus, cpu))
		return;
	vec_push(&readings->values,
		 (struct reading){
			 .counter = counter,
			 .cpu = cpu,
			 .subject = subject,
			 .raw = event == OFF_CPU_ALL ? sum->ns - sum->values[PHASE_RUNNING].raw :
						       sum->values[phase_of_event[event]].raw,
			 .enabled_ns = sum->ns,
			 .running_ns = sum->ns,
		 });
}

static struct error *off_cpu_read(struct backend *base, struct readings *readings)
{
	struct off_cpu_state *state = state_of(base);
	const struct reading_sink sink = { &state->counters, sum_to_reading, base->plan, readings };

	TRY(collect(state));
	TRY(state->cgroups ? cgroup_rows_read(state->cgroups, &sink) :
			     task_rows_read(&state->tasks, &sink));
	wait_list_read(&state->longest, state->skel->bss->losses.lost_waits, readings);
	if (state->warn_of_pid_ns)
		notice_touch_all(
			notices_add(
				&readings->notices, NOTICE_PID_NAMESPACE,
				"off-CPU time leaves out the tasks that hstat's PID namespace hides"),
			&state->counters);
	return sum_maps_report_losses(&state->maps, &sink);
}

static struct error *off_cpu_service(struct backend *base)
{
	struct off_cpu_state *state = state_of(base);

	TRY(loader_consume(state->rings));
	if (sum_maps_are_filling(&state->maps) ||
	    (state->cgroups && state->longest.waits.n > 4 * WAITS_KEPT))
		return collect(state);
	if (!state->cgroups)
		wait_list_filter(&state->longest, state->base.plan, &state->counters, NULL);
	return NULL;
}

/*
 * Every CPU is watched already, but the plan gains new CPUs only if a back end has this function.
 */
static struct error *off_cpu_hotplug(struct backend *base, struct cpu cpu, bool online)
{
	return NULL;
}

static void off_cpu_close(struct backend *base)
{
	struct off_cpu_state *state = state_of(base);

	ring_buffer__free(state->rings);
	cgroup_rows_close(state->cgroups);
	task_rows_close(&state->tasks);
	sum_maps_close(&state->maps);
	off_cpu_bpf__destroy(state->skel);
	vec_deinit(&state->longest.waits);
	vec_deinit(&state->counters);
}

const struct backend_ops off_cpu_backend = {
	.method = METHOD_OFF_CPU,
	.hotplug_loss = HOTPLUG_REPORTS_LOSS,
	.check = bpf_counters_check,
	.size = sizeof(struct off_cpu_state),
	.open = off_cpu_open,
	.read = off_cpu_read,
	.hotplug = off_cpu_hotplug,
	.service = off_cpu_service,
	.close = off_cpu_close,
};
