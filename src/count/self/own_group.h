/* SPDX-License-Identifier: BSD-2-Clause */
/* own_group.h: one group of a recipe, open on the calling thread, for one CPU or for any. */
#pragma once

#include <sys/syscall.h>

#include "count/event_open.h"
#include "count/self/recipe.h"

struct own_member {
	int fd;
	struct perf_event_mmap_page *page; /* NULL unless it may be read from user space */
};

struct own_group {
	const struct recipe_group *group;
	struct cpu cpu;
	struct own_member *members;
	size_t nr_open;
	struct group_values *values; /* as of the meter's last full sample */
	size_t values_size;
};

/*
 * Returns 0, or an errno that is about the member at nr_open. The caller closes it in either case.
 * With @maps, it also maps the members' pages if the recipe and the kernel allow that.
 */
int own_group_open(struct own_group *own, const struct recipe *recipe,
		   const struct recipe_group *group, struct cpu cpu, bool maps);
/* A child of a fork inherits no pages, and may have something else at their addresses. */
void own_group_close(struct own_group *own, bool has_pages);

/* The C library's read() would be a point of cancellation. Leaves @ret alone if it fails. */
static inline bool own_group_read(const struct own_group *own, struct group_values *ret)
{
	return syscall(SYS_read, own->members[0].fd, ret, own->values_size) ==
	       (long)own->values_size;
}
