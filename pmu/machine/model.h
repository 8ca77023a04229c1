/* SPDX-License-Identifier: BSD-2-Clause */
/* model.h: finds the design of a CPU or a core PMU. For pmu/machine/ only. */
#pragma once

#include "pmu/machine/machine.h"

/* The first online CPU of @core, or with NULL of the machine. */
static inline struct cpu first_cpu(const struct machine *machine, const struct pmu *core)
{
	return cpuset_first(core ? core->cpus : machine->online);
}

/* INTEL_NO_ROLE if @core is NULL, or is not named like a PMU of Intel's hybrid chips. */
enum intel_role pmu_intel_role(const struct pmu *core);
/* Whether @words are whole words of a PMU's name: "a55" and "cortex_a55" of armv8_cortex_a55. */
bool name_has_words(const char *name, const char *words);

/* 0 if the CPU is offline, or is not Arm's. */
uint64_t cpu_midr(const struct machine *machine, struct cpu cpu);

/* The model of one CPU of @core, which may be NULL. A @role outranks that of the PMU's name. */
struct core_model cpu_model(const struct machine *machine, const struct pmu *core, struct cpu cpu,
			    enum intel_role role);

/* The end of a design's name, without "Cortex-" or the like. */
const char *design_without_brand(const char *name);
