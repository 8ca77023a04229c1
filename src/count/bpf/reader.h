/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * reader.h: wires a source's counters to banks, and those to a program that is built on
 * bpf/slices.bpf.h. Turns its accounts into readings. Whom a slice belongs to is left to the
 * source.
 */
#pragma once

#include "bpf/slices.h"
#include "count/bpf/shared_group.h"
#include "count/bpf/sum_maps.h"

/* All zero is closed. */
struct bpf_reader {
	const struct plan *plan;
	struct sum_maps maps;
	struct indexes counters; /* the source's, in plan->counters */
	/* By counter. Equal groups have one order, and their counters the same columns. */
	size_t *need_of, *index_of;
	VEC(struct group_need) needs;
	struct indexes first_indexes; /* by order */
	size_t nr_values;
	struct shared_groups groups; /* by their number in the program, less one */
	struct event_state *event_states;
};

/* Get the banks, and load the program. The source then attaches it, and calls reader_start(). */
must_check struct error *reader_open(struct bpf_reader *reader, const struct plan *plan,
				     const struct target *target, struct skeleton_parts parts,
				     size_t nr_subjects);
must_check struct error *reader_start(struct bpf_reader *reader);
/* Before the skeleton is destroyed. */
void reader_close(struct bpf_reader *reader);

/* As in struct backend_ops. */
must_check struct error *reader_hotplug(struct bpf_reader *reader, struct cpu cpu, bool online);

/* Whether any of its banks is another's. */
bool reader_has_joined(const struct bpf_reader *reader);

/*
 * Append what our own banks have counted on a CPU since the last flush, though it is offline. Only
 * while the program is attached to nothing, since this does its work.
 */
void reader_read_offline(struct bpf_reader *reader, struct cpu cpu, struct readings *readings);

struct reading_sink reader_sink(const struct bpf_reader *reader, struct readings *readings);

/* End the epoch, and append all of it. @subjects has one for each owner. */
must_check struct error *reader_read(struct bpf_reader *reader, const size_t *subjects,
				     struct readings *readings);
