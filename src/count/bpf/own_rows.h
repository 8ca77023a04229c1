/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * own_rows.h: the user-space side of bpf/own_rows.bpf.h. It keeps the sums of threads or processes
 * from one report to the next, and names their rows. It remembers no task past a report.
 */
#pragma once

#include "count/bpf/sum_maps.h"

struct own_rows;

/* Call it after the load. It adds its ring buffer to @rings. */
must_check struct error *own_rows_open(const struct plan *plan, struct sum_maps *maps,
				       struct ring_buffer **rings, struct own_rows **ret);
void own_rows_close(struct own_rows *rows);

/* Take the sums of the epoch that ended. */
must_check struct error *own_rows_collect(struct own_rows *rows);

/* Append all that was collected since the last call, with the subjects in the order of birth. */
must_check struct error *own_rows_read(struct own_rows *rows, const struct reading_sink *sink);
