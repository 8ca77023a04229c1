// SPDX-License-Identifier: BSD-2-Clause
/* The plain back end for cgroups: events of their own on each CPU, for each one that is found. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "count/target/births.h"
#include "count/perf/cpu_groups.h"
#include "count/privilege.h"
#include "util/clock.h"
#include "util/file.h"

struct watched {
	char *name, *path;
	uint64_t id; /* 0 once it is gone */
	struct cpu_groups groups;
	bool shed; /* It is not open, for lack of descriptors. */
};

struct watch_list {
	VEC_FIELDS(struct watched);
};

struct perf_cgroups {
	struct backend base;
	struct cgroups *cgroups;
	struct births *births;	   /* NULL if they cannot be watched */
	struct watch_list watched; /* A name that was used again has its newest cgroup last. */
};

static struct perf_cgroups *self_of(struct backend *state)
{
	return container_of(state, struct perf_cgroups, base);
}

static void drop_watch_list(struct watch_list *list)
{
	vec_for_each(watched, list) {
		cpu_groups_deinit(&watched->groups);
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
				     cpu_groups_add(&watched->groups, self->base.plan,
						    watched->name, fd, cpu, contexts);

	if (!err || err->errnum != ENOENT || (fd >= 0 && !faccessat(fd, "cgroup.procs", F_OK, 0)))
		return error_prefix(err, "cgroup %s", watched->name);
	error_free(err);
	return NULL;
}

/*
 * Before commit bd2756811766 ("perf: Rewrite core context handling"), a CPU's hardware and software
 * events are switched one after the other, but share one clock for each cgroup. The kind that was
 * opened last seems to lack a counter while the other is being switched. Only hardware counts would
 * be scaled for that, so hardware events are opened first.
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

/* A task that is in it now may not have been charged yet. Version 1 has neither file. */
static bool has_never_run(const struct perf_cgroups *self, const struct watched *watched)
{
	scoped_mem char *events =
		file_value("%s/%s/cgroup.events", self->cgroups->mount, watched->path);
	scoped_mem char *usage = file_value("%s/%s/cpu.stat", self->cgroups->mount, watched->path);

	return events && usage && str_after(events, "populated 0\n") &&
	       str_after(usage, "usage_usec 0\n");
}

static void mark_late(struct perf_cgroups *self, const struct watched *watched)
{
	struct notice *notice = notices_add(
		&self->cgroups->notices, NOTICE_CGROUP_LATE,
		"a cgroup that was made during the run is counted only from when hstat saw it; --bpf-counters counts it from its start");

	plan_touch_users(self->base.plan, METHOD_PERF, &target_cgroups, notice);
	notice_name_subject(notice, &(struct subject){ &target_cgroups, watched->name });
}

/* Take out of @which those that there are no descriptors for. */
static void shed_some(struct perf_cgroups *self, struct indexes *which)
{
	const struct plan *plan = self->base.plan;
	size_t each = 0, room;

	if (!which->n)
		return;
	vec_for_each(group, &plan->groups)
		if (counter_uses(group_leader(plan, group), METHOD_PERF, &target_cgroups))
			each += group_descriptors(plan, group);
	room = excess(spare_descriptors(), plan->selection->keep_descriptors) / (each ?: 1);
	for (; which->n > room; which->n--)
		self->watched.at[which->at[which->n - 1]].shed = true;
}

static void mark_shed(struct perf_cgroups *self)
{
	struct notice *notice = NULL;

	vec_for_each(watched, &self->watched) {
		if (!watched->shed)
			continue;
		if (!notice)
			notice = notices_add(
				&self->cgroups->notices, NOTICE_CGROUP_SHED,
				"some cgroups are not counted, since the limit of %llu open files is too low; raise it, or use --bpf-counters",
				privilege_file_limit());
		notice_name_subject(notice, &(struct subject){ &target_cgroups, watched->name });
	}
	if (notice)
		plan_touch_users(self->base.plan, METHOD_PERF, &target_cgroups, notice);
}

static struct error *open_late(struct perf_cgroups *self, struct indexes *which)
{
	shed_some(self, which);
	TRY(open_some(self, which, ANY_CPU));
	vec_for_each(index, which)
		if (!has_never_run(self, &self->watched.at[*index]))
			mark_late(self, &self->watched.at[*index]);
	return NULL;
}

/* Bring the list up to date with the last scan. @fresh gets the entries that are not open yet. */
static void follow(struct perf_cgroups *self, struct indexes *fresh)
{
	scoped(watch_list) struct watch_list old = self->watched;
	scoped(lookup) struct lookup by_name = {};

	self->watched = (struct watch_list){};
	for (size_t i = old.n; i--;)
		lookup_add(&by_name, old.at[i].name, strlen(old.at[i].name), i);
	vec_for_each(cgroup, &self->cgroups->found) {
		size_t index = lookup_get(&by_name, cgroup->name, strlen(cgroup->name));
		struct watched *watched;

		if (index == NO_INDEX && !cgroup->id)
			continue;
		watched = vec_add(&self->watched);
		if (index != NO_INDEX && old.at[index].id == cgroup->id && !old.at[index].shed) {
			*watched = old.at[index];
			old.at[index] = (struct watched){};
			continue;
		}
		*watched = (struct watched){ str_dup(cgroup->name), str_dup(cgroup->path),
					     cgroup->id };
		if (cgroup->id)
			vec_push(fresh, self->watched.n - 1);
	}
}

static struct error *cgroups_open(struct backend *state)
{
	struct perf_cgroups *self = self_of(state);
	scoped(indexes) struct indexes fresh = {};

	TRY(cgroups_new(state->plan, &self->cgroups));
	follow(self, &fresh);
	if (state->plan->selection->keep_descriptors)
		shed_some(self, &fresh);
	TRY(open_some(self, &fresh, ANY_CPU));
	self->births = spare_descriptors() ? births_new(self->cgroups) : NULL;
	if (self->births)
		state->wakeup_fd = births_fd(self->births);
	else
		notices_add(
			&self->cgroups->notices, NOTICE_CGROUP_UNWATCHED,
			"inotify or the descriptors are at their limit, so a cgroup that lives only between two reports is not seen");
	return NULL;
}

static bool is_watched(const struct perf_cgroups *self, const char *name, uint64_t id)
{
	vec_for_each(watched, &self->watched)
		if (watched->id == id && str_equal(watched->name, name))
			return true;
	return false;
}

/* One that is gone again, with an id of 0, still gets its marked row. */
static void add_born(struct perf_cgroups *self, const char *name, const char *path,
		     struct indexes *fresh)
{
	scoped_mem char *directory = str_fmt("%s/%s", self->cgroups->mount, path);
	struct stat status;
	uint64_t id = stat(directory, &status) ? 0 : status.st_ino;

	if (id && is_watched(self, name, id))
		return;
	vec_push(&self->watched, (struct watched){ str_dup(name), str_dup(path), id });
	if (id)
		vec_push(fresh, self->watched.n - 1);
	else
		mark_late(self, &self->watched.at[self->watched.n - 1]);
}

static struct error *cgroups_service(struct backend *state)
{
	struct perf_cgroups *self = self_of(state);
	scoped(strings) struct strings paths = {};
	scoped(indexes) struct indexes fresh = {};

	if (self->births && !births_take(self->births, &paths))
		plan_touch_users(
			state->plan, METHOD_PERF, &target_cgroups,
			notices_add(
				&self->cgroups->notices, NOTICE_CGROUP_LATE,
				"cgroups were made too fast or too many for hstat to see them all"));
	vec_for_each(path, &paths) {
		if (self->cgroups->has_patterns)
			add_born(self, cgroup_row_name(*path), *path, &fresh);
		vec_for_each(cgroup, &self->cgroups->found)
			if (!self->cgroups->has_patterns && str_equal(cgroup->path, *path))
				add_born(self, cgroup->name, *path, &fresh);
	}
	return open_late(self, &fresh);
}

/* The scan comes before the read, so that a cgroup which it finds gone has had its last read. */
static struct error *cgroups_read(struct backend *state, struct readings *readings)
{
	struct perf_cgroups *self = self_of(state);
	scoped(indexes) struct indexes fresh = {};

	TRY(cgroups_service(state));
	TRY(cgroups_rescan(self->cgroups));
	vec_for_each(watched, &self->watched)
		TRY(cpu_groups_read(&watched->groups,
				    readings_subject(readings, &target_cgroups, watched->name, 0),
				    readings));
	mark_shed(self);
	follow(self, &fresh);
	vec_for_each(index, &fresh)
		readings_subject(readings, &target_cgroups, self->watched.at[*index].name, 0);
	TRY(open_late(self, &fresh));
	mark_shed(self);
	cgroups_pass_on(self->cgroups, &readings->notices);
	return NULL;
}

static struct error *cgroups_hotplug(struct backend *state, struct cpu cpu, bool online)
{
	struct perf_cgroups *self = self_of(state);
	scoped(indexes) struct indexes present = {};

	for (size_t i = 0; online && i < self->watched.n; i++) {
		cpu_groups_retire(&self->watched.at[i].groups, cpu);
		if (self->watched.at[i].id && !self->watched.at[i].shed)
			vec_push(&present, i);
	}
	return open_some(self, &present, cpu);
}

static void cgroups_close(struct backend *state)
{
	drop_watch_list(&self_of(state)->watched);
	births_free(self_of(state)->births);
	cgroups_free(self_of(state)->cgroups);
}

const struct backend_ops perf_cgroups_backend = {
	.method = METHOD_PERF,
	.target = &target_cgroups,
	.hotplug_loss = HOTPLUG_LOSES_RETURN,
	.size = sizeof(struct perf_cgroups),
	.open = cgroups_open,
	.read = cgroups_read,
	.hotplug = cgroups_hotplug,
	.service = cgroups_service,
	.close = cgroups_close,
};
