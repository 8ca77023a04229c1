// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/cgroup_tree.h"

#include "bpf/cgroup_names.h"
#include "util/str.h"

int cgroup_tree_take_record(void *context, void *data, size_t size)
{
	const struct cgroup_record *record = data;
	struct cgroup_tree *tree = context;

	vec_push(&tree->nodes, (struct cgroup_node){ record->id, record->parent, record->epoch,
						     str_dup((const char *)(record + 1)) });
	return 0;
}

static int compare_ids(const void *a, const void *b)
{
	const struct cgroup_node *x = a, *y = b;

	return ORDER(x->id, y->id);
}

static int compare_newest_first(const void *a, const void *b)
{
	const struct cgroup_node *x = a, *y = b;

	return compare_ids(a, b) ?: ORDER(y->epoch, x->epoch);
}

/*
 * Keep each cgroup's newest record. One from the epoch before is still of use: a slice or a wait
 * may have begun then.
 */
void cgroup_tree_update(struct cgroup_tree *tree, uint64_t epoch)
{
	struct cgroup_node *nodes = tree->nodes.at;
	size_t kept = 0;

	vec_sort(&tree->nodes, compare_newest_first);
	vec_for_each(node, &tree->nodes) {
		free(take_ptr(&node->path));
		node->place = UNKNOWN;
		if (node->epoch + 2 < epoch || (kept && nodes[kept - 1].id == node->id))
			free(node->name);
		else
			nodes[kept++] = *node;
	}
	tree->nodes.n = tree->nr_sorted = kept;
}

const struct cgroup_node *cgroup_tree_find(struct cgroup_tree *tree, uint64_t id)
{
	const struct cgroup_node key = { .id = id };
	struct cgroup_node *node = tree->nr_sorted ? bsearch(&key, tree->nodes.at, tree->nr_sorted,
							     sizeof(key), compare_ids) :
						     NULL;

	if (!node || node->place != UNKNOWN)
		return node;
	node->row = NO_INDEX;
	node->row_above = NULL;
	if (id == tree->root_id) {
		node->place = INSIDE;
		node->path = str_dup("");
	} else if (!node->parent_id) {
		node->place = OUTSIDE;
	} else {
		const struct cgroup_node *parent = cgroup_tree_find(tree, node->parent_id);

		node->place = parent ? parent->place : ORPHAN;
		if (parent && parent->place == INSIDE) {
			node->path = str_fmt("%s%s%s", parent->path, *parent->path ? "/" : "",
					     node->name);
			node->row_above = parent->row != NO_INDEX ? parent : parent->row_above;
		}
	}
	if (node->path)
		node->row = tree->row_for(tree, node->path);
	return node;
}

void cgroup_tree_deinit(struct cgroup_tree *tree)
{
	vec_for_each(node, &tree->nodes) {
		free(node->name);
		free(node->path);
	}
	vec_deinit(&tree->nodes);
}
