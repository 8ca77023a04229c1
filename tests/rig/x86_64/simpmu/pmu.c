// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The operations that the perf core calls on a PMU, and the statistics that they keep. */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/version.h>

#include "simpmu.h"

static atomic_long_t nr_open, nr_reads;

static int stats_show(struct seq_file *out, void *unused)
{
	seq_printf(out, "open %ld\nreads %ld\n", atomic_long_read(&nr_open),
		   atomic_long_read(&nr_reads));
	return 0;
}

int sim_stats_init(void)
{
	return proc_create_single("simpmu-stats", 0444, NULL, stats_show) ? 0 : -ENOMEM;
}

static bool is_fraction(const struct perf_event *event)
{
	return sim_options.fractions && is_topdown_member(event);
}

static bool is_slots(const struct perf_event *event)
{
	return to_sim(event->pmu)->kind == BIG && event->hw.config == SLOTS;
}

static struct event_set *scheduled_here(const struct perf_event *event)
{
	return this_cpu_ptr(to_sim(event->pmu)->scheduled);
}

static void update_count(struct perf_event *event)
{
	u64 now;

	if (event->hw.state & PERF_HES_STOPPED)
		return;
	if (is_fraction(event)) {
		sim_fraction_update(event);
		return;
	}
	now = sim_event_value(event);
	local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

/* One register holds all the fractions, so reading any of them or `slots` updates them all. */
static void read_topdown(struct perf_event *event)
{
	const struct event_set *set = scheduled_here(event);

	sim_clock_freeze(event->pmu);
	for (unsigned int i = 0; i < set->n; i++) {
		struct perf_event *other = set->events[i];

		if (is_slots(other) || is_fraction(other))
			update_count(other);
		if (is_fraction(other))
			sim_fraction_reset(other);
	}
	sim_clock_thaw(event->pmu);
}

static void sim_read(struct perf_event *event)
{
	atomic_long_inc(&nr_reads);
	if (is_fraction(event) || (sim_options.fractions && is_slots(event)))
		read_topdown(event);
	else
		update_count(event);
}

static void sim_start(struct perf_event *event, int flags)
{
	if (is_fraction(event))
		sim_fraction_start(event);
	else
		local64_set(&event->hw.prev_count, sim_event_value(event));
	event->hw.state = 0;
}

static void sim_stop(struct perf_event *event, int flags)
{
	update_count(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int sim_add(struct perf_event *event, int flags)
{
	if (!sim_set_add(scheduled_here(event), event))
		return -EAGAIN;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		sim_start(event, flags);
	return 0;
}

static void sim_del(struct perf_event *event, int flags)
{
	sim_stop(event, flags);
	sim_set_remove(scheduled_here(event), event);
}

static void start_txn(struct pmu *pmu, unsigned int flags)
{
	sim_clock_freeze(pmu);
}

static int commit_txn(struct pmu *pmu)
{
	sim_clock_thaw(pmu);
	return 0;
}

static bool skips_cpu(struct pmu *pmu, int cpu)
{
	return is_core_pmu(to_sim(pmu)) && !cpumask_test_cpu(cpu, &to_sim(pmu)->cpus);
}

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 13, 0)
#define PERF_PMU_CAP_EXTENDED_HW_TYPE 0
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
/* Before 6.2 the core PMUs shared one context, and filtered by event. */
static int runs_here(struct perf_event *event)
{
	return !skips_cpu(event->pmu, smp_processor_id());
}
#define CPU_FILTER .filter_match = runs_here
#define CORE_CAPS (PERF_PMU_CAP_EXTENDED_HW_TYPE | PERF_PMU_CAP_HETEROGENEOUS_CPUS)
#else
#define CPU_FILTER .filter = skips_cpu
#define CORE_CAPS PERF_PMU_CAP_EXTENDED_HW_TYPE
#endif

static bool member_fits(const struct pmu *pmu, struct event_set *set, struct perf_event *member)
{
	return is_software_event(member) || (member->pmu == pmu && sim_set_add(set, member));
}

static bool group_fits(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	struct event_set set = {};

	if (is_topdown_member(event) && (leader->pmu != event->pmu || !is_slots(leader)))
		return false;
	if (leader == event)
		return sim_set_add(&set, event);
	for_each_sibling_event(sibling, leader)
		if (!member_fits(event->pmu, &set, sibling))
			return false;
	return member_fits(event->pmu, &set, leader) && sim_set_add(&set, event);
}

static int check_core_event(const struct perf_event *event)
{
	const struct sim_pmu *p = to_sim(event->pmu);

	/* Only a hybrid PMU forgets the CPUs that are offline. */
	if (event->cpu >= 0 &&
	    (skips_cpu(event->pmu, event->cpu) || (sim_options.hybrid && !cpu_online(event->cpu))))
		return -ENOENT;
	/* See allocate_fake_cpuc(), which needs one of the PMU's CPUs to check an event on. */
	if (!cpumask_intersects(&p->cpus, cpu_online_mask))
		return -ENOMEM;
	/* See x86_pmu_hw_config(): Intel is precise only in samples, and AMD's core PMU never. */
	if (event->attr.precise_ip && to_sim(event->pmu)->kind == AMD)
		return -EOPNOTSUPP;
	return event->attr.precise_ip && !event->attr.sample_period ? -EINVAL : 0;
}

static void sim_destroy(struct perf_event *event)
{
	kfree(event->pmu_private);
	atomic_long_dec(&nr_open);
}

static int sim_event_init(struct perf_event *event)
{
	struct sim_pmu *p = to_sim(event->pmu);
	s64 code = sim_event_code(p, &event->attr);
	int err;

	if (code < 0)
		return code;
	err = is_core_pmu(p) ? check_core_event(event) : sim_standin_redirect(event);
	if (err)
		return err;
	if (is_sampling_event(event))
		return -EOPNOTSUPP;
	event->hw.config = code;
	if (!group_fits(event))
		return -EINVAL;
	/* The perf core puts such an event in error if it is ever parted from its leader. */
	if (is_topdown_member(event))
		event->event_caps |= PERF_EV_CAP_SIBLING;
	err = is_fraction(event) ? sim_fraction_init(event) : 0;
	if (err)
		return err;
	atomic_long_inc(&nr_open);
	event->destroy = sim_destroy;
	return 0;
}

int sim_pmu_register(struct sim_pmu *p, const char *name)
{
	bool core = is_core_pmu(p);

	p->scheduled = alloc_percpu(struct event_set);
	if (!p->scheduled)
		return -ENOMEM;
	p->pmu = (struct pmu){
		.attr_groups = sim_sysfs_files(p->kind),
		.task_ctx_nr = core ? perf_hw_context : perf_invalid_context,
		.capabilities = core ? CORE_CAPS : PERF_PMU_CAP_NO_EXCLUDE,
		CPU_FILTER,
		.event_init = sim_event_init,
		.pmu_disable = sim_clock_freeze,
		.pmu_enable = sim_clock_thaw,
		.start_txn = start_txn,
		.commit_txn = commit_txn,
		.cancel_txn = sim_clock_thaw,
		.add = sim_add,
		.del = sim_del,
		.start = sim_start,
		.stop = sim_stop,
		.read = sim_read,
	};
	return perf_pmu_register(&p->pmu, name, core && p->kind != SMALL ? PERF_TYPE_RAW : -1);
}
