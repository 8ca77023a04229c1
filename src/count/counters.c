// SPDX-License-Identifier: BSD-2-Clause
#include "count/counters.h"

#include <errno.h>
#include <sys/epoll.h>

#include "count/cputime.h"
#include "count/crosscheck.h"
#include "count/hotplug.h"
#include "count/backend.h"
#include "util/clock.h"

struct open_backend {
	const struct backend_ops *ops;
	struct backend *state;
};

struct counters {
	struct plan *plan;
	pid_t command;
	VEC(struct open_backend) backends;
	struct hotplug *hotplug; /* NULL if every counter survives it */
	struct crosscheck *crosscheck;
	int epoll;
	bool *on;		 /* by counter */
	uint64_t collected_ns;	 /* when; 0 until the clock starts */
	struct readings pending; /* what was collected at a switch, for the next read */
	struct cputime command_time;
};

static bool serves(const struct backend_ops *ops, const struct counter *counter)
{
	return counter_uses(counter, ops->method, ops->target);
}

/* The first of the counters that a back end is to count, or NULL. */
static const struct counter *first_served(const struct plan *plan, const struct backend_ops *ops)
{
	vec_for_each(counter, &plan->counters)
		if (serves(ops, counter))
			return counter;
	return NULL;
}

/* Newest first: the kernel waits for a grace period if a tracepoint loses its older probe first. */
static void close_backends(struct counters *counters)
{
	while (counters->backends.n) {
		struct open_backend *backend = &counters->backends.at[--counters->backends.n];

		backend->ops->close(backend->state);
		free(backend->state);
	}
	vec_deinit(&counters->backends);
}

static struct error *open_one(struct counters *counters, const struct backend_ops *ops)
{
	struct backend *state = mem_check(calloc(1, ops->size));

	*state = (struct backend){ counters->plan, counters->command, -1 };
	vec_push(&counters->backends, (struct open_backend){ ops, state });
	if (ops->hotplug && !counters->hotplug)
		counters->hotplug = hotplug_new(counters->plan->machine);
	return ops->open(state);
}

static struct error *open_backends(struct counters *counters)
{
	for (const struct backend_ops *const *ops = kernel_backends; *ops; ops++) {
		const struct counter *counter = first_served(counters->plan, *ops);
		struct error *err = counter ? open_one(counters, *ops) : NULL;

		if (err && !counter_can_fall_back(counter))
			return err;
		if (err) {
			close_backends(counters);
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
	TRY(open_backends(counters));
	vec_for_each(backend, &counters->backends)
		TRY(watch(counters, backend->state->wakeup_fd));
	TRY(watch_hotplug(counters));
	counters->crosscheck = crosscheck_new(plan, command);
	*ret = take_ptr(&counters);
	return NULL;
}

void counters_close(struct counters *counters)
{
	if (!counters)
		return;
	close_backends(counters);
	hotplug_free(counters->hotplug);
	crosscheck_free(counters->crosscheck);
	drop_fd(&counters->epoll);
	readings_deinit(&counters->pending);
	free(counters->on);
	free(counters);
}

static enum hotplug_loss hotplug_loss(const struct counters *counters,
				      const struct counter *counter)
{
	vec_for_each(backend, &counters->backends)
		if (backend->ops->method == counter->method &&
		    (!backend->ops->target || backend->ops->target == counter->target))
			return backend->ops->hotplug_loss;
	return HOTPLUG_LOSES_NOTHING;
}

static void tell_user(struct counters *counters, struct cpu cpu, bool online)
{
	struct notices *notices = &counters->pending.notices;
	const struct plan *plan = counters->plan;

	for (size_t i = 0; i < plan->counters.n; i++) {
		enum hotplug_loss loss = hotplug_loss(counters, &plan->counters.at[i]);
		struct notice *notice;

		if (!cpuset_has(plan->counters.at[i].cpus, cpu) || loss == HOTPLUG_LOSES_NOTHING ||
		    (online && (!counters->on[i] || loss == HOTPLUG_REPORTS_LOSS)))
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

static struct error *tell_backends(struct counters *counters, struct cpu cpu, bool online)
{
	vec_for_each(backend, &counters->backends)
		if (backend->ops->hotplug)
			TRY(backend->ops->hotplug(backend->state, cpu, online));
	tell_user(counters, cpu, online);
	return NULL;
}

static struct error *follow_hotplug(struct counters *counters)
{
	scoped(cpuset) struct cpuset *left = cpuset_new();
	scoped(cpuset) struct cpuset *came = cpuset_new();

	TRY(hotplug_look(counters->hotplug, left, came));
	cpuset_for_each(cpu, left)
		TRY(tell_backends(counters, cpu, false));
	if (cpuset_count(left) || cpuset_count(came))
		TRY(machine_refresh(counters->plan->machine));
	cpuset_for_each(cpu, came) {
		plan_add_cpu(counters->plan, cpu);
		TRY(tell_backends(counters, cpu, true));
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
	return counter->method == METHOD_OFF_CPU;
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

static struct error *read_backends(struct counters *counters)
{
	struct readings *pending = &counters->pending;
	scoped(notices) struct notices fresh = {};
	struct notices earlier = pending->notices;
	size_t first = pending->values.n;
	struct error *err = NULL;

	pending->notices = fresh;
	vec_for_each(backend, &counters->backends)
		err = err ?: backend->ops->read(backend->state, pending);
	crosscheck_readings(counters->crosscheck, pending, first);
	fresh = pending->notices;
	pending->notices = earlier;
	excuse_paused(counters, &fresh);
	notices_add_all(&pending->notices, &fresh);
	return err;
}

/* Read every back end, and keep what belongs to counters that are on. */
static struct error *collect(struct counters *counters, bool for_report)
{
	struct readings *pending = &counters->pending;
	size_t nr_values = pending->values.n, nr_waits = pending->waits.n;
	uint64_t shorter_waits = pending->shorter_waits, lost_waits = pending->lost_waits;
	uint64_t now_ns, span_ns;

	if (counters->hotplug)
		TRY(follow_hotplug(counters));
	TRY(read_backends(counters));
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
	vec_for_each(backend, &counters->backends)
		if (backend->ops->service)
			TRY(backend->ops->service(backend->state));
	return NULL;
}
