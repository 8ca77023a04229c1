/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * cgroup_names.bpf.h: sends user space the name and the ancestors of each cgroup that has a sum.
 * They are sent again in each epoch, so neither side has to remember a cgroup, or to learn that it
 * is gone.
 */
#pragma once

#include "bpf/cgroup_names.h"
#include "bpf/sum_maps.bpf.h"

#define ROOT_CGROUP_ID 1
#define SENT_BITS 14
#define DEPTH_LIMIT 4096
#define USUAL_NAME_SIZE 104
#define NAME_SIZE 256

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 20);
} cgroup_records SEC(".maps");

/* A cache of the cgroups that were sent in this epoch. One that is evicted is merely sent again. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u64));
	__uint(max_entries, 1 << SENT_BITS);
} cgroups_sent SEC(".maps");

/* Counts mkdir, rmdir and rename. User space walks the hierarchy again only after one of them. */
__u64 cgroup_changes = 0;

/*
 * Gives the task's place in the hierarchy that has the perf_event controller, be that v1 or v2. The
 * verifier must know the task's type, so that each step is a load and not a call of a helper.
 */
static __always_inline struct cgroup_subsys_state *css_of(const struct task_struct *task)
{
	__u64 perf_event = bpf_core_enum_value(enum cgroup_subsys_id, perf_event_cgrp_id);

	return task->cgroups->subsys[perf_event];
}

static __always_inline struct cgroup___kernel *cgroup_parent(const struct cgroup___kernel *cgroup)
{
	struct cgroup_subsys_state *css = BPF_CORE_READ(cgroup, self.parent);

	return css ? BPF_CORE_READ(css, cgroup) : NULL;
}

/* A cgroup that cannot be read is taken for the root, since the id 0 would drop its time. */
static __always_inline __u64 cgroup_id(const struct cgroup___kernel *cgroup)
{
	return cgroup->kn->id ?: ROOT_CGROUP_ID;
}

/* The same, for an address whose type the verifier does not know. */
static __always_inline __u64 probe_cgroup_id(const struct cgroup___kernel *cgroup)
{
	return BPF_CORE_READ(cgroup, kn, id) ?: ROOT_CGROUP_ID;
}

/* A record takes only the room that its name needs, unless that is too long for the stack. */
static __always_inline bool put_record(struct cgroup_record record, const char *name, __u64 flags)
{
	struct {
		struct cgroup_record record;
		char name[USUAL_NAME_SIZE];
	} usual = { record };
	__u64 len = bpf_probe_read_kernel_str(usual.name, sizeof(usual.name), name);
	struct cgroup_record *large;

	if (len < USUAL_NAME_SIZE)
		return !bpf_ringbuf_output(&cgroup_records, &usual, sizeof(record) + len, flags);
	large = bpf_ringbuf_reserve(&cgroup_records, sizeof(record) + NAME_SIZE, 0);
	if (!large)
		return false;
	*large = record;
	bpf_probe_read_kernel_str(large + 1, NAME_SIZE, name);
	bpf_ringbuf_submit(large, flags);
	return true;
}

static __always_inline __u64 cache_index(__u64 id, int bits)
{
	return id * 0x9e3779b97f4a7c15 >> (64 - bits);
}

static __always_inline __u64 cache_entry(__u64 id, __u64 epoch)
{
	return id + (epoch << 40);
}

struct ancestor_walk {
	struct cgroup___kernel *cgroup;
	__u64 epoch;
	__u64 flags; /* for the next output, if it is to wake user space */
};

static __always_inline bool send_one(struct ancestor_walk *walk, struct cgroup___kernel *parent)
{
	struct cgroup___kernel *cgroup = walk->cgroup;
	struct cgroup_record record = { .id = probe_cgroup_id(cgroup), .epoch = walk->epoch };
	__u32 hash = cache_index(record.id, SENT_BITS);
	__u64 *sent = bpf_map_lookup_elem(&cgroups_sent, &hash);
	__u64 entry = cache_entry(record.id, record.epoch);

	if (!cgroup || !sent || (*sent == entry && !walk->flags))
		return true;
	record.parent = parent ? probe_cgroup_id(parent) : 0;
	if (!put_record(record, BPF_CORE_READ(cgroup, kn, name),
			walk->flags ?: wake_if_filling(&cgroup_records)))
		return false;
	*sent = entry;
	walk->flags = 0;
	return true;
}

static long walk_up(__u64 level, struct ancestor_walk *walk)
{
	struct cgroup___kernel *cgroup = walk->cgroup;
	struct cgroup___kernel *parent = cgroup_parent(cgroup);

	if (!send_one(walk, parent))
		return 1;
	walk->cgroup = parent;
	return !parent;
}

/* Not static, so that the verifier checks it once, and not on each path that leads to it. */
__noinline int send_ancestors(__u64 cgroup, __u64 epoch)
{
	struct ancestor_walk walk = { .cgroup = (struct cgroup___kernel *)cgroup, .epoch = epoch };

	/* It is verified even if nothing calls it, as for --off-cpu on a kernel without cgroups. */
	if (!bpf_core_type_exists(struct css_set))
		return false;
	if (nr_sums[epoch & 1] >= settings.collect_at)
		walk.flags = BPF_RB_FORCE_WAKEUP;
	bpf_loop(DEPTH_LIMIT, walk_up, &walk, 0);
	return !walk.cgroup;
}

/* Returns false if the ring is full. It also wakes user space if the map of sums is filling. */
static __always_inline bool cgroup_send(struct cgroup_subsys_state *css, __u64 epoch)
{
	/* A function that is not static takes only a plain number, which a probed read gives. */
	return send_ancestors((__u64)BPF_CORE_READ(css, cgroup), epoch);
}

/* The loader attaches this program to cgroup_mkdir, cgroup_rmdir and cgroup_rename. */
SEC("raw_tp")
int on_cgroup_change(void *ctx)
{
	__sync_fetch_and_add(&cgroup_changes, 1);
	return 0;
}
