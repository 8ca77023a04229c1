/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * probe_cost.h: measures what a probe adds to the counts of the call that it fires in, by counting
 * an empty function of hstat's own on each core type.
 */
#pragma once

#include "bpf/functions.h"
#include "count/bpf/reader.h"
#include "count/bpf/uprobes.h"

/* The empty function's entry and exit, which must be the first in the program's map of sites. */
#define NR_CALIBRATION_SITES 2
extern const struct site_roles calibration_sites[NR_CALIBRATION_SITES];

/* Of one probe on one core type. What could not be measured is INFINITY. */
struct probe_cost {
	double ns;
	double values[]; /* by the reader's indexes */
};

/* By core type, and NULL for one that hstat may not run on. */
struct probe_costs {
	VEC_FIELDS(struct probe_cost *);
};

/* Call it once the reader has started, and before there are targets: it takes all sums. */
must_check struct error *probe_costs_measure(struct probe_costs *costs, struct bpf_reader *reader,
					     struct uprobes *uprobes,
					     const struct bpf_program *on_site);
void probe_costs_deinit(struct probe_costs *costs);

/* Add to @reading, whose counter is one of @reader's, what @nr_probes have cost on its CPU. */
void probe_costs_charge(const struct probe_costs *costs, const struct bpf_reader *reader,
			uint64_t nr_probes, struct reading *reading);
