// SPDX-License-Identifier: BSD-2-Clause
/* The order of the steps that make a plan, and the checks between them. */
#include "plan/planner.h"

#include <errno.h>

#include "pmu/event/syntax.h"

static struct error *choose_cpus(struct plan *plan)
{
	const struct machine *machine = plan->machine;
	scoped(cpuset) struct cpuset *asked = NULL;
	scoped(cpuset) struct cpuset *absent = NULL;
	scoped(cpuset) struct cpuset *offline = NULL;
	scoped_mem char *online = NULL;
	scoped_mem char *list = NULL;

	if (!plan->rows.cpus || plan->target->follows_tasks) {
		plan->cpus = cpuset_copy(machine->online);
		return NULL;
	}
	TRY(error_prefix(machine_parse_cpus(machine, plan->rows.cpus, &asked), "-C"));
	plan->cpus = cpuset_and(asked, machine->online);
	absent = cpuset_minus(asked, machine->possible);
	offline = cpuset_minus(asked, machine->online);
	online = cpuset_format(machine->online);
	list = cpuset_format(cpuset_count(absent) ? absent : offline);
	if (cpuset_count(absent) || !cpuset_count(plan->cpus)) {
		scoped_mem char *shown = str_excerpt(list);
		struct error *err =
			cpuset_count(absent) ?
				error_new(EINVAL, NULL, "-C: this machine has no CPU %s", shown) :
			*list ? error_new(ENODEV, NULL, "-C: CPU %s is offline", shown) :
				error_new(EINVAL, NULL, "-C: the list of CPUs is empty");

		return error_hint(err, "the online CPUs are %s", online);
	}
	if (*list)
		notices_add(&plan->notices, NOTICE_CPU_OFFLINE,
			    "CPU %s is offline, so it is left out", list);
	plan->asked_cpus = take_ptr(&asked);
	return NULL;
}

/* If no event can follow a task, the command only sets how long all CPUs are counted. */
static void imply_all_cpus(struct plan *plan)
{
	bool uncore = false;

	vec_for_each(event, &plan->events) {
		const struct encoding *encoding = &event->encodings.at[0];

		if (encoding->pmu && encoding->pmu->kind == PMU_UNCORE)
			uncore = true;
		else if (event->kind != EVENT_TOOL || tool_is_cpu_time(encoding->code.config))
			return;
	}
	if (uncore && plan->target == &target_command)
		plan->target = &target_cpus;
}

static struct error *check_pmu_filter(const struct machine *machine, const char *filter)
{
	vec_for_each(pmu, &machine->pmus)
		if (!filter || syntax_pmu_matches(filter, pmu->name))
			return NULL;

	scoped_mem char *shown = str_excerpt(filter);

	return error_new(ENOENT, "hstat --topology shows the PMUs",
			 "--pmu-filter: no PMU matches '%s'", shown);
}

static struct error *check_target(const struct plan *plan)
{
	if (plan->target == &target_cpus)
		return NULL;
	if (plan->rows.has_cgroups)
		return error_new(EINVAL, "add -a or -C", "cgroups are counted only on CPUs");
	if (plan->rows.level != TOPO_MACHINE && plan->rows.level != TOPO_CORE_TYPE &&
	    plan->target->follows_tasks)
		return error_new(EINVAL, "add -a or -C",
				 "rows for each CPU, core or socket need CPUs as the target");
	return NULL;
}

static void warn_of_gaps(const struct planner *planner)
{
	struct plan *plan = planner->plan;
	scoped_mem bool *has_row = mem_new(plan->events.n, bool);

	vec_for_each(counter, &plan->counters) {
		if (counter->id != NO_INDEX && !counter_is_waiting(counter))
			has_row[counter->id] = true;
		if (counter->support == NO_PMU)
			notices_add(&plan->notices, NOTICE_NO_PMU,
				    "hardware events are not supported: this machine has no core "
				    "PMU, as is usual in a virtual machine");
	}
	for (size_t id = 0; id < plan->events.n; id++) {
		scoped_mem char *label = NULL;

		if (has_row[id] || planner->notes.at[id].hidden)
			continue;
		label = event_label(&plan->events.at[id], NULL, plan->machine, false);
		notices_add(&plan->notices, NOTICE_NO_ROW,
			    "%s has no row: its PMU has none of the CPUs that are counted", label);
	}
	if (plan->wants_bpf && plan->target->bpf == BPF_NEVER && !plan->selection->own_rows)
		plan_fall_back(plan, "-a with --per-thread attaches to each thread");
}

/* A user who renames a code says by that name what it adds up with. */
static bool is_unlike_namesake(const struct plan *plan, const struct counter *counter,
			       const struct counter *other)
{
	if (counter->pmu == other->pmu || counter->id == other->id || counter->role != ROLE_ROW ||
	    other->role != ROLE_ROW || counter->event->renamed || !counter->event->names_pmu ||
	    !other->event->names_pmu || !str_equal(counter->event->name, other->event->name) ||
	    !str_equal(counter->cgroup, other->cgroup))
		return false;

	struct encoding encodings[] = { *counter->encoding, *other->encoding };
	struct event both = { .encodings = { .at = encodings, .n = ARRAY_SIZE(encodings) } };

	return !event_is_alike(&both, plan->machine);
}

/* Only a raw code can mean two things, so most plans need no search. */
static void find_unlike_namesakes(struct plan *plan)
{
	bool has_raw_code = false;

	vec_for_each(counter, &plan->counters)
		has_raw_code |= counter->encoding->raw;
	for (size_t i = 0; has_raw_code && i < plan->counters.n; i++)
		for (size_t other = 0; other < plan->counters.n; other++)
			if (is_unlike_namesake(plan, &plan->counters.at[i],
					       &plan->counters.at[other]))
				vec_push(&plan->counters.at[i].unlike_namesakes, other);
}

static struct error *make_plan(struct planner *planner)
{
	struct plan *plan = planner->plan;

	if (planner->request->cputype)
		TRY(core_choice_add(&plan->cputype, plan->machine, planner->request->cputype));
	plan->has_watchdog = plan->machine->cores.n && planner->probe->has_watchdog(planner->probe);
	TRY(check_pmu_filter(plan->machine, planner->request->pmu_filter));
	TRY(choose_cpus(plan));
	TRY(planner_choose_events(planner));
	plan->nr_listed_events = plan->events.n;
	TRY(planner_choose_metrics(planner));
	TRY(planner_add_clock_for_calls(planner));
	imply_all_cpus(plan);
	TRY(check_target(plan));
	TRY(planner_expand(planner));
	TRY(planner_group_braces(planner));
	planner_bind_metrics(planner);
	planner_add_residency(planner);
	planner_group_rest(planner);
	planner_judge_metrics(planner);
	find_unlike_namesakes(plan);
	warn_of_gaps(planner);
	plan_add_topo_units(plan, plan->machine->online);
	return NULL;
}

static void drop_planner(struct planner *planner)
{
	vec_for_each(wanted, &planner->wanted) {
		vec_deinit(&wanted->events);
		free(wanted->why_not);
	}
	vec_deinit(&planner->wanted);
	vec_deinit(&planner->notes);
}

static enum topo_level level_of_parts(const struct request *request, const struct machine *machine)
{
	bool wanted = request->breakdown == BREAKDOWN_FULL && machine->types.n > 1;

	vec_for_each(type, &machine->types)
		wanted |= request->breakdown && machine_shares_pmu(machine, (*type)->pmu);
	return request->level == TOPO_MACHINE && wanted ? TOPO_CORE_TYPE : request->level;
}

static struct row_options row_options_of(const struct request *request,
					 const struct machine *machine)
{
	enum topo_level parts = level_of_parts(request, machine);

	return (struct row_options){
		.parts = parts,
		.has_whole = parts == TOPO_CORE_TYPE ||
			     (parts != TOPO_MACHINE && request->breakdown == BREAKDOWN_FULL),
		.parts_in_brief = parts != request->level && request->breakdown == BREAKDOWN_BRIEF,
		.level = request->level,
		.cache_level = request->cache_level,
		.cpus = request->cpus,
		.hybrid_merge = request->hybrid_merge,
		.no_scale = request->no_scale,
		.has_cgroups = request->cgroups.n || request->selection.each_cgroup,
		.topdown = request->topdown_level,
		.no_defaults = request->no_defaults,
	};
}

struct error *plan_new(const struct request *request, struct machine *machine,
		       const struct probe *probe, struct plan **ret)
{
	scoped(plan) struct plan *plan = mem_new(1, struct plan);
	scoped(planner) struct planner planner = { .plan = plan,
						   .request = request,
						   .probe = probe };

	plan->rows = row_options_of(request, machine);
	plan->selection = &request->selection;
	plan->wants_bpf = request->bpf;
	plan->machine = machine;
	plan->probe = probe;
	plan->target = request->target ?: &target_command;
	plan->catalog = catalog_new(machine, request->event_dir);
	catalog_set_trial(plan->catalog, probe_try_event, probe);
	plan->formulas = metrics_new(machine, plan->catalog);
	TRY(make_plan(&planner));
	*ret = take_ptr(&plan);
	return NULL;
}
