// SPDX-License-Identifier: BSD-2-Clause
#include "tests/unit/support/planned.h"

#include <errno.h>

#include "tests/unit/support/fixture.h"

enum {
	SLOTS = 0x400,
	TOPDOWN = 0x8000,
	TOPDOWN_MASK = ~0x700,
	SMALL_TYPE = 8
};

static const struct model *model_of(const struct probe *probe)
{
	return container_of(probe, const struct model, probe);
}

static bool is_generic(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static bool is_topdown(const struct perf_event_attr *attr)
{
	return !is_generic(attr) && (attr->config & TOPDOWN_MASK) == TOPDOWN;
}

/* The PMU that would take it, or NULL. */
static const struct pmu *pmu_of(const struct model *model, const struct perf_event_attr *attr)
{
	uint32_t type = is_generic(attr) ? attr->config >> PERF_PMU_TYPE_SHIFT : attr->type;

	if (is_generic(attr) && !type)
		return model->machine->cores.n ? model->machine->cores.at[0] : NULL;
	vec_for_each(pmu, &model->machine->pmus)
		if (pmu->type == type && !(is_generic(attr) && model->no_type_bits))
			return pmu;
	return NULL;
}

static int refuses(const struct model *model, const struct trial *trial,
		   const struct perf_event_attr *attr)
{
	const struct pmu *pmu = pmu_of(model, attr);
	uint32_t generic = attr->config & PERF_HW_EVENT_MASK;

	if (model->paranoid > (!trial->for_task ? 0 : attr->exclude_kernel ? 2 : 1))
		return EACCES;
	if (attr->type == PERF_TYPE_SOFTWARE)
		return 0;
	if (!pmu || (!trial->for_task && !cpuset_has(pmu->cpus, trial->cpu)))
		return ENOENT;
	if (pmu->kind != PMU_CORE)
		return attr->exclude_guest || attr->exclude_kernel || attr->exclude_user ? EINVAL :
											   0;
	if ((model->needs_no_guests && !attr->exclude_guest) ||
	    attr->precise_ip > model->max_precise)
		return EOPNOTSUPP;
	/* Small cores do not count L1-dcache-load-misses. */
	if (attr->type == PERF_TYPE_HW_CACHE && pmu->type == SMALL_TYPE &&
	    generic == PERF_COUNT_HW_CACHE_RESULT_MISS << 16)
		return ENOENT;
	if (is_topdown(attr) && (attr == trial->attrs || trial->attrs[0].config != SLOTS))
		return EINVAL;
	return attr != trial->attrs && (attr->pinned || pmu != pmu_of(model, trial->attrs)) ?
		       EINVAL :
		       0;
}

static int general_counters(const struct trial *trial, size_t n)
{
	bool fixed_taken[2] = {};
	int used = 0;

	for (const struct perf_event_attr *attr = trial->attrs; attr < trial->attrs + n; attr++) {
		uint32_t generic = attr->config & PERF_HW_EVENT_MASK;

		if (attr->type == PERF_TYPE_HARDWARE && generic <= PERF_COUNT_HW_INSTRUCTIONS &&
		    !fixed_taken[generic])
			fixed_taken[generic] = true;
		else if (!is_topdown(attr) && attr->config != SLOTS)
			used++;
	}
	return used;
}

static int model_open(const struct probe *probe, const struct trial *trial, size_t *failed)
{
	for (*failed = 0; *failed < trial->n; ++*failed) {
		int errnum = refuses(model_of(probe), trial, &trial->attrs[*failed]);

		if (errnum)
			return errnum;
		if (general_counters(trial, *failed + 1) > model_of(probe)->general)
			return EINVAL;
	}
	return 0;
}

static bool model_runs(const struct probe *probe, const struct trial *trial)
{
	return general_counters(trial, trial->n) <=
	       model_of(probe)->general - model_of(probe)->pinned;
}

static bool model_has_watchdog(const struct probe *probe)
{
	return model_of(probe)->pinned;
}

static struct error *model_refusal(const struct probe *probe, const struct trial *trial, int errnum,
				   const char *label)
{
	return error_sys(errnum, NULL, "refused %s", label);
}

void planned_make(struct planned *planned, struct machine *machine, const char *events)
{
	planned->machine = machine;
	planned->model.machine = machine;
	planned->model.probe =
		(struct probe){ model_open, model_runs, model_has_watchdog, model_refusal };
	planned->model.general = planned->model.general ?: 8;
	if (events)
		vec_push(&planned->request.events, (struct event_option){ .list = events });
	planned->err = plan_new(&planned->request, machine, &planned->model.probe, &planned->plan);
}

void drop_planned(struct planned *planned)
{
	plan_free(planned->plan);
	error_free(planned->err);
	request_deinit(&planned->request);
	fixture_free(planned->machine);
}

size_t planned_find(const struct planned *planned, const char *label)
{
	vec_for_each(counter, &planned->plan->counters)
		if ((counter->role == ROLE_ROW || counter->role == ROLE_RESIDENCY) &&
		    str_equal(counter->label, label))
			return counter - planned->plan->counters.at;
	return NO_INDEX;
}

char *planned_rows(const struct planned *planned)
{
	scoped(strings) struct strings rows = {};

	if (planned->err)
		return str_dup(planned->err->cause);
	vec_for_each(counter, &planned->plan->counters) {
		scoped_mem char *cpus = cpuset_format(counter->cpus);

		if (counter->role == ROLE_ROW)
			strings_addf(&rows, "%s@%s%s%s%s", counter->label, cpus,
				     counter->cgroup ? "#" : "", counter->cgroup ?: "",
				     counter->support == SUPPORTED ? "" : "!");
	}
	return strings_join(&rows, " ");
}

char *planned_groups(const struct planned *planned)
{
	scoped(strings) struct strings groups = {};

	if (planned->err)
		return str_dup(planned->err->cause);
	vec_for_each(group, &planned->plan->groups) {
		scoped(strings) struct strings members = {};
		scoped_mem char *joined = NULL;

		vec_for_each(member, &group->members) {
			const struct counter *counter = &planned->plan->counters.at[*member];

			strings_addf(&members, "%s%s", counter->role != ROLE_ROW ? "~" : "",
				     counter->event->name);
		}
		joined = strings_join(&members, " ");
		if (members.n > 1)
			strings_addf(&groups, "%s{%s}",
				     group_leader(planned->plan, group)->pmu->name, joined);
	}
	return strings_join(&groups, " ");
}
