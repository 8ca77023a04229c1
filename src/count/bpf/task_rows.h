/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * task_rows.h: the user-space side of bpf/target_tasks.bpf.h. It says which threads are targets,
 * and which row each counts in.
 */
#pragma once

#include "count/bpf/loader.h"
#include "count/backend.h"
#include "count/target/tasks.h"

/* All zero is closed. With --per-thread each thread is a subject; otherwise all are one. */
struct task_rows {
	const struct backend *backend;
	struct threads threads;
};

/* Call it before the load. */
must_check struct error *task_rows_open(struct task_rows *rows, const struct backend *backend,
					struct bpf_map *tags);
void task_rows_close(struct task_rows *rows);

size_t task_rows_nr_subjects(const struct task_rows *rows);

/* Tag the targets with the iterator @tag_targets. Attach the hook for new tasks first. */
must_check struct error *task_rows_tag(const struct task_rows *rows, const struct bpf_map *tags,
				       const struct bpf_program *tag_targets);

/* Name the subjects, and give the array that sum_maps_read() takes. The caller frees it. */
size_t *task_rows_subjects(struct task_rows *rows, struct readings *readings);
