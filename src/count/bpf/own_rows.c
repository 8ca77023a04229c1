// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/own_rows.h"

#include "bpf/own_rows.h"

/* One sight of a task: in a sum, or among the live ones. */
struct sighting {
	uint64_t subject_id;
	struct task_name name;
	struct cpu cpu;
	size_t offset; /* of its sum in own_rows.sums, or NO_INDEX */
};

struct own_rows {
	const struct plan *plan;
	struct sum_maps *maps;
	struct bpf_link *list_targets;
	VEC(struct sighting) sightings;
	struct bytes sums;
};

DEFINE_SCOPED(own_rows, struct own_rows *, own_rows_close)

static int ignore_record(void *context, void *data, size_t size)
{
	return 0;
}

struct error *own_rows_open(const struct plan *plan, struct sum_maps *maps,
			    struct ring_buffer **rings, struct own_rows **ret)
{
	scoped(own_rows) struct own_rows *rows = mem_new(1, struct own_rows);

	*rows = (struct own_rows){ plan, maps };
	TRY(loader_listen(rings, loader_map(maps->object, "wakeups"), ignore_record, NULL));
	TRY(loader_attach(bpf_object__find_program_by_name(maps->object, "list_targets"),
			  &rows->list_targets));
	/* The first walk shows the program which PID namespace is ours. */
	TRY(loader_iterate(rows->list_targets));
	*ret = take_ptr(&rows);
	return NULL;
}

void own_rows_close(struct own_rows *rows)
{
	if (!rows)
		return;
	bpf_link__destroy(rows->list_targets);
	vec_deinit(&rows->sightings);
	vec_deinit(&rows->sums);
	free(rows);
}

static void take_sum(void *context, uint64_t subject_id, struct cpu cpu,
		     const struct slice_sum *sum)
{
	struct own_rows *rows = context;
	size_t size = rows->maps->sum_size - sizeof(struct task_name);
	struct sighting sighting = { subject_id, .cpu = cpu, .offset = rows->sums.n };

	memcpy(&sighting.name, (const char *)sum + size, sizeof(sighting.name));
	vec_push(&rows->sightings, sighting);
	vec_resize(&rows->sums, sighting.offset + size);
	memcpy(rows->sums.at + sighting.offset, sum, size);
}

struct error *own_rows_collect(struct own_rows *rows)
{
	return sum_maps_collect(rows->maps, take_sum, rows);
}

static struct error *sight_live_tasks(struct own_rows *rows)
{
	scoped(bytes) struct bytes output = {};

	TRY(loader_read_iterator(rows->list_targets, &output));

	const struct live_task *live = (const struct live_task *)output.at;

	for (size_t i = 0; i < output.n / sizeof(*live); i++)
		vec_push(&rows->sightings,
			 (struct sighting){ live[i].subject_id, live[i].name, .offset = NO_INDEX });
	return NULL;
}

static int by_task_then_newest(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	return ORDER(a->subject_id, b->subject_id) ?: ORDER(b->name.seen_ns, a->name.seen_ns);
}

static size_t name_subject(const struct own_rows *rows, const struct sighting *newest,
			   struct readings *readings)
{
	char comm[sizeof(newest->name.comm) + 1] = "";

	memcpy(comm, newest->name.comm, sizeof(newest->name.comm));
	return readings_add_subject(readings,
				    &(struct subject){
					    .target = task_row_target(rows->plan->selection),
					    .name = comm,
					    .id = newest->name.number,
					    .birth = newest->subject_id,
				    });
}

/* @first to @end are the sightings of one task. Of all the machine's, most have not run. */
static void read_task(const struct own_rows *rows, const struct sighting *first,
		      const struct sighting *end, const struct reading_sink *sink)
{
	if (end == first + 1 && first->offset == NO_INDEX &&
	    rows->plan->target == &target_every_task)
		return;

	size_t subject = name_subject(rows, first, sink->readings);

	for (const struct sighting *each = first; each < end; each++) {
		if (each->offset == NO_INDEX)
			continue;

		const struct slice_sum *sum = (const void *)(rows->sums.at + each->offset);

		sink_add_sum(sum, each->cpu, subject, sink);
		/* Off-CPU time cannot tell by itself if a short task came and went unseen. */
		if (sum->unseen)
			plan_touch_users(rows->plan, METHOD_OFF_CPU, NULL,
					 sink_note_unseen_switch(subject, sink));
	}
}

struct error *own_rows_read(struct own_rows *rows, const struct reading_sink *sink)
{
	TRY(sight_live_tasks(rows));
	vec_sort(&rows->sightings, by_task_then_newest);
	for (size_t first = 0, end = 0; first < rows->sightings.n; first = end) {
		const struct sighting *all = rows->sightings.at;

		while (end < rows->sightings.n && all[end].subject_id == all[first].subject_id)
			end++;
		read_task(rows, &all[first], &all[end], sink);
	}
	vec_deinit(&rows->sightings);
	vec_deinit(&rows->sums);
	return NULL;
}
