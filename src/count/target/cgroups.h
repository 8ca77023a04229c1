/* SPDX-License-Identifier: BSD-2-Clause */
/* cgroups.h: finds the cgroups that a plan names, in the perf_event controller's hierarchy. */
#pragma once

#include "plan/plan.h"

struct cgroup {
	char *name;  /* in its rows */
	char *path;  /* below the mount, without a leading slash; "" for the root */
	uint64_t id; /* the kernel's, which is its directory's inode number; 0 while it is absent */
};

struct cgroup_list {
	VEC_FIELDS(struct cgroup);
};

struct cgroups {
	char *mount;
	bool v1;
	bool has_patterns;
	/* Those of -G, or those of --for-each-cgroup in the order of their rows. */
	struct cgroup_list found;
	struct notices notices; /* for the back end to pass on */
	VEC(struct cgroup_pattern) patterns;
};

/* A missing cgroup is an error for -G. For --for-each-cgroup it is a warning, as is no match. */
must_check struct error *cgroups_new(const struct plan *plan, struct cgroups **ret);
void cgroups_free(struct cgroups *cgroups);
DEFINE_SCOPED(cgroups, struct cgroups *, cgroups_free)

/* Move its notices to @notices. */
void cgroups_pass_on(struct cgroups *cgroups, struct notices *notices);
/* Look again: patterns walk the whole tree, and names get the ids that they have now. */
must_check struct error *cgroups_rescan(struct cgroups *cgroups);

/* Whether a pattern matches a path (as in struct cgroup), which need not exist any more. */
bool cgroups_match(const struct cgroups *cgroups, const char *path);
/* The same for a pattern or a name; and whether one could match something below @path. */
bool cgroups_want(const struct cgroups *cgroups, const char *path);
bool cgroups_may_want_below(const struct cgroups *cgroups, const char *path);

/* Returns whether the walk is to go below @path. */
typedef bool cgroup_visitor(void *context, const char *path, uint64_t id);
/* Visit the cgroup at @path, if it exists, and then those below it. */
void cgroups_walk(struct cgroups *cgroups, const char *path, cgroup_visitor *visit, void *context);

/* The path of a cgroup's child. The caller frees it. */
char *cgroup_path_below(const char *path, const char *name);
/* The name in the rows of a path that a pattern matched. */
const char *cgroup_row_name(const char *path);
