// SPDX-License-Identifier: BSD-2-Clause
/* --function: shared groups, which are read as a target's calls begin and end, and at its switches.
 */
#include <errno.h>
#include <sys/param.h>

#include "bpf/functions.h"
#include "bpf/sum_maps.h"

#include "bpf/functions.skel.h"
#include "count/bpf/probe_cost.h"
#include "count/bpf/task_rows.h"
#include "count/code/sites.h"

/* There is room for every set of this many functions, and for as many sets of more. */
#define SET_BITS 12

struct functions_state {
	struct backend base;
	struct binaries binaries;
	struct functions functions;
	struct sites sites;
	struct functions_bpf *skel;
	struct task_rows targets;
	struct bpf_reader reader;
	struct uprobes uprobes;
	struct probe_costs costs;
	struct call_counts reported[MAX_FUNCTIONS];
	uint64_t reported_uncounted_ns;
};

static struct functions_state *state_of(struct backend *base)
{
	return container_of(base, struct functions_state, base);
}

/* Each of the targets' processes, once. */
static void find_processes(const struct functions_state *state, struct indexes *pids)
{
	vec_for_each(thread, &state->targets.threads)
		if (indexes_find(pids, thread->pid) == NO_INDEX)
			vec_push(pids, thread->pid);
}

/* @program is the command's file, or NULL for tasks that are running. */
static struct error *find_sites(struct functions_state *state, const char *program)
{
	const struct selection *selection = state->base.plan->selection;

	TRY(libraries_load(&state->binaries.libs));
	if (program)
		binaries_add_command(&state->binaries, program);
	vec_for_each(pid, &selection->pids)
		TRY(binaries_add_task(&state->binaries, *pid));
	vec_for_each(tid, &selection->tids)
		TRY(binaries_add_task(&state->binaries, *tid));
	TRY(functions_find(&state->binaries, selection->functions, &state->functions));
	return sites_find(&state->binaries, &state->functions, &state->sites);
}

static struct error *write_map(const struct bpf_map *map, uint32_t index, const void *value)
{
	if (bpf_map_update_elem(bpf_map__fd(map), &index, value, BPF_ANY))
		return loader_error(errno, "write a BPF map");
	return NULL;
}

static struct error *write_core_type(const struct functions_state *state, struct cpu cpu)
{
	const struct core_type *type = machine_type_of(state->base.plan->machine, cpu);

	return write_map(state->skel->maps.core_types, cpu.nr, &(uint32_t){ type ? type->id : 0 });
}

static struct error *load(struct functions_state *state)
{
	const struct plan *plan = state->base.plan;
	struct functions_bpf *skel = state->skel;

	skel->rodata->nr_functions = state->functions.n;
	bpf_map__set_max_entries(skel->maps.sites, NR_CALIBRATION_SITES + state->sites.n);
	bpf_map__set_max_entries(skel->maps.core_types, nr_cpu_ids(plan));
	bpf_program__set_autoload(skel->progs.on_new_task, !plan->selection->no_inherit);
	uprobes_prepare(skel->progs.on_site);
	TRY(reader_open(&state->reader, plan, &target_functions, skeleton_parts_of(skel),
			(1 << MIN(state->functions.n, SET_BITS)) - 1));
	TRY(task_rows_connect(&state->targets, &state->reader.maps, NULL));
	for (size_t i = 0; i < NR_CALIBRATION_SITES; i++)
		TRY(write_map(skel->maps.sites, i, &calibration_sites[i]));
	for (size_t i = 0; i < state->sites.n; i++)
		TRY(write_map(skel->maps.sites, NR_CALIBRATION_SITES + i,
			      &state->sites.at[i].roles));
	cpuset_for_each(cpu, plan->machine->online)
		TRY(write_core_type(state, cpu));
	return NULL;
}

/*
 * A child inherits no probe that is bound to a process, so a file with an entry is probed in all.
 * Any other is not, since that would slow the whole machine for a function that nobody has named.
 */
static struct error *probe_binary(struct functions_state *state, const struct binary *binary)
{
	scoped(uprobe_list) struct uprobe_list list = {};
	scoped(indexes) struct indexes pids = {};
	const struct bpf_program *program = state->skel->progs.on_site;
	bool has_entry = false;

	vec_for_each(site, &state->sites) {
		if (site->location.binary != binary)
			continue;
		has_entry |= !!site->roles.enters;
		vec_push(&list.offsets, site_offset(site));
		vec_push(&list.cookies, NR_CALIBRATION_SITES + (site - state->sites.at));
	}
	if (has_entry)
		return uprobes_attach(&state->uprobes, program, binary->fd, &list, EVERY_PROCESS);
	if (list.offsets.n)
		find_processes(state, &pids);
	vec_for_each(pid, &pids)
		TRY(uprobes_attach(&state->uprobes, program, binary->fd, &list, (pid_t)*pid));
	return NULL;
}

/* Tasks become targets last, so no call is seen to begin that could not be seen to end. */
static struct error *start(struct functions_state *state)
{
	struct functions_bpf *skel = state->skel;

	TRY(loader_attach(skel->progs.on_switch, &skel->links.on_switch));
	TRY(loader_attach(skel->progs.on_new_task, &skel->links.on_new_task));
	TRY(loader_attach(skel->progs.on_exec, &skel->links.on_exec));
	TRY(loader_attach(skel->progs.on_exit, &skel->links.on_exit));
	TRY(reader_start(&state->reader));
	TRY(probe_costs_measure(&state->costs, &state->reader, &state->uprobes,
				skel->progs.on_site));
	vec_for_each(binary, &state->binaries.all)
		TRY(error_prefix(probe_binary(state, *binary), "%s", (*binary)->name));
	return task_rows_tag(&state->targets);
}

static struct error *functions_open(struct backend *base)
{
	struct functions_state *state = state_of(base);
	bool is_command = base->plan->target == &target_command;
	scoped_mem char *program = is_command ? program_path(base->plan->program) : NULL;

	/* Its exec is about to fail, and will say why. */
	if (is_command && !program)
		return NULL;
	state->skel = loader_open(functions);
	TRY(task_rows_open(&state->targets, base, skeleton_parts_of(state->skel)));
	TRY(error_prefix(find_sites(state, program), "--function"));
	TRY(error_prefix(bpf_counters_check(), "--function needs BPF"));
	TRY(load(state));
	return error_prefix(start(state), "--function");
}

/* For each function and CPU, NULL or the sum of all sets that have the function. */
struct function_sums {
	const struct functions_state *state;
	VEC(struct slice_sum *) sums;
};

static void drop_function_sums(struct function_sums *all)
{
	vec_for_each(sum, &all->sums)
		free(*sum);
	vec_deinit(&all->sums);
}

static void add_to_functions(void *context, uint64_t set, struct cpu cpu,
			     const struct slice_sum *sum)
{
	struct function_sums *all = context;
	const struct sum_maps *maps = &all->state->reader.maps;

	for (size_t i = 0; i < all->state->functions.n; i++) {
		struct slice_sum **own =
			&all->sums.at[i * nr_cpu_ids(all->state->base.plan) + cpu.nr];

		if (!(set >> i & 1))
			continue;
		*own = *own ?: mem_check(calloc(1, maps->sum_size));
		slice_sum_add(maps, *own, sum);
	}
}

static void add_readings(const struct functions_state *state, const struct slice_sum *sum,
			 struct cpu cpu, size_t subject, const struct reading_sink *sink)
{
	struct readings *readings = sink->readings;
	size_t first = readings->values.n;

	sink_add_sum(sum, cpu, subject, sink);
	for (size_t i = first; i < readings->values.n; i++) {
		readings->values.at[i].counted_runs = sum->runs;
		probe_costs_charge(&state->costs, &state->reader, sum->probes,
				   &readings->values.at[i]);
	}
}

static void add_notices(struct functions_state *state, size_t index, const struct subject *subject,
			struct notices *notices)
{
	struct call_counts now = state->skel->bss->call_counts[index];
	struct call_counts *before = &state->reported[index];
	size_t nr_inlined = state->functions.at[index].nr_inlined;
	__u64 unwound = now.unwound - before->unwound;
	__u64 unfinished = now.unfinished - before->unfinished;
	scoped(notices) struct notices own = {};

	if (unwound)
		notices_add(
			&own, NOTICE_CALL_UNWOUND,
			"%llu call%s of %s ended unseen, by an exception, a longjmp or a tail call that cannot be followed; counts may include what ran next",
			unwound, unwound > 1 ? "s" : "", subject->name);
	if (unfinished)
		notices_add(
			&own, NOTICE_CALL_UNFINISHED,
			"%llu call%s of %s had not been seen to return when the thread ended or called exec",
			unfinished, unfinished > 1 ? "s" : "", subject->name);
	if (now.moved != before->moved)
		notices_add(
			&own, NOTICE_CALL_MOVED,
			"calls of %s moved between core types: each belongs where it began, and its counts where they happened, so figures for one call are estimates",
			subject->name);
	if (nr_inlined)
		notices_add(&own, NOTICE_FUNCTION_INLINED,
			    "%s is also inlined in %zu place%s, where it is not counted",
			    subject->name, nr_inlined, nr_inlined > 1 ? "s" : "");
	vec_for_each(notice, &own) {
		notice_touch_all(notice, &state->reader.counters);
		notice_name_subject(notice, subject);
	}
	notices_add_all(notices, &own);
	*before = now;
}

static void warn_of_gap(struct functions_state *state, struct notices *notices)
{
	uint64_t uncounted_ns = state->skel->bss->losses.uncounted_ns;

	if (uncounted_ns > state->reported_uncounted_ns)
		notice_touch_all(
			notices_add(
				notices, NOTICE_HOTPLUG_GAP,
				"a call ran on a CPU that was going offline or had just returned; that time is not counted"),
			&state->reader.counters);
	state->reported_uncounted_ns = uncounted_ns;
}

static struct error *functions_read(struct backend *base, struct readings *readings)
{
	struct functions_state *state = state_of(base);
	const struct reading_sink sink = reader_sink(&state->reader, readings);
	scoped(function_sums) struct function_sums all = { state };
	size_t nr_cpus = nr_cpu_ids(base->plan);

	if (!state->skel)
		return NULL;
	vec_resize(&all.sums, state->functions.n * nr_cpus);
	TRY(sum_maps_swap(&state->reader.maps));
	TRY(sum_maps_collect(&state->reader.maps, add_to_functions, &all));
	for (size_t i = 0; i < state->functions.n; i++) {
		size_t subject = readings_subject(readings, &target_functions,
						  state->functions.at[i].name, 0);

		for (struct cpu cpu = { 0 }; (size_t)cpu.nr < nr_cpus; cpu.nr++)
			if (all.sums.at[i * nr_cpus + cpu.nr])
				add_readings(state, all.sums.at[i * nr_cpus + cpu.nr], cpu, subject,
					     &sink);
		add_notices(state, i, &readings->subjects.at[subject], &readings->notices);
	}
	warn_of_gap(state, &readings->notices);
	return sum_maps_report_losses(&state->reader.maps, &sink);
}

static struct error *functions_hotplug(struct backend *base, struct cpu cpu, bool online)
{
	struct functions_state *state = state_of(base);

	if (!state->skel)
		return NULL;
	TRY(write_core_type(state, cpu));
	return reader_hotplug(&state->reader, cpu, online);
}

static void functions_close(struct backend *base)
{
	struct functions_state *state = state_of(base);

	uprobes_close(&state->uprobes);
	probe_costs_deinit(&state->costs);
	reader_close(&state->reader);
	task_rows_close(&state->targets);
	functions_bpf__destroy(state->skel);
	vec_deinit(&state->sites);
	functions_deinit(&state->functions);
	binaries_deinit(&state->binaries);
}

const struct backend_ops bpf_functions_backend = {
	.method = METHOD_BPF,
	.target = &target_functions,
	.hotplug_loss = HOTPLUG_LOSES_RETURN,
	.check = bpf_counters_check,
	.size = sizeof(struct functions_state),
	.open = functions_open,
	.read = functions_read,
	.hotplug = functions_hotplug,
	.close = functions_close,
};
