// SPDX-License-Identifier: BSD-2-Clause
#include "top/cgroup_lines.h"

#include "output/cgroup_identity.h"

/* As docker ps and kubectl shorten them. */
#define SHORT_CONTAINER_ID 12
#define SHORT_POD_UID 8
/* Without BPF, a cgroup and its children are read one by one, so their times differ a bit. */
#define LEAST_OWN_PERCENT 1

static char *parent_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return str_ndup(path, slash ? slash - path : 0);
}

static char *container_name(const struct cgroup_identity *identity)
{
	scoped_mem char *pod =
		identity->pod_uid ? str_fmt(" pod:%.*s", SHORT_POD_UID, identity->pod_uid) : NULL;

	return str_fmt("%s:%.*s%s", identity->runtime ?: "container", SHORT_CONTAINER_ID,
		       identity->container_id, pod ?: "");
}

static char *line_name(const char *path, bool has_own_time)
{
	scoped_mem char *parent = parent_of(path);
	scoped(cgroup_identity) struct cgroup_identity own = cgroup_identify(path);
	scoped(cgroup_identity) struct cgroup_identity above = cgroup_identify(parent);

	if (own.container_id)
		return above.container_id ? NULL : container_name(&own);
	if (!has_own_time)
		return NULL;
	return str_dup(str_equal(own.unit, path + strlen(parent) + !!*parent) ? own.unit : path);
}

static bool has_run(const struct scope *scope)
{
	return scope->subject && scope->time_ns && *scope->subject->name &&
	       !str_equal(scope->subject->name, "/");
}

struct strings cgroup_line_names(const struct report *report)
{
	const struct scope *scopes = report->whole->scopes.at;
	size_t n = report->whole->scopes.n;
	scoped_mem uint64_t *children_ns = mem_new(n, uint64_t);
	scoped(lookup) struct lookup by_path = {};
	struct strings names = {};

	for (size_t i = 0; i < n; i++)
		if (has_run(&scopes[i]))
			lookup_add(&by_path, scopes[i].subject->name,
				   strlen(scopes[i].subject->name), i);
	for (size_t i = 0; i < n; i++) {
		scoped_mem char *parent =
			has_run(&scopes[i]) ? parent_of(scopes[i].subject->name) : NULL;
		size_t above = parent ? lookup_get(&by_path, parent, strlen(parent)) : NO_INDEX;

		if (above != NO_INDEX)
			children_ns[above] += scopes[i].time_ns;
	}
	for (size_t i = 0; i < n; i++) {
		bool has_own_time =
			children_ns[i] * 100 < scopes[i].time_ns * (100 - LEAST_OWN_PERCENT);

		vec_push(&names, has_run(&scopes[i]) ?
					 line_name(scopes[i].subject->name, has_own_time) :
					 NULL);
	}
	return names;
}
