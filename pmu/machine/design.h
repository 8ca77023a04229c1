/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * design.h: all that hstat knows about particular CPUs, in one table. Plain data: model.c finds the
 * row of a core PMU.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum vendor {
	VENDOR_OTHER,
	VENDOR_INTEL,
	VENDOR_AMD,
	VENDOR_ARM
};

/* The part that a core type plays in an Intel chip, from the smallest to the biggest. */
enum intel_role {
	INTEL_NO_ROLE,
	INTEL_LOW_POWER,
	INTEL_ATOM,
	INTEL_CORE,
	NR_INTEL_ROLES
};

/* What each role is called on a hybrid chip. INTEL_NO_ROLE has no names. */
extern const struct intel_role_names {
	const char *pmu;     /* by the kernel */
	const char *mapfile; /* by Intel's mapfile.csv */
	const char *type;    /* as a core type */
} intel_roles[NR_INTEL_ROLES];

/* Designs that share their top-down formulas. Each is a bit, so a formula can be for several. */
enum topdown_family {
	TOPDOWN_OTHER = 1 << 0,
	TOPDOWN_SUNNY_COVE = 1 << 1,  /* Willow and Cypress Cove too */
	TOPDOWN_GOLDEN_COVE = 1 << 2, /* Raptor and Redwood Cove too */
	TOPDOWN_OTHER_COVE = 1 << 3,  /* any other Intel core that has a slots counter */
	TOPDOWN_GRACEMONT = 1 << 4,
	TOPDOWN_CRESTMONT = 1 << 5,
	TOPDOWN_SKYMONT = 1 << 6, /* Darkmont too */
	TOPDOWN_ZEN4 = 1 << 7,
	TOPDOWN_ZEN5 = 1 << 8, /* Zen 6 too */
	TOPDOWN_NEOVERSE_V1 = 1 << 9,
	TOPDOWN_NEOVERSE_N2 = 1 << 10,	     /* V2 too */
	TOPDOWN_NEOVERSE_N2_EARLY = 1 << 11, /* before r0p3 */
	TOPDOWN_OTHER_ARM = 1 << 12,
	TOPDOWN_NEOVERSE_N3 = 1 << 13, /* V3 too */
	TOPDOWN_OTHER_MONT = 1 << 14,  /* any later small core whose events are named in sysfs */

	TOPDOWN_COVE = TOPDOWN_SUNNY_COVE | TOPDOWN_GOLDEN_COVE | TOPDOWN_OTHER_COVE,
	TOPDOWN_KNOWN_MONT = TOPDOWN_GRACEMONT | TOPDOWN_CRESTMONT | TOPDOWN_SKYMONT,
	TOPDOWN_MONT = TOPDOWN_KNOWN_MONT | TOPDOWN_OTHER_MONT,
	TOPDOWN_ZEN = TOPDOWN_ZEN4 | TOPDOWN_ZEN5,
	TOPDOWN_N2 = TOPDOWN_NEOVERSE_N2 | TOPDOWN_NEOVERSE_N2_EARLY,
	TOPDOWN_ARM = TOPDOWN_NEOVERSE_V1 | TOPDOWN_N2 | TOPDOWN_NEOVERSE_N3 | TOPDOWN_OTHER_ARM,
};

/* Parts of Arm's MIDR: the implementer and part number, and the variant and revision. */
#define MIDR_DESIGN 0xff00fff0ULL
#define MIDR_VERSION 0x00f0000fULL

static inline unsigned int midr_implementer(uint64_t midr)
{
	return midr >> 24 & 0xff;
}

static inline unsigned int midr_part(uint64_t midr)
{
	return midr >> 4 & 0xfff;
}

/* A core design, on those CPU models for which everything below is the same. */
struct core_design {
	const char *name; /* only for display; NULL for the oldest designs */

	enum vendor vendor;
	unsigned int family; /* the x86 family, or the implementer in Arm's MIDR */
	uint16_t models[6];  /* x86 models, or part numbers in the MIDR; 0 ends the list */
	struct {
		uint16_t first, last;
	} model_ranges[4]; /* AMD assigns models in blocks */
	enum intel_role role;
	const char *arm_id; /* the design as the kernel spells it in the names of PMUs */
	int arm_size;	    /* among designs that share a chip, the bigger has the higher number */

	const char *pfm_tables[2]; /* libpfm4's tables, the best first */
	/* The table is for a whole chip with one core type, and no other may take its place. */
	bool pfm_chip_table;
	enum topdown_family topdown; /* 0 if the design has no formulas of its own */
	int slots;		     /* issue slots in a cycle; 0 if sysfs gives them */
	/* What differs before a certain x86 stepping, or MIDR variant and revision. */
	struct {
		int before;
		const char *pfm_table;
		enum topdown_family topdown;
	} early;
	/* Has the architectural events that both core types of a chip share since Lunar Lake. */
	bool recent_events;
};

/* Ends with a row of VENDOR_OTHER. */
extern const struct core_design core_designs[];
