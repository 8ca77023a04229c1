/* SPDX-License-Identifier: BSD-2-Clause */
/* work.h: what the programs for the tests of --function share. tests/lib/functions.bash builds
 * them. */
#pragma once

/* The function keeps its own code, which is not specialized for its callers either. */
#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif

/* After a call, it keeps that from becoming a tail call. */
#define NO_TAIL_CALL() __asm__ volatile("")

/* These are in libwork.so. The rig's event `work` counts @amount, or else as many getppid() calls.
 */
void work(int amount);
void move_to(int cpu);
void shared_work(int amount);
void shared_dispatch(void (*function)(int), int amount);
