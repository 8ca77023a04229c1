// SPDX-License-Identifier: BSD-2-Clause
/*
 * regions WAY: prints the nanoseconds that one pair of calls takes, with cycles and instructions.
 * On the arm64 rig each instruction takes one nanosecond, the kernel's too, so that is their
 * number.
 *
 *   regions  hstat_region_begin() and hstat_region_end(), with or without hstat --regions
 *   handle   hstat_start() and hstat_stop()
 *   read     two read() calls on a group of both events, on the PMU whose type follows
 *   papi     two calls of PAPI_read(), if libpapi.so is there
 */
#include <dlfcn.h>
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/hstat.h"
#include "util/clock.h"

#define PAIRS 200
#define BATCHES 20

/* The quickest batch is the one that no interrupt fell into. */
#define TIME_PAIRS(pair)                                         \
	do {                                                     \
		uint64_t best_ns = UINT64_MAX;                   \
                                                                 \
		for (int batch = 0; batch < BATCHES; batch++) {  \
			uint64_t ns = clock_ns(CLOCK_MONOTONIC); \
                                                                 \
			for (int i = 0; i < PAIRS; i++)          \
				pair;                            \
			ns = clock_ns(CLOCK_MONOTONIC) - ns;     \
			best_ns = ns < best_ns ? ns : best_ns;   \
		}                                                \
		printf("%.0f\n", (double)best_ns / PAIRS);       \
	} while (0)

static void time_handle(void)
{
	struct hstat *hstat;
	struct hstat_error *error = hstat_open("cycles,instructions", NULL, &hstat);

	if (error)
		errx(1, "%s", error->cause);
	TIME_PAIRS((hstat_start(hstat), hstat_stop(hstat)));
	hstat_close(hstat);
}

static int open_event(const char *pmu_type, uint64_t config, int leader)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = strtoul(pmu_type, NULL, 10),
					.config = config,
					.read_format = PERF_FORMAT_GROUP |
						       PERF_FORMAT_TOTAL_TIME_ENABLED |
						       PERF_FORMAT_TOTAL_TIME_RUNNING };
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);

	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

static void time_read(const char *pmu_type)
{
	enum {
		ARM_CYCLES = 0x11,
		ARM_INSTRUCTIONS = 0x08
	};
	int fd = open_event(pmu_type, ARM_CYCLES, -1);
	uint64_t values[5];

	open_event(pmu_type, ARM_INSTRUCTIONS, fd);
	TIME_PAIRS(if (read(fd, values, sizeof(values)) < 0 || read(fd, values, sizeof(values)) < 0)
			   err(1, "read"));
}

/* It is loaded here so that the benchmark builds without it. */
static void time_papi(void)
{
	void *papi = dlopen("libpapi.so.7.0", RTLD_NOW);

	if (!papi)
		errx(1, "%s", dlerror());

	int (*init)(int) = dlsym(papi, "PAPI_library_init");
	int (*create)(int *) = dlsym(papi, "PAPI_create_eventset");
	int (*add)(int, const char *) = dlsym(papi, "PAPI_add_named_event");
	int (*start)(int) = dlsym(papi, "PAPI_start");
	int (*papi_read)(int, long long *) = dlsym(papi, "PAPI_read");
	const int version = 7 << 24;
	long long values[2];
	int set = -1, status = init(version);

	if (status != version || (status = create(&set)) || (status = add(set, "PAPI_TOT_CYC")) ||
	    (status = add(set, "PAPI_TOT_INS")) || (status = start(set)))
		errx(1, "PAPI fails with %d", status);
	TIME_PAIRS((papi_read(set, values), papi_read(set, values)));
	if (!values[1])
		errx(1, "PAPI counts no instructions");
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "regions"))
		TIME_PAIRS((hstat_region_begin("solve"), hstat_region_end("solve")));
	else if (argc == 2 && !strcmp(argv[1], "handle"))
		time_handle();
	else if (argc == 3 && !strcmp(argv[1], "read"))
		time_read(argv[2]);
	else if (argc == 2 && !strcmp(argv[1], "papi"))
		time_papi();
	else
		errx(2, "usage: regions regions|handle|papi|read PMU_TYPE");
	return 0;
}
