/* SPDX-License-Identifier: BSD-2-Clause */
/* cgroup_lines.h: which of a report's cgroups are worth a line, and under what name. */
#pragma once

#include "report/report.h"

/*
 * A container has one line for all that is inside it. Any other cgroup has a line if its own tasks
 * ran, which leaves out systemd's slices. The root has none, since its counts take in idle time.
 * Gives a name or NULL for each of report->whole->scopes.
 */
struct strings cgroup_line_names(const struct report *report);
