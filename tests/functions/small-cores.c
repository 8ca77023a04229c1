// SPDX-License-Identifier: BSD-2-Clause
/*
 * The rig's cores differ in what they count, and not in speed. In a program that is built with
 * this file and -finstrument-functions, each call that main() makes takes as long as it would if
 * they did: a small core has half the clock and a quarter of the IPC.
 */
#include <sched.h>
#include <time.h>

#define FIRST_SMALL_CPU 2
#define SLOWDOWN 8
#define plain __attribute__((no_instrument_function))

void on_entry(void *function, void *caller) __asm__("__cyg_profile_func_enter") plain;
void on_return(void *function, void *caller) __asm__("__cyg_profile_func_exit") plain;

static int depth;
static long long began_ns;

static plain long long cpu_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

void on_entry(void *function, void *caller)
{
	if (++depth == 2)
		began_ns = cpu_time_ns();
}

void on_return(void *function, void *caller)
{
	if (depth-- != 2 || sched_getcpu() < FIRST_SMALL_CPU)
		return;
	for (long long end_ns = began_ns + (cpu_time_ns() - began_ns) * SLOWDOWN;
	     cpu_time_ns() < end_ns;)
		;
}
