// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/task_rows.h"

#include <errno.h>

#include "bpf/sum_maps.h"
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
			     struct bpf_map *tags)
{
	rows->backend = backend;
	TRY(threads_find(backend->plan, backend->command, true, &rows->threads));
	bpf_map__set_max_entries(tags, 1 + rows->threads.n + selection_of(rows)->pids.n);
	return NULL;
}

void task_rows_close(struct task_rows *rows)
{
	vec_deinit(&rows->threads);
}

size_t task_rows_nr_subjects(const struct task_rows *rows)
{
	return selection_of(rows)->per_thread && rows->threads.n ? rows->threads.n : 1;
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
			.subject_id = selection->per_thread ? thread - rows->threads.at + 1 :
							      ONLY_SUBJECT,
			.waits_for_exec = is_command(rows),
		};

		TRY(add_tag(tags, (struct task_key){ .id = thread->tid }, value));
		if (lookup_get(&processes, &thread->pid, sizeof(thread->pid)) != NO_INDEX)
			TRY(add_tag(tags, (struct task_key){ thread->pid, true }, value));
	}
	return NULL;
}

struct error *task_rows_tag(const struct task_rows *rows, const struct bpf_map *tags,
			    const struct bpf_program *tag_targets)
{
	scoped(bpf_link) struct bpf_link *iterator = NULL;

	TRY(add_tags(rows, tags));
	TRY(loader_attach(tag_targets, &iterator));
	TRY(loader_iterate(iterator));
	/*
	 * Walk again: a thread that had no tag yet may have made one with an id that the walk had
	 * passed.
	 */
	return is_command(rows) ? NULL : loader_iterate(iterator);
}

size_t *task_rows_subjects(struct task_rows *rows, struct readings *readings)
{
	size_t *subjects = mem_new(task_rows_nr_subjects(rows), size_t);

	subjects[0] = NO_INDEX;
	if (!selection_of(rows)->per_thread)
		return subjects;
	vec_for_each(thread, &rows->threads) {
		thread_refresh(thread);
		subjects[thread - rows->threads.at] =
			readings_subject(readings, &target_tasks, thread->comm, thread->tid);
	}
	return subjects;
}
