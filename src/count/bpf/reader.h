/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * reader.h: gets shared groups for a back end's counters, gives them to a program that is built on
 * bpf/slices.bpf.h, and turns the program's sums into readings. Which subject a slice belongs to is
 * left to the back end and its program.
 */
#pragma once

#include "bpf/slices.h"
#include "count/bpf/shared_group.h"
#include "count/bpf/sum_maps.h"

/* All zero is closed. */
struct bpf_reader {
	const struct plan *plan;
	struct sum_maps maps;
	struct indexes counters; /* the back end's, in plan->counters */
	/* For each counter, its need and the index of its value. Equal groups share both. */
	size_t *need_of, *index_of;
	VEC(struct group_need) needs;
	struct indexes first_indexes; /* for each need, the index of its first value */
	size_t nr_values;
	struct shared_groups groups; /* The program numbers them from 1. */
	struct event_state *event_states;
};

/* Get the groups and load the program. The back end then attaches it, and calls reader_start(). */
must_check struct error *reader_open(struct bpf_reader *reader, const struct plan *plan,
				     const struct target *target, struct skeleton_parts parts,
				     size_t nr_subjects);
must_check struct error *reader_start(struct bpf_reader *reader);
/* Call it before the skeleton is destroyed. */
void reader_close(struct bpf_reader *reader);

/* As in struct backend_ops. */
must_check struct error *reader_hotplug(struct bpf_reader *reader, struct cpu cpu, bool online);

/* Whether it reads any group through another user's events. */
bool reader_has_joined(const struct bpf_reader *reader);

/*
 * Append what the groups that we made counted on an offline CPU after its last flush. The program
 * must not be attached to any hook, since this writes to its state.
 */
void reader_read_offline(struct bpf_reader *reader, struct cpu cpu, struct readings *readings);

struct reading_sink reader_sink(const struct bpf_reader *reader, struct readings *readings);

/* End the epoch, and append its readings. @subjects is as for sum_maps_read(). */
must_check struct error *reader_read(struct bpf_reader *reader, const size_t *subjects,
				     struct readings *readings);
