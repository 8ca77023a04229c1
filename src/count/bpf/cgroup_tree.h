/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * cgroup_tree.h: turns the records of bpf/cgroup_names.bpf.h into paths, so that a cgroup's id can
 * be traced to its rows even after the cgroup has been removed.
 */
#pragma once

#include <stdint.h>

#include "util/vec.h"

enum cgroup_place {
	UNKNOWN, /* not looked up since the last update */
	INSIDE,	 /* at or below the mount's root */
	OUTSIDE, /* above or beside it, as in a container */
	ORPHAN,	 /* an ancestor's record was lost */
};

/* A cgroup whose record came in this epoch or the last. */
struct cgroup_node {
	uint64_t id, parent_id, epoch;
	char *name;
	/* The rest is worked out by the first lookup after each update. */
	enum cgroup_place place;
	char *path;
	size_t row;			     /* the number of its own row, or NO_INDEX */
	const struct cgroup_node *row_above; /* the nearest ancestor that has a row */
};

struct cgroup_tree {
	uint64_t root_id; /* of the directory that is mounted */
	/* Gives the number of the row of a path, or NO_INDEX if it has none. */
	size_t (*row_for)(struct cgroup_tree *tree, const char *path);
	VEC(struct cgroup_node) nodes;
	size_t nr_sorted; /* The nodes past this number came after the last update. */
};

/* The callback of the ring buffer. @context is the tree. */
int cgroup_tree_take_record(void *context, void *data, size_t size);
/* Take in the new records, and forget all paths and rows. @epoch is the one that has just begun. */
void cgroup_tree_update(struct cgroup_tree *tree, uint64_t epoch);
/* Gives a node with its path and rows worked out, or NULL if the last update had no record of it.
 */
const struct cgroup_node *cgroup_tree_find(struct cgroup_tree *tree, uint64_t id);
void cgroup_tree_deinit(struct cgroup_tree *tree);
