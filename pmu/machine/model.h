/* SPDX-License-Identifier: BSD-2-Clause */
/* model.h: what a core PMU's name says about its design. For pmu/machine/ only. */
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
