/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * task_rows.h: the user-space side of bpf/target_tasks.bpf.h. It says which threads are targets,
 * and which row each counts in.
 */
#pragma once

#include "count/bpf/own_rows.h"
#include "count/backend.h"
#include "count/target/offspring.h"

/*
 * All zero is closed. Either all targets are one subject, or each thread that was there at the
 * start is one together with its offspring, or each thread or process has its own row.
 */
struct task_rows {
	const struct backend *backend;
	struct sum_maps *maps;
	struct threads threads;
	struct offspring_watch offspring;
	struct own_rows *own; /* NULL without own rows */
};

/* Call it before the load. */
must_check struct error *task_rows_open(struct task_rows *rows, const struct backend *backend,
					struct skeleton_parts parts);
void task_rows_close(struct task_rows *rows);

size_t task_rows_nr_subjects(const struct task_rows *rows);

/* Call it after the load. With own rows, it adds a ring buffer to @rings. */
must_check struct error *task_rows_connect(struct task_rows *rows, struct sum_maps *maps,
					   struct ring_buffer **rings);

/* Tag the targets, unless all tasks are. Attach the hook for new tasks first. */
must_check struct error *task_rows_tag(const struct task_rows *rows);

/* With own rows, take the sums of the epoch that ended. Otherwise they wait for the read. */
must_check struct error *task_rows_collect(struct task_rows *rows);
/* Name the subjects, and append their readings. Call it after task_rows_collect(). */
must_check struct error *task_rows_read(struct task_rows *rows, const struct reading_sink *sink);
