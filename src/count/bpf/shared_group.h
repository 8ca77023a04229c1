/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * shared_group.h: finds or makes banks. A bank is one group's events on some CPUs, in a BPF array
 * that all who count that group share. Nothing but its users' descriptors keeps it alive.
 */
#pragma once

#include <linux/bpf.h>

#include "plan/plan.h"

/* What groups must agree in to share a bank. */
struct bank_design {
	const struct group *group; /* one that has this design */
	char *text;		   /* equal for equal designs, whatever their members' order */
	struct indexes rows;	   /* for each member; its slot is row × bank_stride() + CPU */
};

void bank_design_init(struct bank_design *design, const struct plan *plan,
		      const struct group *group);
void bank_design_deinit(struct bank_design *design);

/* One more than the highest possible CPU number: the size of all that is indexed by one. */
static inline size_t bank_stride(const struct plan *plan)
{
	return cpuset_last(plan->machine->possible).nr + 1;
}

/* A design, and where it is needed. */
struct bank_order {
	struct bank_design design;
	struct cpuset *missing;
};

struct bank {
	size_t order;	     /* which one it serves */
	struct cpuset *cpus; /* where */
	int array_fd, label_fd;
	uint32_t label_id;
	uint32_t nr_slots;
	int *event_fds; /* by slot, with -1 for none; NULL unless we made it */
};

struct banks {
	VEC_FIELDS(struct bank);
};

/*
 * Append banks until no order misses a CPU; one that is offline is passed over. Several banks may
 * serve one order. The caller closes those that were appended, also after a failure.
 */
must_check struct error *banks_open(const struct plan *plan, struct bank_order *orders,
				    size_t nr_orders, struct banks *banks);

/* Read an event of a bank that we made, which works even if its CPU is offline. */
bool bank_read_own(const struct bank *bank, uint32_t slot, struct bpf_perf_event_value *ret);

/* It may be closed again. */
void bank_close(struct bank *bank);
