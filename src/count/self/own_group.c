// SPDX-License-Identifier: BSD-2-Clause
#include "count/self/own_group.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* The program needs descriptors too, so the last quarter of its limit is left to it. */
static bool is_to_spare(int fd)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_NOFILE, &limit) || (rlim_t)fd < limit.rlim_cur - limit.rlim_cur / 4;
}

static int open_member(struct own_group *own, const struct recipe *recipe)
{
	struct recipe_event event = recipe->events[own->group->first_event + own->nr_open];
	int leader = own->nr_open ? own->members[0].fd : -1;

	event.attr.disabled = leader < 0;
	event.attr.read_format = PERF_FORMAT_GROUP | TOTALS_FORMAT;

	/* event_open() would cut the attr down to the size that this build knows. */
	scoped_fd int fd = (int)syscall(SYS_perf_event_open, &event.attr, 0, own->cpu.nr, leader,
					PERF_FLAG_FD_CLOEXEC);

	if (fd < 0 ||
	    (event.filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, recipe->text + event.filter)))
		return errno;
	if (!is_to_spare(fd))
		return EMFILE;
	own->members[own->nr_open++].fd = take_fd(&fd);
	return 0;
}

/* Without a page, as when the limit on locked memory is reached, the group is left to read(). */
static void map_member(struct own_member *member)
{
	struct perf_event_mmap_page *page =
		mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, member->fd, 0);

	if (page == MAP_FAILED)
		return;
	if (page->cap_user_rdpmc)
		member->page = page;
	else
		munmap(page, getpagesize());
}

int own_group_open(struct own_group *own, const struct recipe *recipe,
		   const struct recipe_group *group, struct cpu cpu, bool maps)
{
	*own = (struct own_group){ group, cpu, calloc(group->nr_events, sizeof(*own->members)) };
	own->values_size = sizeof(*own->values) + group->nr_events * sizeof(uint64_t);
	own->values = calloc(1, own->values_size);
	if (!own->members || !own->values)
		return ENOMEM;
	while (own->nr_open < group->nr_events) {
		int errnum = open_member(own, recipe);

		if (errnum)
			return errnum;
	}
	for (size_t i = 0; maps && group->may_map && i < own->nr_open; i++)
		map_member(&own->members[i]);
	return ioctl(own->members[0].fd, PERF_EVENT_IOC_ENABLE, 0) ? errno : 0;
}

void own_group_close(struct own_group *own, bool has_pages)
{
	while (own->nr_open) {
		struct own_member *member = &own->members[--own->nr_open];

		if (member->page && has_pages)
			munmap(member->page, getpagesize());
		close(member->fd);
	}
	free(own->members);
	free(own->values);
}
