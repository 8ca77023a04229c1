// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/sum_maps.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

#include "bpf/own_rows.h"
#include "count/bpf/group_key.h"

/*
 * The room for subjects that come and go. Only a pointer's worth is allocated for each in advance.
 */
#define SUMS_PER_CPU 16384
#define SUMS_LIMIT (1 << 20)
/* Maps up to this size are allocated in advance, so that no update can fail. */
#define PREALLOCATED_BYTES (4 << 20)
#define BATCH_BYTES (128 << 10)
#define BATCH_AT_LEAST 64
#define FLUSH_TRIES 5000
#define FLUSH_NAP_US 1000

static struct bpf_map *map_of_epoch(const struct sum_maps *maps, uint64_t epoch)
{
	return loader_map(maps->object, epoch & 1 ? "odd_sums" : "even_sums");
}

void sum_maps_init(struct sum_maps *maps, struct skeleton_parts parts, const struct plan *plan,
		   size_t nr_values, size_t nr_subjects)
{
	size_t nr_cpus = cpuset_count(plan->machine->possible);
	size_t room = nr_subjects * nr_cpus ?: MIN(SUMS_PER_CPU * nr_cpus, SUMS_LIMIT);

	*maps = (struct sum_maps){
		.object = *parts.skeleton->obj,
		.parts = parts,
		.cpus = cpuset_new(),
		.offline = cpuset_new(),
		.sum_size = sizeof(struct slice_sum) + nr_values * sizeof(struct value_sum) +
			    (parts.settings->own_rows ? sizeof(struct task_name) : 0),
		.epoch = 1,
	};
	bool preallocate =
		nr_subjects == 1 || (nr_subjects && room * maps->sum_size <= PREALLOCATED_BYTES);

	parts.settings->nr_values = nr_values;
	parts.settings->collect_at = nr_subjects ? UINT32_MAX : room / 2;
	for (uint64_t epoch = 0; epoch < 2; epoch++) {
		struct bpf_map *sums = map_of_epoch(maps, epoch);

		bpf_map__set_max_entries(sums, room);
		bpf_map__set_value_size(sums, maps->sum_size);
		bpf_map__set_map_flags(sums, preallocate ? 0 : BPF_F_NO_PREALLOC);
	}
	bpf_map__set_value_size(loader_map(maps->object, "blank_sum"), maps->sum_size);
	bpf_map__set_max_entries(loader_map(maps->object, "cpu_states"), nr_cpu_ids(plan));
}

struct error *sum_maps_load(struct sum_maps *maps)
{
	TRY(loader_load(maps->parts.skeleton));
	return loader_mmap(loader_map(maps->object, "cpu_states"), (void **)&maps->states);
}

void sum_maps_close(struct sum_maps *maps)
{
	if (!maps->object)
		return;
	loader_munmap(loader_map(maps->object, "cpu_states"), maps->states);
	cpuset_free(maps->cpus);
	cpuset_free(maps->offline);
	*maps = (struct sum_maps){};
}

/* Add a CPU's running slice to the sums, and move that CPU to our epoch. */
static struct error *flush(struct sum_maps *maps, struct cpu cpu)
{
	int fd = bpf_program__fd(bpf_object__find_program_by_name(maps->object, "flush"));
	bool was_offline = false;

	__atomic_store_n(&maps->states[cpu.nr].next_epoch, maps->epoch, __ATOMIC_SEQ_CST);
	for (int tries = 0; tries < FLUSH_TRIES; tries++) {
		uint32_t result = FLUSH_BUSY;
		int errnum = loader_run_on(fd, cpu, &result);

		if (errnum == ENXIO && !was_offline) {
			/*
			 * Set an offline CPU's epoch from here. It may come online before this
			 * store, so flush it once more.
			 */
			__atomic_store_n(&maps->states[cpu.nr].epoch, maps->epoch,
					 __ATOMIC_SEQ_CST);
			was_offline = true;
		} else if (errnum && errnum != ENXIO) {
			return loader_error(errnum, "run a BPF program on each CPU");
		} else if (errnum || result == FLUSH_DONE) {
			if (errnum)
				cpuset_add(maps->offline, cpu);
			return NULL;
		} else {
			usleep(FLUSH_NAP_US);
		}
	}
	return error_new(EBUSY, "a real-time task may be starving that CPU",
			 "cannot read the BPF counters of CPU %d: they stay locked", cpu.nr);
}

struct error *sum_maps_watch(struct sum_maps *maps, struct cpu cpu)
{
	cpuset_add(maps->cpus, cpu);
	return flush(maps, cpu);
}

struct error *sum_maps_swap(struct sum_maps *maps)
{
	maps->epoch++;
	cpuset_free(maps->offline);
	maps->offline = cpuset_new();
	cpuset_for_each(cpu, maps->cpus)
		TRY(flush(maps, cpu));
	return NULL;
}

struct error *sum_maps_collect(struct sum_maps *maps, sum_visitor *visit, void *context)
{
	uint64_t ended = maps->epoch - 1;
	__u64 *left = &maps->parts.nr_sums[ended & 1];
	int map = bpf_map__fd(map_of_epoch(maps, ended));
	size_t room = MIN(*left, MAX(BATCH_BYTES / maps->sum_size, BATCH_AT_LEAST));
	scoped_mem struct sum_key *keys = mem_new(room, struct sum_key);
	scoped_mem char *sums = mem_new(room * maps->sum_size, char);
	uint32_t bucket = 0;

	for (bool done = !room; !done;) {
		uint32_t n = room;

		done = bpf_map_lookup_and_delete_batch(map, &bucket, &bucket, keys, sums, &n, NULL);
		if (done && errno != ENOENT)
			return loader_error(errno, "read a BPF map");
		for (uint32_t i = 0; i < n; i++)
			visit(context, keys[i].subject_id, (struct cpu){ keys[i].cpu },
			      (const struct slice_sum *)(sums + i * maps->sum_size));
	}
	*left = 0;
	return NULL;
}

struct notice *sink_note_unseen_switch(size_t subject, const struct reading_sink *sink)
{
	struct notice *notice = notices_add(
		&sink->readings->notices, NOTICE_BPF_MISSED,
		"the kernel did not show BPF every context switch, so some time slices went to the wrong row or to none");

	notice_touch_all(notice, sink->counters);
	if (subject != NO_INDEX)
		notice_name_subject(notice, &sink->readings->subjects.at[subject]);
	return notice;
}

void sink_add_sum(const struct slice_sum *sum, struct cpu cpu, size_t subject,
		  const struct reading_sink *sink)
{
	vec_for_each(counter, sink->counters)
		sink->read(sink->context, *counter, cpu, subject, sum, sink->readings);
	if (sum->unseen)
		sink_note_unseen_switch(subject, sink);
}

struct numbered_subjects {
	const size_t *subjects;
	const struct reading_sink *sink;
};

static void add_to_sink(void *context, uint64_t subject_id, struct cpu cpu,
			const struct slice_sum *sum)
{
	const struct numbered_subjects *numbered = context;

	sink_add_sum(sum, cpu, numbered->subjects[subject_id - 1], numbered->sink);
}

struct error *sum_maps_read(struct sum_maps *maps, const size_t *subjects,
			    const struct reading_sink *sink)
{
	return sum_maps_collect(maps, add_to_sink, &(struct numbered_subjects){ subjects, sink });
}

bool sum_maps_are_filling(const struct sum_maps *maps)
{
	return maps->parts.nr_sums[maps->epoch & 1] >= maps->parts.settings->collect_at;
}

/* The kernel skips a program that is already running on that CPU, and counts how often. */
static struct error *count_misses(const struct sum_maps *maps, uint64_t *ret)
{
	struct bpf_program *prog;

	*ret = 0;
	bpf_object__for_each_program(prog, maps->object) {
		struct bpf_prog_info info = {};
		uint32_t size = sizeof(info);

		if (!bpf_program__autoload(prog))
			continue;
		if (bpf_obj_get_info_by_fd(bpf_program__fd(prog), &info, &size))
			return loader_error(errno, "look at a BPF program");
		*ret += info.recursion_misses;
	}
	return NULL;
}

struct error *sum_maps_report_losses(struct sum_maps *maps, const struct reading_sink *sink)
{
	struct loss_counts now = *maps->parts.losses, *before = &maps->reported;
	scoped(notices) struct notices lost = {};
	uint64_t misses;

	TRY(count_misses(maps, &misses));
	misses += now.collisions;
	if (now.no_sum > before->no_sum)
		notices_add(&lost, NOTICE_BPF_MAP_FULL,
			    "a BPF map was full, or memory short: %llu time slices are not counted",
			    now.no_sum - before->no_sum);
	if (now.no_storage > before->no_storage)
		notices_add(&lost, NOTICE_BPF_NO_MEMORY,
			    "BPF had no memory to follow %llu tasks: they are not counted",
			    now.no_storage - before->no_storage);
	if (misses > maps->reported_misses)
		notices_add(&lost, NOTICE_BPF_MISSED,
			    "BPF missed %" PRIu64
			    " events that interrupted its own hooks: counts may be slightly off",
			    misses - maps->reported_misses);
	vec_for_each(notice, &lost)
		notice_touch_all(notice, sink->counters);
	notices_add_all(&sink->readings->notices, &lost);
	before->no_sum = now.no_sum;
	before->no_storage = now.no_storage;
	maps->reported_misses = misses;
	return NULL;
}

void slice_sum_add(const struct sum_maps *maps, struct slice_sum *sum, const struct slice_sum *more)
{
	sum->ns += more->ns;
	sum->runs += more->runs;
	sum->probes += more->probes;
	sum->arrivals += more->arrivals;
	sum->moved += more->moved;
	sum->unseen += more->unseen;
	for (size_t i = 0; i < maps->parts.settings->nr_values; i++) {
		sum->values[i].raw += more->values[i].raw;
		sum->values[i].enabled_ns += more->values[i].enabled_ns;
		sum->values[i].running_ns += more->values[i].running_ns;
		sum->values[i].counted_runs += more->values[i].counted_runs;
	}
}
