// SPDX-License-Identifier: BSD-2-Clause
#include "count/target/hotplug.h"

#include <errno.h>
#include <limits.h>
#include <linux/netlink.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>

#include "util/file.h"

enum {
	KERNEL_UEVENTS = 1
};

struct hotplug {
	const struct machine *machine;
	int socket, timer;
	struct cpuset *online;
	VEC(ino_t) generations; /* by CPU number: see online_generation() */
};

/*
 * A number that changes each time a CPU comes online, which shows a CPU that left and returned
 * between two looks. The kernel removes its topology directory when it leaves, also for a suspend,
 * and sysfs gives the new directory a new inode number.
 */
static ino_t online_generation(const struct machine *machine, struct cpu cpu)
{
	scoped_mem char *path =
		str_fmt("%s/devices/system/cpu/cpu%d/topology", machine->sysfs, cpu.nr);
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}

/* Returns whether the CPU has come online again since the last call. */
static bool update_generation(struct hotplug *hotplug, struct cpu cpu)
{
	ino_t generation = online_generation(hotplug->machine, cpu), before;

	if ((size_t)cpu.nr >= hotplug->generations.n)
		vec_resize(&hotplug->generations, cpu.nr + 1);
	before = hotplug->generations.at[cpu.nr];
	hotplug->generations.at[cpu.nr] = generation;
	return generation != before;
}

static struct error *read_online(const struct machine *machine, struct cpuset **ret)
{
	scoped_mem char *list = file_value("%s/devices/system/cpu/online", machine->sysfs);

	if (!list)
		return error_sys(errno, NULL, "cannot read %s/devices/system/cpu/online",
				 machine->sysfs);
	return cpuset_parse(list, ret);
}

/*
 * A CPU is listed as online before perf accepts events on it, and for a while after perf has
 * stopped doing so. The kernel holds the CPU device's lock meanwhile, and this read takes it.
 */
static void wait_for_transition(const struct machine *machine, struct cpu cpu)
{
	free(file_value("%s/devices/system/cpu/cpu%d/online", machine->sysfs, cpu.nr));
}

bool hotplug_is_online(const struct machine *machine, struct cpu cpu)
{
	scoped(cpuset) struct cpuset *online = NULL;

	wait_for_transition(machine, cpu);

	error_free(read_online(machine, &online));
	return !online || cpuset_has(online, cpu);
}

static int listen_to_kernel(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };
	scoped_fd int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
				  NETLINK_KOBJECT_UEVENT);

	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)))
		return -1;
	return take_fd(&fd);
}

/*
 * A suspend takes every CPU but one offline, and announces none of it. A resume sets the clock,
 * though, which cancels this timer.
 */
static int listen_for_resume(void)
{
	const struct itimerspec never = { .it_value.tv_sec = LONG_MAX };
	scoped_fd int fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);

	if (fd < 0 ||
	    timerfd_settime(fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never, NULL))
		return -1;
	return take_fd(&fd);
}

struct hotplug *hotplug_new(const struct machine *machine)
{
	struct hotplug *hotplug = mem_new(1, struct hotplug);

	hotplug->machine = machine;
	hotplug->socket = listen_to_kernel();
	hotplug->timer = -1;
	hotplug->online = cpuset_copy(machine->online);
	cpuset_for_each(cpu, hotplug->online)
		update_generation(hotplug, cpu);
	return hotplug;
}

void hotplug_free(struct hotplug *hotplug)
{
	if (!hotplug)
		return;
	drop_fd(&hotplug->socket);
	drop_fd(&hotplug->timer);
	cpuset_free(hotplug->online);
	vec_deinit(&hotplug->generations);
	free(hotplug);
}

int hotplug_fd(const struct hotplug *hotplug)
{
	return hotplug->socket;
}

int hotplug_resume_fd(struct hotplug *hotplug)
{
	if (hotplug->timer < 0)
		hotplug->timer = listen_for_resume();
	return hotplug->timer;
}

/* A message starts with "online@/devices/system/cpu/cpu2" or the like; the rest is cut off. */
bool hotplug_drain(struct hotplug *hotplug)
{
	uint64_t expiries;
	bool of_cpu = read(hotplug->timer, &expiries, sizeof(expiries)) < 0 && errno == ECANCELED;

	for (;;) {
		char start[64] = "";

		if (recv(hotplug->socket, start, sizeof(start) - 1, 0) < 0)
			return of_cpu || errno == ENOBUFS;
		of_cpu |= !!strstr(start, "line@/devices/system/cpu/");
	}
}

struct error *hotplug_look(struct hotplug *hotplug, struct cpuset *left, struct cpuset *came)
{
	struct cpuset *online = NULL;

	TRY(read_online(hotplug->machine, &online));
	cpuset_for_each(cpu, hotplug->online)
		if (!cpuset_has(online, cpu))
			cpuset_add(left, cpu);
	cpuset_for_each(cpu, online) {
		bool known = cpuset_has(hotplug->online, cpu),
		     returned = update_generation(hotplug, cpu);

		if (known && returned)
			cpuset_add(left, cpu);
		if (!known || returned) {
			wait_for_transition(hotplug->machine, cpu);
			cpuset_add(came, cpu);
		}
	}
	cpuset_free(hotplug->online);
	hotplug->online = online;
	return NULL;
}

const struct cpuset *hotplug_online(const struct hotplug *hotplug)
{
	return hotplug->online;
}
