// SPDX-License-Identifier: BSD-2-Clause
/* Opening a plan's groups, for every back end. */
#include <errno.h>
#include <sys/ioctl.h>

#include "count/backend.h"
#include "count/refusal.h"
#include "count/target/hotplug.h"

#define HOTPLUG_ATTEMPTS 8

static struct error *explain(const struct plan *plan, const struct counter *counter, int errnum,
			     pid_t task, struct cpu cpu)
{
	struct error *err = refusal_explain(errnum, counter->label, &counter->attr, task, cpu);

	return refusal_explain_files(err, plan);
}

/* Leaves -1 in @fds where nothing was opened. */
static struct error *open_members(const struct plan *plan, const struct group *group,
				  const struct perf_event_attr *base, pid_t pid, struct cpu cpu,
				  unsigned long flags, int *fds)
{
	for (size_t i = 0; i < group->members.n; i++) {
		const struct counter *counter = &plan->counters.at[group->members.at[i]];
		struct perf_event_attr attr = counter->attr;

		/* Once its CPU has left, a member in the group format reads as its old leader. */
		attr.read_format = base->read_format & ~(uint64_t)(i ? PERF_FORMAT_GROUP : 0);
		attr_inherit_like(&attr, base);
		attr.disabled = !i;
		attr.enable_on_exec = !i && base->enable_on_exec;
		fds[i] = event_open(&attr, pid, cpu, i ? fds[0] : -1, flags);
		if (fds[i] < 0)
			return explain(plan, counter, errno, flags ? -1 : pid, cpu);
		if (counter->filter && ioctl(fds[i], PERF_EVENT_IOC_SET_FILTER, counter->filter))
			return error_sys(errno,
					 "the tracepoint's format file in tracefs lists its fields",
					 "the kernel refuses the filter '%s' for %s",
					 counter->filter, counter->label);
	}
	if (!base->enable_on_exec && ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0))
		return error_sys(errno, NULL, "cannot start %s", group_leader(plan, group)->label);
	return NULL;
}

static struct error *open_all_or_none(const struct plan *plan, const struct group *group,
				      const struct perf_event_attr *base, pid_t pid, struct cpu cpu,
				      unsigned long flags, int *fds)
{
	struct error *err;

	for (size_t i = 0; i < group->members.n; i++)
		fds[i] = -1;
	err = open_members(plan, group, base, pid, cpu, flags, fds);
	for (size_t i = group->members.n; err && i--;)
		drop_fd(&fds[i]);
	return err;
}

/*
 * For an offline CPU, Intel's hybrid PMUs answer ENOENT and the others ENODEV. If sysfs then says
 * that the CPU is online, it may just have returned, so the open is tried again.
 */
struct error *group_open(const struct plan *plan, const struct group *group,
			 const struct perf_event_attr *base, pid_t pid, struct cpu cpu,
			 unsigned long flags, int *fds)
{
	for (int attempt = 1;; attempt++) {
		struct error *err = open_all_or_none(plan, group, base, pid, cpu, flags, fds);

		if (!err || cpu.nr < 0)
			return err;
		if (!hotplug_is_online(plan->machine, cpu)) {
			error_free(err);
			return explain(plan, group_leader(plan, group), ENODEV, -1, cpu);
		}
		if (err->errnum != ENODEV && err->errnum != ENOENT)
			return err;
		if (attempt == HOTPLUG_ATTEMPTS) {
			err->errnum = ENOENT;
			return err;
		}
		error_free(err);
	}
}
