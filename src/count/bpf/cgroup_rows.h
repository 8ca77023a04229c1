/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * cgroup_rows.h: the reader's side of bpf/cgroup_names.bpf.h. Adds each cgroup's accounts to its
 * own row and to those of its ancestors. A row is a path, so a cgroup that is made again continues
 * it.
 */
#pragma once

#include "count/bpf/sum_maps.h"

struct cgroup_rows;

/*
 * After the load. Its ring buffer joins @reader, which the caller consumes, and frees before this.
 * @changes is the program's cgroup_changes.
 */
must_check struct error *cgroup_rows_open(const struct plan *plan, struct sum_maps *maps,
					  const __u64 *changes, struct ring_buffer **rings,
					  struct cgroup_rows **ret);
void cgroup_rows_close(struct cgroup_rows *rows);

/* Take in the epoch that ended. Call it after sum_maps_swap(), and then loader_consume(). */
must_check struct error *cgroup_rows_collect(struct cgroup_rows *rows);

/* Whether a cgroup that was told of by the last collection counts in any row. */
bool cgroup_rows_cover(struct cgroup_rows *rows, uint64_t id);

/* Name the subjects, and deliver all that was collected since the last call. */
must_check struct error *cgroup_rows_read(struct cgroup_rows *rows,
					  const struct reading_sink *sink);
