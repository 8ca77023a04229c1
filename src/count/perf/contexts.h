/* SPDX-License-Identifier: BSD-2-Clause */
/* contexts.h: asks the kernel whether a task's software and hardware events share one clock. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>

/*
 * Before commit bd2756811766 ("perf: Rewrite core context handling"), which is in Linux 6.2 and in
 * some older vendor kernels, each kind had a context of its own, and the two were switched one
 * after the other. @hardware is any event of a core PMU. If the experiment cannot be made,
 * the release decides.
 */
bool contexts_are_split(const struct perf_event_attr *hardware);
/* False from Linux 6.2 on. */
bool contexts_may_be_split(void);
