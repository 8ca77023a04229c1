/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * traits.h: what tells one PMU's CPUs apart, and what they are then called. docs/core-types.md has
 * the rule. For pmu/machine/ only.
 */
#pragma once

#include "pmu/machine/machine.h"

/* What the CPUs of a PMU may differ in. */
enum core_test {
	TEST_NONE,
	TEST_MIDR,
	TEST_AMD_CPUID,
	TEST_INTEL_CPUID,
	TEST_LEVEL_3,
};

/* It reads no file of each CPU, so a uniform machine pays nothing for its size. */
enum core_test core_test_for(const struct machine *machine, const struct pmu *core);
struct core_traits traits_read(const struct machine *machine, enum core_test test, struct cpu cpu);

/* Negative if @a is the slower. 0 if they are too close to make two core types, or not known. */
int traits_compare_speed(const struct core_traits *a, const struct core_traits *b);

/* Give a new core type its name, design and size, from its PMU, first CPU and traits. */
void traits_describe(const struct machine *machine, enum core_test test, struct core_type *type);
