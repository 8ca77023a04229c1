/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * backend.h: the one interface of all that counts. A source takes the plan's groups that name it.
 *
 * It counts freely from open() to close(), a command from its exec. To pause, counters.c drops
 * readings, so no source has a switch.
 */
#pragma once

#include "plan/plan.h"
#include "plan/readings.h"

/* Each source's own state starts with this. */
struct backend {
	const struct plan *plan;
	pid_t command; /* forked and waiting to exec, or 0 */
	int wakeup_fd; /* readable when service() has work; -1 for none */
};

struct backend_ops {
	size_t size; /* of its state, which the caller allocates zeroed, and frees */
	must_check struct error *(*open)(struct backend *state);
	/* Append what happened since the last call, and name every present subject. */
	must_check struct error *(*read)(struct backend *state, struct readings *readings);
	/*
	 * Optional. A CPU left, or came online (the counters' cpus have it by now, if they belong
	 * there). It may never have been online before. The next read() still gives what the CPU
	 * counted before it left. A read() may also come between a CPU's leaving and this call.
	 */
	must_check struct error *(*hotplug)(struct backend *state, struct cpu cpu, bool online);
	/* Optional. Empty a buffer that would overflow before the next read(). */
	must_check struct error *(*service)(struct backend *state);
	/* Also called after open() failed. */
	void (*close)(struct backend *state);
};

extern const struct backend_ops perf_cpus_backend, perf_tasks_backend, perf_cgroups_backend,
	tool_backend;
/* In a build without BPF, their open() fails and says so. */
extern const struct backend_ops bpf_cpus_backend, bpf_tasks_backend, bpf_cgroups_backend,
	bpf_progs_backend, off_cpu_backend;

/* NULL if BPF counters can load here; else why not, in one line. */
must_check struct error *bpf_counters_check(void);

/* perf_event_open(), close-on-exec. @flags is 0 or PERF_FLAG_PID_CGROUP. Returns -1 with errno. */
int event_open(const struct perf_event_attr *attr, pid_t pid, struct cpu cpu, int leader,
	       unsigned long flags);

/*
 * Open a group on one CPU or task, into one of @fds for each member; on failure none stays open.
 * @base gives each attr's read_format, inherit and enable_on_exec. Filters are set, and the group
 * starts once all have joined, unless it waits for an exec. errnum ENODEV means that the CPU is
 * offline, and ESRCH that the task is gone.
 */
must_check struct error *group_open(const struct plan *plan, const struct group *group,
				    const struct perf_event_attr *base, pid_t pid, struct cpu cpu,
				    unsigned long flags, int *fds);

/* How many more descriptors may go to what a run can do without, and leave enough for the rest. */
size_t spare_descriptors(void);
