/* SPDX-License-Identifier: BSD-2-Clause */
/* constant.h: what formulas need to know of a machine: its cores' designs, and its constants. */
#pragma once

#include "pmu/machine/machine.h"

/* Core designs, as far as their formulas differ. */
enum topdown_family {
	TOPDOWN_OTHER = 1 << 0,
	TOPDOWN_SUNNY_COVE = 1 << 1,  /* Willow and Cypress Cove too */
	TOPDOWN_GOLDEN_COVE = 1 << 2, /* Raptor and Redwood Cove too */
	TOPDOWN_OTHER_COVE = 1 << 3,  /* any other Intel core that has a slots counter */
	TOPDOWN_GRACEMONT = 1 << 4,
	TOPDOWN_CRESTMONT = 1 << 5,
	TOPDOWN_SKYMONT = 1 << 6,
	TOPDOWN_ZEN4 = 1 << 7,
	TOPDOWN_ZEN5 = 1 << 8,
	TOPDOWN_NEOVERSE_V1 = 1 << 9,
	TOPDOWN_NEOVERSE_N2 = 1 << 10,	     /* V2 too */
	TOPDOWN_NEOVERSE_N2_EARLY = 1 << 11, /* before r0p3 */
	TOPDOWN_OTHER_ARM = 1 << 12,

	TOPDOWN_COVE = TOPDOWN_SUNNY_COVE | TOPDOWN_GOLDEN_COVE | TOPDOWN_OTHER_COVE,
	TOPDOWN_MONT = TOPDOWN_GRACEMONT | TOPDOWN_CRESTMONT | TOPDOWN_SKYMONT,
	TOPDOWN_ZEN = TOPDOWN_ZEN4 | TOPDOWN_ZEN5,
	TOPDOWN_N2 = TOPDOWN_NEOVERSE_N2 | TOPDOWN_NEOVERSE_N2_EARLY,
	TOPDOWN_ARM = TOPDOWN_NEOVERSE_V1 | TOPDOWN_N2 | TOPDOWN_OTHER_ARM,
};

enum topdown_family design_of(const struct machine *machine, const struct pmu *core);

/* What #NAME stands for. */
struct constant {
	const char *name;
	bool per_core; /* differs between core types */
	/* NaN if it is not known. With @core NULL, for the whole machine. May be slow. */
	double (*read)(const struct machine *machine, const struct pmu *core);
};

#define NR_CONSTANTS 8
extern const struct constant machine_constants[NR_CONSTANTS];

/* In any letter case; NULL if there is none. */
const struct constant *constant_find(const char *name);
