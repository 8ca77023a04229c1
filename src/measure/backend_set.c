// SPDX-License-Identifier: BSD-2-Clause
#include "measure/backend_set.h"

#include <errno.h>
#include <sys/epoll.h>

#include "count/target/hotplug.h"

struct backend_set {
	struct plan *plan;
	VEC(struct backend *) open;
	struct hotplug *hotplug; /* NULL if nothing depends on which CPUs are online */
	int epoll;
};

DEFINE_SCOPED(backend_set, struct backend_set *, backend_set_close)

/* The first of the counters that a back end is to count, or NULL. */
static const struct counter *first_served(const struct plan *plan, const struct backend_ops *ops)
{
	vec_for_each(counter, &plan->counters)
		if (counter_uses(counter, ops->method, ops->target))
			return counter;
	return NULL;
}

/* Newest first: the kernel waits for a grace period if a tracepoint loses its older probe first. */
static void close_all(struct backend_set *set)
{
	while (set->open.n) {
		struct backend *backend = set->open.at[--set->open.n];

		backend->ops->close(backend);
		free(backend);
	}
	vec_deinit(&set->open);
}

static struct error *open_one(struct backend_set *set, const struct backend_ops *ops, pid_t command)
{
	struct backend *state = mem_check(calloc(1, ops->size));

	*state = (struct backend){ ops, set->plan, command, -1 };
	vec_push(&set->open, state);
	if (ops->hotplug && !set->hotplug)
		set->hotplug = hotplug_new(set->plan->machine);
	return ops->open(state);
}

/* Takes @err, the failure of the back end of @counter, and returns it if there is no way round. */
static struct error *fall_back(struct plan *plan, const struct counter *counter, struct error *err)
{
	if (!counter_can_fall_back(counter))
		return err;
	plan_fall_back(plan, err->cause);
	error_free(err);
	return NULL;
}

struct error *backend_set_rehearse(struct plan *plan, const struct backend_ops *const *table)
{
	for (; *table; table++) {
		const struct counter *counter = first_served(plan, *table);
		struct error *err = counter && (*table)->check ? (*table)->check() : NULL;

		if (err)
			TRY(error_prefix(fall_back(plan, counter, err), "%s needs BPF",
					 counter->target->option ?: "--off-cpu"));
	}
	return NULL;
}

static struct error *watch(struct backend_set *set, int fd)
{
	if (fd < 0)
		return NULL;
	if (set->epoll < 0)
		set->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (set->epoll < 0 ||
	    epoll_ctl(set->epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN }))
		return error_sys(errno, NULL, "cannot watch the counters");
	return NULL;
}

/* Without a descriptor to spare, a resume is noticed, and marked, at the next report. */
static struct error *watch_all(struct backend_set *set)
{
	vec_for_each(backend, &set->open)
		TRY(watch(set, (*backend)->wakeup_fd));
	if (!set->hotplug)
		return NULL;
	TRY(watch(set, hotplug_fd(set->hotplug)));
	return spare_descriptors() ? watch(set, hotplug_resume_fd(set->hotplug)) : NULL;
}

struct error *backend_set_open(struct plan *plan, const struct backend_ops *const *table,
			       pid_t command, struct backend_set **ret)
{
	scoped(backend_set) struct backend_set *set = mem_new(1, struct backend_set);
	const struct machine *machine = plan->machine;

	*set = (struct backend_set){ .plan = plan, .epoll = -1 };
	/* Tasks may come to a CPU whose core type is not known yet, or has no counters. */
	if ((machine->cores.n > 1 || machine->types.n > 1 || plan->rows.parts == TOPO_CORE_TYPE) &&
	    !cpuset_equal(machine->possible, machine->online))
		set->hotplug = hotplug_new(machine);
	for (; *table; table++) {
		const struct counter *counter = first_served(plan, *table);
		struct error *err = counter ? open_one(set, *table, command) : NULL;

		if (!err)
			continue;
		close_all(set);
		TRY(fall_back(plan, counter, err));
	}
	TRY(watch_all(set));
	*ret = take_ptr(&set);
	return NULL;
}

void backend_set_close(struct backend_set *set)
{
	if (!set)
		return;
	close_all(set);
	hotplug_free(set->hotplug);
	drop_fd(&set->epoll);
	free(set);
}

static void note_hotplug(const struct plan *plan, const struct backend_ops *ops, struct cpu cpu,
			 bool online, struct notices *notices)
{
	if (ops->hotplug_loss == HOTPLUG_LOSES_NOTHING ||
	    (online && ops->hotplug_loss == HOTPLUG_REPORTS_LOSS))
		return;
	vec_for_each(counter, &plan->counters) {
		struct notice *notice;

		if (!counter_uses(counter, ops->method, ops->target) ||
		    !cpuset_has(counter->cpus, cpu))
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
		notice_touch(notice, counter - plan->counters.at);
	}
}

static struct error *announce(struct backend_set *set, struct cpu cpu, bool online,
			      struct notices *notices)
{
	vec_for_each(backend, &set->open) {
		if ((*backend)->ops->hotplug)
			TRY((*backend)->ops->hotplug(*backend, cpu, online));
		note_hotplug(set->plan, (*backend)->ops, cpu, online, notices);
	}
	return NULL;
}

static struct error *follow_hotplug(struct backend_set *set, struct notices *notices)
{
	scoped(cpuset) struct cpuset *left = cpuset_new();
	scoped(cpuset) struct cpuset *came = cpuset_new();

	TRY(hotplug_look(set->hotplug, left, came));
	cpuset_for_each(cpu, left)
		TRY(announce(set, cpu, false, notices));
	if (cpuset_count(left) || cpuset_count(came))
		TRY(machine_refresh(set->plan->machine));
	cpuset_for_each(cpu, came) {
		plan_add_cpu(set->plan, cpu);
		TRY(announce(set, cpu, true, notices));
	}
	return NULL;
}

struct error *backend_set_read(struct backend_set *set, struct readings *readings)
{
	if (set->hotplug)
		TRY(follow_hotplug(set, &readings->notices));
	vec_for_each(backend, &set->open)
		TRY((*backend)->ops->read(*backend, readings));
	return NULL;
}

struct cpuset *backend_set_offline(const struct backend_set *set)
{
	return set->hotplug ?
		       cpuset_minus(set->plan->machine->possible, hotplug_online(set->hotplug)) :
		       NULL;
}

const char *backend_set_variable(const struct backend_set *set)
{
	vec_for_each(backend, &set->open)
		if ((*backend)->variable)
			return (*backend)->variable;
	return NULL;
}

int backend_set_fd(const struct backend_set *set)
{
	return set->epoll;
}

struct error *backend_set_service(struct backend_set *set, struct notices *notices)
{
	if (set->hotplug && hotplug_drain(set->hotplug))
		TRY(follow_hotplug(set, notices));
	vec_for_each(backend, &set->open)
		if ((*backend)->ops->service)
			TRY((*backend)->ops->service(*backend));
	return NULL;
}
