/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * cgroup_rows.h: adds each cgroup's sums to its own row and to those of its ancestors. A row stands
 * for a path, so a cgroup that is removed and made again continues it.
 */
#pragma once

#include "count/bpf/sum_maps.h"

struct cgroup_rows;

/*
 * Call it after the load. It adds a ring buffer to @rings, which the caller consumes, and frees
 * before cgroup_rows_close(). @changes is the program's cgroup_changes.
 */
must_check struct error *cgroup_rows_open(const struct plan *plan, struct sum_maps *maps,
					  const __u64 *changes, struct ring_buffer **rings,
					  struct cgroup_rows **ret);
void cgroup_rows_close(struct cgroup_rows *rows);

/* Take in the epoch that ended. Call it after sum_maps_swap(), and then loader_consume(). */
must_check struct error *cgroup_rows_collect(struct cgroup_rows *rows);

/* Whether a cgroup counts in any row. Its name must have come before the last collection. */
bool cgroup_rows_cover(struct cgroup_rows *rows, uint64_t id);

/* Name the subjects, and give @sink all that was collected since the last call. */
must_check struct error *cgroup_rows_read(struct cgroup_rows *rows,
					  const struct reading_sink *sink);
