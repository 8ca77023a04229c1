/* SPDX-License-Identifier: BSD-2-Clause */
/* design.h: what formulas need to know of a machine: its cores' designs, and its constants. */
#pragma once

#include "pmu/machine/machine.h"

/* Core designs, as far as their formulas differ. */
enum design {
	DESIGN_OTHER = 1 << 0,
	DESIGN_SUNNY_COVE = 1 << 1,  /* Willow and Cypress Cove too */
	DESIGN_GOLDEN_COVE = 1 << 2, /* Raptor and Redwood Cove too */
	DESIGN_OTHER_COVE = 1 << 3,  /* any other Intel core that has a slots counter */
	DESIGN_GRACEMONT = 1 << 4,
	DESIGN_CRESTMONT = 1 << 5,
	DESIGN_SKYMONT = 1 << 6,
	DESIGN_ZEN4 = 1 << 7,
	DESIGN_ZEN5 = 1 << 8,
	DESIGN_NEOVERSE_V1 = 1 << 9,
	DESIGN_NEOVERSE_N2 = 1 << 10,	    /* V2 too */
	DESIGN_NEOVERSE_N2_EARLY = 1 << 11, /* before r0p3 */
	DESIGN_OTHER_ARM = 1 << 12,

	DESIGNS_COVE = DESIGN_SUNNY_COVE | DESIGN_GOLDEN_COVE | DESIGN_OTHER_COVE,
	DESIGNS_MONT = DESIGN_GRACEMONT | DESIGN_CRESTMONT | DESIGN_SKYMONT,
	DESIGNS_ZEN = DESIGN_ZEN4 | DESIGN_ZEN5,
	DESIGNS_N2 = DESIGN_NEOVERSE_N2 | DESIGN_NEOVERSE_N2_EARLY,
	DESIGNS_ARM = DESIGN_NEOVERSE_V1 | DESIGNS_N2 | DESIGN_OTHER_ARM,
};

enum design design_of(const struct machine *machine, const struct pmu *core);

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
