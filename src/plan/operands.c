// SPDX-License-Identifier: BSD-2-Clause
/* The metrics of a request, and the events that they need beyond those that it lists. */
#include <errno.h>

#include "plan/planner.h"
#include "pmu/event/syntax.h"
#include "pmu/event/vendor.h"

/* Deeper levels have so many events that each would get little time on a counter. */
#define AUTO_DEPTH 3

static bool same_encoding(const struct encoding *a, const struct encoding *b)
{
	return a->pmu == b->pmu && a->missing == b->missing &&
	       !memcmp(&a->code, &b->code, sizeof(a->code));
}

/* Whether @event counts what @operand does on its one core PMU, or else on all its PMUs. */
static bool provides(const struct event *event, const struct event *operand, bool one_core)
{
	size_t found = 0;

	if (event->kind != operand->kind || event->only_on.listed || operand->only_on.listed ||
	    memcmp(&event->mods, &operand->mods, sizeof(event->mods)) != 0)
		return false;
	vec_for_each(wanted, &operand->encodings)
		vec_for_each(has, &event->encodings)
			found += same_encoding(wanted, has);
	return found == operand->encodings.n && (one_core || found == event->encodings.n);
}

/* Move @operand's one encoding into @event, keeping the machine's order of PMUs. */
static bool widen(struct event *event, struct event *operand)
{
	struct encoding moved = operand->encodings.at[0];
	size_t at = event->encodings.n;

	vec_for_each(has, &event->encodings)
		if (has->pmu == moved.pmu)
			return false;
	operand->encodings.n = 0;
	vec_resize(&event->encodings, at + 1);
	for (; at && event->encodings.at[at - 1].pmu > moved.pmu; at--)
		event->encodings.at[at] = event->encodings.at[at - 1];
	event->encodings.at[at] = moved;
	return true;
}

/* The id of the event that stands for @operand: one that is there already if possible. */
static size_t adopt(struct planner *planner, struct event *operand, const struct pmu *core,
		    struct event_notes notes)
{
	struct events *events = &planner->plan->events;
	bool one_core = core && operand->encodings.at[0].pmu == core;

	for (size_t id = 0; id < events->n; id++)
		if (planner->notes.at[id].cgroup == notes.cgroup &&
		    provides(&events->at[id], operand, one_core))
			return id;
	for (size_t id = 0; one_core && id < events->n; id++)
		if (planner->notes.at[id].operand && planner->notes.at[id].cgroup == notes.cgroup &&
		    str_equal(events->at[id].name, operand->name) &&
		    widen(&events->at[id], operand))
			return id;
	operand->group = 0;
	vec_push(events, *operand);
	*operand = (struct event){};
	vec_push(&planner->notes, notes);
	return events->n - 1;
}

/* Resolve every operand before adding any, so that a metric that cannot be had adds no rows. */
static struct error *resolve(struct planner *planner, struct wanted_metric *wanted,
			     struct events *operands)
{
	vec_for_each(name, &wanted->formula->operands) {
		struct event event = {};
		struct error *err = catalog_resolve(planner->plan->catalog, *name,
						    wanted->formula->pmu, &event);

		if (err && err->errnum != ENOENT)
			return error_prefix(err, "metric %s", wanted->formula->name);
		if (!err)
			vec_push(operands, event);
		if (err || (event.encodings.n == 1 && event.encodings.at[0].missing)) {
			wanted->why_not = str_fmt("it needs the event %s", *name);
			error_free(err);
			break;
		}
	}
	return NULL;
}

static struct error *want(struct planner *planner, const struct formula *formula,
			  const char *cgroup, bool by_default)
{
	struct event_notes notes = { .cgroup = cgroup, .hidden = by_default, .operand = true };
	struct wanted_metric *wanted = vec_add(&planner->wanted);
	scoped(events) struct events operands = {};

	wanted->formula = formula;
	wanted->by_default = by_default;
	wanted->why_not = str_dup(formula->why_not);
	if (!wanted->why_not)
		TRY(resolve(planner, wanted, &operands));
	if (wanted->why_not)
		return NULL;
	vec_for_each(operand, &operands)
		vec_push(&wanted->events, adopt(planner, operand, formula->pmu, notes));
	if (planner->plan->events.n > EVENT_LIMIT)
		return error_new(E2BIG, "ask for fewer metrics",
				 "the metrics need more than the limit of %d events", EVENT_LIMIT);
	return NULL;
}

static struct error *select_trees(struct planner *planner, struct formulas *formulas)
{
	const struct request *request = planner->request;
	const struct plan *plan = planner->plan;
	int depth = request->topdown_depth ?: AUTO_DEPTH;
	size_t before = formulas->n;

	vec_for_each(start, &request->topdown_starts)
		TRY(metrics_select_tree(plan->formulas, machine_pmu(plan->machine, start->pmu),
					start->node, depth, formulas));
	if (request->topdown_starts.n)
		return NULL;
	vec_for_each(core, &plan->machine->cores)
		TRY(metrics_select_tree(plan->formulas, *core, NULL, depth, formulas));
	/* This says why there is no tree. */
	return formulas->n > before ? NULL : metrics_select(plan->formulas, "TopdownL1", formulas);
}

static struct error *select_formulas(struct planner *planner, struct formulas *formulas)
{
	const struct request *request = planner->request;
	struct metrics *metrics = planner->plan->formulas;
	bool on_cpus = planner->plan->target == &target_cpus;

	metrics_set_target(metrics, on_cpus,
			   on_cpus && !request->cpus && !planner->plan->rows.has_cgroups);
	vec_for_each(path, &request->metric_files)
		TRY(metrics_load(metrics, *path));
	vec_for_each(list, &request->metrics)
		TRY(metrics_select(metrics, *list, formulas));
	if (request->topdown_auto)
		TRY(select_trees(planner, formulas));
	for (int level = 1; !request->topdown_auto && level <= request->topdown_level; level++) {
		scoped_mem char *group = str_fmt("TopdownL%d", level);

		TRY(metrics_select(metrics, group, formulas));
	}
	/* The default events include top-down's level 1 on the cores that have it. */
	if (request_has_defaults(planner->request) && planner->plan->machine->cores.n &&
	    !planner->plan->target->has_runs && !call_target(planner->plan->selection))
		metrics_select_default(metrics, formulas);
	return NULL;
}

static bool filter_names_a_core(const struct planner *planner)
{
	const char *filter = planner->request->pmu_filter;

	vec_for_each(core, &planner->plan->machine->cores)
		if (filter && syntax_pmu_matches(filter, (*core)->name))
			return true;
	return false;
}

static bool is_requested(const struct planner *planner, const struct pmu *core)
{
	scoped(cpuset) struct cpuset *cpus = cpuset_and(core->cpus, planner->plan->cpus);

	if (filter_names_a_core(planner) &&
	    !syntax_pmu_matches(planner->request->pmu_filter, core->name))
		return false;
	return plan_counts_on(planner->plan, core) &&
	       (cpuset_count(cpus) || plan_awaits(planner->plan, core));
}

struct error *planner_choose_metrics(struct planner *planner)
{
	const struct strings *cgroups = &planner->plan->cgroups;
	scoped(formulas) struct formulas formulas = {};
	scoped_mem char *warning = NULL;

	TRY(select_formulas(planner, &formulas));
	warning = vendor_warning(catalog_vendor_data(planner->plan->catalog));
	if (warning)
		notices_add(&planner->plan->notices, NOTICE_NO_VENDOR_DATA, "%s", warning);
	for (size_t i = 0; i < (cgroups->n ?: 1); i++)
		vec_for_each(formula, &formulas)
			if (!(*formula)->pmu || is_requested(planner, (*formula)->pmu))
				TRY(want(planner, *formula, cgroups->n ? cgroups->at[i] : NULL,
					 request_has_defaults(planner->request)));
	return NULL;
}
