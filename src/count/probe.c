// SPDX-License-Identifier: BSD-2-Clause
#include "count/probe.h"

#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "count/event_open.h"
#include "count/refusal.h"
#include "util/file.h"

/* Another instance's trial may hold the counters for a moment. */
enum {
	RUN_ATTEMPTS = 3,
	RUN_RETRY_US = 200
};

struct fds {
	VEC_FIELDS(int);
};

static void drop_fds(struct fds *fds)
{
	while (fds->n)
		close(fds->at[--fds->n]);
	vec_deinit(fds);
}

/*
 * Drivers leave disabled members out of their size check, and Arm's leaves out a disabled leader
 * too unless it is to start on exec. So only the leader is disabled, and it says so.
 */
static int open_trial(const struct trial *trial, bool pinned, struct fds *fds)
{
	for (size_t i = 0; i < trial->n; i++) {
		struct perf_event_attr attr = trial->attrs[i];
		int fd;

		attr.disabled = attr.enable_on_exec = !i;
		attr.pinned |= pinned && !i;
		fd = event_open(&attr, trial->for_task ? 0 : -1,
				trial->for_task ? ANY_CPU : trial->cpu, i ? fds->at[0] : -1, 0);
		if (fd < 0)
			return errno;
		vec_push(fds, fd);
	}
	return 0;
}

static int kernel_opens(const struct probe *probe, const struct trial *trial, size_t *failed)
{
	scoped(fds) struct fds fds = {};
	int errnum = open_trial(trial, false, &fds);

	*failed = fds.n;
	return errnum;
}

/*
 * A pinned group gets its counters at once, ahead of all that multiplex. If it cannot, it reads as
 * end of file.
 */
static bool runs_pinned(const struct trial *trial)
{
	scoped(fds) struct fds fds = {};
	uint64_t count;

	return open_trial(trial, true, &fds) || !fds.n ||
	       ioctl(fds.at[0], PERF_EVENT_IOC_ENABLE, 0) || read(fds.at[0], &count, sizeof(count));
}

static bool runs_here(const struct trial *trial)
{
	for (int attempt = 0; attempt < RUN_ATTEMPTS; attempt++) {
		if (attempt)
			usleep(RUN_RETRY_US + getpid() % RUN_RETRY_US);
		if (runs_pinned(trial))
			return true;
	}
	return false;
}

/* A task's group is tried on our own thread, which must be on that PMU meanwhile. */
static bool kernel_runs(const struct probe *probe, const struct trial *trial)
{
	size_t size = CPU_ALLOC_SIZE(CPU_LIMIT);
	scoped_mem cpu_set_t *before = mem_check(calloc(1, size));
	scoped_mem cpu_set_t *there = mem_check(calloc(1, size));
	bool runs;

	if (!trial->for_task)
		return runs_here(trial);
	CPU_SET_S(trial->cpu.nr, size, there);
	if (sched_getaffinity(0, size, before) || sched_setaffinity(0, size, there))
		return true;
	runs = runs_here(trial);
	sched_setaffinity(0, size, before);
	return runs;
}

static bool kernel_has_watchdog(const struct probe *probe)
{
	scoped_mem char *value = file_value("/proc/sys/kernel/nmi_watchdog");

	return str_equal(value, "1");
}

static struct error *kernel_refusal(const struct probe *probe, const struct trial *trial,
				    int errnum, const char *label)
{
	return refusal_explain(errnum, label, trial->attrs, trial->for_task ? 0 : -1, trial->cpu);
}

const struct probe kernel_probe = { kernel_opens, kernel_runs, kernel_has_watchdog,
				    kernel_refusal };
