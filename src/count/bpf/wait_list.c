// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/wait_list.h"

#include <sys/param.h>

static const enum off_cpu_event event_of_phase[NR_PHASES] = {
	[PHASE_SLEEP] = OFF_CPU_SLEEP,
	[PHASE_BLOCKED] = OFF_CPU_BLOCKED,
	[PHASE_RUNQUEUE] = OFF_CPU_RUNQUEUE,
};

int wait_list_take_record(void *context, void *data, size_t size)
{
	struct wait_list *list = context;

	vec_push(&list->waits, *(const struct wait_record *)data);
	return 0;
}

static int compare_longest_first(const void *a, const void *b)
{
	const struct wait_record *x = a, *y = b;

	return ORDER(y->ns, x->ns);
}

void wait_list_filter(struct wait_list *list, const struct plan *plan,
		      const struct indexes *counters, struct cgroup_rows *cgroups)
{
	scoped(cpuset) struct cpuset *cpus = cpuset_new();
	size_t kept = list->nr_filtered;

	if (kept == list->waits.n)
		return;
	vec_for_each(counter, counters)
		cpuset_add_all(cpus, plan->counters.at[*counter].cpus);
	for (size_t i = kept; i < list->waits.n; i++) {
		const struct wait_record *wait = &list->waits.at[i];

		if (cpuset_has(cpus, (struct cpu){ wait->cpu }) &&
		    (!cgroups || cgroup_rows_cover(cgroups, wait->subject_id)))
			list->waits.at[kept++] = *wait;
	}
	list->waits.n = kept;
	vec_sort(&list->waits, compare_longest_first);
	list->waits.n = list->nr_filtered = MIN(kept, WAITS_KEPT);
	list->shorter_waits += kept - list->waits.n;
}

void wait_list_read(struct wait_list *list, uint64_t lost, struct readings *readings)
{
	vec_for_each(record, &list->waits) {
		struct long_wait *wait = vec_add(&readings->waits);

		*wait = (struct long_wait){
			.tid = record->tid,
			.cpu = { record->cpu },
			.kind = event_of_phase[record->phase],
			.ns = record->ns,
		};
		memcpy(wait->comm, record->comm, sizeof(wait->comm));
	}
	readings->shorter_waits += list->shorter_waits;
	list->waits.n = list->nr_filtered = list->shorter_waits = 0;
	readings->lost_waits += lost - list->reported_lost_waits;
	list->reported_lost_waits = lost;
}
