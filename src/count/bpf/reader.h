/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * reader.h: wires a source's counters to banks, and those to a program that is built on
 * bpf/slices.bpf.h. Turns its accounts into readings. Whom a slice belongs to is left to the
 * source.
 */
#pragma once

#include "count/bpf/shared_group.h"
#include "count/bpf/sum_maps.h"

/* All zero is closed. */
struct meter {
	const struct plan *plan;
	struct ledger ledger;
	struct indexes counters; /* the source's, in plan->counters */
	/* By counter. Equal groups have one order, and their counters the same columns. */
	size_t *order_of, *column_of;
	VEC(struct bank_order) orders;
	struct indexes first_columns; /* by order */
	size_t nr_columns;
	struct banks banks; /* by their number in the program, less one */
	struct gauge *gauges;
};

/* Get the banks, and load the program. The source then attaches it, and calls meter_start(). */
must_check struct error *meter_open(struct meter *meter, const struct plan *plan,
				    const struct target *target, struct program program,
				    size_t nr_owners);
must_check struct error *meter_start(struct meter *meter);
/* Before the skeleton is destroyed. */
void meter_close(struct meter *meter);

/* As in struct backend_ops. */
must_check struct error *meter_hotplug(struct meter *meter, struct cpu cpu, bool online);

/* Whether any of its banks is another's. */
bool meter_borrows(const struct meter *meter);

/*
 * Append what our own banks have counted on a CPU since the last flush, though it is offline. Only
 * while the program is attached to nothing, since this does its work.
 */
void meter_salvage(struct meter *meter, struct cpu cpu, struct readings *readings);

struct delivery meter_delivery(const struct meter *meter, struct readings *readings);

/* End the epoch, and append all of it. @subjects has one for each owner. */
must_check struct error *meter_read(struct meter *meter, const size_t *subjects,
				    struct readings *readings);
