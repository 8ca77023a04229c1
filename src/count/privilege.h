/* SPDX-License-Identifier: BSD-2-Clause */
/* privilege.h: what this process may do, so that advice never names what it has already. */
#pragma once

#include <linux/capability.h>
#include <stdbool.h>

/* As perf events and BPF see it: CAP_SYS_ADMIN stands for any, and a user namespace has none. */
bool privilege_has(int capability);

/* How to gain @capabilities, such as "run as root or with CAP_BPF". The caller frees it. */
char *privilege_advice(const char *capabilities);

/* Whether lockdown keeps the kernel's memory and counters from BPF, as far as can be seen. */
bool privilege_is_locked_down(void);

/* The most descriptors that hstat can have, since it raises the soft limit to the hard one. */
unsigned long long privilege_file_limit(void);
