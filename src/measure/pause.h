/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * pause.h: which counters are on. Back ends never stop, since others may share their counters. They
 * are read at each switch, and what a paused counter brought is dropped.
 */
#pragma once

#include "plan/plan.h"
#include "plan/readings.h"

struct pause {
	const struct plan *plan;
	bool *on;	       /* by counter */
	uint64_t collected_ns; /* when the back ends were last read; 0 until the clock starts */
};

/* All counters start paused. */
void pause_init(struct pause *pause, const struct plan *plan);
void pause_deinit(struct pause *pause);

/* @event is a name or a label, or NULL for all. */
bool pause_knows(const struct pause *pause, const char *event);
void pause_switch(struct pause *pause, const char *event, bool on);

enum collect_cause {
	FOR_SWITCH,
	FOR_REPORT,
};

/* How far some readings went, before the back ends added to them. */
struct readings_mark {
	size_t nr_values, nr_waits;
	uint64_t shorter_waits, lost_waits;
	struct notices notices;
};

/* The notices so far are set aside until pause_filter(), which must follow. */
struct readings_mark pause_mark(struct readings *readings);
/* Drop what was added since @mark for counters that are paused. */
void pause_filter(const struct pause *pause, struct readings *readings, struct readings_mark *mark,
		  enum collect_cause cause);
/* Add the wall time since the last call. The first switch starts the clock. */
void pause_add_time(struct pause *pause, struct readings *readings, enum collect_cause cause);
