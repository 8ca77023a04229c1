// SPDX-License-Identifier: BSD-2-Clause
/*
 * Beside its array of events, a shared group has an info map. That map's name is a hash of the
 * group's key, and its one value holds the key's text and the array's id. Other instances find it
 * by walking the ids of all maps.
 *
 * An info map starts blank, and the kernel numbers maps in the order of their creation. Whoever
 * needs a group first makes a blank info map, and then looks at the others of that name. It joins
 * those that are filled in, waits for blank ones that are older than its own, and opens events only
 * for the CPUs that are still missing. So of many that start at once, only the first takes
 * counters.
 */
#include "count/bpf/shared_group.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "count/bpf/loader.h"
#include "count/bpf/event_array.h"
#include "count/backend.h"
#include "util/clock.h"
#include "util/lookup.h"

/* After this long, an older blank info map is taken to belong to a stopped process. */
#define PATIENCE_NS (5 * NS_PER_S)
#define LONGEST_NAP_US 50000

struct group_info {
	uint32_t array_id; /* 0 while the map is blank */
	char text[];
};

/* A need that is not met yet, and the blank info map that announces it. */
struct pending_group {
	struct group_need *need;
	char name[BPF_OBJ_NAME_LEN];
	int fd;
	uint32_t id;
	bool has_older; /* Another instance has an older blank map of this name. */
};

struct group_search {
	const struct plan *plan;
	struct group_need *needs;
	struct shared_groups *groups;
	VEC(struct pending_group) pending;
	struct lookup by_name;
	bool private; /* We lack the privilege to walk the maps, so nothing is shared. */
};

static size_t info_size(const struct group_key *key)
{
	return sizeof(struct group_info) + strlen(key->text) + 1;
}

/* FNV-1a, folded into the nine digits that a map's name has room for. */
static void info_name(const struct group_key *key, char name[BPF_OBJ_NAME_LEN])
{
	uint64_t hash = 0xcbf29ce484222325;

	for (const char *c = key->text; *c; c++)
		hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
	snprintf(name, BPF_OBJ_NAME_LEN, "hstat_%09" PRIx64, (hash ^ hash >> 36) & 0xfffffffff);
}

static struct error *map_info(int fd, struct bpf_map_info *ret)
{
	uint32_t size = sizeof(*ret);

	memset(ret, 0, size);
	return bpf_obj_get_info_by_fd(fd, ret, &size) ? loader_error(errno, "look at a BPF map") :
							NULL;
}

/* Gives -1 for a map that has gone, or that a security module hides. */
static struct error *map_open(uint32_t id, int *ret)
{
	int fd = bpf_map_get_fd_by_id(id);

	if (fd < 0 && errno != ENOENT && errno != EACCES && errno != EPERM)
		return loader_error(errno, "open a BPF map");
	*ret = fd < 0 ? -1 : fd;
	return NULL;
}

static bool is_served(const struct pending_group *pending)
{
	return !cpuset_count(pending->need->missing);
}

static struct error *add_pending(struct group_search *search, struct group_need *need)
{
	struct pending_group *pending = vec_add(&search->pending);
	struct bpf_map_info map;

	*pending = (struct pending_group){ .need = need, .fd = -1 };
	if (search->private)
		return NULL;
	info_name(&need->key, pending->name);
	lookup_add(&search->by_name, pending->name, sizeof(pending->name), search->pending.n - 1);
	pending->fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, pending->name, sizeof(uint32_t),
				     info_size(&need->key), 1, NULL);
	if (pending->fd < 0)
		return loader_error(errno, "make a BPF map");
	TRY(map_info(pending->fd, &map));
	pending->id = map.id;
	return NULL;
}

static struct shared_group *add_shared_group(struct group_search *search,
					     const struct pending_group *pending)
{
	struct shared_group *shared = vec_add(search->groups);

	*shared = (struct shared_group){
		.need = pending->need - search->needs,
		.array_fd = -1,
		.info_fd = -1,
		.nr_slots = pending->need->key.positions.n * nr_cpu_ids(search->plan),
	};
	return shared;
}

/* Use another instance's group on each CPU that we miss and on which its events are alive. */
static struct error *join(struct group_search *search, struct pending_group *pending, int *info_fd,
			  uint32_t info_id, uint32_t array_id)
{
	scoped(cpuset) struct cpuset *missed = NULL, *live = NULL;
	scoped_fd int array = -1;

	TRY(map_open(array_id, &array));
	if (array < 0)
		return NULL;
	TRY(event_array_live_cpus(array, pending->need->missing, &live));
	if (!cpuset_count(live))
		return NULL;
	missed = pending->need->missing;
	pending->need->missing = cpuset_minus(missed, live);

	struct shared_group *shared = add_shared_group(search, pending);

	shared->cpus = take_ptr(&live);
	shared->array_fd = take_fd(&array);
	shared->info_fd = take_fd(info_fd);
	shared->info_id = info_id;
	return NULL;
}

static struct error *consider_map(struct group_search *search, uint32_t id)
{
	struct bpf_map_info map;
	scoped_fd int fd = -1;

	TRY(map_open(id, &fd));
	if (fd < 0)
		return NULL;
	TRY(map_info(fd, &map));

	size_t found = lookup_get(&search->by_name, map.name, sizeof(map.name));

	if (found >= search->pending.n)
		return NULL;

	struct pending_group *pending = &search->pending.at[found];
	const struct group_key *key = &pending->need->key;

	if (id == pending->id || is_served(pending) || map.type != BPF_MAP_TYPE_ARRAY ||
	    map.value_size != info_size(key))
		return NULL;

	scoped_mem struct group_info *info = mem_check(calloc(1, map.value_size));

	if (bpf_map_lookup_elem(fd, &(uint32_t){ 0 }, info))
		return loader_error(errno, "read a BPF map");
	if (!info->array_id)
		pending->has_older |= id < pending->id;
	else if (!memcmp(info->text, key->text, strlen(key->text) + 1))
		return join(search, pending, &fd, id, info->array_id);
	return NULL;
}

static struct error *walk_maps(struct group_search *search)
{
	uint32_t id = 0;

	vec_for_each(pending, &search->pending)
		pending->has_older = false;
	while (!bpf_map_get_next_id(id, &id))
		TRY(consider_map(search, id));
	return errno == ENOENT ? NULL : loader_error(errno, "list the BPF maps");
}

static struct error *fill_cpu(const struct plan *plan, const struct group_key *key, struct cpu cpu,
			      struct shared_group *shared)
{
	static const struct perf_event_attr base = {
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	scoped_mem int *fds = mem_new(key->positions.n, int);
	struct error *err = group_open(plan, key->group, &base, -1, cpu, 0, fds);

	if (err && err->errnum == ENODEV) {
		error_free(err);
		return NULL;
	}
	/* A fallback shows only the cause, so that must name the limit. */
	if (err && err->errnum == EMFILE) {
		error_free(err);
		return loader_error(EMFILE, "open the counters to share");
	}
	TRY(err);
	for (size_t i = 0; i < key->positions.n; i++) {
		uint32_t slot = key->positions.at[i] * nr_cpu_ids(plan) + cpu.nr;

		if (!err && bpf_map_update_elem(shared->array_fd, &slot, &fds[i], BPF_ANY))
			err = loader_error(errno, "put a counter into a BPF array");
		shared->event_fds[slot] = fds[i];
	}
	cpuset_add(shared->cpus, cpu);
	return err;
}

/* This takes two writes, so that whoever sees the array's id also sees all of the text. */
static struct error *publish(const struct group_key *key, const struct shared_group *shared)
{
	scoped_mem struct group_info *info = mem_check(calloc(1, info_size(key)));
	struct bpf_map_info array;
	const uint32_t zero = 0;

	TRY(map_info(shared->array_fd, &array));
	memcpy(info->text, key->text, strlen(key->text) + 1);
	if (bpf_map_update_elem(shared->info_fd, &zero, info, BPF_ANY))
		return loader_error(errno, "write a BPF map");
	info->array_id = array.id;
	if (bpf_map_update_elem(shared->info_fd, &zero, info, BPF_ANY) ||
	    bpf_map_freeze(shared->info_fd))
		return loader_error(errno, "write a BPF map");
	return NULL;
}

static struct error *make(struct group_search *search, struct pending_group *pending)
{
	struct group_need *need = pending->need;
	struct shared_group *shared = add_shared_group(search, pending);

	shared->cpus = cpuset_new();
	shared->info_fd = take_fd(&pending->fd);
	shared->info_id = pending->id;
	shared->event_fds = mem_new(shared->nr_slots, int);
	memset(shared->event_fds, -1, shared->nr_slots * sizeof(int));
	TRY(event_array_new(shared->nr_slots, &shared->array_fd));
	cpuset_for_each(cpu, need->missing)
		TRY(fill_cpu(search->plan, &need->key, cpu, shared));
	cpuset_free(need->missing);
	need->missing = cpuset_new();
	return search->private ? NULL : publish(&need->key, shared);
}

/*
 * Make every group that need not wait, before waiting for any other. Otherwise two instances that
 * each had the older map for one group could wait for each other.
 */
static struct error *search_once(struct group_search *search, bool may_wait, bool *must_wait)
{
	*must_wait = false;
	if (!search->private)
		TRY(walk_maps(search));
	vec_for_each(pending, &search->pending) {
		if (is_served(pending))
			drop_fd(&pending->fd);
		else if (pending->has_older && may_wait)
			*must_wait = true;
		else
			TRY(make(search, pending));
	}
	return NULL;
}

static void drop_group_search(struct group_search *search)
{
	vec_for_each(pending, &search->pending)
		drop_fd(&pending->fd);
	vec_deinit(&search->pending);
	lookup_deinit(&search->by_name);
}

struct error *shared_groups_open(const struct plan *plan, struct group_need *needs, size_t nr_needs,
				 struct shared_groups *groups)
{
	scoped(group_search) struct group_search search = { .plan = plan,
							    .needs = needs,
							    .groups = groups };
	uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
	bool must_wait;

	search.private = bpf_map_get_next_id(0, &(uint32_t){ 0 }) && errno == EPERM;
	for (size_t i = 0; i < nr_needs; i++)
		if (cpuset_count(needs[i].missing))
			TRY(add_pending(&search, &needs[i]));
	for (useconds_t nap_us = 500;; nap_us *= nap_us < LONGEST_NAP_US ? 2 : 1) {
		TRY(search_once(&search, clock_ns(CLOCK_MONOTONIC) < deadline, &must_wait));
		if (!must_wait)
			return NULL;
		usleep(nap_us);
	}
}

bool shared_group_read_own(const struct shared_group *shared, uint32_t slot,
			   struct bpf_perf_event_value *ret)
{
	return shared->event_fds &&
	       read(shared->event_fds[slot], ret, sizeof(*ret)) == sizeof(*ret);
}

/*
 * Close the info map, and say whether we were the group's last user. Every user holds that map
 * open, so if it is gone after our close, no other user is left and none can join.
 */
static bool leave_as_last(struct shared_group *shared)
{
	if (shared->info_fd < 0)
		return true;
	drop_fd(&shared->info_fd);

	scoped_fd int again = bpf_map_get_fd_by_id(shared->info_id);

	return again < 0 && errno == ENOENT;
}

/*
 * The kernel would free the events by itself, but only after several RCU grace periods, in which
 * they would take counters from the next run.
 */
static void give_counters_back(const struct shared_group *shared)
{
	for (uint32_t slot = 0; slot < shared->nr_slots; slot++) {
		if (shared->event_fds && shared->event_fds[slot] < 0)
			continue;
		if (shared->event_fds)
			ioctl(shared->event_fds[slot], PERF_EVENT_IOC_DISABLE, 0);
		bpf_map_delete_elem(shared->array_fd, &slot);
	}
}

void shared_group_close(struct shared_group *shared)
{
	if (leave_as_last(shared) && shared->array_fd >= 0)
		give_counters_back(shared);
	for (uint32_t slot = 0; shared->event_fds && slot < shared->nr_slots; slot++)
		drop_fd(&shared->event_fds[slot]);
	free(take_ptr(&shared->event_fds));
	drop_fd(&shared->array_fd);
	cpuset_free(take_ptr(&shared->cpus));
}
