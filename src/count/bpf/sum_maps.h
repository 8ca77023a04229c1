/* SPDX-License-Identifier: BSD-2-Clause */
/* sum_maps.h: the reader's side of bpf/sum_maps.bpf.h: sizes the accounts, and collects them. */
#pragma once

#include "bpf/shared.h"
#include "count/bpf/loader.h"
#include "plan/plan.h"
#include "plan/readings.h"

/* For nr_owners: they come and go, as cgroups do. */
#define ANY_NUMBER_OF_OWNERS 0

/* The parts of a skeleton that all our programs have. */
struct program {
	struct bpf_object_skeleton *skeleton;
	struct settings *settings;
	const struct troubles *troubles;
	__u64 *nr_accounts;
};

#define program_of(skel)                                                                   \
	((struct program){ (skel)->skeleton, (struct settings *)&(skel)->rodata->settings, \
			   &(skel)->bss->troubles, (skel)->bss->nr_accounts })

/* All zero is closed. */
struct ledger {
	struct bpf_object *object;
	struct program program;
	struct cpuset *cpus;	/* those that are watched */
	struct cpuset *offline; /* those of them that the last turn did not reach */
	struct cpu_state *states;
	size_t account_size;
	uint64_t epoch;
	struct troubles reported;
	uint64_t reported_misses;
};

/* Before the load. */
void ledger_size(struct ledger *ledger, struct program program, const struct plan *plan,
		 size_t nr_columns, size_t nr_owners);
must_check struct error *ledger_load(struct ledger *ledger);
/* Before the skeleton is destroyed. */
void ledger_close(struct ledger *ledger);

/* Start to book on a CPU, or if it is watched already, book its running slice. */
must_check struct error *ledger_watch(struct ledger *ledger, struct cpu cpu);

/* End the epoch on every CPU. Call ledger_drain() next. */
must_check struct error *ledger_turn(struct ledger *ledger);

typedef void account_visitor(void *context, uint64_t owner, struct cpu cpu,
			     const struct account *account);

/* Visit and delete the accounts of the epoch that ended. */
must_check struct error *ledger_drain(struct ledger *ledger, account_visitor *visit, void *context);

/* How a source's accounts become readings. */
struct delivery {
	const struct indexes *counters;
	/* Append what an account holds for one counter. */
	void (*read)(const void *context, size_t counter, struct cpu cpu, size_t subject,
		     const struct account *account, struct readings *readings);
	const void *context;
	struct readings *readings;
};

void account_deliver(const struct account *account, struct cpu cpu, size_t subject,
		     const struct delivery *to);

/* ledger_drain(), for owners that are numbered from 1, and each have one of @subjects. */
must_check struct error *ledger_deliver(struct ledger *ledger, const size_t *subjects,
					const struct delivery *to);

/* Whether the accounts should be collected before the next report. */
bool ledger_is_crowded(const struct ledger *ledger);

/* Say what was lost since the last call. */
must_check struct error *ledger_warn(struct ledger *ledger, const struct delivery *to);

/* Add one account of a ledger to another. */
void account_add(const struct ledger *ledger, struct account *sum, const struct account *more);
