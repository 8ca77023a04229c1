// SPDX-License-Identifier: BSD-2-Clause
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "work.h"

KEPT void work(int amount)
{
	int fd = open("/proc/simpmu-work", O_WRONLY);

	if (fd >= 0) {
		dprintf(fd, "%d\n", amount);
		close(fd);
	}
	while (fd < 0 && amount--)
		getppid();
	NO_TAIL_CALL();
}

void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		abort();
}

/* Its tail call goes through the PLT, and comes back into this file. */
void shared_work(int amount)
{
	work(amount);
	work(amount);
}

/* Only its callers can show where a call of this ends. */
void shared_dispatch(void (*function)(int), int amount)
{
	function(amount);
}

__attribute__((used)) static void (*pick(void))(int)
{
	return work;
}

void picked_work(int amount) __attribute__((ifunc("pick")));
