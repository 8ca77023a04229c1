/* SPDX-License-Identifier: BSD-2-Clause */
/* view.h: what the user has chosen to see, by options or by keys. */
#pragma once

#include "plan/target.h"
#include "util/str.h"

enum grouping_by {
	BY_PROCESS,
	BY_THREAD,
	BY_CGROUP,
	NR_GROUPINGS,
};

struct view {
	enum grouping_by by;
	char *sort;   /* as --sort takes it; NULL puts the busiest first */
	char *filter; /* text that a line's name must hold, in any letter case; NULL for all */
	int limit;    /* 0 for as many lines as there are, or as fit */
};

/* The target of the lines' subjects. Its subject_key is the grouping's name. */
static inline const struct target *grouping_target(enum grouping_by by)
{
	return by == BY_CGROUP ? &target_cgroups :
	       by == BY_THREAD ? &target_tasks :
				 &target_processes;
}

static inline void view_deinit(struct view *view)
{
	free(view->sort);
	free(view->filter);
}
