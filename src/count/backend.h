/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * backend.h: the one interface of all that counts. A back end takes the plan's groups that have its
 * method and target.
 *
 * It counts freely from open() to close(), a command from its exec. A pause merely drops readings,
 * so no back end has a switch.
 */
#pragma once

#include "count/event_open.h"
#include "plan/plan.h"
#include "plan/readings.h"

/* Each back end's own state starts with this. */
struct backend {
	const struct backend_ops *ops;
	const struct plan *plan;
	pid_t command;	/* forked and waiting to exec, or 0 */
	int wakeup_fd;	/* readable when service() has work; -1 for none */
	char *variable; /* NAME=VALUE, if the command needs that to be counted */
};

/* What a back end's counts lack when a CPU leaves and returns. */
enum hotplug_loss {
	HOTPLUG_LOSES_NOTHING, /* Its events are bound to no CPU. */
	HOTPLUG_LOSES_RETURN,  /* It misses the moment until hotplug() is called. */
	HOTPLUG_REPORTS_LOSS,  /* It knows for itself whether it missed anything. */
};

struct backend_ops {
	enum method method;
	const struct target *target; /* NULL for any */
	enum hotplug_loss hotplug_loss;
	size_t size; /* of its state, which the caller allocates zeroed, and frees */
	/* Optional. Whether open() could work on this kernel, for a plan that is only shown. */
	must_check struct error *(*check)(void);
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
	regions_backend, tool_backend;
/* In a build without BPF, their open() fails and says so. */
extern const struct backend_ops bpf_cpus_backend, bpf_tasks_backend, bpf_cgroups_backend,
	bpf_progs_backend, bpf_functions_backend, off_cpu_backend;

/* All of those, in the order in which they open, and then NULL. */
extern const struct backend_ops *const kernel_backends[];

/* NULL if BPF counters can load here; else why not, in one line. */
must_check struct error *bpf_counters_check(void);

/*
 * Open a group on one CPU or task, into one of @fds for each member; on failure none stays open.
 * @base gives each attr's read_format, inherit and enable_on_exec. Filters are set, and the group
 * starts once all have joined, unless it waits for an exec. errnum ENODEV means that the CPU is
 * offline, and ESRCH that the task is gone.
 */
must_check struct error *group_open(const struct plan *plan, const struct group *group,
				    const struct perf_event_attr *base, pid_t pid, struct cpu cpu,
				    unsigned long flags, int *fds);
