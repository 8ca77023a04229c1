// SPDX-License-Identifier: BSD-2-Clause
/* The plain back end for cgroups: events of their own on each CPU, for each one that is found. */
#include <errno.h>
#include <fcntl.h>

#include "count/cgroups.h"
#include "count/perf/opened.h"

struct watched {
	char *name, *path;
	uint64_t id; /* 0 once it is gone */
	struct opened opened;
};

struct watch_list {
	VEC_FIELDS(struct watched);
};

struct perf_cgroups {
	struct source_state base;
	struct cgroups *cgroups;
	struct watch_list watched;
};

static struct perf_cgroups *self_of(struct source_state *state)
{
	return container_of(state, struct perf_cgroups, base);
}

static void drop_watch_list(struct watch_list *list)
{
	vec_for_each(watched, list) {
		opened_deinit(&watched->opened);
		free(watched->name);
		free(watched->path);
	}
	vec_deinit(list);
}

/* A cgroup that is removed meanwhile has nothing more to count, which is no error. */
static struct error *open_on(const struct perf_cgroups *self, struct watched *watched,
			     struct cpu cpu, enum contexts contexts)
{
	scoped_mem char *path = str_fmt("%s/%s", self->cgroups->mount, watched->path);
	scoped_fd int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct error *err = fd < 0 ? error_sys(errno, NULL, "cannot open %s", path) :
				     opened_add_cpus(&watched->opened, self->base.plan,
						     watched->name, fd, cpu, contexts);

	if (!err || err->errnum != ENOENT || (fd >= 0 && !faccessat(fd, "cgroup.procs", F_OK, 0)))
		return error_prefix(err, "cgroup %s", watched->name);
	error_free(err);
	return NULL;
}

/*
 * Before Linux 6.2, a CPU's hardware and software events are switched one after the other, on one
 * clock for each cgroup. Those that were opened last go first, and seem to have been multiplexed
 * while the rest are switched. So hardware goes first here, whose counts would be scaled for it.
 */
static struct error *open_some(struct perf_cgroups *self, const struct indexes *which,
			       struct cpu cpu)
{
	vec_for_each(index, which)
		TRY(open_on(self, &self->watched.at[*index], cpu, CORE_GROUPS));
	vec_for_each(index, which)
		TRY(open_on(self, &self->watched.at[*index], cpu, OTHER_GROUPS));
	return NULL;
}

/* Make the watched cgroups those that were found. Counts in @nr_new those that were not before. */
static struct error *follow(struct perf_cgroups *self, size_t *nr_new)
{
	scoped(watch_list) struct watch_list old = self->watched;
	scoped(lookup) struct lookup by_name = {};
	scoped(indexes) struct indexes fresh = {};

	self->watched = (struct watch_list){};
	for (size_t i = 0; i < old.n; i++)
		lookup_add(&by_name, old.at[i].name, strlen(old.at[i].name), i);
	vec_for_each(cgroup, &self->cgroups->found) {
		size_t index = lookup_get(&by_name, cgroup->name, strlen(cgroup->name));
		struct watched *watched;

		if (index == NO_INDEX && !cgroup->id)
			continue;
		watched = vec_add(&self->watched);
		if (index != NO_INDEX && old.at[index].id == cgroup->id) {
			*watched = old.at[index];
			old.at[index] = (struct watched){};
			continue;
		}
		*watched = (struct watched){ str_dup(cgroup->name), str_dup(cgroup->path),
					     cgroup->id };
		if (cgroup->id)
			vec_push(&fresh, self->watched.n - 1);
	}
	*nr_new = fresh.n;
	return open_some(self, &fresh, ANY_CPU);
}

static struct error *cgroups_open(struct source_state *state)
{
	size_t nr_new = 0;

	TRY(cgroups_new(state->plan, &self_of(state)->cgroups));
	return follow(self_of(state), &nr_new);
}

/* Look first, so that a cgroup that is found gone has been read for the last time. */
static struct error *cgroups_read(struct source_state *state, struct readings *readings)
{
	struct perf_cgroups *self = self_of(state);
	size_t nr_new = 0;

	TRY(cgroups_rescan(self->cgroups));
	vec_for_each(watched, &self->watched)
		TRY(opened_read(&watched->opened, state->plan,
				readings_subject(readings, SUBJECT_CGROUP, watched->name, 0),
				readings));
	TRY(follow(self, &nr_new));
	if (nr_new)
		notices_add(&readings->notices, NOTICE_CGROUP_LATE,
			    "a cgroup that was made during the run is counted only from the next "
			    "report on; --bpf-counters counts it from its start");
	cgroups_pass_on(self->cgroups, &readings->notices);
	return NULL;
}

static struct error *cgroups_hotplug(struct source_state *state, struct cpu cpu, bool online)
{
	struct perf_cgroups *self = self_of(state);
	scoped(indexes) struct indexes present = {};

	for (size_t i = 0; online && i < self->watched.n; i++) {
		opened_retire(&self->watched.at[i].opened, cpu);
		if (self->watched.at[i].id)
			vec_push(&present, i);
	}
	return open_some(self, &present, cpu);
}

static void cgroups_close(struct source_state *state)
{
	drop_watch_list(&self_of(state)->watched);
	cgroups_free(self_of(state)->cgroups);
}

const struct source_ops perf_cgroups_source = {
	.size = sizeof(struct perf_cgroups),
	.open = cgroups_open,
	.read = cgroups_read,
	.hotplug = cgroups_hotplug,
	.close = cgroups_close,
};
