/* SPDX-License-Identifier: BSD-2-Clause */
/* constant.h: the facts about a machine that a formula can name, such as #num_cpus. */
#pragma once

#include "pmu/machine/machine.h"

/* What #NAME stands for. */
struct constant {
	const char *name;
	bool per_core; /* differs between core types */
	/* NaN if it is not known. With @core NULL, for the whole machine. May be slow. */
	double (*read)(const struct machine *machine, const struct pmu *core);
};

#define NR_CONSTANTS 11
extern const struct constant machine_constants[NR_CONSTANTS];

/* In any letter case; NULL if there is none. */
const struct constant *constant_find(const char *name);
