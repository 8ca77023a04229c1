/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * cpuid.h: x86's CPUID instruction, on a chosen CPU. A fixture has a file in its place for each
 * leaf, such as cpu4/cpuid/0x1a, with the four registers. For pmu/machine/ only.
 */
#pragma once

#include "pmu/machine/machine.h"

struct cpuid {
	uint32_t eax, ebx, ecx, edx;
};

/*
 * Subleaf 0 of @leaf. It is all zero if the CPU lacks the leaf, or if we may not run there. ANY_CPU
 * is cheap; any other costs a thread.
 */
struct cpuid machine_cpuid(const struct machine *machine, struct cpu cpu, uint32_t leaf);
