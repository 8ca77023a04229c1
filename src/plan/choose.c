// SPDX-License-Identifier: BSD-2-Clause
/* The events of a request: what -e lists, what other options imply, and their cgroups. */
#include <errno.h>

#include "plan/planner.h"

static const char *const detail_events[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,"
	 "iTLB-loads,iTLB-load-misses"),
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

#define OFF_CPU_EVENTS "off-cpu,off-cpu-sleep,off-cpu-blocked,off-cpu-runqueue"

static struct error *add_list(struct planner *planner, const struct event_option *option,
			      const char *cgroup)
{
	struct events *events = &planner->plan->events;
	bool filtered = false;

	TRY(catalog_parse(planner->plan->catalog, option->list, option->syntax, events));
	for (size_t id = planner->notes.n; id < events->n; id++) {
		const char *filter =
			events->at[id].kind == EVENT_TRACEPOINT ? option->filter : NULL;

		vec_push(&planner->notes,
			 (struct event_notes){ .filter = filter, .cgroup = cgroup });
		filtered |= !!filter;
	}
	if (option->filter && !filtered)
		return error_new(EINVAL, "put it after the -e that lists the tracepoint",
				 "--filter follows events that are not tracepoints");
	return NULL;
}

static struct error *add_named(struct planner *planner, const char *list, const char *cgroup)
{
	return add_list(planner, &(struct event_option){ .list = list }, cgroup);
}

static size_t count_items(const struct events *events)
{
	return events->n ? events->at[events->n - 1].item + 1 : 0;
}

static const char *intern_cgroup(struct plan *plan, const char *name)
{
	if (!*name)
		return NULL;

	size_t index = strings_index(&plan->cgroups, name);

	return plan->cgroups.at[index];
}

/* Where the next name of -G goes, counting events as they were typed. */
struct pairing {
	size_t next;
	size_t covered; /* by a first -G with a single name */
};

static void give_cgroup(struct planner *planner, size_t first_item, size_t end_item,
			const char *cgroup)
{
	for (size_t id = 0; id < planner->notes.n; id++) {
		size_t item = planner->plan->events.at[id].item;

		if (item >= first_item && item < end_item)
			planner->notes.at[id].cgroup = cgroup;
	}
}

static struct error *pair_cgroups(struct planner *planner, const char *list,
				  struct pairing *pairing)
{
	scoped(strings) struct strings names = {};
	struct plan *plan = planner->plan;
	size_t items = count_items(&plan->events);

	strings_split(&names, list, ',');
	if (names.n > EVENT_LIMIT)
		return error_new(E2BIG, "use --for-each-cgroup", "-G names more than %d cgroups",
				 EVENT_LIMIT);
	if (!items && planner->request->events.n)
		return error_new(EINVAL, "write it as in -e cycles -G NAME",
				 "-G comes before the events that it applies to");
	if (items > pairing->covered && pairing->next < pairing->covered)
		pairing->next = pairing->covered;
	if (!pairing->next && names.n == 1) {
		give_cgroup(planner, 0, items, intern_cgroup(plan, names.at[0]));
		*pairing = (struct pairing){ .next = 1, .covered = items };
		return NULL;
	}
	vec_for_each(name, &names) {
		if (items && pairing->next >= items && **name)
			return error_new(EINVAL, "--for-each-cgroup counts every event in each one",
					 "-G names more cgroups than there are events before it");
		give_cgroup(planner, pairing->next, pairing->next + 1, intern_cgroup(plan, *name));
		pairing->next++;
	}
	return NULL;
}

/* -e and -G, in the order in which they were typed. */
static struct error *add_typed(struct planner *planner)
{
	const struct request *request = planner->request;
	struct pairing pairing = {};

	for (size_t done = 0; done <= request->events.n; done++) {
		vec_for_each(option, &request->cgroups)
			if (option->after_events == done)
				TRY(pair_cgroups(planner, option->list, &pairing));
		if (done < request->events.n)
			TRY(add_list(planner, &request->events.at[done], NULL));
	}
	return NULL;
}

/* As in perf, stall events are among the defaults only if the one core PMU lists them. */
static struct error *add_stalls(struct planner *planner, const char *cgroup)
{
	static const char *const names[] = { "stalled-cycles-frontend", "stalled-cycles-backend" };
	const struct machine *machine = planner->plan->machine;

	for (size_t i = 0; i < ARRAY_SIZE(names) && machine_pmu(machine, "cpu"); i++) {
		scoped_mem char *path = str_fmt("%s/bus/event_source/devices/cpu/events/%s",
						machine->sysfs, names[i]);

		if (!access(path, F_OK))
			TRY(add_named(planner, names[i], cgroup));
	}
	return NULL;
}

static struct error *add_defaults(struct planner *planner, const char *cgroup)
{
	bool on_cpus = !planner->plan->target->follows_tasks;
	/* Each software event would cost a region two system calls, and the rest may cost none. */
	bool has_software = !planner->plan->selection->regions || !planner->plan->machine->cores.n;

	if (request_has_defaults(planner->request) && has_software) {
		TRY(add_named(planner, on_cpus ? "cpu-clock" : "task-clock", cgroup));
		TRY(add_named(planner, "context-switches,cpu-migrations,page-faults", cgroup));
	}
	if (request_has_defaults(planner->request)) {
		TRY(add_named(planner, "cycles", cgroup));
		TRY(add_stalls(planner, cgroup));
		TRY(add_named(planner, "instructions,branches,branch-misses", cgroup));
	}
	for (int i = 0; i < planner->request->detail && i < (int)ARRAY_SIZE(detail_events); i++)
		TRY(add_named(planner, detail_events[i], cgroup));
	return NULL;
}

struct error *planner_add_clock_for_calls(struct planner *planner)
{
	if (!call_target(planner->plan->selection))
		return NULL;
	vec_for_each(event, &planner->plan->events) {
		const struct pmu *pmu = event->encodings.at[0].pmu;

		if (event->kind != EVENT_TOOL && pmu && pmu->kind != PMU_UNCORE)
			return NULL;
	}
	return add_named(planner, "task-clock", NULL);
}

struct error *planner_choose_events(struct planner *planner)
{
	const struct request *request = planner->request;
	const struct strings *cgroups = &planner->plan->cgroups;

	TRY(add_typed(planner));
	/* With no -e to pair them with, the names of -G each get the default events. */
	if (request->events.n || !cgroups->n)
		TRY(add_defaults(planner, NULL));
	else
		vec_for_each(cgroup, cgroups)
			TRY(add_defaults(planner, *cgroup));
	for (size_t i = 0; request->off_cpu && i < (cgroups->n ?: 1); i++)
		TRY(add_named(planner, OFF_CPU_EVENTS, cgroups->n ? cgroups->at[i] : NULL));
	return NULL;
}
