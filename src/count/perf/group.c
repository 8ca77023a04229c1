// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/group.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "util/clock.h"

/* While a child exits, its copy of a group is taken apart, and reads fail with ECHILD. */
#define READ_PATIENCE_NS (10 * NS_PER_S)
#define READ_RETRY_US 500

struct error *open_group_init(struct open_group *open, const struct plan *plan,
			      const struct group *group, struct perf_event_attr base, pid_t pid,
			      struct cpu cpu, unsigned long flags)
{
	scoped_mem int *fds = mem_new(group->members.n, int);

	base.read_format = PERF_FORMAT_GROUP | TOTALS_FORMAT;
	TRY(group_open(plan, group, &base, pid, cpu, flags, fds));
	*open = (struct open_group){ plan, group, cpu, .read_at_ns = clock_ns(CLOCK_MONOTONIC) };
	for (size_t i = 0; i < group->members.n; i++)
		vec_push(&open->members, (struct open_member){ fds[i] });
	return NULL;
}

void open_group_deinit(struct open_group *open)
{
	while (open->members.n)
		close(open->members.at[--open->members.n].fd);
	vec_deinit(&open->members);
}

static size_t values_size(const struct open_group *open)
{
	return sizeof(struct group_values) + open->members.n * sizeof(uint64_t);
}

bool open_group_is_whole(const struct open_group *open)
{
	scoped_mem void *values = mem_check(malloc(values_size(open)));

	return open->members.n == 1 ||
	       read(open->members.at[0].fd, values, values_size(open)) >= 0 || errno != ECHILD;
}

/* An event in the error state reads as end of file, and @buffer is left alone. */
static struct error *read_member(struct open_group *open, size_t i, void *buffer, size_t size)
{
	struct open_member *member = &open->members.at[i];

	for (uint64_t waited_ns = 0;; waited_ns += READ_RETRY_US * NS_PER_US) {
		ssize_t len = TEMP_FAILURE_RETRY(read(member->fd, buffer, size));

		member->unreadable = !len;
		if (len >= 0)
			return NULL;
		if (errno != ECHILD || waited_ns > READ_PATIENCE_NS)
			return error_sys(errno, NULL, "cannot read %s",
					 open->plan->counters.at[open->group->members.at[i]].label);
		usleep(READ_RETRY_US);
	}
}

struct error *open_group_read(struct open_group *open)
{
	if (open->has_ended)
		return NULL;

	scoped_mem struct group_values *values = mem_check(calloc(1, values_size(open)));
	uint64_t span_ns = clock_ns(CLOCK_MONOTONIC) - open->read_at_ns;
	struct open_member *members = open->members.at;

	open->read_at_ns += span_ns;
	TRY(read_member(open, 0, values, values_size(open)));
	/* A pinned group that has lost its counters stays off until it is enabled again. */
	if (members[0].unreadable) {
		open->error_ns += span_ns;
		ioctl(members[0].fd, PERF_EVENT_IOC_ENABLE, 0);
		return NULL;
	}
	for (size_t i = 0; i < open->members.n; i++) {
		/* The kernel splits the groups of a CPU that leaves, so each member reads alone. */
		if (i && values->n != open->members.n)
			TRY(read_member(open, i, &members[i].now, sizeof(members[i].now)));
		else
			members[i].now = (struct totals){ values->counts[i], values->enabled_ns,
							  values->running_ns };
	}
	return NULL;
}

uint64_t open_group_missed_ns(const struct open_group *open)
{
	const struct totals *now = open_group_totals(open);

	return excess(now->enabled_ns, now->running_ns) + open->error_ns;
}

void open_group_skip(struct open_group *open)
{
	vec_for_each(member, &open->members)
		member->delivered = member->now;
	open->delivered_missed_ns = open_group_missed_ns(open);
}

static void note_unreadable(const struct open_group *open, size_t i, struct notices *notices)
{
	size_t counter = open->group->members.at[i];
	const char *label = open->plan->counters.at[counter].label;
	struct notice *notice;

	if (i) {
		notice = notices_add(
			notices, NOTICE_COUNTER_LOST,
			"the kernel dropped the last counts of %s when CPU %d went offline; they are estimated",
			label, open->cpu.nr);
		notice_touch(notice, counter);
	} else {
		notice = notices_add(notices, NOTICE_PINNED_LOST,
				     "%s is pinned, and lost its counter to another", label);
		notice_touch_all(notice, &open->group->members);
	}
	notice->cpu = i ? open->cpu : ANY_CPU;
}

void open_group_deliver(struct open_group *open, uint64_t missed_ns, size_t subject,
			struct readings *readings)
{
	uint64_t leader_ns = 0;

	missed_ns = advance(&open->delivered_missed_ns, missed_ns);
	for (size_t i = 0; i < open->members.n; i++) {
		struct open_member *member = &open->members.at[i];
		struct reading reading = { open->group->members.at[i], open->cpu, subject };
		const struct counter *counter = &open->plan->counters.at[reading.counter];
		uint64_t enabled_ns =
			advance(&member->delivered.enabled_ns, member->now.enabled_ns);

		reading.raw = advance(&member->delivered.raw, member->now.raw);
		reading.running_ns = advance(&member->delivered.running_ns, member->now.running_ns);
		if (counter->encoding->snapshot && reading.running_ns)
			reading.raw = member->now.raw;
		if (!i)
			leader_ns = reading.running_ns;

		/* An enabled time that cannot be true is passed on, for the cross-check to find. */
		if (enabled_ns < reading.running_ns)
			reading.enabled_ns = enabled_ns;
		else
			reading.enabled_ns = (member->unreadable ? leader_ns : reading.running_ns) +
					     (counter_multiplexes(counter) ? missed_ns : 0);
		if (member->unreadable && (!i || leader_ns))
			note_unreadable(open, i, &readings->notices);
		if (reading.raw || reading.enabled_ns || reading.running_ns)
			vec_push(&readings->values, reading);
	}
}
