// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/machine/design.h"

#include <stddef.h>

const struct intel_role_names intel_roles[NR_INTEL_ROLES] = {
	[INTEL_LOW_POWER] = { "cpu_lowpower", "LowPower_Atom", "LP-E" },
	[INTEL_ATOM] = { "cpu_atom", "Atom", "E" },
	[INTEL_CORE] = { "cpu_core", "Core", "P" },
};

/* clang-format off */

#define INTEL(role_, family_, ...) \
	.vendor = VENDOR_INTEL, .role = INTEL_##role_, .family = (family_), \
	.models = { __VA_ARGS__ }
#define AMD(family_, ...) .vendor = VENDOR_AMD, .family = (family_), .model_ranges = { __VA_ARGS__ }
#define MIDR(implementer, id, size, ...) \
	.vendor = VENDOR_ARM, .family = (implementer), .arm_id = (id), .arm_size = (size), \
	.models = { __VA_ARGS__ }
#define ARM(...) MIDR(0x41, __VA_ARGS__)
#define QUALCOMM(...) MIDR(0x51, __VA_ARGS__)
#define APPLE(...) MIDR(0x61, __VA_ARGS__)

#define PFM(...) .pfm_tables = { __VA_ARGS__ }
#define PFM_CHIP(table) PFM(table), .pfm_chip_table = true
#define TOPDOWN(family_, slots_) .topdown = TOPDOWN_##family_, .slots = (slots_)

/* A hybrid chip's model is in one row for each of its core types. */
const struct core_design core_designs[] = {
	{ NULL, INTEL(CORE, 6, 0x1a, 0x1e, 0x1f), PFM_CHIP("nhm") },
	{ NULL, INTEL(CORE, 6, 0x2e), PFM_CHIP("nhm_ex") },
	{ NULL, INTEL(CORE, 6, 0x25), PFM_CHIP("wsm") },
	{ NULL, INTEL(CORE, 6, 0x2c, 0x2f), PFM_CHIP("wsm_dp") },
	{ NULL, INTEL(CORE, 6, 0x2a), PFM_CHIP("snb") },
	{ NULL, INTEL(CORE, 6, 0x2d), PFM_CHIP("snb_ep") },
	{ NULL, INTEL(CORE, 6, 0x3a), PFM_CHIP("ivb") },
	{ NULL, INTEL(CORE, 6, 0x3e), PFM_CHIP("ivb_ep") },
	{ "Haswell", INTEL(CORE, 6, 0x3c, 0x45, 0x46), PFM_CHIP("hsw") },
	{ "Haswell", INTEL(CORE, 6, 0x3f), PFM_CHIP("hsw_ep") },
	{ "Broadwell", INTEL(CORE, 6, 0x3d, 0x47), PFM_CHIP("bdw") },
	{ "Broadwell", INTEL(CORE, 6, 0x4f, 0x56), PFM_CHIP("bdw_ep") },
	{ "Skylake", INTEL(CORE, 6, 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6), PFM_CHIP("skl") },
	{ "Skylake", INTEL(CORE, 6, 0x55), PFM_CHIP("clx"), .early = { 5, "skx" } },
	{ "Sunny Cove", INTEL(CORE, 6, 0x7d, 0x7e), PFM_CHIP("icl"), TOPDOWN(SUNNY_COVE, 5) },
	{ "Sunny Cove", INTEL(CORE, 6, 0x6a, 0x6c), PFM_CHIP("icx"), TOPDOWN(SUNNY_COVE, 5) },
	{ "Sunny Cove", INTEL(CORE, 6, 0x8a) },
	{ "Willow Cove", INTEL(CORE, 6, 0x8c, 0x8d), PFM_CHIP("icl"), TOPDOWN(SUNNY_COVE, 5) },
	{ "Cypress Cove", INTEL(CORE, 6, 0xa7), PFM_CHIP("icl"), TOPDOWN(SUNNY_COVE, 5) },
	{ "Golden Cove", INTEL(CORE, 6, 0x8f), PFM("spr"), TOPDOWN(GOLDEN_COVE, 6) },
	{ "Golden Cove", INTEL(CORE, 6, 0x97, 0x9a), PFM("adl_glc"), TOPDOWN(GOLDEN_COVE, 6) },
	{ "Raptor Cove", INTEL(CORE, 6, 0xcf), PFM("emr", "spr"), TOPDOWN(GOLDEN_COVE, 6) },
	{ "Raptor Cove", INTEL(CORE, 6, 0xb7, 0xba, 0xbf, 0xd7), PFM("adl_glc"),
	  TOPDOWN(GOLDEN_COVE, 6) },
	{ "Redwood Cove", INTEL(CORE, 6, 0xad, 0xae), PFM("gnr"), TOPDOWN(GOLDEN_COVE, 6) },
	{ "Redwood Cove", INTEL(CORE, 6, 0xaa, 0xac, 0xb5), TOPDOWN(GOLDEN_COVE, 6) },
	{ "Lion Cove", INTEL(CORE, 6, 0xbd, 0xc5, 0xc6), PFM("arl_lnc"), TOPDOWN(OTHER_COVE, 8),
	  .recent_events = true },
	{ "Cougar Cove", INTEL(CORE, 6, 0xcc, 0xd5, 0xe5), TOPDOWN(OTHER_COVE, 8),
	  .recent_events = true },
	{ "Coyote Cove", INTEL(CORE, 18, 0x01, 0x03), TOPDOWN(OTHER_COVE, 0),
	  .recent_events = true },

	{ NULL, INTEL(ATOM, 6, 0x1c, 0x26, 0x27, 0x35, 0x36), PFM_CHIP("atom") },
	{ NULL, INTEL(ATOM, 6, 0x37, 0x4c, 0x4d), PFM_CHIP("slm") },
	{ NULL, INTEL(ATOM, 6, 0x57), PFM_CHIP("knl") },
	{ NULL, INTEL(ATOM, 6, 0x85), PFM_CHIP("knm") },
	{ NULL, INTEL(ATOM, 6, 0x5c, 0x5f), PFM_CHIP("glm") },
	{ "Tremont", INTEL(ATOM, 6, 0x86, 0x96), PFM_CHIP("tmt") },
	{ "Tremont", INTEL(ATOM, 6, 0x8a, 0x9c) },
	{ "Gracemont", INTEL(ATOM, 6, 0x97, 0x9a, 0xb7, 0xba, 0xbe, 0xbf), PFM("adl_grt"),
	  TOPDOWN(GRACEMONT, 5) },
	{ "Crestmont", INTEL(ATOM, 6, 0xaa, 0xac, 0xb5), PFM("arl_crt"), TOPDOWN(CRESTMONT, 6) },
	{ "Crestmont", INTEL(ATOM, 6, 0xaf, 0xb6), TOPDOWN(CRESTMONT, 6) },
	{ "Crestmont", INTEL(LOW_POWER, 6, 0xc5), PFM("arl_crt"), TOPDOWN(CRESTMONT, 6) },
	{ "Skymont", INTEL(ATOM, 6, 0xbd, 0xc5, 0xc6), PFM("arl_skt"), TOPDOWN(SKYMONT, 8),
	  .recent_events = true },
	{ "Darkmont", INTEL(ATOM, 6, 0xcc, 0xd5, 0xdd, 0xe5), TOPDOWN(SKYMONT, 8),
	  .recent_events = true },
	{ "Arctic Wolf", INTEL(ATOM, 18, 0x01, 0x03), TOPDOWN(OTHER_MONT, 0),
	  .recent_events = true },

	{ "Zen", AMD(0x17, { 0x00, 0x2f }, { 0x50, 0x5f }) },
	{ "Zen 2", AMD(0x17, { 0x30, 0x4f }, { 0x60, 0xaf }), PFM("amd64_fam17h_zen2") },
	{ "Zen 3", AMD(0x19, { 0x00, 0x0f }, { 0x20, 0x5f }), PFM("amd64_fam19h_zen3") },
	{ "Zen 4", AMD(0x19, { 0x10, 0x1f }, { 0x60, 0xaf }), PFM("amd64_fam19h_zen4"),
	  TOPDOWN(ZEN4, 6) },
	{ "Zen 5", AMD(0x1a, { 0x00, 0x4f }, { 0x60, 0x7f }, { 0xd0, 0xd7 }),
	  PFM("amd64_fam1ah_zen5"), TOPDOWN(ZEN5, 8) },
	{ "Zen 6", AMD(0x1a, { 0x50, 0x5f }, { 0x80, 0xaf }, { 0xc0, 0xcf }, { 0xd8, 0xef }),
	  TOPDOWN(ZEN5, 8) },

	{ "Cortex-A35", ARM("cortex_a35", 1, 0xd04) },
	{ "Cortex-A53", ARM("cortex_a53", 2, 0xd03), PFM("arm_ac53") },
	{ "Cortex-A55", ARM("cortex_a55", 2, 0xd05), PFM("arm_ac55") },
	{ "Cortex-A510", ARM("cortex_a510", 2, 0xd46) },
	{ "Cortex-A520", ARM("cortex_a520", 2, 0xd80) },
	{ "Cortex-A57", ARM("cortex_a57", 3, 0xd07), PFM("arm_ac57") },
	{ "Cortex-A72", ARM("cortex_a72", 3, 0xd08), PFM("arm_ac72") },
	{ "Cortex-A73", ARM("cortex_a73", 3, 0xd09) },
	{ "Cortex-A75", ARM("cortex_a75", 3, 0xd0a) },
	{ "Cortex-A76", ARM("cortex_a76", 3, 0xd0b), PFM("arm_ac76") },
	{ "Cortex-A77", ARM("cortex_a77", 3, 0xd0d) },
	{ "Cortex-A78", ARM("cortex_a78", 4, 0xd41) },
	{ "Cortex-A78C", ARM("cortex_a78c", 4, 0xd4b) },
	{ "Cortex-A710", ARM("cortex_a710", 4, 0xd47) },
	{ "Cortex-A715", ARM("cortex_a715", 5, 0xd4d) },
	{ "Cortex-A720", ARM("cortex_a720", 5, 0xd81) },
	{ "Cortex-A725", ARM("cortex_a725", 5, 0xd87) },
	{ "Cortex-X1", ARM("cortex_x1", 6, 0xd44) },
	{ "Cortex-X1C", ARM("cortex_x1c", 6, 0xd4c) },
	{ "Cortex-X2", ARM("cortex_x2", 6, 0xd48) },
	{ "Cortex-X3", ARM("cortex_x3", 6, 0xd4e) },
	{ "Cortex-X4", ARM("cortex_x4", 6, 0xd82) },
	{ "Cortex-X925", ARM("cortex_x925", 7, 0xd85) },
	{ "C1-Nano", ARM("c1_nano", 2, 0xd8a) },
	{ "C1-Pro", ARM("c1_pro", 5, 0xd8b) },
	{ "C1-Premium", ARM("c1_premium", 6, 0xd90) },
	{ "C1-Ultra", ARM("c1_ultra", 7, 0xd8c) },
	{ "Neoverse N1", ARM("neoverse_n1", 3, 0xd0c), PFM("arm_n1") },
	{ "Neoverse N2", ARM("neoverse_n2", 4, 0xd49), PFM("arm_n2"),
	  .topdown = TOPDOWN_NEOVERSE_N2,
	  .early = { 3, .topdown = TOPDOWN_NEOVERSE_N2_EARLY } },
	{ "Neoverse N3", ARM("neoverse_n3", 5, 0xd8e), PFM("arm_n3"),
	  .topdown = TOPDOWN_NEOVERSE_N3 },
	{ "Neoverse V1", ARM("neoverse_v1", 6, 0xd40), PFM("arm_v1"),
	  .topdown = TOPDOWN_NEOVERSE_V1 },
	{ "Neoverse V2", ARM("neoverse_v2", 6, 0xd4f), PFM("arm_v2"),
	  .topdown = TOPDOWN_NEOVERSE_N2 },
	{ "Neoverse V3", ARM("neoverse_v3", 6, 0xd84), PFM("arm_v3"),
	  .topdown = TOPDOWN_NEOVERSE_N3 },
	{ "Kryo Silver", QUALCOMM("kryo_silver", 2, 0x801, 0x803, 0x805) },
	{ "Kryo Gold", QUALCOMM("kryo_gold", 3, 0x800, 0x802, 0x804) },
	{ "Oryon", QUALCOMM("oryon", 6, 0x001, 0x002) },

	{ "Icestorm", APPLE("icestorm", 1, 0x022, 0x024, 0x028) },
	{ "Firestorm", APPLE("firestorm", 2, 0x023, 0x025, 0x029) },
	{ "Blizzard", APPLE("blizzard", 1, 0x032, 0x034, 0x038) },
	{ "Avalanche", APPLE("avalanche", 2, 0x033, 0x035, 0x039) },
	{}
};

/* clang-format on */
