// SPDX-License-Identifier: BSD-2-Clause
/*
 * The experiment: a thread with one event of each kind is switched some times. In one context, both
 * gain the same enabled time to the nanosecond. They are read only while the thread is off the CPU.
 */
#include "count/perf/contexts.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/utsname.h>

#include "count/perf/dummy.h"

enum {
	NR_SWITCHES = 16,
	NAP_US = 100,
	NR_LOOKS = 10000,
};

struct guinea_pig {
	pid_t tid;
	sem_t ready, go;
};

struct enabled_times {
	uint64_t software_ns, hardware_ns;
};

static void *be_switched(void *context)
{
	struct guinea_pig *pig = context;

	pig->tid = gettid();
	sem_post(&pig->ready);
	TEMP_FAILURE_RETRY(sem_wait(&pig->go));
	for (int i = 0; i < NR_SWITCHES; i++)
		usleep(1);
	return NULL;
}

/* Two looks that agree show that the thread did not run between them. */
static bool read_at_rest(int software, int hardware, struct enabled_times *ret)
{
	for (int look = 0; look < NR_LOOKS; look++) {
		struct enabled_times before = *ret;
		struct totals a, b;

		if (read(software, &a, sizeof(a)) <= 0 || read(hardware, &b, sizeof(b)) <= 0)
			return false;
		*ret = (struct enabled_times){ a.enabled_ns, b.enabled_ns };
		if (look && !memcmp(ret, &before, sizeof(before)))
			return true;
		usleep(NAP_US);
	}
	return false;
}

bool contexts_are_split(const struct perf_event_attr *hardware)
{
	struct perf_event_attr attr = *hardware;
	struct enabled_times start = {}, end = {};
	struct guinea_pig pig;
	pthread_t thread;
	bool valid;

	sem_init(&pig.ready, 0, 0);
	sem_init(&pig.go, 0, 0);
	if (pthread_create(&thread, NULL, be_switched, &pig))
		return contexts_may_be_split();
	TEMP_FAILURE_RETRY(sem_wait(&pig.ready));
	attr.read_format = TOTALS_FORMAT;
	attr.pinned = attr.exclusive = false;

	scoped_fd int software_fd = dummy_open(&(struct perf_event_attr){}, pig.tid, ANY_CPU, 0);
	scoped_fd int hardware_fd = event_open(&attr, pig.tid, ANY_CPU, -1, 0);

	valid = read_at_rest(software_fd, hardware_fd, &start);
	sem_post(&pig.go);
	pthread_join(thread, NULL);
	if (!valid || !read_at_rest(software_fd, hardware_fd, &end))
		return contexts_may_be_split();
	return end.software_ns - start.software_ns != end.hardware_ns - start.hardware_ns;
}

bool contexts_may_be_split(void)
{
	struct utsname kernel;

	return uname(&kernel) || strverscmp(kernel.release, "6.2") < 0;
}
