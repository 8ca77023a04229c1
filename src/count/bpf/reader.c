// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/reader.h"

#include <errno.h>
#include <sys/param.h>

#include "count/backend.h"

/* The order for a group's design, which is added if it is new. */
static size_t order_for(struct meter *meter, struct lookup *known, const struct bank_design *design)
{
	size_t order = lookup_add(known, design->text, strlen(design->text), meter->orders.n);

	if (order == meter->orders.n) {
		struct bank_order *added = vec_add(&meter->orders);

		bank_design_init(&added->design, meter->plan, design->group);
		added->missing = cpuset_new();
		vec_push(&meter->first_columns, meter->nr_columns);
		meter->nr_columns += design->rows.n;
	}
	return order;
}

static void add_group(struct meter *meter, struct lookup *known, const struct group *group)
{
	struct bank_design design;

	bank_design_init(&design, meter->plan, group);

	size_t order = order_for(meter, known, &design);

	cpuset_add_all(meter->orders.at[order].missing, group_leader(meter->plan, group)->cpus);
	for (size_t i = 0; i < group->members.n; i++) {
		size_t counter = group->members.at[i];

		meter->order_of[counter] = order;
		meter->column_of[counter] = meter->first_columns.at[order] + design.rows.at[i];
	}
	bank_design_deinit(&design);
}

static void lay_out_columns(struct meter *meter, const struct target *target)
{
	const struct plan *plan = meter->plan;
	scoped(lookup) struct lookup known = {};

	meter->order_of = mem_new(plan->counters.n, size_t);
	meter->column_of = mem_new(plan->counters.n, size_t);
	vec_for_each(group, &plan->groups) {
		const struct counter *leader = group_leader(plan, group);

		if (!counter_uses(leader, METHOD_BPF, target))
			continue;
		vec_for_each(member, &group->members)
			vec_push(&meter->counters, *member);
		if (!leader->clock)
			add_group(meter, &known, group);
	}
}

static size_t nr_direct_banks(const struct meter *meter)
{
	return meter->ledger.program.settings->nr_direct_banks;
}

static struct error *link_direct_banks(struct meter *meter)
{
	meter->ledger.program.settings->nr_direct_banks = MIN(meter->banks.n, DIRECT_BANKS);
	for (size_t i = 0; i < DIRECT_BANKS; i++) {
		scoped_mem char *name = str_fmt("bank_%zu", i + 1);
		struct bpf_map *map = loader_map(meter->ledger.object, name);

		if (i >= meter->banks.n)
			bpf_map__set_autocreate(map, false);
		else if (bpf_map__reuse_fd(map, meter->banks.at[i].array_fd))
			return loader_error(errno, "give a BPF program its counters");
	}
	return NULL;
}

/* Put some banks into the map of maps. Newer kernels wait only once for a whole batch. */
static struct error *link_more_banks(struct meter *meter, const struct indexes *banks)
{
	int map = bpf_map__fd(loader_map(meter->ledger.object, "more_banks"));
	scoped_mem uint32_t *numbers = mem_new(banks->n, uint32_t);
	scoped_mem int *arrays = mem_new(banks->n, int);
	uint32_t n = banks->n;

	for (size_t i = 0; i < banks->n; i++) {
		numbers[i] = banks->at[i] + 1;
		arrays[i] = meter->banks.at[banks->at[i]].array_fd;
	}
	if (!n || !bpf_map_update_batch(map, numbers, arrays, &n, NULL))
		return NULL;
	for (size_t i = 0; i < banks->n; i++)
		if (bpf_map_update_elem(map, &numbers[i], &arrays[i], BPF_ANY))
			return loader_error(errno, "give a BPF program its counters");
	return NULL;
}

/* Point the gauges of a bank's columns and CPUs at it. */
static void wire_bank(struct meter *meter, size_t index)
{
	const struct bank *bank = &meter->banks.at[index];
	const struct bank_design *design = &meter->orders.at[bank->order].design;

	cpuset_for_each(cpu, bank->cpus) {
		struct gauge *gauges = meter->gauges + cpu.nr * meter->nr_columns +
				       meter->first_columns.at[bank->order];

		for (size_t row = 0; row < design->rows.n; row++) {
			gauges[row].pinned = group_leader(meter->plan, design->group)->attr.pinned;
			gauges[row].slot = row * bank_stride(meter->plan) + cpu.nr;
			__atomic_store_n(&gauges[row].bank, index + 1, __ATOMIC_RELEASE);
		}
	}
}

static struct error *load(struct meter *meter, struct program program, size_t nr_owners)
{
	size_t stride = bank_stride(meter->plan);

	ledger_size(&meter->ledger, program, meter->plan, meter->nr_columns, nr_owners);

	struct bpf_map *gauges = loader_map(meter->ledger.object, "gauges");

	bpf_map__set_max_entries(gauges, stride * meter->nr_columns ?: 1);
	/* At worst, hotplug leaves each order with a bank for each CPU, and one on its way out. */
	bpf_map__set_max_entries(loader_map(meter->ledger.object, "more_banks"),
				 1 + DIRECT_BANKS + meter->orders.n * (stride + 1));
	TRY(link_direct_banks(meter));
	TRY(ledger_load(&meter->ledger));
	return loader_mmap(gauges, (void **)&meter->gauges);
}

struct error *meter_open(struct meter *meter, const struct plan *plan, const struct target *target,
			 struct program program, size_t nr_owners)
{
	scoped(indexes) struct indexes more = {};

	meter->plan = plan;
	lay_out_columns(meter, target);
	TRY(banks_open(plan, meter->orders.at, meter->orders.n, &meter->banks));

	struct error *err = load(meter, program, nr_owners);

	if (err) {
		/* If no program at all may read a counter, that is the clearer reason. */
		struct error *plainer = bpf_counters_check();

		error_free(plainer ? err : NULL);
		return plainer ?: err;
	}
	for (size_t i = 0; i < meter->banks.n; i++) {
		if (i >= nr_direct_banks(meter))
			vec_push(&more, i);
		wire_bank(meter, i);
	}
	return link_more_banks(meter, &more);
}

struct error *meter_start(struct meter *meter)
{
	scoped(cpuset) struct cpuset *cpus = cpuset_new();

	vec_for_each(counter, &meter->counters)
		cpuset_add_all(cpus, meter->plan->counters.at[*counter].cpus);
	cpuset_for_each(cpu, cpus)
		TRY(ledger_watch(&meter->ledger, cpu));
	return NULL;
}

void meter_close(struct meter *meter)
{
	if (meter->gauges)
		loader_munmap(loader_map(meter->ledger.object, "gauges"), meter->gauges);
	ledger_close(&meter->ledger);
	vec_for_each(bank, &meter->banks)
		bank_close(bank);
	vec_deinit(&meter->banks);
	vec_for_each(order, &meter->orders) {
		bank_design_deinit(&order->design);
		cpuset_free(order->missing);
	}
	vec_deinit(&meter->orders);
	vec_deinit(&meter->first_columns);
	vec_deinit(&meter->counters);
	free(meter->order_of);
	free(meter->column_of);
	*meter = (struct meter){};
}

/* Whether any counter belongs on a CPU. The orders of those that do miss it from now on. */
static bool order_for_cpu(struct meter *meter, struct cpu cpu)
{
	bool any = false;

	vec_for_each(index, &meter->counters) {
		const struct counter *counter = &meter->plan->counters.at[*index];

		if (!cpuset_has(counter->cpus, cpu))
			continue;
		any = true;
		if (!counter->clock)
			cpuset_add(meter->orders.at[meter->order_of[*index]].missing, cpu);
	}
	return any;
}

/* Move new banks in, into the places of closed ones first. */
static void adopt_banks(struct meter *meter, struct banks *fresh, struct indexes *places)
{
	size_t place = nr_direct_banks(meter);

	vec_for_each(bank, fresh) {
		while (place < meter->banks.n && meter->banks.at[place].cpus)
			place++;
		if (place == meter->banks.n)
			vec_add(&meter->banks);
		meter->banks.at[place] = *bank;
		vec_push(places, place);
	}
	vec_deinit(fresh);
}

/* Close the banks that no gauge of @cpu, or of any other, points at any more. */
static void retire_banks(struct meter *meter, struct cpu cpu)
{
	scoped(cpuset) struct cpuset *only = cpuset_new();

	cpuset_add(only, cpu);
	for (size_t i = 0; i < meter->banks.n; i++) {
		struct bank *bank = &meter->banks.at[i];
		size_t gauge = cpu.nr * meter->nr_columns + meter->first_columns.at[bank->order];

		if (!bank->cpus || meter->gauges[gauge].bank == i + 1)
			continue;

		scoped(cpuset) struct cpuset *before = bank->cpus;

		bank->cpus = cpuset_minus(before, only);
		if (!cpuset_count(bank->cpus))
			bank_close(bank);
	}
}

/*
 * The last counts of a CPU that leaves are the source's to save. One that returns gets
 * other banks, because new events in the old slots would count from 0 under every other reader.
 */
struct error *meter_hotplug(struct meter *meter, struct cpu cpu, bool online)
{
	scoped(indexes) struct indexes places = {};
	struct banks fresh = {};

	if (!online || !order_for_cpu(meter, cpu))
		return NULL;

	struct error *err = banks_open(meter->plan, meter->orders.at, meter->orders.n, &fresh);

	adopt_banks(meter, &fresh, &places);
	TRY(err);
	TRY(link_more_banks(meter, &places));
	/* Book what the old banks have, and then take the new ones' starting values. */
	TRY(ledger_watch(&meter->ledger, cpu));
	vec_for_each(place, &places)
		wire_bank(meter, *place);
	TRY(ledger_watch(&meter->ledger, cpu));
	retire_banks(meter, cpu);
	return NULL;
}

static void read_account(const void *context, size_t counter, struct cpu cpu, size_t subject,
			 const struct account *account, struct readings *readings)
{
	const struct meter *meter = context;
	const struct counter *planned = &meter->plan->counters.at[counter];
	struct cell cell = { .enabled_ns = account->ns, .running_ns = account->ns };

	if (!planned->clock)
		cell = account->cells[meter->column_of[counter]];
	if (!cpuset_has(planned->cpus, cpu) || !(cell.raw | cell.enabled_ns | account->runs))
		return;
	vec_push(&readings->values, (struct reading){
					    .counter = counter,
					    .cpu = cpu,
					    .subject = subject,
					    .raw = cell.raw,
					    .enabled_ns = cell.enabled_ns,
					    .running_ns = cell.running_ns,
					    .runs = account->runs,
					    .counted_runs = cell.counted_runs,
				    });
}

struct delivery meter_delivery(const struct meter *meter, struct readings *readings)
{
	return (struct delivery){ &meter->counters, read_account, meter, readings };
}

bool meter_borrows(const struct meter *meter)
{
	vec_for_each(bank, &meter->banks)
		if (bank->cpus && !bank->event_fds)
			return true;
	return false;
}

static void note_lost(const struct meter *meter, size_t column, struct cpu cpu,
		      struct notices *notices)
{
	struct notice *notice =
		notices_add(notices, NOTICE_COUNTER_LOST,
			    "the kernel dropped some last counts when CPU %d went offline", cpu.nr);

	notice->cpu = cpu;
	vec_for_each(counter, &meter->counters)
		if (meter->column_of[*counter] == column)
			notice_touch(notice, *counter);
}

void meter_salvage(struct meter *meter, struct cpu cpu, struct readings *readings)
{
	scoped_mem struct account *account = mem_check(calloc(1, meter->ledger.account_size));
	const struct delivery to = meter_delivery(meter, readings);

	for (size_t column = 0; column < meter->nr_columns; column++) {
		struct gauge *gauge = &meter->gauges[cpu.nr * meter->nr_columns + column];
		struct bpf_perf_event_value now;
		uint32_t bank = gauge->bank;
		bool was_read = gauge->last_bank == bank;

		/* The event is dead, and would look like a pinned one without a counter. */
		gauge->bank = gauge->last_bank = 0;
		if (!bank || !was_read)
			continue;
		if (!bank_read_own(&meter->banks.at[bank - 1], gauge->slot, &now)) {
			note_lost(meter, column, cpu, &readings->notices);
			continue;
		}
		account->cells[column] = (struct cell){
			.raw = now.counter - gauge->last.raw,
			.enabled_ns = now.enabled - gauge->last.enabled_ns,
			.running_ns = now.running - gauge->last.running_ns,
		};
	}
	account_deliver(account, cpu, NO_INDEX, &to);
}

struct error *meter_read(struct meter *meter, const size_t *subjects, struct readings *readings)
{
	const struct delivery to = meter_delivery(meter, readings);

	TRY(ledger_turn(&meter->ledger));
	TRY(ledger_deliver(&meter->ledger, subjects, &to));
	return ledger_warn(&meter->ledger, &to);
}
