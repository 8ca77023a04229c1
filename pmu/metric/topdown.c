// SPDX-License-Identifier: BSD-2-Clause
/*
 * Top-down: where a core's issue slots went. A NODE, such as tma_retiring, shows the PART of the
 * same name, _retiring, as a percentage. Each family of designs defines that fraction in its own
 * way, from as few events as it can, so that they fit one group beside the NMI watchdog.
 */
#include "pmu/metric/definition.h"

/* clang-format off */

#define ALL_FAMILIES (TOPDOWN_COVE | TOPDOWN_MONT | TOPDOWN_ZEN | TOPDOWN_ARM)
#define X86_FAMILIES (TOPDOWN_COVE | TOPDOWN_MONT | TOPDOWN_ZEN)

#define NODE(name_, families_, description_, ...)				\
	{ .name = "tma_" name_, .text = "100 * max(0, _" name_ ")", .unit = "%",\
	  .families = (families_), .description = (description_), __VA_ARGS__ }
#define LEVEL1 .level = 1, .groups = "TmaL1;PipelineL1"
#define LEVEL2(parent_) .level = 2, .parent = "tma_" parent_, .groups = "TmaL2;PipelineL2"

#define PART(families_, name_, text_) { .name = (name_), .text = (text_), .families = (families_) }

/* A PART whose event has no name in sysfs, and so needs the vendor's list. */
#define LISTED(name_, event)							\
	{ .name = (name_), .text = event " / _slots", .families = TOPDOWN_MONT,	\
	  .needs = "the vendor's events (hstat-get-events) for level 2 on a small core" }

#define ARM(name_, text_)							\
	{ .name = (name_), .text = (text_), .families = TOPDOWN_ARM,		\
	  .needs = "a core with slot events (stall_slot, op_spec and caps/slots)" }

#define RAW(terms, name) "'cpu/" terms ",name=" name "/'"
#define NO_DISPATCH(terms, why) RAW("event=0x1a0," terms, "de_no_dispatch_per_slot." why)
#define ZEN_RETIRED RAW("event=0xc1", "ex_ret_ops")
#define ZEN_MISPREDICTS RAW("event=0xc3", "ex_ret_brn_misp")

const struct definition topdown_definitions[] = {
	NODE("retiring", ALL_FAMILIES, "Slots that did useful work", LEVEL1),
	NODE("bad_speculation", ALL_FAMILIES, "Slots wasted on work that was thrown away", LEVEL1),
	NODE("frontend_bound", ALL_FAMILIES, "Slots that the front end left empty", LEVEL1),
	NODE("backend_bound", ALL_FAMILIES, "Slots that the back end could not accept", LEVEL1),
	NODE("smt_contention", TOPDOWN_ZEN, "Slots given to the core's other thread", LEVEL1),

	NODE("light_operations", TOPDOWN_COVE | TOPDOWN_ZEN,
	     "Slots that retired simple instructions", LEVEL2("retiring")),
	NODE("heavy_operations", TOPDOWN_COVE | TOPDOWN_ZEN,
	     "Slots that retired long or microcoded instructions", LEVEL2("retiring")),
	NODE("branch_mispredicts", X86_FAMILIES,
	     "Slots wasted after mispredicted branches", LEVEL2("bad_speculation")),
	NODE("machine_clears", X86_FAMILIES,
	     "Slots wasted by other pipeline flushes", LEVEL2("bad_speculation")),
	NODE("fetch_latency", X86_FAMILIES,
	     "Slots of cycles in which the front end gave nothing", LEVEL2("frontend_bound")),
	NODE("fetch_bandwidth", X86_FAMILIES,
	     "Slots of cycles in which the front end gave too little", LEVEL2("frontend_bound")),
	NODE("memory_bound", TOPDOWN_COVE | TOPDOWN_ZEN,
	     "Slots lost waiting for loads and stores", LEVEL2("backend_bound")),
	NODE("core_bound", X86_FAMILIES,
	     "Slots lost to execution units and dependencies", LEVEL2("backend_bound")),
	NODE("resource_bound", TOPDOWN_MONT, "Slots lost to full queues and buffers",
	     LEVEL2("backend_bound"), .optional = true),

	/* What the hardware does not count is the rest of its parent. */
	PART(TOPDOWN_COVE | TOPDOWN_ZEN, "_light_operations", "_retiring - _heavy_operations"),
	PART(TOPDOWN_COVE | TOPDOWN_ZEN, "_machine_clears",
	     "_bad_speculation - _branch_mispredicts"),
	PART(TOPDOWN_COVE | TOPDOWN_ZEN, "_fetch_bandwidth", "_frontend_bound - _fetch_latency"),
	PART(TOPDOWN_COVE | TOPDOWN_ZEN, "_core_bound", "_backend_bound - _memory_bound"),
	PART(TOPDOWN_MONT, "_resource_bound", "_backend_bound - _core_bound"),
	PART(TOPDOWN_KNOWN_MONT | TOPDOWN_ZEN | TOPDOWN_ARM, "_slots", "#slots * cycles"),

	/*
	 * Intel's big cores give 8-bit fractions, which add up better against their own sum than
	 * against the slots counter. Before Lion Cove, dropped micro-ops are booked to the front end
	 * and belong to bad speculation. Sunny Cove also books a cycle of each flush there that
	 * belongs to the back end.
	 */
	PART(TOPDOWN_COVE, "_slots",
	     "topdown-retiring + topdown-bad-spec + topdown-fe-bound + topdown-be-bound"),
	PART(TOPDOWN_SUNNY_COVE, "_dropped", "'cpu/event=0x0d,umask=0x10/' / slots"),
	PART(TOPDOWN_GOLDEN_COVE, "_dropped", "'cpu/event=0xad,umask=0x10/' / slots"),
	PART(TOPDOWN_OTHER_COVE, "_dropped", "0"),
	PART(TOPDOWN_SUNNY_COVE, "_flushed",
	     "#slots * 'cpu/event=0x0d,umask=0x01,cmask=1,edge=1/' / slots"),
	PART(TOPDOWN_GOLDEN_COVE | TOPDOWN_OTHER_COVE, "_flushed", "0"),
	PART(TOPDOWN_COVE, "_retiring", "topdown-retiring / _slots"),
	PART(TOPDOWN_COVE, "_bad_speculation", "topdown-bad-spec / _slots + _dropped - _flushed"),
	PART(TOPDOWN_COVE, "_frontend_bound", "topdown-fe-bound / _slots - _dropped"),
	PART(TOPDOWN_COVE, "_backend_bound", "topdown-be-bound / _slots + _flushed"),
	PART(TOPDOWN_COVE, "_heavy_operations", "topdown-heavy-ops / _slots"),
	PART(TOPDOWN_COVE, "_branch_mispredicts", "topdown-br-mispredict / _slots"),
	PART(TOPDOWN_COVE, "_fetch_latency", "topdown-fetch-lat / _slots - _dropped"),
	PART(TOPDOWN_COVE, "_memory_bound", "topdown-mem-bound / _slots"),

	/*
	 * Intel's small cores. On a hybrid Crestmont the kernel's topdown-retiring is not slots. The
	 * four events divide all slots among them, so their sum stands in for an unknown width.
	 */
	PART(TOPDOWN_OTHER_MONT, "_slots",
	     "topdown-retiring + topdown-bad-spec + topdown-fe-bound + topdown-be-bound"),
	PART(TOPDOWN_CRESTMONT, "_retiring", "'cpu/event=0x72/' / _slots"),
	PART(TOPDOWN_GRACEMONT | TOPDOWN_SKYMONT | TOPDOWN_OTHER_MONT, "_retiring",
	     "topdown-retiring / _slots"),
	PART(TOPDOWN_MONT, "_bad_speculation", "topdown-bad-spec / _slots"),
	PART(TOPDOWN_MONT, "_frontend_bound", "topdown-fe-bound / _slots"),
	PART(TOPDOWN_MONT, "_backend_bound", "topdown-be-bound / _slots"),
	LISTED("_branch_mispredicts", "TOPDOWN_BAD_SPECULATION.MISPREDICT"),
	LISTED("_machine_clears", "TOPDOWN_BAD_SPECULATION.MACHINE_CLEARS"),
	LISTED("_fetch_latency", "TOPDOWN_FE_BOUND.FRONTEND_LATENCY"),
	LISTED("_fetch_bandwidth", "TOPDOWN_FE_BOUND.FRONTEND_BANDWIDTH"),
	LISTED("_core_bound", "TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS"),

	/* AMD. A cycle counts for latency when all of its slots were empty. */
	PART(TOPDOWN_ZEN, "_retiring", ZEN_RETIRED " / _slots"),
	PART(TOPDOWN_ZEN, "_bad_speculation",
	     "(" RAW("event=0xaa,umask=0x07", "de_src_op_disp.all") " - " ZEN_RETIRED ") / _slots"),
	PART(TOPDOWN_ZEN, "_frontend_bound",
	     NO_DISPATCH("umask=0x01", "no_ops_from_frontend") " / _slots"),
	PART(TOPDOWN_ZEN, "_backend_bound",
	     NO_DISPATCH("umask=0x1e", "backend_stalls") " / _slots"),
	PART(TOPDOWN_ZEN, "_smt_contention",
	     NO_DISPATCH("umask=0x60", "smt_contention") " / _slots"),
	PART(TOPDOWN_ZEN, "_heavy_operations", RAW("event=0x1c2", "ex_ret_ucode_ops") " / _slots"),
	PART(TOPDOWN_ZEN4, "_restarts", RAW("event=0x96", "resyncs_or_nc_redirects")),
	PART(TOPDOWN_ZEN5, "_restarts", RAW("event=0x9f,umask=0x01", "bp_redirects.resync")),
	PART(TOPDOWN_ZEN, "_branch_mispredicts",
	     "_bad_speculation * " ZEN_MISPREDICTS " / (" ZEN_MISPREDICTS " + _restarts)"),
	PART(TOPDOWN_ZEN4, "_fetch_latency",
	     NO_DISPATCH("umask=0x01,cmask=6", "no_ops_from_frontend.cycles") " / cycles"),
	PART(TOPDOWN_ZEN5, "_fetch_latency",
	     NO_DISPATCH("umask=0x01,cmask=8", "no_ops_from_frontend.cycles") " / cycles"),
	PART(TOPDOWN_ZEN, "_memory_bound",
	     "_backend_bound * " RAW("event=0xd6,umask=0xa2", "ex_no_retire.load_not_complete")
	     " / " RAW("event=0xd6,umask=0x02", "ex_no_retire.not_complete")),

	/*
	 * Arm. Neoverse cores book the four cycles after a mispredicted branch as stalls, and early
	 * revisions of N2 count one stalled slot too many in each cycle. N3 and V3 count the front
	 * end's stalls after a flush.
	 */
	PART(TOPDOWN_NEOVERSE_N2_EARLY, "_overcount", "1 / #slots"),
	PART(TOPDOWN_ARM, "_overcount", "0"),
	PART(TOPDOWN_NEOVERSE_V1, "_frontend_refill", "4 * br_mis_pred / cycles"),
	PART(TOPDOWN_N2, "_frontend_refill", "br_mis_pred / cycles"),
	PART(TOPDOWN_NEOVERSE_N3, "_frontend_refill",
	     RAW("event=0x8162", "stall_frontend_flush") " / cycles"),
	PART(TOPDOWN_OTHER_ARM, "_frontend_refill", "0"),
	PART(TOPDOWN_N2, "_backend_refill", "3 * br_mis_pred / cycles"),
	PART(TOPDOWN_NEOVERSE_V1 | TOPDOWN_NEOVERSE_N3 | TOPDOWN_OTHER_ARM, "_backend_refill", "0"),
	PART(TOPDOWN_ARM, "_issued", "1 - stall_slot / _slots + _overcount"),
	ARM("_retiring", "op_retired / op_spec * _issued"),
	ARM("_bad_speculation",
	    "(op_spec - op_retired) / op_spec * _issued + _frontend_refill + _backend_refill"),
	ARM("_frontend_bound", "stall_slot_frontend / _slots - _overcount - _frontend_refill"),
	ARM("_backend_bound", "stall_slot_backend / _slots - _backend_refill"),
	{}
};

/* clang-format on */
