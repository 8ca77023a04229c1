// SPDX-License-Identifier: BSD-2-Clause
#include "count/counters.h"

#include <errno.h>
#include <sys/epoll.h>

#include "count/cputime.h"
#include "count/crosscheck.h"
#include "count/hotplug.h"
#include "count/backend.h"
#include "util/clock.h"

#define ANY_CHARGE (-1)

/* Those that may fail over to the plain back end come first, so that little is opened twice. */
static const struct {
	enum source source;
	int charge;
	const struct backend_ops *ops;
} kinds[] = {
	{ SOURCE_BPF_CPUS, ANY_CHARGE, &bpf_cpus_backend },
	{ SOURCE_BPF_TASKS, ANY_CHARGE, &bpf_tasks_backend },
	{ SOURCE_BPF_CGROUPS, ANY_CHARGE, &bpf_cgroups_backend },
	{ SOURCE_BPF_PROGS, ANY_CHARGE, &bpf_progs_backend },
	{ SOURCE_OFF_CPU, ANY_CHARGE, &off_cpu_backend },
	{ SOURCE_PERF, CHARGE_CPUS, &perf_cpus_backend },
	{ SOURCE_PERF, CHARGE_CGROUPS, &perf_cgroups_backend },
	{ SOURCE_PERF, CHARGE_TASKS, &perf_tasks_backend },
	{ SOURCE_TOOL, ANY_CHARGE, &tool_backend },
};

struct source_in_use {
	const struct backend_ops *ops;
	struct backend *state;
};

struct counters {
	struct plan *plan;
	pid_t command;
	VEC(struct source_in_use) sources;
	struct hotplug *hotplug; /* NULL if every counter survives it */
	struct crosscheck *crosscheck;
	int epoll;
	bool *on;		 /* by counter */
	uint64_t collected_ns;	 /* when; 0 until the clock starts */
	struct readings pending; /* what was collected at a switch, for the next read */
	struct cputime command_time;
};

static bool kind_is_used(const struct plan *plan, size_t kind)
{
	vec_for_each(group, &plan->groups) {
		const struct counter *leader = group_leader(plan, group);

		if (leader->source == kinds[kind].source &&
		    (kinds[kind].charge == ANY_CHARGE || kinds[kind].charge == (int)leader->charge))
			return true;
	}
	return false;
}

/* Newest first: the kernel waits for a grace period if a tracepoint loses its older probe first. */
static void close_sources(struct counters *counters)
{
	while (counters->sources.n) {
		struct source_in_use *source = &counters->sources.at[--counters->sources.n];

		source->ops->close(source->state);
		free(source->state);
	}
	vec_deinit(&counters->sources);
}

static struct error *open_source(struct counters *counters, const struct backend_ops *ops)
{
	struct backend *state = mem_check(calloc(1, ops->size));

	*state = (struct backend){ counters->plan, counters->command, -1 };
	vec_push(&counters->sources, (struct source_in_use){ ops, state });
	if (ops->hotplug && !counters->hotplug)
		counters->hotplug = hotplug_new(counters->plan->machine);
	return ops->open(state);
}

static struct error *open_sources(struct counters *counters)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		struct error *err;

		if (!kind_is_used(counters->plan, kind))
			continue;
		err = open_source(counters, kinds[kind].ops);
		if (err && !source_can_fall_back(kinds[kind].source))
			return err;
		if (err) {
			close_sources(counters);
			plan_fall_back(counters->plan, err->cause);
			error_free(err);
		}
	}
	return NULL;
}

static struct error *watch(struct counters *counters, int fd)
{
	if (fd < 0)
		return NULL;
	if (counters->epoll < 0)
		counters->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (counters->epoll < 0 ||
	    epoll_ctl(counters->epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN }))
		return error_sys(errno, NULL, "cannot watch the counters");
	return NULL;
}

/* Without a descriptor to spare, a resume is noticed, and marked, at the next report. */
static struct error *watch_hotplug(struct counters *counters)
{
	if (!counters->hotplug)
		return NULL;
	TRY(watch(counters, hotplug_fd(counters->hotplug)));
	return spare_descriptors() ? watch(counters, hotplug_resume_fd(counters->hotplug)) : NULL;
}

struct error *counters_open(struct plan *plan, pid_t command, struct counters **ret)
{
	scoped(counters) struct counters *counters = mem_new(1, struct counters);

	counters->plan = plan;
	counters->command = command;
	counters->epoll = -1;
	counters->on = mem_new(plan->counters.n, bool);
	/* Tasks may come to a CPU whose core type is not known yet, or has no counters. */
	if (plan->machine->cores.n > 1 &&
	    !cpuset_equal(plan->machine->possible, plan->machine->online))
		counters->hotplug = hotplug_new(plan->machine);
	TRY(open_sources(counters));
	vec_for_each(source, &counters->sources)
		TRY(watch(counters, source->state->wakeup_fd));
	TRY(watch_hotplug(counters));
	counters->crosscheck = crosscheck_new(plan, command);
	*ret = take_ptr(&counters);
	return NULL;
}

void counters_close(struct counters *counters)
{
	if (!counters)
		return;
	close_sources(counters);
	hotplug_free(counters->hotplug);
	crosscheck_free(counters->crosscheck);
	drop_fd(&counters->epoll);
	readings_deinit(&counters->pending);
	free(counters->on);
	free(counters);
}

/* A task's own events follow it to any CPU, whatever happens there. */
static bool is_bound_to(const struct counter *counter, struct cpu cpu)
{
	return cpuset_has(counter->cpus, cpu) && counter->source != SOURCE_TOOL &&
	       (counter->source != SOURCE_PERF || counter->charge != CHARGE_TASKS);
}

/* The sources of tasks and of off-CPU time know for themselves whether they missed anything. */
static bool misses_return(const struct counter *counter)
{
	return counter->charge != CHARGE_TASKS && counter->source != SOURCE_OFF_CPU;
}

static void tell_user(struct counters *counters, struct cpu cpu, bool online)
{
	struct notices *notices = &counters->pending.notices;
	const struct plan *plan = counters->plan;

	for (size_t i = 0; i < plan->counters.n; i++) {
		struct notice *notice;

		if (!is_bound_to(&plan->counters.at[i], cpu) ||
		    (online && (!counters->on[i] || !misses_return(&plan->counters.at[i]))))
			continue;
		if (online)
			notice = notices_add(
				notices, NOTICE_CPU_ONLINE,
				"CPU %d came online; the moment until hstat noticed is not counted",
				cpu.nr);
		else
			notice = notices_add(notices, NOTICE_CPU_OFFLINE,
					     "CPU %d went offline; its counts until then are kept",
					     cpu.nr);
		notice->cpu = cpu;
		notice_touch(notice, i);
	}
}

static struct error *tell_sources(struct counters *counters, struct cpu cpu, bool online)
{
	vec_for_each(source, &counters->sources)
		if (source->ops->hotplug)
			TRY(source->ops->hotplug(source->state, cpu, online));
	tell_user(counters, cpu, online);
	return NULL;
}

static struct error *follow_hotplug(struct counters *counters)
{
	scoped(cpuset) struct cpuset *left = cpuset_new();
	scoped(cpuset) struct cpuset *came = cpuset_new();

	TRY(hotplug_look(counters->hotplug, left, came));
	cpuset_for_each(cpu, left)
		TRY(tell_sources(counters, cpu, false));
	if (cpuset_count(left) || cpuset_count(came))
		TRY(machine_refresh(counters->plan->machine));
	cpuset_for_each(cpu, came) {
		plan_add_cpu(counters->plan, cpu);
		TRY(tell_sources(counters, cpu, true));
	}
	return NULL;
}

static bool any_on(const struct counters *counters, bool (*test)(const struct counter *))
{
	for (size_t i = 0; i < counters->plan->counters.n; i++)
		if (counters->on[i] && test(&counters->plan->counters.at[i]))
			return true;
	return false;
}

static bool is_off_cpu(const struct counter *counter)
{
	return counter->source == SOURCE_OFF_CPU;
}

static bool has_row(const struct counter *counter)
{
	return !counter->hidden;
}

/* A level holds only until the next reading, so only those of a report are kept. */
static void drop_paused(struct counters *counters, size_t first, bool keep_levels)
{
	struct readings *pending = &counters->pending;
	size_t kept = first;

	for (size_t i = first; i < pending->values.n; i++) {
		size_t counter = pending->values.at[i].counter;

		if (counters->on[counter] &&
		    (keep_levels || !counters->plan->counters.at[counter].encoding->snapshot))
			pending->values.at[kept++] = pending->values.at[i];
	}
	pending->values.n = kept;
}

/* What was lost while a counter was paused is not missed. */
static void excuse_paused(const struct counters *counters, struct notices *notices)
{
	for (size_t i = notices->n; i--;) {
		struct indexes *touched = &notices->at[i].counters;
		size_t before = touched->n;

		touched->n = 0;
		for (size_t j = 0; j < before; j++)
			if (counters->on[touched->at[j]])
				touched->at[touched->n++] = touched->at[j];
		if (before && !touched->n)
			notices_remove(notices, &notices->at[i]);
	}
}

static struct error *read_sources(struct counters *counters)
{
	struct readings *pending = &counters->pending;
	scoped(notices) struct notices fresh = {};
	struct notices earlier = pending->notices;
	size_t first = pending->values.n;
	struct error *err = NULL;

	pending->notices = fresh;
	vec_for_each(source, &counters->sources)
		err = err ?: source->ops->read(source->state, pending);
	crosscheck_readings(counters->crosscheck, pending, first);
	fresh = pending->notices;
	pending->notices = earlier;
	excuse_paused(counters, &fresh);
	notices_add_all(&pending->notices, &fresh);
	return err;
}

/* Read every source, and keep what belongs to counters that are on. */
static struct error *collect(struct counters *counters, bool for_report)
{
	struct readings *pending = &counters->pending;
	size_t nr_values = pending->values.n, nr_waits = pending->waits.n;
	uint64_t shorter_waits = pending->shorter_waits, lost_waits = pending->lost_waits;
	uint64_t now_ns, span_ns;

	if (counters->hotplug)
		TRY(follow_hotplug(counters));
	TRY(read_sources(counters));
	now_ns = clock_ns(CLOCK_MONOTONIC);
	drop_paused(counters, nr_values, for_report);
	if (!any_on(counters, is_off_cpu)) {
		pending->waits.n = nr_waits;
		pending->shorter_waits = shorter_waits;
		pending->lost_waits = lost_waits;
	}

	span_ns = counters->collected_ns ? now_ns - counters->collected_ns : 0;
	pending->elapsed_ns += span_ns;
	vec_resize(&pending->counted_ns, counters->plan->counters.n);
	for (size_t i = 0; i < pending->counted_ns.n; i++)
		pending->counted_ns.at[i] += counters->on[i] ? span_ns : 0;
	if (counters->collected_ns || !for_report)
		counters->collected_ns = now_ns;
	return NULL;
}

static bool is_named(const struct counter *counter, const char *name)
{
	return !name || str_equal(counter->label, name) || str_equal(counter->event->name, name);
}

struct error *counters_enable(struct counters *counters, const char *event, bool on)
{
	const struct plan *plan = counters->plan;
	bool known = !event, clocks_on;

	vec_for_each(counter, &plan->counters)
		known |= !counter->hidden && is_named(counter, event);
	if (!known)
		return error_new(ENOENT, "the command evlist lists them", "no event is named %s",
				 event);
	TRY(collect(counters, false));
	for (size_t i = 0; i < plan->counters.n; i++)
		if (is_named(&plan->counters.at[i], event))
			counters->on[i] = on;
	clocks_on = any_on(counters, has_row);
	for (size_t i = 0; i < plan->counters.n; i++)
		if (plan->counters.at[i].clock)
			counters->on[i] = clocks_on;
	return NULL;
}

struct error *counters_read(struct counters *counters, struct readings *ret)
{
	struct readings *pending = &counters->pending;
	struct cputime now, used = {};

	TRY(collect(counters, true));
	if (counters->command && cputime_of_child(counters->command, &now))
		cputime_advance(&counters->command_time, &now, &used);
	pending->user_ns = used.user_ns;
	pending->system_ns = used.system_ns;
	pending->time_ns = clock_ns(CLOCK_REALTIME);
	if (counters->hotplug)
		pending->offline = cpuset_minus(counters->plan->machine->possible,
						hotplug_online(counters->hotplug));
	*ret = *pending;
	*pending = (struct readings){};
	return NULL;
}

int counters_fd(const struct counters *counters)
{
	return counters->epoll;
}

struct error *counters_service(struct counters *counters)
{
	if (counters->hotplug && hotplug_drain(counters->hotplug))
		TRY(follow_hotplug(counters));
	vec_for_each(source, &counters->sources)
		if (source->ops->service)
			TRY(source->ops->service(source->state));
	return NULL;
}
