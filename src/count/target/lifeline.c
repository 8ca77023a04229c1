// SPDX-License-Identifier: BSD-2-Clause
#include "count/target/lifeline.h"

#include <poll.h>
#include <sys/mman.h>

#include "count/event_open.h"

/* An event can be polled only while it is mapped, and an inherited one only if it has a CPU. */
bool lifeline_open(struct lifeline *line, pid_t tid, bool inherit)
{
	scoped_fd int fd =
		event_open(&DUMMY_ATTR(.inherit = inherit), tid, (struct cpu){ 0 }, -1, 0);
	void *page = fd < 0 ? MAP_FAILED : mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		return false;
	*line = (struct lifeline){ take_fd(&fd), page };
	return true;
}

bool lifeline_is_cut(const struct lifeline *line)
{
	struct pollfd state = { .fd = line->fd };

	return poll(&state, 1, 0) == 1 && state.revents & POLLHUP;
}

void lifeline_close(struct lifeline *line)
{
	if (!line->page)
		return;
	munmap(take_ptr(&line->page), getpagesize());
	drop_fd(&line->fd);
}
