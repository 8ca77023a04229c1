// SPDX-License-Identifier: BSD-2-Clause
#include "selftest/workload.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sys/wait.h>

#include "selftest/affinity.h"

/*
 * Each multiplication waits for the one before it, so a round takes a few cycles even on the widest
 * core, and a short loop still spans several timer ticks. The branch is taken, because some Arm
 * cores count no other kind.
 */
#if defined(__x86_64__)
#define LOOP "1: imul %1, %1; imul %1, %1; dec %0; jnz 1b"
#elif defined(__aarch64__)
#define LOOP "1: mul %1, %1, %1; mul %1, %1, %1; subs %0, %0, #1; b.ne 1b"
#endif

#ifdef LOOP
struct error *workload_check(void)
{
	return NULL;
}

void workload_loop(uint64_t rounds)
{
	uint64_t product = 1;

	__asm__ volatile(LOOP : "+r"(rounds), "+r"(product) : : "cc");
}
#else
struct error *workload_check(void)
{
	return error_new(ENOTSUP, NULL, "hstat has a known loop only for x86-64 and arm64");
}

void workload_loop(uint64_t rounds)
{
}
#endif

/*
 * When the kernel switches from a task to its child, it may swap their events instead. One child
 * could so count with its parent's own events, and never use inherited ones. The second of two
 * must.
 */
#define HELPERS 2

/* The option's value is WORKER,ROUNDS,CPU[,CPU]..., all numbers. */
void workload_command(enum worker worker, int rounds, const struct route *route,
		      struct strings *argv)
{
	scoped(strings) struct strings numbers = { 0 };

	vec_for_each(cpu, route)
		strings_addf(&numbers, "%d", cpu->nr);

	scoped_mem char *cpus = strings_join(&numbers, ",");

	strings_addf(argv, "/proc/self/exe");
	strings_addf(argv, "--" WORKLOAD_OPTION "=%d,%d,%s", worker, rounds, cpus);
	vec_push(argv, NULL);
}

struct job {
	int worker, rounds;
	struct route route;
};

static void drop_job(struct job *job)
{
	vec_deinit(&job->route);
}

static bool parse(const char *spec, struct job *job)
{
	scoped(strings) struct strings words = { 0 };

	strings_split(&words, spec, ',');
	for (size_t i = 2; i < words.n; i++)
		if (!str_to_int(words.at[i], 0, CPU_LIMIT - 1, &vec_add(&job->route)->nr))
			return false;
	return job->route.n && str_to_int(words.at[0], 0, WORKER_THREAD, &job->worker) &&
	       str_to_int(words.at[1], 1, INT_MAX, &job->rounds);
}

static struct error *work(const struct job *job)
{
	vec_for_each(cpu, &job->route) {
		TRY(affinity_move_to(*cpu));
		workload_loop(job->rounds);
	}
	return NULL;
}

static struct error *wait_for(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) < 0)
		/* If SIGCHLD is ignored, the wait still lasts until the child has ended. */
		return errno == ECHILD ? NULL : error_sys(errno, NULL, "cannot wait for a child");
	return status ? error_new(ECANCELED, NULL, "the child that runs the loop failed") : NULL;
}

/* Returns in every process, so that main() prints a child's error. */
static struct error *work_in_children(const struct job *job)
{
	for (int i = 0; i < HELPERS; i++) {
		pid_t child = fork();

		if (child < 0)
			return error_sys(errno, NULL, "cannot fork");
		if (child == 0)
			return work(job);
		TRY(wait_for(child));
	}
	return NULL;
}

static void *start_thread(void *job)
{
	return work(job);
}

static struct error *work_in_threads(struct job *job)
{
	void *err = NULL;

	for (int i = 0; i < HELPERS && !err; i++) {
		pthread_t thread;
		int errnum = pthread_create(&thread, NULL, start_thread, job) ?:
				     pthread_join(thread, &err);

		if (errnum)
			return error_sys(errnum, NULL, "cannot run a thread");
	}
	return err;
}

struct error *workload_run(const char *spec)
{
	scoped(job) struct job job = { 0 };

	TRY(workload_check());
	if (!parse(spec, &job))
		return error_new(EINVAL, "run hstat --self-test",
				 "--" WORKLOAD_OPTION " is only for hstat's own use");
	if (job.worker == WORKER_COMMAND)
		return work(&job);
	job.rounds = 1 + (job.rounds - 1) / HELPERS;
	return job.worker == WORKER_CHILD ? work_in_children(&job) : work_in_threads(&job);
}
