/* SPDX-License-Identifier: BSD-2-Clause */
/* readouts.h: the tool events that are no times: facts about the machine, and hwmon's sensors. */
#pragma once

#include "plan/plan.h"
#include "plan/readings.h"

struct readout {
	size_t counter; /* in plan->counters */
	char *path;	/* of a sensor; NULL for a fact */
	int64_t last;	/* the fact, or what the sensor last gave */
};

/* All zero is empty. */
struct readouts {
	VEC_FIELDS(struct readout);
};

/* Takes those of the plan's counters that it is for. It fails if one cannot be read. */
must_check struct error *readouts_open(struct readouts *readouts, const struct plan *plan);
/* Work out the facts anew, after a CPU has come or gone. */
must_check struct error *readouts_refresh(struct readouts *readouts, const struct plan *plan);
/* A sensor that fails gives a notice, and no reading. */
void readouts_read(struct readouts *readouts, const struct plan *plan, uint64_t span_ns,
		   struct readings *readings);
void readouts_close(struct readouts *readouts);
