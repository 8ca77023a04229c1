// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/opened.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "count/hotplug.h"
#include "count/refusal.h"
#include "util/clock.h"

#define READ_FORMAT \
	(PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* While a child exits, its copy of a group is taken apart, and reads fail with ECHILD. */
#define READ_PATIENCE_NS (10 * NS_PER_S)
#define READ_RETRY_US 500

/* What read() gives in READ_FORMAT. */
struct group_values {
	uint64_t n, enabled_ns, running_ns;
	uint64_t counts[];
};

struct totals {
	uint64_t raw, enabled_ns, running_ns;
};

struct open_group {
	const struct group *group;
	struct cpu cpu;
	bool retired;
	size_t nr_fds;
	int *fds;
	struct totals *last; /* for each member */
	uint64_t read_at_ns;

	/* For a task on a hybrid machine: see time_on_pmu(). */
	const struct open_group *clock;
	uint64_t ahead_ns;
	uint64_t tick_ns; /* of a clock: its latest delta */
};

static struct open_group *group_new(const struct group *group, struct cpu cpu, size_t nr_fds)
{
	struct open_group *open = mem_new(1, struct open_group);

	open->group = group;
	open->cpu = cpu;
	open->nr_fds = nr_fds;
	open->fds = mem_new(nr_fds, int);
	open->last = mem_new(nr_fds, struct totals);
	open->read_at_ns = clock_ns(CLOCK_MONOTONIC);
	for (size_t i = 0; i < nr_fds; i++)
		open->fds[i] = -1;
	return open;
}

static void group_free(struct open_group *open)
{
	for (size_t i = open->nr_fds; i--;)
		drop_fd(&open->fds[i]);
	free(open->fds);
	free(open->last);
	free(open);
}
DEFINE_SCOPED(open_group, struct open_group *, group_free)

void opened_deinit(struct opened *opened)
{
	vec_for_each(open, opened)
		group_free(*open);
	vec_deinit(opened);
}

static struct error *add_group(struct opened *opened, const struct plan *plan,
			       const struct group *group, const struct perf_event_attr *base,
			       pid_t pid, struct cpu cpu, unsigned long flags)
{
	scoped(open_group) struct open_group *open = group_new(group, cpu, group->members.n);

	TRY(group_open(plan, group, base, pid, cpu, flags, open->fds));
	vec_push(opened, take_ptr(&open));
	return NULL;
}

/*
 * A dummy event takes no counter, so pinned it always runs. A sibling from a core PMU, though never
 * enabled, confines it to that PMU's CPUs: its running time is the task's time there.
 */
static struct error *add_clock(struct opened *opened, const struct plan *plan,
			       const struct group *group, const struct perf_event_attr *base,
			       pid_t tid)
{
	scoped(open_group) struct open_group *clock = group_new(group, ANY_CPU, 2);
	const struct counter *counter = group_leader(plan, group);
	struct perf_event_attr dummy = *base, sibling = counter->attr;

	dummy.size = sizeof(dummy);
	dummy.type = PERF_TYPE_SOFTWARE;
	dummy.config = PERF_COUNT_SW_DUMMY;
	dummy.pinned = dummy.disabled = dummy.exclude_kernel = dummy.exclude_hv = true;
	sibling.disabled = true;
	sibling.inherit = base->inherit;
	clock->fds[0] = event_open(&dummy, tid, ANY_CPU, -1, 0);
	if (clock->fds[0] >= 0)
		clock->fds[1] = event_open(&sibling, tid, ANY_CPU, clock->fds[0], 0);
	if (clock->fds[1] < 0)
		return refusal_explain(errno, counter->label, &sibling, tid, ANY_CPU);

	vec_push(opened, take_ptr(&clock));
	return NULL;
}

static bool follows_tasks(const struct counter *leader)
{
	return leader->source == SOURCE_PERF && leader->charge == CHARGE_TASKS;
}

/*
 * Clocks open first: the kernel tries pinned groups in that order, and none after one that finds no
 * counter. They start last, for time_on_pmu().
 */
struct error *opened_add_task(struct opened *opened, const struct plan *plan, pid_t tid,
			      bool on_exec)
{
	struct perf_event_attr base = { .read_format = READ_FORMAT,
					.inherit = !plan->request->no_inherit,
					.enable_on_exec = on_exec };
	size_t nr_clocks;

	vec_for_each(group, &plan->groups)
		if (follows_tasks(group_leader(plan, group)) && group_leader(plan, group)->clock)
			TRY(add_clock(opened, plan, group, &base, tid));
	nr_clocks = opened->n;
	vec_for_each(group, &plan->groups) {
		const struct counter *leader = group_leader(plan, group);

		if (!follows_tasks(leader) || leader->clock)
			continue;
		TRY(add_group(opened, plan, group, &base, tid, ANY_CPU, 0));
		for (size_t i = 0; i < nr_clocks; i++)
			if (group_leader(plan, opened->at[i]->group)->pmu == leader->pmu)
				opened->at[opened->n - 1]->clock = opened->at[i];
	}
	for (size_t i = 0; i < nr_clocks && !on_exec; i++)
		if (ioctl(opened->at[i]->fds[0], PERF_EVENT_IOC_ENABLE, 0))
			return error_sys(errno, NULL, "cannot start timing task %d", tid);
	return NULL;
}

static struct error *add_on_cpu(struct opened *opened, const struct plan *plan,
				const struct group *group, int cgroup_fd, struct cpu cpu)
{
	struct perf_event_attr base = { .read_format = READ_FORMAT };
	struct error *err = add_group(opened, plan, group, &base, cgroup_fd, cpu,
				      cgroup_fd < 0 ? 0 : PERF_FLAG_PID_CGROUP);

	if (!err || err->errnum != ENODEV || hotplug_is_online(plan->machine, cpu))
		return err;
	error_free(err);
	return NULL;
}

struct error *opened_add_cpus(struct opened *opened, const struct plan *plan, const char *name,
			      int fd, struct cpu only, enum contexts contexts)
{
	vec_for_each(group, &plan->groups) {
		const struct counter *leader = group_leader(plan, group);

		if (leader->source != SOURCE_PERF ||
		    leader->charge != (fd < 0 ? CHARGE_CPUS : CHARGE_CGROUPS) ||
		    (leader->cgroup && !str_equal(leader->cgroup, name)) ||
		    !(contexts & (leader->pmu->kind == PMU_CORE ? CORE_GROUPS : OTHER_GROUPS)))
			continue;
		cpuset_for_each(cpu, leader->cpus)
			if (only.nr < 0 || cpu.nr == only.nr)
				TRY(add_on_cpu(opened, plan, group, fd, cpu));
	}
	return NULL;
}

/* A CPU's own events froze when it left, but its uncore events moved to another and still count. */
void opened_retire(struct opened *opened, struct cpu cpu)
{
	vec_for_each(open, opened) {
		if ((*open)->cpu.nr != cpu.nr)
			continue;
		(*open)->retired = true;
		for (size_t i = 0; i < (*open)->nr_fds; i++)
			ioctl((*open)->fds[i], PERF_EVENT_IOC_DISABLE, 0);
	}
}

static size_t values_size(const struct open_group *open)
{
	return sizeof(struct group_values) + open->nr_fds * sizeof(uint64_t);
}

/* Returns the bytes read, which are 0 for a pinned group that lost its counters, or -1. */
static ssize_t read_values(int fd, struct group_values *values, size_t size)
{
	for (uint64_t waited_ns = 0;; waited_ns += READ_RETRY_US * NS_PER_US) {
		ssize_t len = TEMP_FAILURE_RETRY(read(fd, values, size));

		if (len >= 0 || errno != ECHILD || waited_ns > READ_PATIENCE_NS)
			return len;
		usleep(READ_RETRY_US);
	}
}

bool opened_is_whole(const struct opened *opened)
{
	vec_for_each(open, opened) {
		size_t size = values_size(*open);
		scoped_mem void *values = mem_check(malloc(size));

		if ((*open)->nr_fds > 1 && read((*open)->fds[0], values, size) < 0 &&
		    errno == ECHILD)
			return false;
	}
	return true;
}

/* Leaves @now alone, and sets @starved, if a pinned group has no counters. */
static struct error *read_totals(const struct open_group *open, const char *label,
				 struct totals *now, bool *starved)
{
	size_t size = values_size(open);
	scoped_mem struct group_values *values = mem_check(calloc(1, size));
	bool whole = false;

	/* The kernel splits the groups of a CPU that leaves, and then each member reads alone. */
	for (size_t i = 0; i < open->group->members.n; i++) {
		ssize_t len = whole ? 1 : read_values(open->fds[i], values, size);

		if (len < 0)
			return error_sys(errno, NULL, "cannot read %s", label);
		*starved = !len;
		if (*starved)
			return NULL;
		whole = values->n == open->nr_fds;
		now[i] = (struct totals){ values->counts[whole ? i : 0], values->enabled_ns,
					  values->running_ns };
	}
	return NULL;
}

/*
 * A task's event stays enabled on other core types, so its time on its own is the clock's. The
 * clock starts later and is read earlier, so a group that was never multiplexed is always a little
 * ahead of it, and reads as exactly 100%. Only what it falls behind was lost.
 */
static uint64_t time_on_pmu(struct open_group *open, const struct totals *delta)
{
	uint64_t had_ns = open->ahead_ns + delta->running_ns, tick_ns = open->clock->tick_ns;

	open->ahead_ns = had_ns - MIN(had_ns, tick_ns);
	return delta->running_ns + tick_ns - MIN(had_ns, tick_ns);
}

static struct totals advance(struct totals *last, const struct totals *now)
{
	struct totals delta = { now->raw - MIN(now->raw, last->raw),
				now->enabled_ns - MIN(now->enabled_ns, last->enabled_ns),
				now->running_ns - MIN(now->running_ns, last->running_ns) };

	last->raw += delta.raw;
	last->enabled_ns += delta.enabled_ns;
	last->running_ns += delta.running_ns;
	return delta;
}

static struct error *read_group(struct open_group *open, const struct plan *plan, size_t subject,
				struct readings *readings)
{
	const struct counter *leader = group_leader(plan, open->group);
	uint64_t at_ns = clock_ns(CLOCK_MONOTONIC), on_pmu_ns = 0;
	scoped_mem struct totals *now = mem_new(open->nr_fds, struct totals);
	bool starved = false;

	memcpy(now, open->last, open->nr_fds * sizeof(*now));
	TRY(read_totals(open, leader->label, now, &starved));
	if (starved) {
		notice_touch_all(notices_add(&readings->notices, NOTICE_PINNED_LOST,
					     "%s is pinned, and lost its counter to another",
					     leader->label),
				 &open->group->members);
		ioctl(open->fds[0], PERF_EVENT_IOC_ENABLE, 0);
	}
	for (size_t i = 0; i < open->group->members.n; i++) {
		size_t counter = open->group->members.at[i];
		struct totals delta = advance(&open->last[i], &now[i]);

		if (starved)
			delta.enabled_ns = at_ns - open->read_at_ns;
		/* Only hardware multiplexes. A cgroup's other events may still seem to: see
		 * cgroups.c. */
		if (leader->event->kind != EVENT_PMU || leader->pmu->kind == PMU_OTHER)
			delta.enabled_ns = delta.running_ns;
		if (leader->clock)
			delta.enabled_ns = open->tick_ns = delta.running_ns;
		if (open->clock)
			delta.enabled_ns = on_pmu_ns = i ? on_pmu_ns : time_on_pmu(open, &delta);
		if (plan->counters.at[counter].encoding->snapshot && delta.running_ns)
			delta.raw = now[i].raw;
		if (delta.raw || delta.enabled_ns)
			vec_push(&readings->values,
				 (struct reading){ counter, open->cpu, subject, delta.raw,
						   delta.enabled_ns, delta.running_ns });
	}
	open->read_at_ns = at_ns;
	return NULL;
}

struct error *opened_read(struct opened *opened, const struct plan *plan, size_t subject,
			  struct readings *readings)
{
	size_t kept = 0;

	vec_for_each(open, opened)
		TRY(read_group(*open, plan, subject, readings));
	vec_for_each(open, opened) {
		if ((*open)->retired)
			group_free(*open);
		else
			opened->at[kept++] = *open;
	}
	opened->n = kept;
	return NULL;
}
