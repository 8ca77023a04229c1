// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/task_rows.h"

#include <errno.h>

#include "bpf/own_rows.h"
#include "bpf/target_tasks.h"

static const struct selection *selection_of(const struct task_rows *rows)
{
	return rows->backend->plan->selection;
}

static bool is_command(const struct task_rows *rows)
{
	return rows->backend->plan->target == &target_command;
}

struct error *task_rows_open(struct task_rows *rows, const struct backend *backend,
			     struct skeleton_parts parts)
{
	const struct plan *plan = backend->plan;
	const struct selection *selection = plan->selection;
	const struct bpf_object *object = *parts.skeleton->obj;
	bool own = plan_has_own_rows(plan);

	rows->backend = backend;
	if (own)
		parts.settings->own_rows = selection->per_process ? PROCESS_ROWS : THREAD_ROWS;
	if (own && plan->target == &target_every_task && !selection->no_inherit)
		parts.settings->every_task = true;
	else
		TRY(threads_find(plan, backend->command, true, &rows->threads));
	if (!own)
		offspring_watch_init(&rows->offspring, plan, &rows->threads);
	bpf_map__set_max_entries(loader_map(object, "initial_tags"),
				 1 + rows->threads.n + selection->pids.n);
	if (call_target(selection))
		return NULL;
	bpf_map__set_max_entries(loader_map(object, "wakeups"), getpagesize());
	bpf_program__set_autoload(bpf_object__find_program_by_name(object, "list_targets"), own);
	return NULL;
}

void task_rows_close(struct task_rows *rows)
{
	own_rows_close(rows->own);
	offspring_watch_deinit(&rows->offspring);
	vec_deinit(&rows->threads);
}

size_t task_rows_nr_subjects(const struct task_rows *rows)
{
	if (plan_has_own_rows(rows->backend->plan))
		return ANY_NUMBER_OF_SUBJECTS;
	return task_row_target(selection_of(rows)) && rows->threads.n ? rows->threads.n : 1;
}

struct error *task_rows_connect(struct task_rows *rows, struct sum_maps *maps,
				struct ring_buffer **rings)
{
	const struct plan *plan = rows->backend->plan;

	rows->maps = maps;
	return plan_has_own_rows(plan) ? own_rows_open(plan, maps, rings, &rows->own) : NULL;
}

static struct error *add_tag(const struct bpf_map *tags, struct task_key key, struct task_tag value)
{
	if (bpf_map_update_elem(bpf_map__fd(tags), &key, &value, BPF_NOEXIST) && errno != EEXIST)
		return loader_error(errno, "write a BPF map");
	return NULL;
}

/* A thread of -p that was born after we listed them joins the row of its process's first thread. */
static struct error *add_tags(const struct task_rows *rows, const struct bpf_map *tags)
{
	const struct selection *selection = selection_of(rows);
	scoped(lookup) struct lookup processes = {};

	if (!selection->no_inherit)
		vec_for_each(pid, &selection->pids)
			lookup_add(&processes, pid, sizeof(*pid), 0);
	vec_for_each(thread, &rows->threads) {
		struct task_tag value = {
			.subject_id = task_row_target(selection) ? thread - rows->threads.at + 1 :
								   ONLY_SUBJECT,
			.waits_for_exec = is_command(rows),
		};

		TRY(add_tag(tags, (struct task_key){ .id = thread->tid }, value));
		if (lookup_get(&processes, &thread->pid, sizeof(thread->pid)) != NO_INDEX)
			TRY(add_tag(tags, (struct task_key){ thread->pid, true }, value));
	}
	return NULL;
}

struct error *task_rows_tag(const struct task_rows *rows)
{
	const struct bpf_object *object = rows->maps->object;
	scoped(bpf_link) struct bpf_link *iterator = NULL;

	if (rows->maps->parts.settings->every_task)
		return NULL;
	TRY(add_tags(rows, loader_map(object, "initial_tags")));
	TRY(loader_attach(bpf_object__find_program_by_name(object, "tag_targets"), &iterator));
	TRY(loader_iterate(iterator));
	/*
	 * Walk again: a thread that had no tag yet may have made one with an id that the walk had
	 * passed.
	 */
	return is_command(rows) ? NULL : loader_iterate(iterator);
}

struct error *task_rows_collect(struct task_rows *rows)
{
	return rows->own ? own_rows_collect(rows->own) : NULL;
}

struct error *task_rows_read(struct task_rows *rows, const struct reading_sink *sink)
{
	const struct plan *plan = rows->backend->plan;
	size_t first = sink->readings->values.n;

	if (rows->own)
		return own_rows_read(rows->own, sink);

	scoped_mem size_t *subjects = mem_new(task_rows_nr_subjects(rows), size_t);

	subjects[0] = NO_INDEX;
	for (size_t i = 0; task_row_target(plan->selection) && i < rows->threads.n; i++)
		subjects[i] = thread_subject(plan, &rows->threads.at[i], sink->readings);
	TRY(sum_maps_read(rows->maps, subjects, sink));
	offspring_watch_report(&rows->offspring, plan, subjects, first, sink->readings);
	return NULL;
}
