// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/reader.h"

#include <errno.h>
#include <sys/param.h>

#include "count/backend.h"

/* Gives the index of the need for @key, which is added if it is new. */
static size_t need_for(struct bpf_reader *reader, struct lookup *known, const struct group_key *key)
{
	size_t need = lookup_add(known, key->text, strlen(key->text), reader->needs.n);

	if (need == reader->needs.n) {
		struct group_need *added = vec_add(&reader->needs);

		group_key_init(&added->key, reader->plan, key->group);
		added->missing = cpuset_new();
		vec_push(&reader->first_indexes, reader->nr_values);
		reader->nr_values += key->positions.n;
	}
	return need;
}

static void add_group(struct bpf_reader *reader, struct lookup *known, const struct group *group)
{
	struct group_key key;

	group_key_init(&key, reader->plan, group);

	size_t need = need_for(reader, known, &key);

	cpuset_add_all(reader->needs.at[need].missing, group_leader(reader->plan, group)->cpus);
	for (size_t i = 0; i < group->members.n; i++) {
		size_t counter = group->members.at[i];

		reader->need_of[counter] = need;
		reader->index_of[counter] = reader->first_indexes.at[need] + key.positions.at[i];
	}
	group_key_deinit(&key);
}

static void assign_indexes(struct bpf_reader *reader, const struct target *target)
{
	const struct plan *plan = reader->plan;
	scoped(lookup) struct lookup known = {};

	reader->need_of = mem_new(plan->counters.n, size_t);
	reader->index_of = mem_new(plan->counters.n, size_t);
	vec_for_each(group, &plan->groups) {
		const struct counter *leader = group_leader(plan, group);

		if (!counter_uses(leader, METHOD_BPF, target))
			continue;
		vec_for_each(member, &group->members)
			vec_push(&reader->counters, *member);
		if (leader->role != ROLE_RESIDENCY)
			add_group(reader, &known, group);
	}
}

static size_t nr_direct_groups(const struct bpf_reader *reader)
{
	return reader->maps.parts.settings->nr_direct_groups;
}

static struct error *link_direct_groups(struct bpf_reader *reader)
{
	reader->maps.parts.settings->nr_direct_groups = MIN(reader->groups.n, DIRECT_GROUPS);
	for (size_t i = 0; i < DIRECT_GROUPS; i++) {
		scoped_mem char *name = str_fmt("group_%zu", i + 1);
		struct bpf_map *map = loader_map(reader->maps.object, name);

		if (i >= reader->groups.n)
			bpf_map__set_autocreate(map, false);
		else if (bpf_map__reuse_fd(map, reader->groups.at[i].array_fd))
			return loader_error(errno, "give a BPF program its counters");
	}
	return NULL;
}

/* Put groups into the map of maps. Newer kernels wait for only one grace period for a batch. */
static struct error *link_more_groups(struct bpf_reader *reader, const struct indexes *groups)
{
	int map = bpf_map__fd(loader_map(reader->maps.object, "more_groups"));
	scoped_mem uint32_t *numbers = mem_new(groups->n, uint32_t);
	scoped_mem int *arrays = mem_new(groups->n, int);
	uint32_t n = groups->n;

	for (size_t i = 0; i < groups->n; i++) {
		numbers[i] = groups->at[i] + 1;
		arrays[i] = reader->groups.at[groups->at[i]].array_fd;
	}
	if (!n || !bpf_map_update_batch(map, numbers, arrays, &n, NULL))
		return NULL;
	for (size_t i = 0; i < groups->n; i++)
		if (bpf_map_update_elem(map, &numbers[i], &arrays[i], BPF_ANY))
			return loader_error(errno, "give a BPF program its counters");
	return NULL;
}

/* Tell the program to read the group at @index, on each of that group's CPUs. */
static void point_events_at(struct bpf_reader *reader, size_t index)
{
	const struct shared_group *shared = &reader->groups.at[index];
	const struct group_key *key = &reader->needs.at[shared->need].key;

	cpuset_for_each(cpu, shared->cpus) {
		struct event_state *event_states = reader->event_states +
						   cpu.nr * reader->nr_values +
						   reader->first_indexes.at[shared->need];

		for (size_t position = 0; position < key->positions.n; position++) {
			event_states[position].pinned =
				group_leader(reader->plan, key->group)->attr.pinned;
			event_states[position].slot = position * nr_cpu_ids(reader->plan) + cpu.nr;
			__atomic_store_n(&event_states[position].group, index + 1,
					 __ATOMIC_RELEASE);
		}
	}
}

static struct error *load(struct bpf_reader *reader, struct skeleton_parts parts,
			  size_t nr_subjects)
{
	size_t stride = nr_cpu_ids(reader->plan);

	sum_maps_init(&reader->maps, parts, reader->plan, reader->nr_values, nr_subjects);

	struct bpf_map *event_states = loader_map(reader->maps.object, "event_states");

	bpf_map__set_max_entries(event_states, stride * reader->nr_values ?: 1);
	/* At worst, hotplug leaves each need with a group for each CPU, and one about to close. */
	bpf_map__set_max_entries(loader_map(reader->maps.object, "more_groups"),
				 1 + DIRECT_GROUPS + reader->needs.n * (stride + 1));
	TRY(link_direct_groups(reader));
	TRY(sum_maps_load(&reader->maps));
	return loader_mmap(event_states, (void **)&reader->event_states);
}

struct error *reader_open(struct bpf_reader *reader, const struct plan *plan,
			  const struct target *target, struct skeleton_parts parts,
			  size_t nr_subjects)
{
	scoped(indexes) struct indexes more = {};

	reader->plan = plan;
	assign_indexes(reader, target);
	TRY(shared_groups_open(plan, reader->needs.at, reader->needs.n, &reader->groups));

	struct error *err = load(reader, parts, nr_subjects);

	if (err) {
		/* If no program at all may read a counter, that is the clearer reason. */
		struct error *plainer = bpf_counters_check();

		error_free(plainer ? err : NULL);
		return plainer ?: err;
	}
	for (size_t i = 0; i < reader->groups.n; i++) {
		if (i >= nr_direct_groups(reader))
			vec_push(&more, i);
		point_events_at(reader, i);
	}
	return link_more_groups(reader, &more);
}

struct error *reader_start(struct bpf_reader *reader)
{
	scoped(cpuset) struct cpuset *cpus = cpuset_new();

	vec_for_each(counter, &reader->counters)
		cpuset_add_all(cpus, reader->plan->counters.at[*counter].cpus);
	cpuset_for_each(cpu, cpus)
		TRY(sum_maps_watch(&reader->maps, cpu));
	return NULL;
}

void reader_close(struct bpf_reader *reader)
{
	if (reader->event_states)
		loader_munmap(loader_map(reader->maps.object, "event_states"),
			      reader->event_states);
	sum_maps_close(&reader->maps);
	vec_for_each(shared, &reader->groups)
		shared_group_close(shared);
	vec_deinit(&reader->groups);
	vec_for_each(need, &reader->needs) {
		group_key_deinit(&need->key);
		cpuset_free(need->missing);
	}
	vec_deinit(&reader->needs);
	vec_deinit(&reader->first_indexes);
	vec_deinit(&reader->counters);
	free(reader->need_of);
	free(reader->index_of);
	*reader = (struct bpf_reader){};
}

/* Add a CPU to the need of each counter that belongs on it. Returns false if none does. */
static bool need_cpu(struct bpf_reader *reader, struct cpu cpu)
{
	bool any = false;

	vec_for_each(index, &reader->counters) {
		const struct counter *counter = &reader->plan->counters.at[*index];

		if (!cpuset_has(counter->cpus, cpu))
			continue;
		any = true;
		if (counter->role != ROLE_RESIDENCY)
			cpuset_add(reader->needs.at[reader->need_of[*index]].missing, cpu);
	}
	return any;
}

/* Move new groups into the list, where they first take the places of closed ones. */
static void insert_groups(struct bpf_reader *reader, struct shared_groups *fresh,
			  struct indexes *places)
{
	size_t place = nr_direct_groups(reader);

	vec_for_each(shared, fresh) {
		while (place < reader->groups.n && reader->groups.at[place].cpus)
			place++;
		if (place == reader->groups.n)
			vec_add(&reader->groups);
		reader->groups.at[place] = *shared;
		vec_push(places, place);
	}
	vec_deinit(fresh);
}

/* Take @cpu from the groups that are no longer read there, and close any that have no CPU left. */
static void close_unused_groups(struct bpf_reader *reader, struct cpu cpu)
{
	scoped(cpuset) struct cpuset *only = cpuset_new();

	cpuset_add(only, cpu);
	for (size_t i = 0; i < reader->groups.n; i++) {
		struct shared_group *shared = &reader->groups.at[i];
		size_t event = cpu.nr * reader->nr_values + reader->first_indexes.at[shared->need];

		if (!shared->cpus || reader->event_states[event].group == i + 1)
			continue;

		scoped(cpuset) struct cpuset *before = shared->cpus;

		shared->cpus = cpuset_minus(before, only);
		if (!cpuset_count(shared->cpus))
			shared_group_close(shared);
	}
}

/*
 * The back end saves the last counts of a CPU that leaves. A CPU that returns gets new groups,
 * because new events in the old slots would start from 0 without the other readers knowing.
 */
struct error *reader_hotplug(struct bpf_reader *reader, struct cpu cpu, bool online)
{
	scoped(indexes) struct indexes places = {};
	struct shared_groups fresh = {};

	if (!online || !need_cpu(reader, cpu))
		return NULL;

	struct error *err =
		shared_groups_open(reader->plan, reader->needs.at, reader->needs.n, &fresh);

	insert_groups(reader, &fresh, &places);
	TRY(err);
	TRY(link_more_groups(reader, &places));
	/* Take the last values of the old groups, and then the starting values of the new ones. */
	TRY(sum_maps_watch(&reader->maps, cpu));
	vec_for_each(place, &places)
		point_events_at(reader, *place);
	TRY(sum_maps_watch(&reader->maps, cpu));
	close_unused_groups(reader, cpu);
	return NULL;
}

static void sum_to_reading(const void *context, size_t counter, struct cpu cpu, size_t subject,
			   const struct slice_sum *sum, struct readings *readings)
{
	const struct bpf_reader *reader = context;
	const struct counter *planned = &reader->plan->counters.at[counter];
	struct value_sum value = { .raw = sum->arrivals,
				   .enabled_ns = sum->ns,
				   .running_ns = sum->ns };

	if (planned->role != ROLE_RESIDENCY)
		value = sum->values[reader->index_of[counter]];
	if (!cpuset_has(planned->cpus, cpu) || !(value.raw | value.enabled_ns | sum->runs))
		return;
	vec_push(&readings->values, (struct reading){
					    .counter = counter,
					    .cpu = cpu,
					    .subject = subject,
					    .raw = value.raw,
					    .enabled_ns = value.enabled_ns,
					    .running_ns = value.running_ns,
					    .runs = sum->runs,
					    .counted_runs = value.counted_runs,
				    });
}

struct reading_sink reader_sink(const struct bpf_reader *reader, struct readings *readings)
{
	return (struct reading_sink){ &reader->counters, sum_to_reading, reader, readings };
}

bool reader_has_joined(const struct bpf_reader *reader)
{
	vec_for_each(shared, &reader->groups)
		if (shared->cpus && !shared->event_fds)
			return true;
	return false;
}

static void note_lost(const struct bpf_reader *reader, size_t index, struct cpu cpu,
		      struct notices *notices)
{
	struct notice *notice =
		notices_add(notices, NOTICE_COUNTER_LOST,
			    "the kernel dropped some last counts when CPU %d went offline", cpu.nr);

	notice->cpu = cpu;
	vec_for_each(counter, &reader->counters)
		if (reader->index_of[*counter] == index)
			notice_touch(notice, *counter);
}

void reader_read_offline(struct bpf_reader *reader, struct cpu cpu, struct readings *readings)
{
	scoped_mem struct slice_sum *sum = mem_check(calloc(1, reader->maps.sum_size));
	const struct reading_sink sink = reader_sink(reader, readings);

	for (size_t index = 0; index < reader->nr_values; index++) {
		struct event_state *event =
			&reader->event_states[cpu.nr * reader->nr_values + index];
		struct bpf_perf_event_value now;
		uint32_t shared = event->group;
		bool was_read = event->last_group == shared;

		/* The event is dead, and would look like a pinned one without a counter. */
		event->group = event->last_group = 0;
		if (!shared || !was_read)
			continue;
		if (!shared_group_read_own(&reader->groups.at[shared - 1], event->slot, &now)) {
			note_lost(reader, index, cpu, &readings->notices);
			continue;
		}
		sum->values[index] = (struct value_sum){
			.raw = now.counter - event->last.raw,
			.enabled_ns = now.enabled - event->last.enabled_ns,
			.running_ns = now.running - event->last.running_ns,
		};
	}
	sink_add_sum(sum, cpu, NO_INDEX, &sink);
}

struct error *reader_read(struct bpf_reader *reader, const size_t *subjects,
			  struct readings *readings)
{
	const struct reading_sink sink = reader_sink(reader, readings);

	TRY(sum_maps_swap(&reader->maps));
	TRY(sum_maps_read(&reader->maps, subjects, &sink));
	return sum_maps_report_losses(&reader->maps, &sink);
}
