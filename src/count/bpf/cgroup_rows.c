// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/cgroup_rows.h"

#include <errno.h>
#include <sys/stat.h>

#include "count/target/cgroups.h"

static const char *const change_tracepoints[] = { "cgroup_mkdir", "cgroup_rmdir", "cgroup_rename" };

enum standing {
	UNKNOWN, /* not looked at in this collection */
	INSIDE,	 /* at or below the mount's root */
	OUTSIDE, /* above or beside it, as in a container */
	ORPHAN,	 /* an ancestor's record was lost */
};

/* A cgroup that the program told of, in this epoch or the last. */
struct node {
	uint64_t id, parent_id, epoch;
	char *name;
	/* Worked out anew in each collection. */
	enum standing standing;
	char *path;
	size_t tally;		   /* its own row's, or NO_INDEX */
	const struct node *gainer; /* the nearest ancestor that has a row */
};

/* What one row has gained since the last report. */
struct tally {
	char *path;
	VEC(struct account *) sums; /* by CPU number; NULL where it did not run */
	bool delivered;
};

struct cgroup_rows {
	const struct plan *plan;
	struct ledger *ledger;
	struct cgroups *cgroups;
	uint64_t root_id;
	struct lookup by_path, by_name; /* of cgroups->found */
	struct bpf_link *change_links[ARRAY_SIZE(change_tracepoints)];
	const __u64 *changes;
	uint64_t seen_changes;

	VEC(struct node) nodes;
	size_t nr_sorted; /* the others came after the last collection */
	VEC(struct tally) tallies;
	struct lookup tally_by_path;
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

static int take_record(void *context, void *data, size_t size)
{
	const struct cgroup_record *record = data;
	struct cgroup_rows *rows = context;

	vec_push(&rows->nodes, (struct node){ record->id, record->parent, record->epoch,
					      str_dup((const char *)(record + 1)) });
	return 0;
}

DEFINE_SCOPED(cgroup_rows, struct cgroup_rows *, cgroup_rows_close)

struct error *cgroup_rows_open(const struct plan *plan, struct ledger *ledger, const __u64 *changes,
			       struct ring_buffer **reader, struct cgroup_rows **ret)
{
	struct bpf_program *on_change =
		bpf_object__find_program_by_name(ledger->object, "on_cgroup_change");
	scoped(cgroup_rows) struct cgroup_rows *rows = mem_new(1, struct cgroup_rows);
	struct stat root;

	if (sizeof(void *) < sizeof(uint64_t))
		return error_new(ENOTSUP, NULL, "BPF follows cgroups on 64-bit machines only");
	rows->plan = plan;
	rows->ledger = ledger;
	rows->changes = changes;
	for (size_t i = 0; i < ARRAY_SIZE(change_tracepoints); i++)
		TRY(loader_attach_to(on_change, change_tracepoints[i], &rows->change_links[i]));
	TRY(cgroups_new(plan, &rows->cgroups));
	if (stat(rows->cgroups->mount, &root))
		return error_sys(errno, NULL, "cannot look at %s", rows->cgroups->mount);
	rows->root_id = root.st_ino;
	index_found(rows);
	TRY(loader_listen(reader, loader_map(ledger->object, "cgroup_records"), take_record, rows));
	*ret = take_ptr(&rows);
	return NULL;
}

static void clear_tallies(struct cgroup_rows *rows)
{
	vec_for_each(tally, &rows->tallies) {
		vec_for_each(sum, &tally->sums)
			free(*sum);
		vec_deinit(&tally->sums);
		free(tally->path);
	}
	vec_deinit(&rows->tallies);
	lookup_deinit(&rows->tally_by_path);
}

void cgroup_rows_close(struct cgroup_rows *rows)
{
	if (!rows)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(rows->change_links); i++)
		bpf_link__destroy(rows->change_links[i]);
	vec_for_each(node, &rows->nodes) {
		free(node->name);
		free(node->path);
	}
	vec_deinit(&rows->nodes);
	clear_tallies(rows);
	lookup_deinit(&rows->by_path);
	lookup_deinit(&rows->by_name);
	if (rows->cgroups)
		cgroups_free(rows->cgroups);
	free(rows);
}

static int compare_ids(const void *a, const void *b)
{
	const struct node *x = a, *y = b;

	return ORDER(x->id, y->id);
}

static int compare_newest_first(const void *a, const void *b)
{
	const struct node *x = a, *y = b;

	return compare_ids(a, b) ?: ORDER(y->epoch, x->epoch);
}

/*
 * Keep each cgroup's newest record. One from the epoch before is still of use: a slice or a wait
 * may have begun then.
 */
static void sort_nodes(struct cgroup_rows *rows)
{
	struct node *nodes = rows->nodes.at;
	size_t kept = 0;

	vec_sort(&rows->nodes, compare_newest_first);
	vec_for_each(node, &rows->nodes) {
		free(take_ptr(&node->path));
		node->standing = UNKNOWN;
		if (node->epoch + 2 < rows->ledger->epoch ||
		    (kept && nodes[kept - 1].id == node->id))
			free(node->name);
		else
			nodes[kept++] = *node;
	}
	rows->nodes.n = rows->nr_sorted = kept;
}

static size_t tally_for(struct cgroup_rows *rows, const char *path)
{
	if (lookup_text(&rows->by_path, path) == NO_INDEX &&
	    !(rows->cgroups->has_patterns && cgroups_match(rows->cgroups, path)))
		return NO_INDEX;

	size_t tally = lookup_add(&rows->tally_by_path, path, strlen(path) + 1, rows->tallies.n);

	if (tally == rows->tallies.n)
		vec_push(&rows->tallies, (struct tally){ .path = str_dup(path) });
	return tally;
}

/* A node, with its path and rows worked out. NULL if the program never told of it. */
static const struct node *node_resolve(struct cgroup_rows *rows, uint64_t id)
{
	const struct node key = { .id = id };
	struct node *node = rows->nr_sorted ? bsearch(&key, rows->nodes.at, rows->nr_sorted,
						      sizeof(key), compare_ids) :
					      NULL;

	if (!node || node->standing != UNKNOWN)
		return node;
	node->tally = NO_INDEX;
	node->gainer = NULL;
	if (id == rows->root_id) {
		node->standing = INSIDE;
		node->path = str_dup("");
	} else if (!node->parent_id) {
		node->standing = OUTSIDE;
	} else {
		const struct node *parent = node_resolve(rows, node->parent_id);

		node->standing = parent ? parent->standing : ORPHAN;
		if (parent && parent->standing == INSIDE) {
			node->path = str_fmt("%s%s%s", parent->path, *parent->path ? "/" : "",
					     node->name);
			node->gainer = parent->tally != NO_INDEX ? parent : parent->gainer;
		}
	}
	if (node->path)
		node->tally = tally_for(rows, node->path);
	return node;
}

static void tally_add(struct cgroup_rows *rows, struct tally *tally, struct cpu cpu,
		      const struct account *account)
{
	if ((size_t)cpu.nr >= tally->sums.n)
		vec_resize(&tally->sums, cpu.nr + 1);
	if (!tally->sums.at[cpu.nr])
		tally->sums.at[cpu.nr] = mem_check(calloc(1, rows->ledger->account_size));
	account_add(rows->ledger, tally->sums.at[cpu.nr], account);
}

static void take_account(void *context, uint64_t id, struct cpu cpu, const struct account *account)
{
	struct cgroup_rows *rows = context;
	if (!account->ns && !account->moved)
		return;

	const struct node *node = node_resolve(rows, id);

	if (!node || node->standing == ORPHAN)
		rows->lost_names = true;
	for (; node; node = node->gainer)
		if (node->tally != NO_INDEX)
			tally_add(rows, &rows->tallies.at[node->tally], cpu, account);
}

struct error *cgroup_rows_collect(struct cgroup_rows *rows)
{
	sort_nodes(rows);
	return ledger_drain(rows->ledger, take_account, rows);
}

bool cgroup_rows_cover(struct cgroup_rows *rows, uint64_t id)
{
	const struct node *node = node_resolve(rows, id);

	return node && (node->tally != NO_INDEX || node->gainer);
}

static void note_move(size_t subject, const struct delivery *to)
{
	struct notice *notice = notices_add(
		&to->readings->notices, NOTICE_CGROUP_MOVED,
		"a task was moved to another cgroup while it ran; BPF counts it in the old one until it next leaves its CPU");

	notice_touch_all(notice, to->counters);
	notice_name_subject(notice, &to->readings->subjects.at[subject]);
}

static void deliver_row(struct cgroup_rows *rows, const char *name, const char *path,
			const struct delivery *to)
{
	size_t subject = readings_subject(to->readings, &target_cgroups, name, 0);
	size_t index = lookup_text(&rows->tally_by_path, path);

	if (index == NO_INDEX)
		return;

	struct tally *tally = &rows->tallies.at[index];

	tally->delivered = true;
	for (struct cpu cpu = { 0 }; (size_t)cpu.nr < tally->sums.n; cpu.nr++) {
		const struct account *sum = tally->sums.at[cpu.nr];

		if (sum)
			account_deliver(sum, cpu, subject, to);
		if (sum && sum->moved)
			note_move(subject, to);
	}
}

/* --for-each-cgroup: those that are there, then those that came and went. */
static void deliver_to_each(struct cgroup_rows *rows, const struct delivery *to)
{
	vec_for_each(cgroup, &rows->cgroups->found)
		if (cgroup->id || lookup_text(&rows->tally_by_path, cgroup->path) != NO_INDEX)
			deliver_row(rows, cgroup->name, cgroup->path, to);
	vec_for_each(tally, &rows->tallies)
		if (!tally->delivered && tally->sums.n)
			deliver_row(rows, cgroup_row_name(tally->path), tally->path, to);
}

/* -G: each counter has its own. */
static void deliver_by_name(struct cgroup_rows *rows, const struct delivery *to)
{
	struct delivery one = *to;

	vec_for_each(counter, to->counters) {
		const char *name = rows->plan->counters.at[*counter].cgroup;
		size_t found = lookup_text(&rows->by_name, name);

		one.counters = &(struct indexes){ .at = counter, .n = 1 };
		deliver_row(rows, name, rows->cgroups->found.at[found].path, &one);
	}
}

/* One that is found gone was there for a part of this report, so it still has its rows. */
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

struct error *cgroup_rows_read(struct cgroup_rows *rows, const struct delivery *to)
{
	struct readings *readings = to->readings;

	TRY(follow_changes(rows, readings));
	if (rows->plan->selection->each_cgroup)
		deliver_to_each(rows, to);
	else
		deliver_by_name(rows, to);
	clear_tallies(rows);

	cgroups_pass_on(rows->cgroups, &readings->notices);
	if (rows->lost_names)
		notice_touch_all(
			notices_add(
				&readings->notices, NOTICE_BPF_NAMES_LOST,
				"the BPF buffer for cgroups' names was full: some cgroups are not counted"),
			to->counters);
	rows->lost_names = false;
	return NULL;
}
