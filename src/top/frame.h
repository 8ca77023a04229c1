/* SPDX-License-Identifier: BSD-2-Clause */
/* frame.h: all that is shown for one interval, before it is drawn or printed. */
#pragma once

#include "output/doc/ranking.h"
#include "top/meters.h"

/* The columns of frame.types. */
enum {
	TYPE_NAME,
	TYPE_CPUS,
	TYPE_BUSY,
	TYPE_GHZ,
	TYPE_IPC,
	NR_TYPE_COLUMNS,
};

struct frame {
	uint64_t time_ns, elapsed_ns; /* as in struct report */
	enum grouping_by by;
	struct table types; /* titles, and then a row for each core type */
	struct table watts; /* one cell: the packages' power, or a dash */
	struct table lines;
	size_t nr_lines; /* before any were cut */
	struct sort_order order;
	struct notices notices; /* the worst first */
};

/* It fails only if view->sort names no column. @frame needs frame_deinit() in either case. */
must_check struct error *frame_init(struct frame *frame, const struct meters *meters,
				    const struct view *view);
/* Keep at most @limit lines, or all if that is 0. With @sums, a line adds up the rest. */
void frame_cut(struct frame *frame, size_t limit, bool sums);
void frame_deinit(struct frame *frame);
DEFINE_SCOPED_STRUCT(frame, frame_deinit)

/* "hstat-top  09:30:00  by process: 41  15.0 W". The caller frees it. */
char *frame_title(const struct frame *frame);
