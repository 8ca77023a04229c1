// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/cpu_groups.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "count/perf/dummy.h"
#include "util/clock.h"

struct cpu_group {
	struct open_group open;
	int dummy_fd; /* for a cgroup whose clock is stale on this CPU, else -1 */
	bool retired;
};

static void cpu_group_deinit(struct cpu_group *group)
{
	drop_fd(&group->dummy_fd);
	open_group_deinit(&group->open);
}

void cpu_groups_deinit(struct cpu_groups *groups)
{
	vec_for_each(group, groups)
		cpu_group_deinit(group);
	vec_deinit(groups);
}

/*
 * If a CPU's last cgroup event closes while some cgroup is running there, the kernel never stops
 * that cgroup's clock: see the flag "active", of commit 09f5e7dc7ad7 ("perf: Fix
 * perf_event_read_local() time"). A later event then gains enabled time while the cgroup is away,
 * which looks like multiplexing. A dummy event gains the same, and is never multiplexed.
 */
static struct error *time_if_stale(struct cpu_group *group, int cgroup_fd)
{
	TRY(open_group_read(&group->open));
	if (!open_group_missed_ns(&group->open))
		return NULL;
	/* Without a descriptor to spare, the count stays marked as an estimate. */
	group->dummy_fd = dummy_open(&(struct perf_event_attr){}, cgroup_fd, group->open.cpu,
				     PERF_FLAG_PID_CGROUP);
	TRY(open_group_read(&group->open));
	open_group_skip(&group->open);
	return NULL;
}

static struct error *add_on_cpu(struct cpu_groups *groups, const struct plan *plan,
				const struct group *group, int cgroup_fd, struct cpu cpu)
{
	struct cpu_group added = { .dummy_fd = -1 };
	struct error *err =
		open_group_init(&added.open, plan, group, (struct perf_event_attr){}, cgroup_fd,
				cpu, cgroup_fd < 0 ? 0 : PERF_FLAG_PID_CGROUP);

	if (err && err->errnum == ENODEV) {
		error_free(err);
		return NULL;
	}
	TRY(err);
	vec_push(groups, added);
	if (cgroup_fd < 0 || !counter_multiplexes(group_leader(plan, group)))
		return NULL;
	return time_if_stale(&groups->at[groups->n - 1], cgroup_fd);
}

struct error *cpu_groups_add(struct cpu_groups *groups, const struct plan *plan, const char *name,
			     int fd, struct cpu only, enum contexts contexts)
{
	vec_for_each(group, &plan->groups) {
		const struct counter *leader = group_leader(plan, group);

		if (!counter_uses(leader, METHOD_PERF, fd < 0 ? &target_cpus : &target_cgroups) ||
		    (leader->cgroup && !str_equal(leader->cgroup, name)) ||
		    !(contexts & (leader->pmu->kind == PMU_CORE ? CORE_GROUPS : OTHER_GROUPS)))
			continue;
		cpuset_for_each(cpu, leader->cpus)
			if (only.nr < 0 || cpu.nr == only.nr)
				TRY(add_on_cpu(groups, plan, group, fd, cpu));
	}
	return NULL;
}

/* A CPU's own events froze when it left, but its uncore events moved to another and still count. */
void cpu_groups_retire(struct cpu_groups *groups, struct cpu cpu)
{
	vec_for_each(group, groups) {
		if (group->open.cpu.nr != cpu.nr)
			continue;
		group->retired = true;
		vec_for_each(member, &group->open.members)
			ioctl(member->fd, PERF_EVENT_IOC_DISABLE, 0);
	}
}

/* The dummy starts earlier and is read later, so it has seen all the stale time of the group. */
static struct error *read_one(struct cpu_group *group, size_t subject, struct readings *readings)
{
	struct totals dummy = {};

	TRY(open_group_read(&group->open));
	if (group->dummy_fd >= 0)
		TRY(dummy_read(group->dummy_fd, &dummy));
	open_group_deliver(&group->open,
			   excess(open_group_missed_ns(&group->open),
				  excess(dummy.enabled_ns, dummy.running_ns)),
			   subject, readings);
	return NULL;
}

struct error *cpu_groups_read(struct cpu_groups *groups, size_t subject, struct readings *readings)
{
	size_t kept = 0;

	vec_for_each(group, groups)
		TRY(read_one(group, subject, readings));
	vec_for_each(group, groups) {
		if (group->retired)
			cpu_group_deinit(group);
		else
			groups->at[kept++] = *group;
	}
	groups->n = kept;
	return NULL;
}
