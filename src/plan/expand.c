// SPDX-License-Identifier: BSD-2-Clause
/* From events to counters: on which PMUs and CPUs each counts, for whom, and by which method. */
#include <errno.h>

#include "plan/planner.h"
#include "pmu/event/syntax.h"
#include "util/lookup.h"

static bool is_uncore(const struct pmu *pmu)
{
	return pmu && pmu->kind == PMU_UNCORE;
}

static int socket_of(const struct plan *plan, struct cpu cpu)
{
	return machine_topo_id(plan->machine, cpu, TOPO_SOCKET, 0).socket;
}

static struct cpuset *first_of_each_socket(const struct plan *plan, const struct cpuset *cpus)
{
	scoped(lookup) struct lookup seen = {};
	struct cpuset *firsts = cpuset_new();

	cpuset_for_each(cpu, cpus) {
		int socket = socket_of(plan, cpu);

		if (lookup_add(&seen, &socket, sizeof(socket), cpu.nr) == (size_t)cpu.nr)
			cpuset_add(firsts, cpu);
	}
	return firsts;
}

static struct cpuset *choose_cpus(const struct plan *plan, const struct counter *counter)
{
	scoped(cpuset) struct cpuset *wanted = event_allowed_cpus(counter->event, plan->cpus);
	scoped(cpuset) struct cpuset *cpus = cpuset_new();

	if (!cpuset_count(wanted))
		return take_ptr(&cpus);
	if (counter_is_one_figure(plan, counter)) {
		cpuset_add(cpus, cpuset_first(wanted));
	} else if (is_uncore(counter->pmu)) {
		cpuset_free(cpus);
		cpus = machine_stand_ins(plan->machine, counter->pmu, wanted);
	} else {
		cpuset_for_each(cpu, wanted)
			if (!counter->pmu || (cpuset_has(counter->pmu->cpus, cpu) &&
					      counter_may_use(plan, counter, cpu)))
				cpuset_add(cpus, cpu);
	}
	if (counter->encoding->per_package && counter->target != &target_tasks)
		return first_of_each_socket(plan, cpus);
	return take_ptr(&cpus);
}

static const struct target *choose_target(const struct plan *plan, const struct counter *counter)
{
	if (is_uncore(counter->pmu) || counter->encoding->snapshot ||
	    counter->event->kind == EVENT_TOOL)
		return &target_cpus;
	if (plan->target == &target_cpus && (counter->cgroup || plan->selection->each_cgroup))
		return &target_cgroups;
	return call_target(plan->selection) ?: plan->target;
}

static bool has_own_rows(const struct plan *plan, const struct target *target)
{
	return plan->selection->own_rows && target->counted_as == &target_tasks;
}

static enum method choose_method(const struct plan *plan, const struct counter *counter,
				 const struct target *target, bool wants_bpf)
{
	enum event_kind kind = counter->event->kind;

	if (kind == EVENT_TOOL)
		return METHOD_TOOL;
	if (kind == EVENT_OFF_CPU)
		return METHOD_OFF_CPU;
	if (target->bpf == BPF_ALWAYS || has_own_rows(plan, target))
		return METHOD_BPF;
	if (!wants_bpf || target->bpf == BPF_NEVER || is_uncore(counter->pmu) ||
	    counter->encoding->snapshot || kind == EVENT_BREAKPOINT)
		return METHOD_PERF;
	return target->bpf == BPF_IF_ASKED || pmu_is_core(counter->pmu) ? METHOD_BPF : METHOD_PERF;
}

static struct error *check_off_cpu(const struct plan *plan, const struct counter *counter,
				   const struct target *target)
{
	if (counter->method != METHOD_OFF_CPU || target->has_off_cpu || has_own_rows(plan, target))
		return NULL;
	if (target->has_calls)
		return error_new(EINVAL, "count it for the threads, in another run",
				 "%s counts only time on the CPU", target->option);
	return error_new(
		EINVAL,
		"it needs a command, -p or -t without -a, -C and -b; or --per-process, -G or --for-each-cgroup",
		"off-CPU time is counted only for chosen tasks or cgroups");
}

static bool is_whole_core_types(const struct machine *machine, const struct cpuset *cpus)
{
	cpuset_for_each(cpu, cpus) {
		scoped(cpuset) struct cpuset *online =
			cpuset_and(machine_type_of(machine, cpu)->cpus, machine->online);
		scoped(cpuset) struct cpuset *left_out = cpuset_minus(online, cpus);

		if (cpuset_count(left_out))
			return false;
	}
	return machine->cores.n;
}

/* A task's time is measured by core type and no finer, so cpu= must name whole types. */
static struct error *check_cpu_terms(struct plan *plan, const struct counter *counter)
{
	bool is_tool = counter->event->kind == EVENT_TOOL;
	bool is_of_tasks = is_tool ? plan->target->follows_tasks &&
					     tool_is_cpu_time(counter->encoding->code.config) :
				     counter->target->follows_tasks;

	if (!counter->event->only_on.listed || !is_of_tasks || !counter->pmu)
		return NULL;

	scoped(cpuset) struct cpuset *allowed =
		event_allowed_cpus(counter->event, counter->pmu->cpus);

	if (!cpuset_count(allowed) || cpuset_equal(allowed, counter->pmu->cpus))
		return NULL;
	if (is_tool || !is_whole_core_types(plan->machine, allowed))
		return error_new(EINVAL, "add -a or -C",
				 "event '%s': for a task, term 'cpu' must name %s",
				 counter->event->name, is_tool ? "all CPUs" : "whole core types");
	plan->has_narrow_terms = true;
	return NULL;
}

/* An event that none of the PMUs of --pmu-filter has, such as task-clock, is left as it is. */
static bool is_filtered_out(const struct planner *planner, const struct counter *counter)
{
	const char *filter = planner->request->pmu_filter;

	if (!filter || !counter->pmu || syntax_pmu_matches(filter, counter->pmu->name))
		return false;
	vec_for_each(encoding, &counter->event->encodings)
		if (encoding->pmu && syntax_pmu_matches(filter, encoding->pmu->name))
			return true;
	return false;
}

/* A program that counts itself has opened its events for good by the time that a CPU returns. */
static bool can_wait(const struct plan *plan, const struct pmu *pmu)
{
	const struct target *target = plan->target->counted_as;

	return plan_awaits(plan, pmu) &&
	       (!target->follows_tasks || target == &target_tasks || target->bpf == BPF_ALWAYS);
}

static struct error *add_counter(struct planner *planner, size_t id,
				 const struct encoding *encoding, bool bpf)
{
	struct plan *plan = planner->plan;
	const struct event_notes *notes = &planner->notes.at[id];
	struct counter counter = {
		.id = id,
		.event = &plan->events.at[id],
		.encoding = encoding,
		.pmu = encoding->pmu,
		.filter = notes->filter,
		.cgroup = notes->cgroup,
		.role = notes->hidden ? ROLE_OPERAND : ROLE_ROW,
		.user_only = notes->user_only,
		.unlike = !event_is_alike(&plan->events.at[id], plan->machine),
		.group = NO_INDEX,
	};
	const struct target *target = choose_target(plan, &counter);

	if (!counter.event->names_pmu && !plan_counts_on(plan, counter.pmu))
		return NULL;
	if (is_filtered_out(planner, &counter))
		return NULL;
	counter.target = target->counted_as;
	counter.method = choose_method(plan, &counter, target, bpf);
	if (counter.target != &target_cgroups)
		counter.cgroup = NULL;
	TRY(check_off_cpu(plan, &counter, target));
	TRY(check_cpu_terms(plan, &counter));
	counter.cpus = choose_cpus(plan, &counter);
	if (!cpuset_count(counter.cpus) && !can_wait(plan, counter.pmu)) {
		cpuset_free(counter.cpus);
		return NULL;
	}
	counter.label =
		event_label(counter.event, encoding, plan->machine, plan->rows.level == TOPO_CPU);
	vec_push(&plan->counters, counter);
	return planner_probe_attr(planner, &plan->counters.at[plan->counters.n - 1]);
}

/*
 * The events from @first to @end are one pair of braces, or one event. Their rows go core type by
 * core type, and those of other PMUs stand with the first core type's.
 */
static struct error *expand_block(struct planner *planner, size_t first, size_t end)
{
	const struct plan *plan = planner->plan;
	const struct pmu *first_core = NULL;
	bool bpf = plan->wants_bpf;

	for (size_t id = first; id < end; id++) {
		bpf |= plan->events.at[id].mods.bpf;
		vec_for_each(encoding, &plan->events.at[id].encodings)
			if (pmu_is_core(encoding->pmu) &&
			    (!first_core || encoding->pmu < first_core))
				first_core = encoding->pmu;
	}
	for (size_t pass = 0; pass < (first_core ? plan->machine->cores.n : 1); pass++) {
		const struct pmu *core = first_core ? plan->machine->cores.at[pass] : NULL;

		for (size_t id = first; id < end; id++)
			vec_for_each(encoding, &plan->events.at[id].encodings)
				if ((pmu_is_core(encoding->pmu) ? encoding->pmu : first_core) ==
				    core)
					TRY(add_counter(planner, id, encoding, bpf));
	}
	return NULL;
}

/* Only core PMUs and software events can exclude the kernel. For the rest, the refusal stands. */
static bool can_restrict(const struct event *event)
{
	const struct pmu *pmu = event->encodings.at[0].pmu;

	if (event->mods.user || event->mods.kernel || event->mods.hypervisor)
		return false;
	if (event->kind == EVENT_PMU)
		return !pmu || pmu_is_core(pmu);
	return event->kind != EVENT_TOOL && event->kind != EVENT_OFF_CPU;
}

static void restrict_if_unprivileged(struct planner *planner)
{
	struct plan *plan = planner->plan;

	if (!plan->target->follows_tasks || !plan->events.n || planner->request->all_user ||
	    planner->request->all_kernel || !planner_user_mode_only(planner))
		return;
	vec_for_each(event, &plan->events) {
		if (!can_restrict(event))
			continue;
		event_restrict_to_user(event);
		planner->notes.at[event - plan->events.at].user_only = true;
	}
}

struct error *planner_expand(struct planner *planner)
{
	const struct events *events = &planner->plan->events;

	restrict_if_unprivileged(planner);
	for (size_t first = 0, end; first < events->n; first = end) {
		size_t braces = events->at[first].group;

		end = first + 1;
		while (braces && end < events->n && events->at[end].group == braces)
			end++;
		TRY(expand_block(planner, first, end));
	}
	return NULL;
}

static size_t add_hidden(struct plan *plan, struct counter counter, enum counter_role role,
			 char *label)
{
	counter.label = label;
	counter.cpus = cpuset_copy(counter.cpus);
	counter.role = role;
	counter.group = NO_INDEX;
	vec_push(&plan->counters, counter);
	return plan->counters.n - 1;
}

size_t planner_add_copy(struct planner *planner, size_t index)
{
	struct counter copy = planner->plan->counters.at[index];

	copy.attr.pinned = copy.attr.exclusive = false;
	return add_hidden(planner->plan, copy, ROLE_COPY, str_dup(copy.label));
}

size_t planner_add_hidden(struct planner *planner, const char *name, const struct counter *like)
{
	struct plan *plan = planner->plan;
	struct event *event = mem_new(1, struct event);
	struct counter hidden = *like;
	scoped_mem char *label = NULL;
	struct error *err;

	vec_push(&plan->hidden_events, event);
	err = catalog_resolve(plan->catalog, name, like->pmu, event);
	if (!err) {
		event->mods = like->event ? like->event->mods : (struct modifiers){ .user = true };
		if (like->event)
			event->only_on = cpu_terms_copy(&like->event->only_on);
		hidden.id = NO_INDEX;
		hidden.event = event;
		hidden.encoding = &event->encodings.at[0];
		hidden.label = label = event_label(event, hidden.encoding, plan->machine, false);
		err = planner_probe_attr(planner, &hidden);
	}
	if (!err && hidden.support == SUPPORTED)
		return add_hidden(plan, hidden, ROLE_LEADER, take_ptr(&label));
	error_free(err);
	return NO_INDEX;
}

/* Its event is opened only if descriptors are short, and any that opens alone will do. */
static void add_residency(struct planner *planner, const struct pmu *core)
{
	struct plan *plan = planner->plan;
	struct counter like = { .pmu = core, .cpus = core->cpus, .target = &target_tasks };
	bool plain = !plan_uses(plan, METHOD_BPF, &target_tasks) && !plan->selection->own_rows;
	size_t model = NO_INDEX, index;
	struct counter *residency;

	vec_for_each(counter, &plan->counters) {
		if (counter->pmu != core || counter->support != SUPPORTED ||
		    counter->event->kind != EVENT_PMU)
			continue;
		plain |= counter->method == METHOD_PERF;
		if (model == NO_INDEX && counter->encoding->slots != SLOTS_MEMBER)
			model = counter - plan->counters.at;
	}
	index = model != NO_INDEX ?
			planner_add_copy(planner, model) :
			planner_add_hidden(planner, pmu_is_core(core) ? "cycles" : "dummy", &like);
	if (index == NO_INDEX)
		return;
	residency = &plan->counters.at[index];
	residency->id = NO_INDEX;
	residency->role = ROLE_RESIDENCY;
	cpuset_add_all(residency->cpus, core->cpus);
	residency->method = plain ? METHOD_PERF : METHOD_BPF;
	str_replace(&residency->label, str_fmt("time on %s", core->name));
}

void planner_add_residency(struct planner *planner)
{
	const struct machine *machine = planner->plan->machine;
	bool by_type = planner->plan->rows.parts == TOPO_CORE_TYPE, follows_tasks = false;

	vec_for_each(counter, &planner->plan->counters)
		follows_tasks |= counter->target == &target_tasks;
	if (!follows_tasks)
		return;
	vec_for_each(core, &machine->cores)
		if ((cpuset_count((*core)->cpus) || can_wait(planner->plan, *core)) &&
		    (machine_is_hybrid(machine) || !cpuset_equal((*core)->cpus, machine->online) ||
		     by_type || planner->plan->has_narrow_terms ||
		     plan_narrows(planner->plan, *core)))
			add_residency(planner, *core);
	if (by_type && !machine->cores.n)
		add_residency(planner, machine_pmu(machine, "software"));
}
