// SPDX-License-Identifier: BSD-2-Clause
/* A plan's life: the order of the steps that make it, its CPUs, and the two ways that it changes.
 */
#include <errno.h>

#include "plan/planner.h"

const char *counter_backend(const struct counter *counter)
{
	return counter_needs_bpf(counter) ? "bpf" : "perf";
}

bool plan_uses(const struct plan *plan, enum method method, const struct target *target)
{
	vec_for_each(counter, &plan->counters)
		if (counter_uses(counter, method, target))
			return true;
	return false;
}

void plan_touch_users(const struct plan *plan, enum method method, const struct target *target,
		      struct notice *notice)
{
	vec_for_each(counter, &plan->counters)
		if (counter_uses(counter, method, target))
			notice_touch(notice, counter - plan->counters.at);
}

void plan_touch_all(const struct plan *plan, struct notice *notice)
{
	for (size_t i = 0; i < plan->counters.n; i++)
		notice_touch(notice, i);
}

const struct counter *plan_widest_clock(const struct plan *plan)
{
	const struct counter *widest = NULL;

	vec_for_each(counter, &plan->counters)
		if (counter->clock &&
		    (!widest || cpuset_count(counter->cpus) > cpuset_count(widest->cpus)))
			widest = counter;
	return widest;
}

size_t group_descriptors(const struct plan *plan, const struct group *group)
{
	const struct counter *leader = group_leader(plan, group);

	if (!counter_is_perf_event(leader))
		return 0;
	if (leader->clock && leader->method != METHOD_PERF)
		return 0;
	if (leader->clock)
		return leader == plan_widest_clock(plan) ? 1 : cpuset_count(leader->cpus);
	if (leader->method == METHOD_PERF && leader->target == &target_tasks)
		return group->members.n;
	return group->members.n * cpuset_count(leader->cpus);
}

const char *group_opened_for(const struct plan *plan, const struct group *group)
{
	const struct counter *leader = group_leader(plan, group);

	return leader->method == METHOD_PERF && !leader->cgroup ? leader->target->opened_for : NULL;
}

static struct error *choose_cpus(struct plan *plan)
{
	const struct machine *machine = plan->machine;
	scoped(cpuset) struct cpuset *asked = NULL;
	scoped(cpuset) struct cpuset *absent = NULL;
	scoped(cpuset) struct cpuset *offline = NULL;
	scoped_mem char *online = NULL;
	scoped_mem char *list = NULL;

	if (!plan->request->cpus || plan->target->follows_tasks) {
		plan->cpus = cpuset_copy(machine->online);
		return NULL;
	}
	TRY(error_prefix(cpuset_parse(plan->request->cpus, &asked), "-C"));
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

static void add_to_site(struct plan *plan, struct cpu cpu, enum topo_level level,
			struct indexes *site_of)
{
	struct {
		int level;
		struct topo_id place;
	} key = { level };
	size_t index;

	if (level != TOPO_MACHINE)
		key.place = machine_topo_id(plan->machine, cpu, level, plan->request->cache_level);
	index = lookup_add(&plan->site_index, &key, sizeof(key), plan->sites.n);
	if (index == plan->sites.n)
		vec_push(&plan->sites, (struct site){ level, key.place, cpuset_new() });
	cpuset_add(plan->sites.at[index].cpus, cpu);
	if ((size_t)cpu.nr >= site_of->n)
		vec_resize(site_of, cpu.nr + 1);
	site_of->at[cpu.nr] = index;
}

static void add_to_sites(struct plan *plan, const struct cpuset *cpus)
{
	bool per_core = false;

	vec_for_each(counter, &plan->counters)
		per_core |= counter_level(plan, counter) != plan->request->level;
	cpuset_for_each(cpu, cpus) {
		add_to_site(plan, cpu, plan->request->level, &plan->site_of);
		if (per_core)
			add_to_site(plan, cpu, TOPO_CORE, &plan->core_site_of);
	}
}

size_t plan_site(const struct plan *plan, const struct counter *counter, struct cpu cpu)
{
	bool per_core = counter_level(plan, counter) != plan->request->level;

	return cpu.nr < 0 ? 0 : (per_core ? &plan->core_site_of : &plan->site_of)->at[cpu.nr];
}

/* A command only sets the duration if none of the events can follow it. */
static void imply_all_cpus(struct plan *plan)
{
	bool uncore = false;

	vec_for_each(event, &plan->events) {
		const struct encoding *encoding = &event->encodings.at[0];

		if (encoding->pmu && encoding->pmu->kind == PMU_UNCORE)
			uncore = true;
		else if (event->kind != EVENT_TOOL || encoding->code.config != TOOL_DURATION)
			return;
	}
	if (uncore && plan->target == &target_command)
		plan->target = &target_cpus;
}

static struct error *check_target(const struct plan *plan)
{
	const struct request *request = plan->request;

	if (plan->target == &target_cpus)
		return NULL;
	if (request->cgroups.n || request->each_cgroup)
		return error_new(EINVAL, "add -a or -C", "cgroups are counted only on CPUs");
	if (request->level != TOPO_MACHINE && plan->target->follows_tasks)
		return error_new(EINVAL, "add -a or -C",
				 "rows for each CPU, core or socket need CPUs as the target");
	return NULL;
}

static void warn_of_gaps(const struct planner *planner)
{
	struct plan *plan = planner->plan;
	scoped_mem bool *has_row = mem_new(plan->events.n, bool);

	vec_for_each(counter, &plan->counters) {
		if (counter->id != NO_INDEX)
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
	if (plan->request->bpf && plan->target->bpf == BPF_NEVER)
		plan_fall_back(plan, "-a with --per-thread attaches to each thread");
}

static struct error *make_plan(struct planner *planner)
{
	struct plan *plan = planner->plan;

	if (plan->request->cputype)
		TRY(machine_core_type(plan->machine, plan->request->cputype, &plan->cputype));
	plan->has_watchdog = plan->machine->cores.n && planner->probe->has_watchdog(planner->probe);
	TRY(choose_cpus(plan));
	TRY(planner_choose_events(planner));
	TRY(planner_choose_metrics(planner));
	imply_all_cpus(plan);
	TRY(check_target(plan));
	TRY(planner_expand(planner));
	TRY(planner_group_braces(planner));
	planner_bind_metrics(planner);
	planner_add_clocks(planner);
	planner_group_rest(planner);
	planner_judge_metrics(planner);
	warn_of_gaps(planner);
	add_to_sites(plan, plan->machine->online);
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

struct error *plan_new(const struct request *request, struct machine *machine,
		       const struct probe *probe, struct plan **ret)
{
	scoped(plan) struct plan *plan = mem_new(1, struct plan);
	scoped(planner) struct planner planner = { .plan = plan, .probe = probe };

	plan->request = request;
	plan->machine = machine;
	plan->target = request->target ?: &target_command;
	plan->catalog = catalog_new(machine, request->event_dir);
	catalog_set_trial(plan->catalog, probe_try_event, probe);
	plan->formulas = metrics_new(machine, plan->catalog);
	TRY(make_plan(&planner));
	*ret = take_ptr(&plan);
	return NULL;
}

void plan_free(struct plan *plan)
{
	if (!plan)
		return;
	vec_for_each(counter, &plan->counters) {
		free(counter->label);
		cpuset_free(counter->cpus);
	}
	vec_for_each(group, &plan->groups) {
		vec_deinit(&group->members);
		free(group->why);
	}
	vec_for_each(metric, &plan->metrics) {
		vec_deinit(&metric->operands);
		free(metric->why_not);
	}
	vec_for_each(site, &plan->sites)
		cpuset_free(site->cpus);
	vec_for_each(event, &plan->hidden_events) {
		event_deinit(*event);
		free(*event);
	}
	vec_deinit(&plan->counters);
	vec_deinit(&plan->groups);
	vec_deinit(&plan->metrics);
	vec_deinit(&plan->sites);
	vec_deinit(&plan->site_of);
	vec_deinit(&plan->core_site_of);
	vec_deinit(&plan->hidden_events);
	lookup_deinit(&plan->site_index);
	events_deinit(&plan->events);
	strings_deinit(&plan->cgroups);
	notices_deinit(&plan->notices);
	cpuset_free(plan->cpus);
	cpuset_free(plan->asked_cpus);
	free(plan->fallback);
	metrics_free(plan->formulas);
	catalog_free(plan->catalog);
	free(plan);
}

void plan_fall_back(struct plan *plan, const char *why)
{
	vec_for_each(counter, &plan->counters)
		if (counter_can_fall_back(counter))
			counter->method = METHOD_PERF;
	str_replace(&plan->fallback, str_dup(why));
	notices_add(&plan->notices, NOTICE_BPF_FALLBACK, "BPF counters are not used: %s", why);
}

static bool belongs_on(const struct plan *plan, const struct counter *counter, struct cpu cpu)
{
	if (counter_is_one_figure(plan, counter) || counter->encoding->per_package)
		return false;
	if (!counter->pmu)
		return true;
	/* A stand-in that merely took over from another is counted already: its events moved. */
	if (counter->pmu->kind == PMU_UNCORE &&
	    cpuset_count(counter->pmu->cpus) <= cpuset_count(counter->cpus))
		return false;
	return cpuset_has(counter->pmu->cpus, cpu);
}

static bool has_counter_on(const struct plan *plan, const struct pmu *pmu)
{
	vec_for_each(counter, &plan->counters)
		if (counter->pmu == pmu)
			return true;
	return false;
}

static bool would_count_on(const struct plan *plan, const struct counter *counter,
			   const struct pmu *core)
{
	if (counter->clock)
		return true;
	if (counter->event->names_pmu || !plan_counts_on(plan, core))
		return false;
	vec_for_each(encoding, &counter->event->encodings)
		if (encoding->pmu == core)
			return true;
	return false;
}

/* No counter is planned for a core type that has no CPU: its driver may refuse every group. */
static void mark_missed(struct plan *plan, const struct pmu *core)
{
	vec_for_each(counter, &plan->counters) {
		if (!would_count_on(plan, counter, core))
			continue;
		counter->partial = true;
		notices_add(
			&plan->notices, NOTICE_CORE_TYPE_MISSED,
			"%s is not counted, and totals lack it: its CPUs came online after the start",
			core->name);
	}
}

void plan_add_cpu(struct plan *plan, struct cpu cpu)
{
	const struct pmu *core = machine_core_of(plan->machine, cpu);
	scoped(cpuset) struct cpuset *newcomer = cpuset_new();

	if (cpuset_has(plan->cpus, cpu) || (plan->asked_cpus && !cpuset_has(plan->asked_cpus, cpu)))
		return;
	cpuset_add(plan->cpus, cpu);
	cpuset_add(newcomer, cpu);
	add_to_sites(plan, newcomer);
	vec_for_each(counter, &plan->counters)
		if (belongs_on(plan, counter, cpu))
			cpuset_add(counter->cpus, cpu);
	if (core && !has_counter_on(plan, core))
		mark_missed(plan, core);
}
