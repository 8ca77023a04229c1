// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/cgroup_rows.h"

#include <errno.h>
#include <sys/stat.h>

#include "count/bpf/cgroup_tree.h"
#include "count/target/cgroups.h"

static const char *const change_tracepoints[] = { "cgroup_mkdir", "cgroup_rmdir", "cgroup_rename" };

/* What one row has gained since the last report. */
struct row_sums {
	char *path;
	VEC(struct slice_sum *) sums; /* by CPU number; NULL where it did not run */
	bool is_read;
};

struct cgroup_rows {
	const struct plan *plan;
	struct sum_maps *maps;
	struct cgroups *cgroups;
	struct lookup by_path, by_name; /* of cgroups->found */
	struct bpf_link *change_links[ARRAY_SIZE(change_tracepoints)];
	const __u64 *changes;
	uint64_t seen_changes;

	struct cgroup_tree tree;
	VEC(struct row_sums) gained;
	struct lookup gained_by_path;
	bool lost_names;
};

static size_t lookup_text(const struct lookup *map, const char *text)
{
	return lookup_get(map, text, strlen(text) + 1);
}

static void index_found(struct cgroup_rows *rows)
{
	const struct cgroup_list *found = &rows->cgroups->found;

	lookup_deinit(&rows->by_path);
	lookup_deinit(&rows->by_name);
	for (size_t i = 0; i < found->n; i++) {
		lookup_add(&rows->by_path, found->at[i].path, strlen(found->at[i].path) + 1, i);
		lookup_add(&rows->by_name, found->at[i].name, strlen(found->at[i].name) + 1, i);
	}
}

static size_t row_for(struct cgroup_tree *tree, const char *path)
{
	struct cgroup_rows *rows = container_of(tree, struct cgroup_rows, tree);

	if (lookup_text(&rows->by_path, path) == NO_INDEX &&
	    !(rows->cgroups->has_patterns && cgroups_match(rows->cgroups, path)))
		return NO_INDEX;

	size_t row = lookup_add(&rows->gained_by_path, path, strlen(path) + 1, rows->gained.n);

	if (row == rows->gained.n)
		vec_push(&rows->gained, (struct row_sums){ .path = str_dup(path) });
	return row;
}

DEFINE_SCOPED(cgroup_rows, struct cgroup_rows *, cgroup_rows_close)

struct error *cgroup_rows_open(const struct plan *plan, struct sum_maps *maps, const __u64 *changes,
			       struct ring_buffer **rings, struct cgroup_rows **ret)
{
	struct bpf_program *on_change =
		bpf_object__find_program_by_name(maps->object, "on_cgroup_change");
	scoped(cgroup_rows) struct cgroup_rows *rows = mem_new(1, struct cgroup_rows);
	struct stat root;

	if (sizeof(void *) < sizeof(uint64_t))
		return error_new(ENOTSUP, NULL, "BPF follows cgroups on 64-bit machines only");
	rows->plan = plan;
	rows->maps = maps;
	rows->changes = changes;
	for (size_t i = 0; i < ARRAY_SIZE(change_tracepoints); i++)
		TRY(loader_attach_to(on_change, change_tracepoints[i], &rows->change_links[i]));
	TRY(cgroups_new(plan, &rows->cgroups));
	if (stat(rows->cgroups->mount, &root))
		return error_sys(errno, NULL, "cannot look at %s", rows->cgroups->mount);
	rows->tree = (struct cgroup_tree){ .root_id = root.st_ino, .row_for = row_for };
	index_found(rows);
	TRY(loader_listen(rings, loader_map(maps->object, "cgroup_records"),
			  cgroup_tree_take_record, &rows->tree));
	*ret = take_ptr(&rows);
	return NULL;
}

static void clear_gained(struct cgroup_rows *rows)
{
	vec_for_each(row, &rows->gained) {
		vec_for_each(total, &row->sums)
			free(*total);
		vec_deinit(&row->sums);
		free(row->path);
	}
	vec_deinit(&rows->gained);
	lookup_deinit(&rows->gained_by_path);
}

void cgroup_rows_close(struct cgroup_rows *rows)
{
	if (!rows)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(rows->change_links); i++)
		bpf_link__destroy(rows->change_links[i]);
	cgroup_tree_deinit(&rows->tree);
	clear_gained(rows);
	lookup_deinit(&rows->by_path);
	lookup_deinit(&rows->by_name);
	if (rows->cgroups)
		cgroups_free(rows->cgroups);
	free(rows);
}

static void row_add(struct cgroup_rows *rows, struct row_sums *row, struct cpu cpu,
		    const struct slice_sum *sum)
{
	if ((size_t)cpu.nr >= row->sums.n)
		vec_resize(&row->sums, cpu.nr + 1);
	if (!row->sums.at[cpu.nr])
		row->sums.at[cpu.nr] = mem_check(calloc(1, rows->maps->sum_size));
	slice_sum_add(rows->maps, row->sums.at[cpu.nr], sum);
}

static void take_sum(void *context, uint64_t id, struct cpu cpu, const struct slice_sum *sum)
{
	struct cgroup_rows *rows = context;

	if (!sum->ns && !sum->moved && !sum->unseen)
		return;

	const struct cgroup_node *node = cgroup_tree_find(&rows->tree, id);

	if (!node || node->place == ORPHAN)
		rows->lost_names = true;
	for (; node; node = node->row_above)
		if (node->row != NO_INDEX)
			row_add(rows, &rows->gained.at[node->row], cpu, sum);
}

struct error *cgroup_rows_collect(struct cgroup_rows *rows)
{
	cgroup_tree_update(&rows->tree, rows->maps->epoch);
	return sum_maps_collect(rows->maps, take_sum, rows);
}

bool cgroup_rows_cover(struct cgroup_rows *rows, uint64_t id)
{
	const struct cgroup_node *node = cgroup_tree_find(&rows->tree, id);

	return node && (node->row != NO_INDEX || node->row_above);
}

static void note_move(size_t subject, const struct reading_sink *sink)
{
	struct notice *notice = notices_add(
		&sink->readings->notices, NOTICE_CGROUP_MOVED,
		"a task was moved to another cgroup while it ran; BPF counts it in the old one until it next leaves its CPU");

	notice_touch_all(notice, sink->counters);
	notice_name_subject(notice, &sink->readings->subjects.at[subject]);
}

static void read_row(struct cgroup_rows *rows, const char *name, const char *path,
		     const struct reading_sink *sink)
{
	size_t subject = readings_subject(sink->readings, &target_cgroups, name, 0);
	size_t index = lookup_text(&rows->gained_by_path, path);

	if (index == NO_INDEX)
		return;

	struct row_sums *row = &rows->gained.at[index];

	row->is_read = true;
	for (struct cpu cpu = { 0 }; (size_t)cpu.nr < row->sums.n; cpu.nr++) {
		const struct slice_sum *total = row->sums.at[cpu.nr];

		if (total)
			sink_add_sum(total, cpu, subject, sink);
		if (total && total->moved)
			note_move(subject, sink);
	}
}

/* For --for-each-cgroup: first the cgroups that exist, then those that came and went. */
static void read_each(struct cgroup_rows *rows, const struct reading_sink *sink)
{
	vec_for_each(cgroup, &rows->cgroups->found)
		if (cgroup->id || lookup_text(&rows->gained_by_path, cgroup->path) != NO_INDEX)
			read_row(rows, cgroup->name, cgroup->path, sink);
	vec_for_each(row, &rows->gained)
		if (!row->is_read && row->sums.n)
			read_row(rows, cgroup_row_name(row->path), row->path, sink);
}

/* For -G, where each counter has a cgroup of its own. */
static void read_by_name(struct cgroup_rows *rows, const struct reading_sink *sink)
{
	struct reading_sink one = *sink;

	vec_for_each(counter, sink->counters) {
		const char *name = rows->plan->counters.at[*counter].cgroup;
		size_t found = lookup_text(&rows->by_name, name);

		one.counters = &(struct indexes){ .at = counter, .n = 1 };
		read_row(rows, name, rows->cgroups->found.at[found].path, &one);
	}
}

/* A cgroup that has just gone existed during a part of this report, so it still gets its rows. */
static struct error *follow_changes(struct cgroup_rows *rows, struct readings *readings)
{
	uint64_t changes = __atomic_load_n(rows->changes, __ATOMIC_ACQUIRE);

	if (changes == rows->seen_changes)
		return NULL;
	rows->seen_changes = changes;
	vec_for_each(cgroup, &rows->cgroups->found)
		if (cgroup->id)
			readings_subject(readings, &target_cgroups, cgroup->name, 0);
	TRY(cgroups_rescan(rows->cgroups));
	index_found(rows);
	return NULL;
}

struct error *cgroup_rows_read(struct cgroup_rows *rows, const struct reading_sink *sink)
{
	struct readings *readings = sink->readings;

	TRY(follow_changes(rows, readings));
	if (rows->plan->selection->each_cgroup)
		read_each(rows, sink);
	else
		read_by_name(rows, sink);
	clear_gained(rows);

	cgroups_pass_on(rows->cgroups, &readings->notices);
	if (rows->lost_names)
		notice_touch_all(
			notices_add(
				&readings->notices, NOTICE_BPF_NAMES_LOST,
				"the BPF buffer for cgroups' names was full: some cgroups are not counted"),
			sink->counters);
	rows->lost_names = false;
	return NULL;
}
