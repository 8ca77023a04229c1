// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/dummy.h"

#include <errno.h>

static struct perf_event_attr dummy_attr(const struct perf_event_attr *base)
{
	struct perf_event_attr attr =
		DUMMY_ATTR(.read_format = TOTALS_FORMAT, .disabled = base->enable_on_exec,
			   .enable_on_exec = base->enable_on_exec);

	attr_inherit_like(&attr, base);
	return attr;
}

int dummy_open(const struct perf_event_attr *base, pid_t pid, struct cpu cpu, unsigned long flags)
{
	const struct perf_event_attr attr = dummy_attr(base);

	return event_open(&attr, pid, cpu, -1, flags);
}

/* It joins a group that never runs, and stays in that group's context when the leader is closed. */
int dummy_open_among_hardware(const struct perf_event_attr *base,
			      const struct perf_event_attr *hardware, pid_t pid)
{
	struct perf_event_attr attr = dummy_attr(base), leader = *hardware;

	leader.disabled = true;
	attr_inherit_like(&leader, base);
	leader.pinned = leader.exclusive = false;

	scoped_fd int leader_fd = event_open(&leader, pid, ANY_CPU, -1, 0);

	return leader_fd < 0 ? -1 : event_open(&attr, pid, ANY_CPU, leader_fd, 0);
}

struct error *dummy_read(int fd, struct totals *ret)
{
	if (TEMP_FAILURE_RETRY(read(fd, ret, sizeof(*ret))) < 0)
		return error_sys(errno, NULL, "cannot read a dummy event's times");
	return NULL;
}
