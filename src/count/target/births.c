// SPDX-License-Identifier: BSD-2-Clause
#include "count/target/births.h"

#include <errno.h>
#include <limits.h>
#include <sys/inotify.h>

/* A directory in which a wanted cgroup, or an ancestor of one, may be made. */
struct parent {
	int watch;
	char *path;
};

struct births {
	struct cgroups *cgroups;
	int fd;
	VEC(struct parent) parents; /* The kernel numbers watches upwards, so they are sorted. */
	struct strings *born;	    /* where the walk puts what it finds; NULL for the first */
	bool missed;
};

static int by_watch(const void *a, const void *b)
{
	return ORDER(((const struct parent *)a)->watch, ((const struct parent *)b)->watch);
}

static struct parent *find_parent(const struct births *births, int watch)
{
	return births->parents.n ? bsearch(&(struct parent){ watch }, births->parents.at,
					   births->parents.n, sizeof(struct parent), by_watch) :
				   NULL;
}

static bool visit(void *context, const char *path, uint64_t id)
{
	struct births *births = context;

	if (births->born && cgroups_want(births->cgroups, path))
		strings_addf(births->born, "%s", path);
	if (!cgroups_may_want_below(births->cgroups, path))
		return false;

	scoped_mem char *directory = str_fmt("%s/%s", births->cgroups->mount, path);
	int watch = inotify_add_watch(births->fd, directory, IN_CREATE | IN_MOVED_TO | IN_DELETE);

	births->missed |= watch < 0 && errno != ENOENT;
	if (watch >= 0 && !find_parent(births, watch))
		vec_push(&births->parents, (struct parent){ watch, str_dup(path) });
	return true;
}

struct births *births_new(struct cgroups *cgroups)
{
	struct births *births = mem_new(1, struct births);

	births->cgroups = cgroups;
	births->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	cgroups_walk(cgroups, "", visit, births);
	if (births->missed)
		births_free(take_ptr(&births));
	return births;
}

void births_free(struct births *births)
{
	if (!births)
		return;
	vec_for_each(parent, &births->parents)
		free(parent->path);
	vec_deinit(&births->parents);
	drop_fd(&births->fd);
	free(births);
}

int births_fd(const struct births *births)
{
	return births->fd;
}

/* The kernel may keep the watch of a removed cgroup until it is taken off. */
static void forget(struct births *births, const char *path)
{
	vec_for_each(parent, &births->parents) {
		const struct parent *end = births->parents.at + births->parents.n;

		if (!str_equal(parent->path, path))
			continue;
		inotify_rm_watch(births->fd, parent->watch);
		free(parent->path);
		memmove(parent, parent + 1, (end - parent - 1) * sizeof(*parent));
		births->parents.n--;
		return;
	}
}

static void take_one(struct births *births, const struct inotify_event *event)
{
	const struct parent *parent = find_parent(births, event->wd);

	births->missed |= !!(event->mask & IN_Q_OVERFLOW);
	if (!parent || !(event->mask & IN_ISDIR))
		return;

	scoped_mem char *path = cgroup_path_below(parent->path, event->name);

	if (event->mask & IN_DELETE) {
		forget(births, path);
		return;
	}
	/* The walk finds it only if it is still there. */
	if (cgroups_want(births->cgroups, path))
		strings_addf(births->born, "%s", path);
	cgroups_walk(births->cgroups, path, visit, births);
}

bool births_take(struct births *births, struct strings *paths)
{
	union {
		struct inotify_event event;
		char bytes[16 * (sizeof(struct inotify_event) + NAME_MAX + 1)];
	} buffer;

	births->born = paths;
	births->missed = false;
	for (ssize_t len; (len = read(births->fd, &buffer, sizeof(buffer))) > 0;) {
		for (const char *at = buffer.bytes; at < buffer.bytes + len;) {
			const struct inotify_event *event = (const void *)at;

			take_one(births, event);
			at += sizeof(*event) + event->len;
		}
	}
	births->born = NULL;
	return !births->missed;
}
