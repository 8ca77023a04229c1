// SPDX-License-Identifier: BSD-2-Clause
/*
 * Beside its array, a bank has a label: a map whose name is a hash of the design, and whose one
 * value is the design's text and the array's id. Others find it by walking the ids of all maps.
 *
 * A label starts blank, as a claim, and the kernel numbers maps in order. So whoever needs a bank
 * claims it, then looks at the other labels of that name: it joins finished ones, waits for older
 * claims, and opens events only for what is missing after that. Of many that start at once, only
 * the first ever takes a hardware counter.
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

/* After this, an older claim is taken for that of a stopped process. */
#define PATIENCE_NS (5 * NS_PER_S)
#define LONGEST_NAP_US 50000

struct label {
	uint32_t array_id; /* 0 in a claim */
	char text[];
};

/* An order, while we look for its banks. */
struct claim {
	struct bank_order *order;
	char name[BPF_OBJ_NAME_LEN];
	int fd;
	uint32_t id;
	bool behind; /* an older claim */
};

struct search {
	const struct plan *plan;
	struct bank_order *orders;
	struct banks *banks;
	VEC(struct claim) claims;
	struct lookup by_name;
	bool private; /* we may not walk the maps */
};

static char *member_text(const struct counter *counter)
{
	const unsigned char *bytes = (const unsigned char *)&counter->attr;
	char hex[2 * sizeof(counter->attr) + 1];

	for (size_t i = 0; i < sizeof(counter->attr); i++)
		snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
	return str_fmt("%s %zu %s", hex, strlen(counter->filter ?: ""), counter->filter ?: "");
}

static int compare_members(const void *a, const void *b, void *texts)
{
	size_t i = *(const size_t *)a, j = *(const size_t *)b;

	return strcmp(((char **)texts)[i], ((char **)texts)[j]) ?: ORDER(i, j);
}

void bank_design_init(struct bank_design *design, const struct plan *plan,
		      const struct group *group)
{
	const char *share = plan->selection->bpf_share ?: "";
	scoped(strings) struct strings members = {}, lines = {};
	scoped(indexes) struct indexes sorted = {};

	*design = (struct bank_design){ .group = group };
	vec_for_each(member, &group->members) {
		vec_push(&sorted, members.n);
		vec_push(&members, member_text(&plan->counters.at[*member]));
	}
	if (sorted.at)
		qsort_r(sorted.at, sorted.n, sizeof(*sorted.at), compare_members, members.at);

	strings_addf(&lines, "layout 1, stride %zu, shared in %zu %s", bank_stride(plan),
		     strlen(share), share);
	vec_resize(&design->rows, sorted.n);
	for (size_t row = 0; row < sorted.n; row++) {
		design->rows.at[sorted.at[row]] = row;
		strings_addf(&lines, "%s", members.at[sorted.at[row]]);
	}
	design->text = strings_join(&lines, "\n");
}

void bank_design_deinit(struct bank_design *design)
{
	free(design->text);
	vec_deinit(&design->rows);
}

static size_t label_size(const struct bank_design *design)
{
	return sizeof(struct label) + strlen(design->text) + 1;
}

/* FNV-1a, folded into the nine digits that a map's name has room for. */
static void label_name(const struct bank_design *design, char name[BPF_OBJ_NAME_LEN])
{
	uint64_t hash = 0xcbf29ce484222325;

	for (const char *c = design->text; *c; c++)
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

static bool is_served(const struct claim *claim)
{
	return !cpuset_count(claim->order->missing);
}

static struct error *claim_add(struct search *search, struct bank_order *order)
{
	struct claim *claim = vec_add(&search->claims);
	struct bpf_map_info info;

	*claim = (struct claim){ .order = order, .fd = -1 };
	if (search->private)
		return NULL;
	label_name(&order->design, claim->name);
	lookup_add(&search->by_name, claim->name, sizeof(claim->name), search->claims.n - 1);
	claim->fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, claim->name, sizeof(uint32_t),
				   label_size(&order->design), 1, NULL);
	if (claim->fd < 0)
		return loader_error(errno, "make a BPF map");
	TRY(map_info(claim->fd, &info));
	claim->id = info.id;
	return NULL;
}

static struct bank *bank_add(struct search *search, const struct claim *claim)
{
	struct bank *bank = vec_add(search->banks);

	*bank = (struct bank){
		.order = claim->order - search->orders,
		.array_fd = -1,
		.label_fd = -1,
		.nr_slots = claim->order->design.rows.n * bank_stride(search->plan),
	};
	return bank;
}

/* Use another's bank wherever it is alive and we miss one. */
static struct error *join(struct search *search, struct claim *claim, int *label_fd,
			  uint32_t label_id, uint32_t array_id)
{
	scoped(cpuset) struct cpuset *missed = NULL, *live = NULL;
	scoped_fd int array = -1;

	TRY(map_open(array_id, &array));
	if (array < 0)
		return NULL;
	TRY(peek_live_cpus(array, claim->order->missing, &live));
	if (!cpuset_count(live))
		return NULL;
	missed = claim->order->missing;
	claim->order->missing = cpuset_minus(missed, live);

	struct bank *bank = bank_add(search, claim);

	bank->cpus = take_ptr(&live);
	bank->array_fd = take_fd(&array);
	bank->label_fd = take_fd(label_fd);
	bank->label_id = label_id;
	return NULL;
}

static struct error *consider_map(struct search *search, uint32_t id)
{
	struct bpf_map_info info;
	scoped_fd int fd = -1;

	TRY(map_open(id, &fd));
	if (fd < 0)
		return NULL;
	TRY(map_info(fd, &info));

	size_t found = lookup_get(&search->by_name, info.name, sizeof(info.name));

	if (found >= search->claims.n)
		return NULL;

	struct claim *claim = &search->claims.at[found];
	const struct bank_design *design = &claim->order->design;

	if (id == claim->id || is_served(claim) || info.type != BPF_MAP_TYPE_ARRAY ||
	    info.value_size != label_size(design))
		return NULL;

	scoped_mem struct label *label = mem_check(calloc(1, info.value_size));

	if (bpf_map_lookup_elem(fd, &(uint32_t){ 0 }, label))
		return loader_error(errno, "read a BPF map");
	if (!label->array_id)
		claim->behind |= id < claim->id;
	else if (!memcmp(label->text, design->text, strlen(design->text) + 1))
		return join(search, claim, &fd, id, label->array_id);
	return NULL;
}

static struct error *walk_maps(struct search *search)
{
	uint32_t id = 0;

	vec_for_each(claim, &search->claims)
		claim->behind = false;
	while (!bpf_map_get_next_id(id, &id))
		TRY(consider_map(search, id));
	return errno == ENOENT ? NULL : loader_error(errno, "list the BPF maps");
}

static struct error *fill_cpu(const struct plan *plan, const struct bank_design *design,
			      struct cpu cpu, struct bank *bank)
{
	static const struct perf_event_attr base = {
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	scoped_mem int *fds = mem_new(design->rows.n, int);
	struct error *err = group_open(plan, design->group, &base, -1, cpu, 0, fds);

	if (err && err->errnum == ENODEV) {
		error_free(err);
		return NULL;
	}
	if (err)
		return err;
	for (size_t i = 0; i < design->rows.n; i++) {
		uint32_t slot = design->rows.at[i] * bank_stride(plan) + cpu.nr;

		if (!err && bpf_map_update_elem(bank->array_fd, &slot, &fds[i], BPF_ANY))
			err = loader_error(errno, "put a counter into a BPF array");
		bank->event_fds[slot] = fds[i];
	}
	cpuset_add(bank->cpus, cpu);
	return err;
}

/* In two writes, so that whoever sees the id sees all of the text. */
static struct error *publish(const struct bank_design *design, const struct bank *bank)
{
	scoped_mem struct label *label = mem_check(calloc(1, label_size(design)));
	struct bpf_map_info array;
	const uint32_t key = 0;

	TRY(map_info(bank->array_fd, &array));
	memcpy(label->text, design->text, strlen(design->text) + 1);
	if (bpf_map_update_elem(bank->label_fd, &key, label, BPF_ANY))
		return loader_error(errno, "write a BPF map");
	label->array_id = array.id;
	if (bpf_map_update_elem(bank->label_fd, &key, label, BPF_ANY) ||
	    bpf_map_freeze(bank->label_fd))
		return loader_error(errno, "write a BPF map");
	return NULL;
}

static struct error *make(struct search *search, struct claim *claim)
{
	struct bank_order *order = claim->order;
	struct bank *bank = bank_add(search, claim);

	bank->cpus = cpuset_new();
	bank->label_fd = take_fd(&claim->fd);
	bank->label_id = claim->id;
	bank->event_fds = mem_new(bank->nr_slots, int);
	memset(bank->event_fds, -1, bank->nr_slots * sizeof(int));
	TRY(bank_array_new(bank->nr_slots, &bank->array_fd));
	cpuset_for_each(cpu, order->missing)
		TRY(fill_cpu(search->plan, &order->design, cpu, bank));
	cpuset_free(order->missing);
	order->missing = cpuset_new();
	return search->private ? NULL : publish(&order->design, bank);
}

/* Make all that it is our turn to make before waiting for any, so that no two wait for each other.
 */
static struct error *search_once(struct search *search, bool patient, bool *must_wait)
{
	*must_wait = false;
	if (!search->private)
		TRY(walk_maps(search));
	vec_for_each(claim, &search->claims) {
		if (is_served(claim))
			drop_fd(&claim->fd);
		else if (claim->behind && patient)
			*must_wait = true;
		else
			TRY(make(search, claim));
	}
	return NULL;
}

static void drop_search(struct search *search)
{
	vec_for_each(claim, &search->claims)
		drop_fd(&claim->fd);
	vec_deinit(&search->claims);
	lookup_deinit(&search->by_name);
}

struct error *banks_open(const struct plan *plan, struct bank_order *orders, size_t nr_orders,
			 struct banks *banks)
{
	scoped(search) struct search search = { .plan = plan, .orders = orders, .banks = banks };
	uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
	bool must_wait;

	search.private = bpf_map_get_next_id(0, &(uint32_t){ 0 }) && errno == EPERM;
	for (size_t i = 0; i < nr_orders; i++)
		if (cpuset_count(orders[i].missing))
			TRY(claim_add(&search, &orders[i]));
	for (useconds_t nap_us = 500;; nap_us *= nap_us < LONGEST_NAP_US ? 2 : 1) {
		TRY(search_once(&search, clock_ns(CLOCK_MONOTONIC) < deadline, &must_wait));
		if (!must_wait)
			return NULL;
		usleep(nap_us);
	}
}

bool bank_read_own(const struct bank *bank, uint32_t slot, struct bpf_perf_event_value *ret)
{
	return bank->event_fds && read(bank->event_fds[slot], ret, sizeof(*ret)) == sizeof(*ret);
}

/* Every user holds the label, so if it goes with our descriptor, no other is left or can come. */
static bool leave_as_last(struct bank *bank)
{
	if (bank->label_fd < 0)
		return true;
	drop_fd(&bank->label_fd);

	scoped_fd int again = bpf_map_get_fd_by_id(bank->label_id);

	return again < 0 && errno == ENOENT;
}

/*
 * The kernel would free the events by itself, but only after several RCU grace periods, in which
 * they would take counters from the next run.
 */
static void give_counters_back(const struct bank *bank)
{
	for (uint32_t slot = 0; slot < bank->nr_slots; slot++) {
		if (bank->event_fds && bank->event_fds[slot] < 0)
			continue;
		if (bank->event_fds)
			ioctl(bank->event_fds[slot], PERF_EVENT_IOC_DISABLE, 0);
		bpf_map_delete_elem(bank->array_fd, &slot);
	}
}

void bank_close(struct bank *bank)
{
	if (leave_as_last(bank) && bank->array_fd >= 0)
		give_counters_back(bank);
	for (uint32_t slot = 0; bank->event_fds && slot < bank->nr_slots; slot++)
		drop_fd(&bank->event_fds[slot]);
	free(take_ptr(&bank->event_fds));
	drop_fd(&bank->array_fd);
	cpuset_free(take_ptr(&bank->cpus));
}
