/* SPDX-License-Identifier: BSD-2-Clause */
/* task_rows.h: the loader's side of bpf/target_tasks.bpf.h: which threads are targets, in which
 * rows. */
#pragma once

#include "count/bpf/loader.h"
#include "count/backend.h"
#include "count/target/tasks.h"

/* All zero is closed. With --per-thread each thread is an owner, from 1; else all are one. */
struct task_rows {
	const struct backend *backend;
	struct threads threads;
};

/* Before the load. */
must_check struct error *task_rows_open(struct task_rows *rows, const struct backend *backend,
					struct bpf_map *tags);
void task_rows_close(struct task_rows *rows);

size_t task_rows_nr_subjects(const struct task_rows *rows);

/* Mark the targets with the iterator @adopt. The hook for new tasks must be attached by now. */
must_check struct error *task_rows_tag(const struct task_rows *rows, const struct bpf_map *tags,
				       const struct bpf_program *tag_targets);

/* Name the subjects, and give each owner's. The caller frees that. */
size_t *task_rows_subjects(struct task_rows *rows, struct readings *readings);
