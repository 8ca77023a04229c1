// SPDX-License-Identifier: BSD-2-Clause
/*
 * The two stopwatches of bench/run.
 *
 *   measure race ROUNDS COMMAND... [:: COMMAND...]...
 *       Run each command once a round. For each, print its medians: wall µs, CPU µs, peak kB.
 *   measure rested ROUNDS COMMAND... [:: COMMAND...]...
 *       The same, with a rest before each command.
 *   measure switch CGROUP_DIR CGROUP_DIR
 *       Print the ns that a context switch takes between a process in each, in the quickest batch.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* An emulator is slow and has no noise, so bench/hardware sets fewer. */
#ifndef SWITCH_BATCHES
#define SWITCH_BATCHES 100
#endif
#define TRIPS_IN_BATCH 200

/* Attaching to a tracepoint waits for an RCU grace period, if another run has just left one. */
#define REST_US 150000

enum {
	MAX_COMMANDS = 8,
	MAX_ROUNDS = 1000
};
enum {
	WALL_US,
	CPU_US,
	PEAK_KB,
	NR_FIGURES
};

static double now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t n)
{
	qsort(values, n, sizeof(*values), ascending);
	return values[n / 2];
}

static void run_once(char **argv, double (*figures)[MAX_ROUNDS], size_t round)
{
	double start = now_us();
	struct rusage usage;
	pid_t child = fork();
	int status;

	if (!child) {
		int null = open("/dev/null", O_WRONLY);

		dup2(null, STDOUT_FILENO);
		dup2(null, STDERR_FILENO);
		if (argv[0])
			execvp(argv[0], argv);
		_exit(127);
	}
	if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status)
		errx(1, "%s failed", argv[0]);
	figures[WALL_US][round] = now_us() - start;
	figures[CPU_US][round] = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e6 +
				 (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
	figures[PEAK_KB][round] = (double)usage.ru_maxrss;
}

/* A command pays for what the one before it left in the caches, so each round has a new order. */
static void shuffle(size_t *order, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		size_t other = (size_t)lrand48() % (i + 1);

		order[i] = order[other];
		order[other] = i;
	}
}

static void race(size_t rounds, useconds_t rest_us, char **words)
{
	double(*figures)[NR_FIGURES][MAX_ROUNDS] = calloc(MAX_COMMANDS, sizeof(*figures));
	char **commands[MAX_COMMANDS] = { words };
	size_t order[MAX_COMMANDS] = {}, n = 1;

	if (!figures || !rounds || rounds > MAX_ROUNDS)
		errx(2, "ROUNDS is from 1 to %d", MAX_ROUNDS);
	for (; *words && n < MAX_COMMANDS; words++) {
		if (!strcmp(*words, "::")) {
			*words = NULL;
			commands[n++] = words + 1;
		}
	}
	for (size_t round = 0; round < rounds; round++) {
		shuffle(order, n);
		for (size_t i = 0; i < n; i++) {
			if (rest_us)
				usleep(rest_us);
			run_once(commands[order[i]], figures[order[i]], round);
		}
	}
	for (size_t i = 0; i < n; i++)
		for (int figure = 0; figure < NR_FIGURES; figure++)
			printf("%.0f ", median(figures[i][figure], rounds));
	putchar('\n');
	free(figures);
}

static void join(const char *cgroup)
{
	int directory = open(cgroup, O_PATH), procs = openat(directory, "cgroup.procs", O_WRONLY);

	if (procs < 0 || write(procs, "0", 1) < 0)
		err(1, "%s", cgroup);
	close(procs);
	close(directory);
}

/* On one CPU, each trip of the byte is two switches. Other work can only slow a batch down. */
static void time_switches(const char *ours, const char *theirs)
{
	double batch_ns[SWITCH_BATCHES];
	int there[2], back[2];
	cpu_set_t one;
	char byte = 0;

	CPU_ZERO(&one);
	CPU_SET(0, &one);
	if (sched_setaffinity(0, sizeof(one), &one) || pipe(there) || pipe(back))
		err(1, "cannot set up");
	if (!fork()) {
		close(there[1]);
		join(theirs);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			continue;
		_exit(0);
	}
	close(back[1]);
	join(ours);
	for (int batch = 0; batch < SWITCH_BATCHES; batch++) {
		double start = now_us();

		for (int trip = 0; trip < TRIPS_IN_BATCH; trip++)
			if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
				errx(1, "the other process is gone");
		batch_ns[batch] = (now_us() - start) * 1e3 / (2 * TRIPS_IN_BATCH);
	}
	close(there[1]);
	wait(NULL);
	qsort(batch_ns, SWITCH_BATCHES, sizeof(*batch_ns), ascending);
	printf("%.0f\n", batch_ns[0]);
}

int main(int argc, char **argv)
{
	if (argc > 3 && !strcmp(argv[1], "race"))
		race(strtoul(argv[2], NULL, 10), 0, argv + 3);
	else if (argc > 3 && !strcmp(argv[1], "rested"))
		race(strtoul(argv[2], NULL, 10), REST_US, argv + 3);
	else if (argc == 4 && !strcmp(argv[1], "switch"))
		time_switches(argv[2], argv[3]);
	else
		errx(2, "usage: measure race|rested ROUNDS COMMAND... [:: COMMAND...]...\n"
			"       measure switch DIR DIR");
	return 0;
}
