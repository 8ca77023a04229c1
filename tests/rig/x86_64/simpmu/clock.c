// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The time that each CPU's counters advance with. Callers have interrupts off. */
#include <linux/sched/clock.h>
#include <linux/tracepoint.h>

#include "simpmu.h"

struct clock {
	unsigned int frozen; /* nesting depth */
	u64 frozen_at;
	bool idle;
	u64 idle_since, idle_ns; /* the sum leaves out the idle time that is still going on */
};

static DEFINE_PER_CPU(struct clock, clocks);

/* While a PMU is disabled the CPU's clock stands still, so a group starts and stops as one. */
void sim_clock_freeze(struct pmu *pmu)
{
	struct clock *clock = this_cpu_ptr(&clocks);

	if (!clock->frozen++)
		clock->frozen_at = local_clock();
}

void sim_clock_thaw(struct pmu *pmu)
{
	this_cpu_dec(clocks.frozen);
}

static u64 now_ns(const struct clock *clock)
{
	return clock->frozen ? clock->frozen_at : local_clock();
}

static u64 slow_by_wave(u64 now)
{
	u64 half = sim_options.wave_ms * NSEC_PER_MSEC, into;

	if (!half)
		return now;
	into = now % (2 * half);
	return now / (2 * half) * (half + half / 8) +
	       (into < half ? into : half + (into - half) / 8);
}

u64 sim_clock_ns(bool stops_in_idle)
{
	const struct clock *clock = this_cpu_ptr(&clocks);

	if (!stops_in_idle)
		return slow_by_wave(now_ns(clock));
	return slow_by_wave((clock->idle ? clock->idle_since : now_ns(clock)) - clock->idle_ns);
}

static void note_task(const struct task_struct *task)
{
	struct clock *clock = this_cpu_ptr(&clocks);

	if (clock->idle)
		clock->idle_ns += now_ns(clock) - clock->idle_since;
	clock->idle = !task->pid;
	clock->idle_since = now_ns(clock);
}

static void note_current_task(void *unused)
{
	note_task(current);
}

static void on_switch(void *unused, bool preempt, struct task_struct *prev,
		      struct task_struct *next)
{
	if (!prev->pid || !next->pid)
		note_task(next);
}

/* The scheduler does not export its tracepoint, so it is found by name. */
static void hook_switches(struct tracepoint *tracepoint, void *err)
{
	if (!strcmp(tracepoint->name, "sched_switch"))
		*(int *)err = tracepoint_probe_register(tracepoint, on_switch, NULL);
}

int sim_clock_init(void)
{
	int err = -ENOENT;

	if (!sim_options.idle)
		return 0;
	for_each_kernel_tracepoint(hook_switches, &err);
	on_each_cpu(note_current_task, NULL, true);
	return err;
}
