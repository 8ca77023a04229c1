/* SPDX-License-Identifier: BSD-2-Clause */
/* sum_maps.h: the reader's side of bpf/sum_maps.bpf.h: sizes the accounts, and collects them. */
#pragma once

#include "bpf/sum_maps.h"
#include "count/bpf/loader.h"
#include "plan/plan.h"
#include "plan/readings.h"

/* For nr_subjects: they come and go, as cgroups do. */
#define ANY_NUMBER_OF_SUBJECTS 0

/* The parts of a skeleton that all our programs have. */
struct skeleton_parts {
	struct bpf_object_skeleton *skeleton;
	struct program_settings *settings;
	const struct loss_counts *losses;
	__u64 *nr_sums;
};

#define skeleton_parts_of(skel)                                                         \
	((struct skeleton_parts){ (skel)->skeleton,                                     \
				  (struct program_settings *)&(skel)->rodata->settings, \
				  &(skel)->bss->losses, (skel)->bss->nr_sums })

/* All zero is closed. */
struct sum_maps {
	struct bpf_object *object;
	struct skeleton_parts parts;
	struct cpuset *cpus;	/* those that are watched */
	struct cpuset *offline; /* those of them that the last turn did not reach */
	struct cpu_state *states;
	size_t sum_size;
	uint64_t epoch;
	struct loss_counts reported;
	uint64_t reported_misses;
};

/* Before the load. */
void sum_maps_init(struct sum_maps *maps, struct skeleton_parts parts, const struct plan *plan,
		   size_t nr_values, size_t nr_subjects);
must_check struct error *sum_maps_load(struct sum_maps *maps);
/* Before the skeleton is destroyed. */
void sum_maps_close(struct sum_maps *maps);

/* Start to book on a CPU, or if it is watched already, book its running slice. */
must_check struct error *sum_maps_watch(struct sum_maps *maps, struct cpu cpu);

/* End the epoch on every CPU. Call sum_maps_collect() next. */
must_check struct error *sum_maps_swap(struct sum_maps *maps);

typedef void sum_visitor(void *context, uint64_t subject_id, struct cpu cpu,
			 const struct slice_sum *sum);

/* Visit and delete the accounts of the epoch that ended. */
must_check struct error *sum_maps_collect(struct sum_maps *maps, sum_visitor *visit, void *context);

/* How a source's accounts become readings. */
struct reading_sink {
	const struct indexes *counters;
	/* Append what an account holds for one counter. */
	void (*read)(const void *context, size_t counter, struct cpu cpu, size_t subject,
		     const struct slice_sum *sum, struct readings *readings);
	const void *context;
	struct readings *readings;
};

void sink_add_sum(const struct slice_sum *sum, struct cpu cpu, size_t subject,
		  const struct reading_sink *sink);

/* sum_maps_collect(), for owners that are numbered from 1, and each have one of @subjects. */
must_check struct error *sum_maps_read(struct sum_maps *maps, const size_t *subjects,
				       const struct reading_sink *sink);

/* Whether the accounts should be collected before the next report. */
bool sum_maps_are_filling(const struct sum_maps *maps);

/* Say what was lost since the last call. */
must_check struct error *sum_maps_report_losses(struct sum_maps *maps,
						const struct reading_sink *sink);

/* Add one account of a ledger to another. */
void slice_sum_add(const struct sum_maps *maps, struct slice_sum *sum,
		   const struct slice_sum *more);
