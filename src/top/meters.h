/* SPDX-License-Identifier: BSD-2-Clause */
/* meters.h: the two measurements behind a frame: one of the core types, and one of the lines. */
#pragma once

#include "cli/setup.h"
#include "top/view.h"

struct meter {
	struct request_options options;
	struct setup setup;
	struct report *report; /* the last that was kept, or a blank one */
};

/* All zero is closed. */
struct meters {
	const struct request_options *columns;
	struct meter *types, *lines;
};

/* @columns has the user's events and metrics, and must outlive the meters. */
must_check struct error *meters_open(struct meters *meters, const struct request_options *columns,
				     enum grouping_by by);
/* After a failure, the lines are counted as they were before. */
must_check struct error *meters_regroup(struct meters *meters, enum grouping_by by);
void meters_close(struct meters *meters);

/* End an interval. Its reports replace the last ones if @keep is set. */
must_check struct error *meters_read(struct meters *meters, bool keep);
