/* SPDX-License-Identifier: BSD-2-Clause */
/* sum_maps.h: the user-space side of bpf/sum_maps.bpf.h. It sizes, swaps and empties the maps. */
#pragma once

#include "bpf/sum_maps.h"
#include "count/bpf/loader.h"
#include "plan/plan.h"
#include "plan/readings.h"

/* The value of nr_subjects for subjects that come and go, as cgroups do. */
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
	struct cpuset *offline; /* those of them that were offline at the last swap */
	struct cpu_state *states;
	size_t sum_size;
	uint64_t epoch;
	struct loss_counts reported;
	uint64_t reported_misses;
};

/* Call it before the load. */
void sum_maps_init(struct sum_maps *maps, struct skeleton_parts parts, const struct plan *plan,
		   size_t nr_values, size_t nr_subjects);
must_check struct error *sum_maps_load(struct sum_maps *maps);
/* Call it before the skeleton is destroyed. */
void sum_maps_close(struct sum_maps *maps);

/* Start to count on a CPU. If it is watched already, add its running slice to the sums. */
must_check struct error *sum_maps_watch(struct sum_maps *maps, struct cpu cpu);

/* End the epoch on every CPU. Call sum_maps_collect() next. */
must_check struct error *sum_maps_swap(struct sum_maps *maps);

typedef void sum_visitor(void *context, uint64_t subject_id, struct cpu cpu,
			 const struct slice_sum *sum);

/* Visit and delete the sums of the epoch that ended. */
must_check struct error *sum_maps_collect(struct sum_maps *maps, sum_visitor *visit, void *context);

/* How a back end's sums become readings, and where those go. */
struct reading_sink {
	const struct indexes *counters;
	/* Append what a sum holds for one counter. */
	void (*read)(const void *context, size_t counter, struct cpu cpu, size_t subject,
		     const struct slice_sum *sum, struct readings *readings);
	const void *context;
	struct readings *readings;
};

void sink_add_sum(const struct slice_sum *sum, struct cpu cpu, size_t subject,
		  const struct reading_sink *sink);
/* sink_add_sum() adds this notice where it is due. A caller may make it touch more counters. */
struct notice *sink_note_unseen_switch(size_t subject, const struct reading_sink *sink);

/* Collect the sums into @sink. The one with the id N belongs to @subjects[N - 1]. */
must_check struct error *sum_maps_read(struct sum_maps *maps, const size_t *subjects,
				       const struct reading_sink *sink);

/* Whether the sums should be collected before the next report. */
bool sum_maps_are_filling(const struct sum_maps *maps);

/* Add a notice for each kind of loss since the last call. */
must_check struct error *sum_maps_report_losses(struct sum_maps *maps,
						const struct reading_sink *sink);

void slice_sum_add(const struct sum_maps *maps, struct slice_sum *sum,
		   const struct slice_sum *more);
