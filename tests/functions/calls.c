// SPDX-License-Identifier: BSD-2-Clause
/*
 * calls SCENE...: each scene calls functions in one way, and does known work in and around them.
 * It starts on CPU 0. CPUs 0 and 1 are one core type, and 2 and 3 another.
 */
#include <execinfo.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

#define OUTSIDE 1 /* the work between calls, which no function may get */
#define NR_THREADS 8

static KEPT void f_plain(int amount)
{
	work(amount);
	NO_TAIL_CALL();
}

static void plain(void)
{
	for (int i = 0; i < 5; i++) {
		move_to(i < 3 ? 0 : 2);
		f_plain(10);
		work(OUTSIDE);
	}
}

static KEPT void f_recursive(int depth)
{
	if (depth)
		f_recursive(depth - 1);
	work(1);
	NO_TAIL_CALL();
}

static KEPT void f_inner(void)
{
	work(3);
	NO_TAIL_CALL();
}

static KEPT void f_outer(void)
{
	work(20);
	f_inner();
	f_inner();
	work(20);
	NO_TAIL_CALL();
}

static void nested(void)
{
	f_recursive(99);
	f_outer();
	work(OUTSIDE);
	f_inner();
}

static KEPT void unnamed(int amount)
{
	work(amount);
	NO_TAIL_CALL();
}

static void (*volatile some_function)(int) = unnamed;

static KEPT void f_tail(int amount)
{
	work(amount);
	unnamed(amount);
}

static KEPT void f_tail_to_library(int amount)
{
	work(amount);
}

static KEPT void f_tail_by_pointer(int amount)
{
	some_function(amount);
}

static KEPT void f_callback(int amount)
{
	shared_work(amount);
}

static KEPT void f_pong(int left);

static KEPT void f_ping(int left)
{
	work(1);
	if (left)
		f_pong(left - 1);
}

static KEPT void f_pong(int left)
{
	work(2);
	f_ping(left);
}

static void tails(void)
{
	void (*volatile callback)(int) = f_callback;

	for (int i = 0; i < 2; i++) {
		f_tail(4);
		unnamed(OUTSIDE);
		f_tail_to_library(5);
		work(OUTSIDE);
		f_tail_by_pointer(6);
		unnamed(OUTSIDE);
		callback(7);
		shared_work(OUTSIDE);
		f_ping(3);
	}
	work(OUTSIDE);
}

/* glibc picks its cos() for the CPU, on x86. */
static void libraries(void)
{
	for (volatile int i = 0; i < 3; i++) {
		shared_dispatch(unnamed, 5);
		work(cos(i) < 2 ? OUTSIDE : 0);
	}
}

static KEPT void f_empty(void)
{
	NO_TAIL_CALL();
}

/* Its loop goes back to its first instruction. */
static KEPT void f_loop(volatile int *left)
{
	while (--*left)
		;
}

static void odd(void)
{
	for (int i = 0; i < 3; i++) {
		f_empty();
		f_loop(&(int){ 4 });
	}
}

static KEPT void f_moving(void)
{
	work(8);
	move_to(3);
	work(9);
	NO_TAIL_CALL();
}

static KEPT void f_forking(void)
{
	pid_t child = fork();

	work(child ? 11 : OUTSIDE);
	if (child)
		waitpid(child, NULL, 0);
	else
		some_function = NULL;
}

/* While it sleeps, the child works on the same CPU. */
static void away(void)
{
	f_forking();
	if (!some_function) {
		f_inner();
		_exit(0);
	}
	f_moving();
}

static KEPT void f_threaded(void)
{
	work(1);
	usleep(100);
	work(1);
	NO_TAIL_CALL();
}

static void *run_thread(void *cpu)
{
	move_to((int)(long)cpu);
	for (int i = 0; i < 10; i++) {
		f_threaded();
		work(OUTSIDE);
	}
	return NULL;
}

static void threads(void)
{
	pthread_t all[NR_THREADS];

	for (long i = 0; i < NR_THREADS; i++)
		pthread_create(&all[i], NULL, run_thread, (void *)(i % 4));
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(all[i], NULL);
}

static KEPT void hot(void)
{
	getppid();
	NO_TAIL_CALL();
}

static void *call_hot(void *unused)
{
	for (int i = 0; i < 1500; i++)
		hot();
	return unused;
}

/* The threads share one CPU, and a real-time task keeps taking it from them. */
static void crowd(void)
{
	pthread_t all[4];

	for (int i = 0; i < 4; i++)
		pthread_create(&all[i], NULL, call_hot, NULL);
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		abort();
	for (int i = 0; i < 4; i++)
		while (pthread_tryjoin_np(all[i], NULL))
			usleep(100);
}

static jmp_buf way_out;

static KEPT void lost_by_longjmp(int jumps)
{
	if (jumps)
		longjmp(way_out, 1);
	work(12);
	NO_TAIL_CALL();
}

static KEPT void lost_by_pointer(int amount)
{
	some_function(amount);
}

static KEPT void lost_by_exit(void)
{
	work(13);
	_exit(0);
}

static void losses(void)
{
	void (*volatile callback)(int) = lost_by_pointer;

	if (!setjmp(way_out))
		lost_by_longjmp(1);
	lost_by_longjmp(0);
	callback(1);
	callback(1);
	f_plain(10);
	lost_by_exit();
}

static void inlined_always(void)
{
	work(OUTSIDE);
	work(OUTSIDE);
}

static inline __attribute__((always_inline)) void inlined_at_times(int amount)
{
	work(amount);
	NO_TAIL_CALL();
}

static KEPT void inlining(void)
{
	void (*volatile callback)(int) = inlined_at_times;

	inlined_always();
	inlined_at_times(2);
	callback(3);
}

static KEPT void f_backtrace(void)
{
	void *frames[16];

	printf("%d frames\n", backtrace(frames, 16));
	NO_TAIL_CALL();
}

/* The same number of instructions at each call, and many more than a probe takes. */
static KEPT void f_busy(void)
{
	for (volatile int i = 0; i < 4000000; i++)
		;
}

static void busy(void)
{
	f_busy();
	move_to(2);
	f_busy();
	f_busy();
}

/* For -p: it says that it is there, and plays the next scene once it has read a line. */
static void await_line(void)
{
	puts("waiting");
	fflush(stdout);
	getchar();
}

static const struct {
	const char *name;
	void (*play)(void);
} scenes[] = {
	{ "plain", plain },
	{ "nested", nested },
	{ "tails", tails },
	{ "odd", odd },
	{ "away", away },
	{ "threads", threads },
	{ "losses", losses },
	{ "inlining", inlining },
	{ "busy", busy },
	{ "wait", await_line },
	{ "backtrace", f_backtrace },
	{ "crowd", crowd },
	{ "libraries", libraries },
};

int main(int argc, char **argv)
{
	while (*++argv)
		for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++)
			if (!strcmp(*argv, scenes[i].name)) {
				move_to(0);
				scenes[i].play();
			}
	return 0;
}
