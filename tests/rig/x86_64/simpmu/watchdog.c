// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * This replaces the NMI watchdog, which gave up at boot because there was no PMU.
 * Like the real one, it holds a pinned `cycles` counter on each online CPU.
 * /proc/simpmu-watchdog reads and switches it as the nmi_watchdog sysctl would.
 */
#include <linux/cpu.h>
#include <linux/proc_fs.h>

#include "simpmu.h"

static const struct sim_pmu *core_pmus;
static unsigned int nr_core_pmus;

/* The lock guards these two, and is taken inside the hotplug lock. */
static DEFINE_MUTEX(lock);
static bool enabled = true;
static DEFINE_PER_CPU(struct perf_event *, counters);

static struct perf_event *open_counter(unsigned int cpu)
{
	for (const struct sim_pmu *p = core_pmus; p < core_pmus + nr_core_pmus; p++) {
		struct perf_event_attr attr = {
			.type = p->pmu.type,
			.size = sizeof(attr),
			.config = p->kind == AMD ? AMD_CYCLES : CYCLES,
			.pinned = 1,
		};

		if (cpumask_test_cpu(cpu, &p->cpus))
			return perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	}
	return NULL;
}

static void hold_counter(unsigned int cpu, bool hold)
{
	struct perf_event **counter = per_cpu_ptr(&counters, cpu);

	if (hold && !*counter) {
		*counter = open_counter(cpu);
		if (WARN_ON(IS_ERR(*counter)))
			*counter = NULL;
	} else if (!hold && *counter) {
		perf_event_release_kernel(*counter);
		*counter = NULL;
	}
}

static int cpu_came(unsigned int cpu)
{
	mutex_lock(&lock);
	hold_counter(cpu, enabled);
	mutex_unlock(&lock);
	return 0;
}

static int cpu_leaves(unsigned int cpu)
{
	mutex_lock(&lock);
	hold_counter(cpu, false);
	mutex_unlock(&lock);
	return 0;
}

static ssize_t switch_read(struct file *file, char __user *buf, size_t len, loff_t *pos)
{
	return simple_read_from_buffer(buf, len, pos, READ_ONCE(enabled) ? "1\n" : "0\n", 2);
}

static ssize_t switch_write(struct file *file, const char __user *buf, size_t len, loff_t *pos)
{
	unsigned int cpu;
	bool on;
	int err = kstrtobool_from_user(buf, len, &on);

	if (err)
		return err;
	cpus_read_lock();
	mutex_lock(&lock);
	WRITE_ONCE(enabled, on);
	for_each_online_cpu(cpu)
		hold_counter(cpu, on);
	mutex_unlock(&lock);
	cpus_read_unlock();
	return len;
}

int sim_watchdog_init(const struct sim_pmu *pmus, unsigned int n)
{
	static const struct proc_ops ops = {
		.proc_read = switch_read,
		.proc_write = switch_write,
		.proc_lseek = default_llseek,
	};
	int state;

	core_pmus = pmus;
	nr_core_pmus = n;
	if (!proc_create("simpmu-watchdog", 0644, NULL, &ops))
		return -ENOMEM;
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "simpmu/watchdog:online", cpu_came,
				  cpu_leaves);
	return state < 0 ? state : 0;
}
