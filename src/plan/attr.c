// SPDX-License-Identifier: BSD-2-Clause
/* A counter's perf_event_attr: what its event asks for, in the form that this kernel takes. */
#include <errno.h>

#include "plan/planner.h"

enum {
	PRECISE_MAX = 3
};

struct trial trial_of(const struct counter *leader, const struct perf_event_attr *attrs, size_t n)
{
	return (struct trial){ attrs, n, cpuset_first(leader->cpus),
			       leader->target == &target_tasks ||
				       leader->target == &target_regions ||
				       counter_is_waiting(leader) };
}

bool counters_comparable(const struct counter *a, const struct counter *b)
{
	if ((a->event->only_on.listed || b->event->only_on.listed) &&
	    !cpuset_equal(a->cpus, b->cpus))
		return false;
	return a->target == b->target && a->cgroup == b->cgroup &&
	       a->attr.exclude_user == b->attr.exclude_user &&
	       a->attr.exclude_kernel == b->attr.exclude_kernel &&
	       a->attr.exclude_hv == b->attr.exclude_hv &&
	       a->attr.exclude_idle == b->attr.exclude_idle &&
	       a->event->mods.guest == b->event->mods.guest &&
	       a->event->mods.host == b->event->mods.host;
}

bool planner_user_mode_only(const struct planner *planner)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY };

	if (probe_try_event(planner->probe, &attr) != EACCES)
		return false;
	attr.exclude_kernel = attr.exclude_hv = true;
	return !probe_try_event(planner->probe, &attr);
}

static void set_code(struct perf_event_attr *attr, const struct event_code *code)
{
	attr->type = code->type;
	attr->bp_type = code->bp_type;
	attr->config = code->config;
	attr->config1 = code->config1;
	attr->config2 = code->config2;
#ifdef PERF_ATTR_SIZE_VER8
	attr->config3 = code->config3;
#endif
#ifdef PERF_ATTR_SIZE_VER9
	attr->config4 = code->config4;
#endif
}

static struct perf_event_attr attr_asked(const struct request *request,
					 const struct counter *counter)
{
	const struct modifiers *mods = &counter->event->mods;
	bool some_levels = mods->user || mods->kernel || mods->hypervisor;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.exclude_user = some_levels && !mods->user,
		.exclude_kernel = some_levels && !mods->kernel,
		.exclude_hv = some_levels && !mods->hypervisor,
		.exclude_idle = mods->non_idle,
		.exclude_host = mods->guest && !mods->host,
		.exclude_guest = mods->host && !mods->guest,
		.pinned = mods->pinned,
		.exclusive = mods->exclusive,
		.precise_ip = mods->precise_max ? PRECISE_MAX : mods->precise,
	};

	if (request->all_user || request->all_kernel) {
		attr.exclude_user = request->all_kernel;
		attr.exclude_kernel = request->all_user;
	}

	set_code(&attr, &counter->encoding->code);
	return attr;
}

/* Drivers differ in how they say that they cannot count something. */
static bool means_unsupported(int errnum)
{
	return errnum == ENOENT || errnum == EINVAL || errnum == EOPNOTSUPP || errnum == ENXIO ||
	       errnum == ENODEV || errnum == E2BIG;
}

/* A top-down event is tried behind its leader, which is "event 0, umask 4" by architecture. */
static int try_attr(const struct planner *planner, const struct counter *counter,
		    const struct perf_event_attr *attr)
{
	struct perf_event_attr attrs[2] = { *attr, *attr };
	bool led = counter->encoding->slots == SLOTS_MEMBER;
	struct trial trial = trial_of(counter, attrs, led ? 2 : 1);
	size_t failed;

	if (led) {
		set_code(&attrs[0], &(struct event_code){ .type = attr->type, .config = 0x400 });
		attrs[1].pinned = attrs[1].exclusive = false;
	}
	return planner->probe->open(planner->probe, &trial, &failed);
}

/* Time in guests is counted, unless the PMU insists on exclude_guest. :P takes the best level. */
static int try_code(const struct planner *planner, struct counter *counter,
		    const struct event_code *code)
{
	const struct modifiers *mods = &counter->event->mods;
	bool guest_is_free = !mods->guest && !mods->host && counter->pmu->kind == PMU_CORE;
	struct perf_event_attr attr = counter->attr;
	int errnum;

	set_code(&attr, code);
	for (;; attr.precise_ip--) {
		errnum = try_attr(planner, counter, &attr);
		if (guest_is_free && (errnum == EINVAL || errnum == EOPNOTSUPP)) {
			attr.exclude_guest = true;
			errnum = try_attr(planner, counter, &attr);
			attr.exclude_guest = !errnum;
		}
		if (!errnum)
			counter->attr = attr;
		if (!means_unsupported(errnum) || !mods->precise_max || !attr.precise_ip)
			return errnum;
	}
}

/*
 * Every kernel has the first software events, and a tracepoint that has an id opens. Trying them
 * would cost much: the last close of either kind patches kernel text, or waits for a grace period.
 */
static bool needs_trial(const struct counter *counter)
{
	switch (counter->event->kind) {
	case EVENT_PMU:
	case EVENT_BREAKPOINT:
		return true;
	case EVENT_SOFTWARE:
		return counter->attr.config > PERF_COUNT_SW_DUMMY;
	default:
		return false;
	}
}

struct error *planner_probe_attr(struct planner *planner, struct counter *counter)
{
	const struct encoding *encoding = counter->encoding;
	struct trial trial = trial_of(counter, &counter->attr, 1);
	int errnum;

	counter->attr = attr_asked(planner->request, counter);
	counter->support = !counter->pmu ? NO_PMU : encoding->missing ? NO_SUCH_EVENT : SUPPORTED;
	if (counter->support != SUPPORTED || !needs_trial(counter))
		return NULL;
#ifndef PERF_ATTR_SIZE_VER8
	if (encoding->code.config3)
		return error_new(ENOTSUP, "build hstat with the headers of Linux 6.3 or later",
				 "%s needs config3, which this build cannot set", counter->label);
#endif
#ifndef PERF_ATTR_SIZE_VER9
	if (encoding->code.config4)
		return error_new(ENOTSUP, "build hstat with kernel headers that have it",
				 "%s needs config4, which this build cannot set", counter->label);
#endif
	errnum = try_code(planner, counter, &encoding->code);
	if (means_unsupported(errnum) && encoding->has_fallback)
		errnum = try_code(planner, counter, &encoding->fallback);
	/* x86 checks an event on a CPU of its PMU, and answers ENOMEM if it has none. */
	counter->untried = errnum == ENOMEM && counter_is_waiting(counter);
	if (counter->untried)
		return NULL;
	if (means_unsupported(errnum))
		counter->support = NO_SUCH_EVENT;
	else if (errnum)
		return planner->probe->refusal(planner->probe, &trial, errnum, counter->label);
	else if (counter->attr.exclude_guest && !counter->event->mods.host)
		notices_add(&planner->plan->notices, NOTICE_GUESTS_EXCLUDED,
			    "%s cannot count inside virtual machines, so their time is left out",
			    counter->pmu->name);
	return NULL;
}
